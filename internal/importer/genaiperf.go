package importer

import (
	"regexp"
	"strings"

	"speedsheet/internal/run"
)

// GenAI-Perf's profiles are read as AIPerf's are. This is the summary of its
// analyze command: a row for each load, with one percentile of each time.

var genAIPerfFormat = format{name: "genai-perf", title: "GenAI-Perf: the summary CSV of analyze", text: readGenAIPerfSweep}

var sweepColumn = regexp.MustCompile(`^(p\d+|Avg)\.? (Time To First Token|Inter Token Latency|Request Latency) \((\w+)\)$`)

func readGenAIPerfSweep(in *reading) {
	const throughput = "Avg. Output Token Throughput (tokens/sec)"
	in.csvRows([]string{"Config Name", throughput}, func(header line, r tableRow) {
		model, _, isRun := strings.Cut(r.get("Config Name"), "_run_config_")
		tokens, requests := numberOr(r.get(throughput), 0), numberOr(r.get("Request Throughput (requests/sec)"), 0)
		if !isRun || tokens <= 0 || strings.HasPrefix(r.cells[1], "gpu") {
			return
		}
		if r.isUnended() && !endsWithTwoDecimals(r.text) {
			in.cutOff(r.from, "a row")
			return
		}
		w := workload{Result: run.Result{
			Workload: r.get("Config Name"), PromptTokens: numberOr(r.get("ISL"), run.Unstated), OutputTokens: run.Unstated, RequestedPromptTokens: count(numberOr(r.get("ISL"), 0)),
			Concurrency: count(numberOr(r.get("Concurrency"), 0)), RequestRate: max(0, numberOr(r.get("Request Rate"), 0)), RequestsPerS: max(0, requests),
			Note: "prompt length as requested; output length worked out from the two throughputs",
		}}
		if requests > 0 {
			w.OutputTokens = float64(count(tokens / requests))
		}
		w.state(run.Mean, run.Aggregate, tokens)
		for i, column := range r.columns {
			if m := sweepColumn.FindStringSubmatch(column); m != nil {
				metric := map[string]run.Metric{"Time To First Token": run.TTFT, "Inter Token Latency": run.TPOT, "Request Latency": run.E2E}[m[2]]
				w.state(m[1], metric, milliseconds(m[3])*numberOr(r.cells[i], 0))
			}
		}
		one := row{spans: []span{header.span, r.span}}
		one.Results, one.Method.Clock = w.results(), run.ClockClient
		one.servedModel(model)
		in.add(one)
	})
}
