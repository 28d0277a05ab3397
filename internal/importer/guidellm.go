package importer

import (
	"cmp"
	"strings"

	"speedsheet/internal/run"
)

// GuideLLM's inter-token latency is per request and starts at the first token,
// so it is TPOT. What it calls time per output token has held the first-token
// wait in some versions, and is never read. Requests that were still running
// at the time limit are neither samples nor failures.

var guideLLMFormat = format{
	name: "guidellm", title: "GuideLLM: benchmarks JSON",
	marks: []string{"benchmarks"}, record: readGuideLLMRecord, readsCutRecords: true,
	text: func(in *reading) {
		if len(in.drafts) == 0 && len(in.failures) == 0 && in.holds("Run Summary Info", "Benchmarks Stats", "guidellm.benchmark") {
			in.fail("this is GuideLLM's console text, which is rounded; import the benchmarks.json that it saved")
		}
	},
}

func readGuideLLMRecord(in *reading, report object) (recognised bool) {
	for item := range report.get("benchmarks").items() {
		b := item.object()
		metrics := b.get("metrics").object()
		if !metrics.has("time_to_first_token_ms") {
			continue
		}
		recognised = true
		totals := cmp.Or(metrics.get("request_totals"), b.get("request_totals"), b.get("scheduler_metrics", "requests_made")).object()
		var w workload
		if !w.requests(in, b.at, totals.get("successful").count(), totals.get("errored").count()) {
			continue
		}
		if unfinished := totals.get("incomplete").count(); unfinished > w.Samples {
			in.warn("%v: %d requests were still running at the time limit and only %d had ended, so the figures favour the quick ones", in.line(b.at), unfinished, w.Samples)
		}
		r := row{table: report.at + 1, spans: report.spans()}
		guideLLMFigures(&w, metrics)
		r.Method.Load = guideLLMLoad(&w, b, metrics)
		w.WindowS = b.get("duration").number()
		r.Results, r.Date = w.results(), b.get("start_time").date()
		for _, model := range []value{
			b.get("config", "backend", "model"), b.get("worker", "backend_model"), b.get("benchmarker", "backend", "model"),
			report.get("config", "spec", "backend", "model"), report.get("args", "model"),
		} {
			r.servedModel(model.text())
		}
		r.Method.Clock, r.Evidence.ToolVersion = run.ClockClient, report.get("metadata", "guidellm_version").text()
		in.add(r)
	}
	return recognised
}

func guideLLMFigures(w *workload, metrics object) {
	mean := func(name string) value { return metrics.get(name, "successful", "mean") }
	w.PromptTokens, w.OutputTokens = mean("prompt_token_count").or(run.Unstated), mean("output_token_count").or(run.Unstated)
	w.RequestsPerS = mean("requests_per_second").number()
	w.state(run.Mean, run.Aggregate, mean("output_tokens_per_second").number())
	for _, time := range []struct {
		name         string
		metric       run.Metric
		milliseconds float64
	}{{"time_to_first_token_ms", run.TTFT, 1}, {"inter_token_latency_ms", run.TPOT, 1}, {"request_latency", run.E2E, 1000}} {
		summary := metrics.get(time.name, "successful").object()
		for _, m := range append(summary.members, summary.get("percentiles").object().members...) {
			// p001 is the 0.1th percentile, and p999 the 99.9th.
			if statistic := strings.Replace(m.key, "p999", "p99.9", 1); statistic != "p001" {
				w.state(statistic, time.metric, time.milliseconds*m.or(-1))
			}
		}
	}
}

func guideLLMLoad(w *workload, b, metrics object) (load string) {
	strategy := cmp.Or(b.get("config", "strategy"), b.get("args", "strategy"), b.get("scheduler", "strategy")).object()
	switch kind := strategy.first("type_", "kind").text(); {
	case kind == "synchronous":
		w.Concurrency = 1
		return "closed loop"
	case kind == "concurrent" && strategy.get("streams").count() > 0:
		w.Concurrency = strategy.get("streams").count()
		return "closed loop"
	}
	if inFlight := metrics.get("request_concurrency", "successful", "mean").number(); inFlight > 0 {
		w.Concurrency, w.Note = max(1, count(inFlight)), "concurrency is the measured mean"
	}
	w.RequestRate = max(0, strategy.get("rate").number())
	return "open loop"
}
