package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// trtllm-bench sends requests to TensorRT-LLM in its own process. Its output
// throughput per user includes the first-token wait, so decode comes from TPOT,
// which it gives only with --streaming. Its concurrency is a measured mean.

var trtllmFormat = format{
	name: "trtllm-bench", title: "trtllm-bench: console text or --report_json",
	record: readTRTLLMRecord, text: readTRTLLMReports,
}

// trtllmLabels gives the JSON's name for each label, in lower case.
var trtllmLabels = map[string]string{
	"model": "model", "tensorrt-llm version": "version", "tensorrt llm version": "version", "dtype": "dtype", "kv cache dtype": "kv_cache_dtype",
	"quantization": "quantization", "tp size": "tp_size", "pp size": "pp_size", "ep size": "ep_size",
	"number of requests": "num_requests", "number of concurrent requests": "avg_num_concurrent_requests",
	"average input length (tokens)": "avg_input_length", "average output length (tokens)": "avg_output_length",
	"request throughput (req/sec)": "request_throughput_req_s", "total latency (ms)": "total_latency_ms",
	"total output throughput (tokens/sec)": "system_output_throughput_tok_s", "token throughput (tokens/sec)": "system_output_throughput_tok_s",
	"average request latency (ms)": "avg_request_latency_ms", "average time-to-first-token [ttft] (ms)": "avg_ttft_ms",
	"average time-per-output-token [tpot] (ms)": "avg_tpot_ms",
}

var (
	trtllmPercentile = regexp.MustCompile(`^\[(latency|ttft|tpot)\] (p\d+)$`)
	trtllmDecoding   = regexp.MustCompile(`= DECODING STATISTICS \((.+)\)`)
	trtllmMetrics    = map[string]run.Metric{"latency": run.E2E, "ttft": run.TTFT, "tpot": run.TPOT}
	fourDecimals     = regexp.MustCompile(`\.\d{4}$`)
)

// trtllmReport is one benchmark, under the names of the JSON.
type trtllmReport struct {
	row
	workload
	values map[string]string
}

func readTRTLLMRecord(in *reading, o object) bool {
	if !o.has("engine", "world_info", "request_info", "performance") {
		return false
	}
	r := trtllmReport{row: row{spans: o.spans()}, values: map[string]string{"mode": o.get("decoding_stats", "mode").text()}}
	for _, section := range []string{"engine", "world_info", "request_info", "performance", "streaming_metrics"} {
		for _, m := range o.get(section).object().members {
			r.values[m.key] = m.text()
			name, _, isList := strings.Cut(strings.TrimPrefix(m.key, "request_"), "_percentiles")
			if metric, known := trtllmMetrics[name]; known && isList {
				for _, percentile := range m.object().members {
					r.state(percentile.key, metric, percentile.number())
				}
			}
		}
	}
	r.add(in, o.at)
	return true
}

func readTRTLLMReports(in *reading) {
	if !in.holds("Throughput (tokens/sec):") {
		return
	}
	r := &trtllmReport{values: map[string]string{}}
	finish := func() {
		if r.values["system_output_throughput_tok_s"] != "" {
			r.add(in, r.spans[0].from)
		}
		r = &trtllmReport{values: map[string]string{}}
	}
	for l := range in.lines(0) {
		if m := trtllmDecoding.FindStringSubmatch(l.text); m != nil {
			r.values["mode"], r.spans = m[1], append(r.spans, l.span)
		}
		label, value, _ := strings.Cut(l.text, ":")
		label, value = strings.ToLower(strings.Join(strings.Fields(label), " ")), strings.TrimSpace(value)
		key, percentile := trtllmLabels[label], trtllmPercentile.FindStringSubmatch(label)
		switch {
		case key == "" && percentile == nil:
			continue
		case l.isUnended() && !fourDecimals.MatchString(value):
			in.cutOff(l.from, "trtllm-bench's report")
			continue
		case percentile != nil:
			r.state(percentile[2], trtllmMetrics[percentile[1]], numberOr(value, 0))
		default:
			if _, again := r.values[key]; (again || key == "model") && r.values["system_output_throughput_tok_s"] != "" {
				finish()
			}
			r.values[key] = value
		}
		r.spans = append(r.spans, l.span)
	}
	finish()
}

func (r *trtllmReport) add(in *reading, at int) {
	value := func(key string) float64 { return numberOr(r.values[key], 0) }
	stated := func(key string) string {
		if text := r.values[key]; !slices.Contains([]string{"none", "auto"}, strings.ToLower(text)) {
			return strings.TrimPrefix(text, "QuantAlgo.")
		}
		return ""
	}
	r.PromptTokens, r.OutputTokens = numberOr(r.values["avg_input_length"], run.Unstated), numberOr(r.values["avg_output_length"], run.Unstated)
	r.Samples, r.WindowS, r.RequestsPerS = count(value("num_requests")), value("total_latency_ms")/1000, value("request_throughput_req_s")
	if mean := value("avg_num_concurrent_requests"); mean > 0 {
		r.Concurrency, r.Note = max(1, count(mean)), "users are the mean number in flight, "+numfmt.Exact(numfmt.Round(mean, 4))
	}
	r.state(run.Mean, run.Aggregate, value("system_output_throughput_tok_s"))
	r.state(run.Mean, run.E2E, value("avg_request_latency_ms"))
	r.state(run.Mean, run.TTFT, value("avg_ttft_ms"))
	r.state(run.Mean, run.TPOT, value("avg_tpot_ms"))
	if r.Results = r.results(); len(r.Results) == 0 {
		in.fail("%v: the benchmark failed: every figure is zero", in.line(at))
		return
	}
	r.servedModel(r.values["model"])
	// A checkpoint may be quantized in a way that the tool does not report.
	if r.Model.Quantization = stated("quantization"); r.Model.Quantization == "" {
		r.suggest("model.quantization", map[string]string{"bfloat16": "BF16", "float16": "F16"}[stated("dtype")])
	}
	r.Runtime.Name, r.Runtime.Version, r.Runtime.KVCache = "TensorRT-LLM", stated("version"), strings.ToLower(stated("kv_cache_dtype"))
	r.Runtime.Speculative, r.Runtime.TensorParallel = stated("mode"), count(value("tp_size"))
	r.Hardware.Count, r.Method.Clock = count(value("tp_size")*cmp.Or(value("pp_size"), 1)), run.ClockClient
	r.setting("ep_size", stated("ep_size"))
	in.add(r.row)
}
