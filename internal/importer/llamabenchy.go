package importer

import (
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/run"
)

// llama-benchy looks like llama-bench, but is a client that sends bursts of
// requests. Its TTFT is e2e_ttft; ttfr stops at any chunk. Its total runs from
// the burst's first token to its last. It states the lengths that it asked for, and no others.

var llamaBenchyFormat = format{
	name: "llama-benchy", title: "llama-benchy: Markdown, JSON or CSV",
	marks: []string{"latency_mode"}, record: readBenchyRecord, readsCutRecords: true,
	text: readBenchyTables,
}

// spreadOut is a mean and its standard deviation.
type spreadOut struct{ mean, std float64 }

// benchyTest is one burst's figures.
type benchyTest struct {
	prompt, output                   float64
	depth, concurrency, samples      int
	prefill, ttft, total, perRequest spreadOut
	cached                           bool // the depth was loaded beforehand
}

func readBenchyRecord(in *reading, o object) bool {
	if !o.has("latency_mode", "benchmarks") {
		return false
	}
	r := row{table: o.at + 1, spans: o.spans()}
	r.servedModel(o.get("model").text())
	r.Date, r.Evidence.ToolVersion = o.get("timestamp").date(), o.get("version").text()
	if o.get("benchmarks").length() == 0 {
		in.fail("%v: the benchmark failed: llama-benchy collected no results", in.line(o.at))
	}
	for item := range o.get("benchmarks").items() {
		b := item.object()
		if b.get("is_context_prefill_phase").isTrue() {
			warnOfContextLoad(in)
			continue
		}
		metric := func(keys ...string) spreadOut {
			m := b.first(keys...).object()
			return spreadOut{m.get("mean").number(), m.get("std").or(-1)}
		}
		benchyTest{
			prompt: b.get("prompt_size").or(run.Unstated), output: b.get("response_size").or(run.Unstated),
			depth: b.get("context_size").count(), concurrency: b.get("concurrency").count(), samples: b.get("e2e_ttft", "values").length(),
			prefill: metric("pp_throughput"), ttft: metric("e2e_ttft"), total: metric("tg_throughput"), perRequest: metric("tg_req_throughput"),
			cached: o.get("prefix_caching_enabled").isTrue(),
		}.add(in, item.at, r)
	}
	return true
}

func warnOfContextLoad(in *reading) {
	in.warn("left out: the ctx_pp and ctx_tg tests, which only load the context for the next test")
}

func isBenchyHeader(columns []string) bool {
	return slices.Contains(columns, "test") && slices.ContainsFunc(columns, func(name string) bool {
		return containsAny(name, "est_ppt", "ttfr", "e2e_ttft", "t/s (req)", "t/s (total)", "peak t/s")
	})
}

var (
	benchyLabel  = regexp.MustCompile(`^(ctx_)?(pp|tg)(\d*)(?: ?@ ?d(\d+))?(?: ?\(c(\d+)\))?$`)
	benchyFooter = regexp.MustCompile(`llama-benchy \(([^)\s]+)\)\s+date: (\S+)`)
)

// benchyLine is a pp or a tg row of the table or the CSV.
type benchyLine struct {
	span
	model, label                   string
	rate, perRequest, prompt, ttft spreadOut // prompt is the time to process it
}

func readBenchyTables(in *reading) {
	var lines []benchyLine
	var shared row
	in.csvRows([]string{"t_s_mean", "test_name"}, func(header line, r tableRow) {
		cell := func(name string) spreadOut {
			return spreadOut{numberOr(r.get(name+"_mean"), 0), numberOr(r.get(name+"_std"), -1)}
		}
		shared = row{table: 1, spans: append(shared.spans, header.span)}
		lines = append(lines, benchyLine{r.span, r.get("model"), r.get("test_name"), cell("t_s"), cell("t_s_req"), cell("est_ppt"), cell("e2e_ttft")})
	})
	addBenchyLines(in, shared, lines)
	if !in.holds("est_ppt", "ttfr", "e2e_ttft", "t/s (req)", "t/s (total)", "peak t/s") {
		return
	}
	for table := range in.pipeTables(isBenchyHeader) {
		shared = row{table: table.header.to, spans: []span{table.header.span}, retyped: table.tabbed || !hasAll(table.columns, "model", "est_ppt (ms)", "e2e_ttft (ms)")}
		after := in.text[table.after.from:min(table.after.to, table.after.from+300)]
		if m := benchyFooter.FindStringSubmatchIndex(after); m != nil {
			shared.Evidence.ToolVersion, shared.Date = after[m[2]:m[3]], dateIn(after[m[4]:m[5]])
			shared.spans = append(shared.spans, span{table.after.from + m[0], table.after.from + m[1]})
		}
		if shared.retyped {
			in.warn("the table was edited after llama-benchy wrote it, so its runs are reported and not measured")
		}
		if in.isRepeat(in.text[table.header.from:table.after.from]) {
			continue
		}
		lines = nil
		for r := range in.rows(table) {
			cell := func(columns ...string) spreadOut {
				for _, column := range columns {
					if mean, std, ok := meanAndSpread(r.get(column)); ok {
						return spreadOut{mean, std}
					}
				}
				return spreadOut{}
			}
			lines = append(lines, benchyLine{r.span, r.get("model"), r.get("test"), cell("t/s", "t/s (total)"), cell("t/s (req)"), cell("est_ppt (ms)"), cell("e2e_ttft (ms)")})
		}
		addBenchyLines(in, shared, lines)
	}
}

