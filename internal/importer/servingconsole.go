package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// The block that both vLLM's client and SGLang's print at the end.

const (
	servingBanner = "Serving Benchmark Result"
	maxBlockLines = 150
)

// servingLabels gives the JSON's name for each label, in lower case.
var servingLabels = map[string]string{
	"backend": "backend", "successful requests": "completed", "failed requests": "failed", "benchmark duration (s)": "duration",
	"total input tokens": "total_input_tokens", "total generated tokens": "total_output_tokens",
	"total generated tokens (retokenized)": "retokenized", "output token throughput (tok/s)": "output_throughput",
	"maximum request concurrency": "max_concurrency", "max request concurrency": "max_concurrency", "max reqeuest concurrency": "max_concurrency",
	"traffic request rate": "request_rate", "request rate configured (rps)": "request_rate", "burstiness factor": "burstiness",
	"concurrency": "concurrency", "accept length": "accept_length", "acceptance rate (%)": "spec_decode_acceptance_rate",
}

var (
	argument    = regexp.MustCompile(`[( ](model|tokenizer|num_prompts|dataset_name|max_concurrency|request_rate|random_input_len|random_output_len)=('[^']*'|[\w.]+)`)
	modelFlag   = regexp.MustCompile(`--model(?:-path)?[ =]["']?([\w./:-]+)`)
	className   = regexp.MustCompile(`\b[A-Z]\w*\(`)
	progressBar = regexp.MustCompile(`\| *\d+/(\d+) \[`)
	figureLabel = strings.NewReplacer(" (ms)", "_ms", " ", "_")
)

func readServingBlocks(in *reading) {
	for from := 0; in.limit == nil; {
		next := strings.Index(in.text[from:], servingBanner)
		if next < 0 {
			if tail := in.text[from:]; from > 0 && containsAny(tail, "Namespace(", "TrafficArgs(", "Starting main benchmark run") {
				in.warn("a later benchmark started, but the output is cut off (truncated) before its results")
			}
			if from == 0 && len(in.drafts) == 0 && in.holds("Mean TTFT (ms):") {
				in.fail("these look like vLLM's or SGLang's figures without their first line, %q; include the whole block", servingBanner)
			}
			return
		}
		banner := from + next
		start := from + strings.LastIndexByte(in.text[from:banner], '\n') + 1
		end, closed := in.blockEnd(banner)
		if !in.isRepeat(in.text[max(from, start-200):end]) {
			readServingBlock(in, span{from, start}, span{start, end}, closed)
		}
		from = end
	}
}

// blockEnd finds the closing rule, or else the end of the last line with a label.
func (in *reading) blockEnd(banner int) (end int, closed bool) {
	end, lines := banner+len(servingBanner), 0
	for l := range in.lines(end) {
		switch lines++; {
		case lines > maxBlockLines, strings.Contains(l.text, servingBanner), strings.Contains(l.text, "Namespace("), !in.rules.knowsOneArgumentLine && strings.Contains(l.text, "num_prompts="):
			return end, false
		case lines > 1 && strings.HasSuffix(strings.TrimSpace(l.text), "=========="):
			return l.to, true
		case lines == 1, strings.Contains(l.text, "):"), strings.Contains(l.text, "s:"):
			end = l.to
		}
	}
	return end, false
}

func readServingBlock(in *reading, before, block span, closed bool) {
	s := &serving{row: row{spans: []span{block}}, at: block.from, values: map[string]string{}}
	s.readPreamble(in, before)
	// What a logger puts before the banner is as wide on every line.
	margin := strings.IndexByte(in.text[block.from:block.to], '=')
	if margin < 0 || margin > strings.Index(in.text[block.from:block.to], servingBanner) {
		margin = 0
	}
	var keys []string
	for l := range in.lines(block.from) {
		if l.from >= block.to || !closed && l.isUnended() && !strings.HasSuffix(l.text, " ") {
			break
		}
		key, value := labelled(l.text)
		if key == "" && margin > 0 && margin < len(l.text) {
			key, value = labelled(l.text[margin:])
		}
		// The preamble has the request rate with all its digits.
		if _, stated := s.values[key]; key != "" && (!stated || key != "request_rate") {
			s.values[key], keys = value, append(keys, key)
		}
	}
	if !closed {
		in.cutOff(block.to, "a block that does not close")
	}
	if _, ok := number(s.values["completed"]); !ok {
		in.fail("%v: the block has no count of successful requests; is it a template?", in.line(block.from))
		return
	}
	if s.values["backend"] != "" || s.values["retokenized"] != "" {
		s.Evidence.Tool = "sglang"
		s.suggest("runtime.name", "SGLang")
	} else {
		s.suggest("runtime.name", "vLLM")
	}
	s.countRequests(in, before)
	s.servedModel(s.values["model"])
	s.servedModel(s.values["tokenizer"])
	s.add(in, keys)
}

