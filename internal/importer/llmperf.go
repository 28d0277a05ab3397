package importer

import (
	"cmp"
	"strings"

	"speedsheet/internal/run"
)

// LLMPerf's inter-token latency and its per-request throughput both include the
// wait for the first token, so neither is read. Its times are in seconds.

var llmPerfFormat = format{
	name: "llmperf", title: "LLMPerf: summary JSON",
	marks: []string{"num_concurrent_requests"}, record: readLLMPerfRecord,
}

func readLLMPerfRecord(in *reading, o object) bool {
	if o.has("ttft_s", "end_to_end_latency_s", "error_code") {
		in.fail("this is LLMPerf's file of individual responses; import the _summary.json beside it")
		return true
	}
	if !o.has("results_num_completed_requests") && !o.has("results_ttft_s_mean") {
		return false
	}
	failed := o.get("results_number_errors").count()
	// Some versions count the failures among the completed requests.
	succeeded := min(o.get("results_num_completed_requests").count(), o.get("results_num_requests_started").count()-failed)
	if !o.has("results_num_requests_started") {
		succeeded = o.get("results_num_completed_requests").count()
	}
	w := workload{Result: run.Result{
		PromptTokens: o.get("results_number_input_tokens_mean").or(run.Unstated), OutputTokens: o.get("results_number_output_tokens_mean").or(run.Unstated),
		RequestedPromptTokens: o.get("mean_input_tokens").count(), RequestedOutputTokens: o.get("mean_output_tokens").count(),
		Concurrency: o.get("num_concurrent_requests").count(), RequestsPerS: o.get("results_num_completed_requests_per_min").number() / 60,
	}}
	if !w.requests(in, o.at, max(0, succeeded), failed) {
		return true
	}
	w.state(run.Mean, run.Aggregate, o.get("results_mean_output_throughput_token_per_s").number())
	for _, m := range o.members {
		if statistic, ok := strings.CutPrefix(m.key, "results_ttft_s_"); ok {
			w.state(strings.TrimPrefix(statistic, "quantiles_"), run.TTFT, 1000*m.or(-1))
		} else if statistic, ok := strings.CutPrefix(m.key, "results_end_to_end_latency_s_"); ok {
			w.state(strings.TrimPrefix(statistic, "quantiles_"), run.E2E, 1000*m.or(-1))
		}
	}
	r := row{spans: o.spans()}
	r.Results, r.Date = w.results(), o.get("timestamp").date()
	r.servedModel(o.get("model").text())
	provider := cmp.Or(o.get("framework").text(), o.get("provider").text())
	r.suggest("hardware.device", provider)
	r.suggest("runtime.name", provider)
	r.Method.Clock, r.Method.TokenCounts = run.ClockClient, "LLMPerf's Llama tokenizer, whatever the model"
	in.add(r)
	return true
}