// addBenchyLines joins each tg row to the pp row above it, which has its prompt length.
func addBenchyLines(in *reading, shared row, lines []benchyLine) {
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		m := benchyLabel.FindStringSubmatch(l.label)
		if m == nil {
			in.warn("%v: left out: %.40q is not one of llama-benchy's tests", in.line(l.from), l.label)
			continue
		}
		if m[1] != "" {
			warnOfContextLoad(in)
			continue
		}
		t := benchyTest{prompt: run.Unstated, output: run.Unstated, depth: count(numberOr(m[4], 0)), concurrency: count(numberOr(m[5], 1))}
		r := shared
		r.spans = append(slices.Clip(shared.spans), l.span)
		r.servedModel(l.model)
		if m[2] == "pp" {
			t.prompt, t.prefill, t.ttft = numberOr(m[3], run.Unstated), l.rate, l.ttft
			// Rate × time is the tokens processed, which shows whether the depth was among them.
			rate := l.perRequest.mean
			if rate == 0 {
				rate = l.rate.mean
			}
			processed := rate * l.prompt.mean / 1000
			t.cached = i > 0 && strings.HasPrefix(lines[i-1].label, "ctx_") || processed > 0 && processed < t.prompt+float64(t.depth)/2
			if t.cached && i > 0 {
				r.spans = append(r.spans, lines[i-1].span)
			}
			if i+1 < len(lines) {
				if next := benchyLabel.FindStringSubmatch(lines[i+1].label); next != nil && next[1]+next[2] == "tg" && next[4] == m[4] && next[5] == m[5] {
					i++
					l, m, r.spans = lines[i], next, append(r.spans, lines[i].span)
				}
			}
		}
		if m[2] == "tg" {
			t.output, t.total, t.perRequest = numberOr(m[3], run.Unstated), l.rate, l.perRequest
		}
		t.add(in, l.from, r)
	}
}

func (t benchyTest) add(in *reading, at int, r row) {
	state := func(w *workload, m run.Metric, figure spreadOut) {
		w.state(run.Mean, m, figure.mean)
		w.state("std", m, figure.std)
	}
	w := workload{Result: run.Result{
		PromptTokens: t.prompt, OutputTokens: t.output, ContextDepth: t.depth, Concurrency: t.concurrency, Samples: t.samples,
		RequestedPromptTokens: count(t.prompt), RequestedOutputTokens: count(t.output),
	}}
	prompt := &w
	if t.depth > 0 && !t.cached && t.prompt >= 0 {
		prompt = &workload{Result: w.Result}
		prompt.PromptTokens, prompt.ContextDepth = t.prompt+float64(t.depth), 0
		prompt.RequestedPromptTokens = count(prompt.PromptTokens)
		prompt.Note = "the depth was not cached, so it was processed as part of the prompt"
	}
	state(prompt, run.Prefill, t.prefill)
	state(prompt, run.TTFT, t.ttft)
	if t.perRequest.mean == 0 && t.concurrency == 1 { // a table with one rate
		state(&w, run.Decode, t.total)
	} else {
		state(&w, run.Decode, t.perRequest)
		state(&w, in.decodeTotal(), t.total)
	}
	if r.Results = w.results(); prompt != &w {
		r.Results = append(prompt.results(), r.Results...)
	}
	if len(r.Results) == 0 {
		in.fail("%v: the test failed: it has no figures", in.line(at))
	}
	r.Method.Clock, r.Method.Load, r.Method.TokenCounts = run.ClockClient, "one burst", "as requested"
	in.add(r)
}
