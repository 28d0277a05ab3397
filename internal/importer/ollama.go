package importer

import (
	"math"
	"regexp"
	"strings"
	"time"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// Ollama times one request in the engine. Its prompt count includes the tokens
// found in the cache, while its prompt time covers only the others.

var ollamaFormat = format{
	name: "ollama", title: "Ollama: run --verbose, or replies of /api/generate and /api/chat",
	marks: []string{"total_duration"}, record: readOllamaRecord, text: readOllamaVerbose, timesAServer: true,
}

// ollamaReply holds counts, which are negative when not stated, and rates.
type ollamaReply struct {
	row
	at                      int
	model                   string // as it was asked for
	prompt, cached, output  float64
	prefill, decode, loadMs float64
}

func readOllamaRecord(in *reading, o object) bool {
	if !o.has("eval_count", "eval_duration") {
		if o.has("model", "created_at", "done") && !o.get("done").isTrue() && strings.TrimSpace(in.text[o.at+len(o.raw):min(len(in.text), o.at+len(o.raw)+200)]) == "" {
			in.cutOff(o.at, "a reply, before its last line, which has the counts")
		}
		return false
	}
	reply := ollamaReply{
		row: row{spans: o.spans()}, at: o.at, model: o.get("model").text(), loadMs: o.get("load_duration").number() / 1e6,
		prompt: o.get("prompt_eval_count").or(run.Unstated), cached: o.get("prompt_eval_cached_count").or(run.Unstated), output: o.get("eval_count").or(run.Unstated),
	}
	reply.prefill = (reply.prompt - max(0, reply.cached)) / o.get("prompt_eval_duration").number() * 1e9
	reply.decode = reply.output / o.get("eval_duration").number() * 1e9
	reply.Date = o.get("created_at").date()
	reply.servedModel(o.get("model").text())
	reply.add(in)
	return true
}

var (
	ollamaLine    = regexp.MustCompile(`\b(total duration|load duration|(?:prompt )?eval (?:count|cached|duration|rate)):[ *]*(\S+)( +token)?`)
	ollamaCommand = regexp.MustCompile(`ollama(?:\.exe)? run (?:--\S+ )*([\w./:-]+)`)
)

func readOllamaVerbose(in *reading) {
	if !in.holds("eval rate:", "eval count:") {
		return
	}
	values := map[string]string{}
	var block row
	var model string
	var asked span // the command that names the model
	finish := func() {
		if len(block.spans) > 0 {
			block.suggest("model.name", model)
			block.suggest("model.quantization", quantizationIn(model))
			in.spans = append(in.spans, asked)
			addOllamaVerbose(in, block, model, values)
		}
		clear(values)
		block = row{}
	}
	for l := range in.lines(0) {
		if strings.Contains(l.text, "ollama") {
			if m := ollamaCommand.FindStringSubmatch(l.text); m != nil {
				finish()
				model, asked = m[1], l.span
			}
		}
		if !containsAny(l.text, " duration:", "eval count:", "eval cached:", "eval rate:") {
			continue
		}
		m := ollamaLine.FindStringSubmatchIndex(l.text)
		if m == nil || l.isUnended() && m[6] < 0 {
			continue
		}
		label := l.text[m[2]:m[3]]
		if _, again := values[label]; again || label == "total duration" {
			finish()
		}
		// The reply's last words may share the first line.
		values[label], block.spans = l.text[m[4]:m[5]], append(block.spans, span{l.from + m[2], l.to})
		if label == "eval rate" {
			finish()
		}
	}
	finish()
}

func addOllamaVerbose(in *reading, block row, model string, values map[string]string) {
	at := block.spans[0].from
	if values["eval rate"] == "" {
		in.cutOff(at, "Ollama's statistics")
	}
	if values["eval rate"]+values["prompt eval rate"] == "" || in.isRepeat(in.text[at:block.spans[len(block.spans)-1].to]) {
		return
	}
	load, _ := time.ParseDuration(values["load duration"]) // 0, and so not stated, if it is mangled
	ollamaReply{
		row: block, at: at, model: model, loadMs: float64(load) / 1e6,
		prompt: numberOr(values["prompt eval count"], run.Unstated), cached: numberOr(values["prompt eval cached"], run.Unstated),
		output: numberOr(values["eval count"], run.Unstated), prefill: numberOr(values["prompt eval rate"], 0), decode: numberOr(values["eval rate"], 0),
	}.add(in)
}

// Prefill as a multiple of decode. Fast cards reach the first, and none the second.
const (
	suspectPrefill    = 60
	impossiblePrefill = 200
)

// keepsPrefill judges a prefill rate for which Ollama gave no cached count.
func (reply *ollamaReply) keepsPrefill(in *reading) bool {
	const remedy = "measure with a prompt that the server has not seen"
	decode := reply.decode
	if reply.output <= 1 || decode <= 0 {
		decode = 250 // not measured, so that of a fast machine
	}
	switch times := reply.prefill / decode; {
	case math.IsInf(times, 0):
	case times > impossiblePrefill && in.rules.keepsCachedPrefill:
		reply.doubtResults("result.prefill_tps", "the prompt came from Ollama's cache, so this is no prefill speed", func(_ *run.Run, r *run.Result) bool { return r.PrefillTPS > 0 })
	case times > impossiblePrefill:
		in.warn("%v: left out: a prefill of %s tok/s means that the prompt was cached, which this Ollama does not report; %s", in.line(reply.at), numfmt.Text(reply.prefill), remedy)
		return false
	case times > suspectPrefill:
		in.warn("%v: a prefill of %s tok/s may mean that the prompt was cached, which this Ollama does not report; %s", in.line(reply.at), numfmt.Text(reply.prefill), remedy)
	}
	return true
}

func (reply ollamaReply) add(in *reading) {
	w := workload{Result: run.Result{PromptTokens: reply.prompt, OutputTokens: reply.output, Concurrency: 1, Samples: 1}}
	if reply.cached >= 0 {
		w.CachedTokens = &reply.cached
	}
	if reply.cached >= 0 || reply.keepsPrefill(in) {
		w.state(run.Single, run.Prefill, reply.prefill)
	}
	w.state(run.Single, run.Decode, reply.decode)
	if reply.output == 1 {
		in.warn("%v: one output token gives no decode speed", in.line(reply.at))
	}
	if reply.Results = w.results(); len(reply.Results) == 0 {
		in.fail("%v: the reply gives no speed", in.line(reply.at))
	}
	reply.Runtime.Name, reply.Method.Clock = "Ollama", run.ClockEngine
	in.takeLoadedModel(&reply.row, reply.model, reply.at)
	reply.ColdStart.LoadMs = numfmt.Round(max(0, reply.loadMs), derivedDigits)
	in.add(reply.row)
}
