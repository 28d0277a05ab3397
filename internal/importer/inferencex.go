package importer

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/run"
)

// InferenceX (once InferenceMAX) aggregates are in seconds, and their rates are
// per GPU. Interactivity is only 1 ÷ TPOT, so it is derived again and not read.

var inferenceXFormat = format{
	name: "inferencex", title: "InferenceX and InferenceMAX: aggregate JSON",
	marks: []string{"hw", "infmax_model_prefix"}, record: readInferenceXRecord,
}

var (
	inferenceXFigure = regexp.MustCompile(`^(mean|median|std|p[\d.]+)_(ttft|tpot|itl|e2el|ttlt)$`)
	runnerChip       = regexp.MustCompile(`(?i)\b(gb|gh|mi|[abhl])\d{2,3}[a-z]?\b`)
	imageVersion     = regexp.MustCompile(`:v?(\d+\.\d+[\w.]*)`)
	frameworks       = map[string]string{"vllm": "vLLM", "sglang": "SGLang", "trt": "TensorRT-LLM", "trtllm": "TensorRT-LLM"}
)

func readInferenceXRecord(in *reading, o object) bool {
	if !o.has("framework") || !o.has("hw") && !o.has("hardware", "metrics") {
		return false
	}
	o.members = append(o.members, o.get("metrics").object().members...) // as its site serves them
	o.members = append(o.members, flattenInferenceX(o.get("request_metrics").object())...)
	if !o.has("tput_per_gpu") && !o.has("num_requests_total") {
		return false
	}
	if o.get("tpot_unit").text() == "decode_step" {
		in.fail("%v: an offline result times decode steps, and not tokens", in.line(o.at))
		return true
	}
	w := workload{Result: run.Result{
		Concurrency: o.first("conc", "users").count(), WindowS: o.get("duration_seconds").number(),
		RequestedPromptTokens: o.get("isl").count(), RequestedOutputTokens: o.get("osl").count(),
	}}
	if succeeded := o.get("num_requests_successful"); succeeded.isStated() &&
		!w.requests(in, o.at, succeeded.count(), inferenceXFailures(o)) {
		return true
	}
	for _, field := range o.members {
		if m := inferenceXFigure.FindStringSubmatch(field.key); m != nil {
			metric := map[string]run.Metric{"ttft": run.TTFT, "tpot": run.TPOT, "itl": run.ITL, "e2el": run.E2E, "ttlt": run.E2E}[m[2]]
			if metric == run.ITL && (o.has("mean_output_tokens_actual") || o.has("request_metrics")) {
				metric = run.TPOT // in agentic results it is each request's mean gap
			}
			w.state(m[1], metric, 1000*field.or(-1))
		}
	}
	r := row{spans: o.spans()}
	devices, output, input := inferenceXTotals(o)
	w.state(run.Mean, run.Aggregate, o.get("output_tput_tps").number())
	if w.result(run.Mean).AggregateTPS == 0 {
		w.state(run.Mean, run.Aggregate, output)
	}
	inferenceXLengths(o, &w, input/output)
	if r.Results = w.results(); len(r.Results) == 0 {
		in.fail("%v: the benchmark failed: every figure is zero", in.line(o.at))
		return true
	}
	r.servedModel(o.get("model").text())
	r.Model.Quantization, r.Date = strings.ToUpper(o.get("precision").text()), o.get("date").date()
	runner := o.first("hw", "hardware").text() // a runner's label, such as h200-nv
	r.Hardware.Device, r.Hardware.Count = cmp.Or(strings.ToUpper(runnerChip.FindString(runner)), runner), devices
	r.Runtime.Name = cmp.Or(frameworks[o.get("framework").text()], o.get("framework").text())
	if m := imageVersion.FindStringSubmatch(o.get("image").text()); m != nil && strings.Contains(o.get("image").text(), o.get("framework").text()) {
		r.Runtime.Version = m[1]
	}
	if !o.get("disagg").isTrue() { // each pool has its own
		r.Runtime.TensorParallel = o.first("tp", "decode_tp").count()
	}
	r.Runtime.Speculative = o.first("spec_decoding", "spec_method").text()
	for _, key := range []string{"image", "tp", "ep", "dp_attention", "disagg", "offload_mode", "kv_offloading", "prefill_tp", "decode_tp", "num_prefill_gpu", "num_decode_gpu"} {
		r.setting(key, o.get(key).text())
	}
	r.Method.Clock, r.Method.PromptType = run.ClockClient, o.get("scenario_type").text()
	in.add(r)
	return true
}