// labelled reads "Label:   value". The key is empty if the label is unknown.
func labelled(text string) (key, value string) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 {
		return "", ""
	}
	label := strings.ToLower(strings.Trim(text[:colon], " \t#*-|/"))
	value, _, _ = strings.Cut(strings.Trim(text[colon+1:], " \t*|"), " ")
	if key = servingLabels[label]; key == "" && strings.HasSuffix(label, " (ms)") {
		if key = figureLabel.Replace(label); strings.Count(key, "_") > 3 || !strings.HasPrefix(key, "p") && !strings.HasPrefix(key, "me") && !strings.HasPrefix(key, "std") {
			return "", ""
		}
	}
	return key, value
}

// argumentsMarker returns how the last line with the client's arguments opens,
// since the name of their class changes between versions.
func argumentsMarker(text string) string {
	if at := strings.LastIndex(text, "num_prompts="); at >= 0 {
		if name := className.FindString(text[max(at-maxLineBytes, strings.LastIndexByte(text[:at], '\n')+1):at]); name != "" {
			return name
		}
	}
	return "Namespace("
}

// sendsEveryPrompt lists the data sets that never run short, so that a request that is missing failed.
var sendsEveryPrompt = []string{"random", "random-ids", "sharegpt", "sonnet"}

func argumentsIn(line string) map[string]string {
	values := map[string]string{}
	for _, m := range argument.FindAllStringSubmatch(line, -1) {
		if m[2] != "None" {
			values[m[1]] = strings.Trim(m[2], "'")
		}
	}
	if !slices.Contains(sendsEveryPrompt, values["dataset_name"]) {
		delete(values, "num_prompts")
	}
	return values
}

// countRequests finds how many were sent, where the block does not say how many failed:
// in the arguments, in the progress bar or in the command.
func (s *serving) countRequests(in *reading, before span) {
	if s.values["failed"]+s.values["num_prompts"] != "" {
		return
	}
	sent, started := "", false
	var from span
	for l := range in.lines(before.from) {
		if l.from >= before.to {
			break
		}
		switch {
		case strings.Contains(l.text, "num_prompts="):
			sent, from = argumentsIn(l.text)["num_prompts"], l.span
		case containsAny(l.text, "bench_serving", "server_traffic", "benchmark_serving", "bench serve"):
			command := in.command(l)
			if given := flagsOf(command.text); slices.Contains(sendsEveryPrompt, cmp.Or(given.last("--dataset-name"), "random")) {
				sent, from = given.last("--num-prompts", "--num-prompt"), command.span
			}
		case strings.Contains(l.text, "Starting main benchmark run"):
			started, s.spans = true, append(s.spans, l.span)
		case started && strings.Contains(l.text, "%|"):
			if m := progressBar.FindStringSubmatch(l.text); m != nil {
				sent, from = m[1], l.span
			}
		}
	}
	failed := numberOr(sent, 0) - s.or("completed", 0)
	if !in.rules.dropsFailedRequests && failed >= 0 && sent != "" {
		s.values["num_prompts"], s.spans = sent, append(s.spans, from)
	} else if failed > 0 {
		reason := fmt.Sprintf("%s of %s requests failed, which the run does not say; its figures cover only the others", numfmt.Exact(failed), sent)
		s.doubtResults("result.failed", reason, func(_ *run.Run, r *run.Result) bool {
			return pointed(r.Failed) < failed || failed > s.or("completed", 0)
		})
	}
}

// readPreamble takes the settings that the client printed as it started.
func (s *serving) readPreamble(in *reading, before span) {
	text := in.text[before.from:before.to]
	lastLine := func(marker string) (string, bool) {
		at := strings.LastIndex(text, marker)
		if at < 0 {
			return "", false
		}
		found, _, _ := strings.Cut(text[at:min(len(text), at+maxLineBytes)], "\n")
		s.spans = append(s.spans, span{before.from + at, before.from + at + len(found)})
		return found, true
	}
	marker := "Namespace("
	if !in.rules.knowsOneArgumentLine {
		marker = argumentsMarker(text)
	}
	if arguments, ok := lastLine(marker); ok && strings.Contains(arguments, "num_prompts=") {
		maps.Copy(s.values, argumentsIn(arguments))
	}
	for _, marker := range []string{"Traffic request rate:", "Burstiness factor:", "Maximum request concurrency:"} {
		if found, ok := lastLine(marker); ok {
			key, value := labelled(found)
			s.values[key] = value
		}
	}
	if at := strings.LastIndex(text, "--model"); at >= 0 {
		if m := modelFlag.FindStringSubmatch(text[at:min(len(text), at+300)]); m != nil {
			var named row
			named.servedModel(m[1])
			s.suggest("model.name", named.Model.Name)
			s.suggest("model.quantization", quantizationIn(m[1]))
		}
	}
}