// inferenceXFailures leaves out the warm-up, which the newest layout counts in its total.
func inferenceXFailures(o object) int {
	dropped := o.get("num_requests_total").count() - o.get("num_requests_successful").count()
	return dropped - o.get("request_accounting", "records_warmup_dropped").count()
}

// flattenInferenceX gives the newest layout's figures the names of the older ones.
func flattenInferenceX(metrics object) []member {
	flat := []member{
		{"output_tput_tps", metrics.get("throughput", "output", "tokens_per_second")},
		{"duration_seconds", metrics.get("throughput", "duration_seconds")},
		{"mean_input_tokens", metrics.get("tokens", "input", "mean")},
		{"mean_output_tokens_actual", metrics.get("tokens", "output_actual", "mean")},
	}
	for _, name := range []string{"ttft", "tpot", "itl", "e2el"} {
		for _, statistic := range metrics.get("latency", name).object().members {
			flat = append(flat, member{statistic.key + "_" + name, statistic.value})
		}
	}
	return slices.DeleteFunc(flat, func(m member) bool { return !m.isStated() })
}

// inferenceXTotals undoes the division by GPUs. Where prefill and decode have
// GPUs of their own, newer files divide each rate by its own pool.
func inferenceXTotals(o object) (devices int, output, input float64) {
	output, input = o.get("output_tput_per_gpu").number(), o.get("input_tput_per_gpu").number()
	total := o.get("tput_per_gpu").number()
	if input == 0 && output > 0 {
		input = total - output
	}
	prefill, decode := o.get("num_prefill_gpu").number(), o.get("num_decode_gpu").number()
	all := o.get("tp").number() * o.get("pp").or(1) * o.get("pcp_size").or(1)
	if o.has("request_metrics") && prefill+decode > 0 {
		return count(prefill + decode), 0, 0 // tp covers one worker of each pool, and the totals are stated
	}
	if all == 0 && !o.get("disagg").isTrue() && prefill == decode {
		all = decode // one pool, listed twice
	}
	all = cmp.Or(o.get("num_gpus").number(), all, prefill+decode)
	if decode > 0 && math.Abs(output+input-total) > total/1000 {
		return count(prefill + decode), output * decode, input * prefill
	}
	return count(all), output * all, input * all
}

// inferenceXLengths finds the actual lengths, which are drawn from below isl and osl.
func inferenceXLengths(o object, w *workload, inputPerOutput float64) {
	w.PromptTokens, w.OutputTokens = o.get("mean_input_tokens").or(run.Unstated), o.get("mean_output_tokens_actual").or(run.Unstated)
	mean := w.result(run.Mean)
	switch {
	case w.OutputTokens >= 0:
	case mean.TPOTMs > 0 && mean.E2EMs > mean.TTFTMs && inputPerOutput > 0:
		tokens := (mean.E2EMs-mean.TTFTMs)/mean.TPOTMs + 1
		w.PromptTokens, w.OutputTokens = math.Round(tokens*inputPerOutput), math.Round(tokens)
		w.Note = "lengths worked out from the mean times and the ratio of input to output"
	default:
		w.PromptTokens, w.OutputTokens = o.get("isl").or(run.Unstated), o.get("osl").or(run.Unstated)
		w.Note = "lengths as requested; the actual ones are not stated"
	}
}
