package importer

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// AIPerf and its forerunner GenAI-Perf have one inter-token latency for each
// request, so it is TPOT; the single gaps are the inter-chunk latency. Request
// Count leaves out errors, and only the sequence length counts reasoning tokens.

var aiperfFormat = format{
	name: "aiperf", title: "AIPerf and GenAI-Perf: profile JSON, CSV or console table",
	marks: []string{"aiperf_version", "request_latency", "request_throughput", "warmup_metrics", "input_config"}, record: readAIPerfRecord,
	text: readAIPerfTables,
}

// profile holds each metric's statistics, under the names of the JSON.
type profile struct {
	row
	workload
	at       int
	metrics  map[string]profileMetric
	unstream bool // the first token was the whole reply
}

type profileMetric struct {
	unit       string
	statistics tableRow
}

func (p *profile) mean(absent float64, names ...string) float64 {
	for _, name := range names {
		if value, ok := number(p.metrics[name].statistics.get("avg")); ok {
			return value
		}
	}
	return absent
}

var gpuName = regexp.MustCompile(`"gpu_name":\s*"([^"]+)"`)

func readAIPerfRecord(in *reading, o object) bool {
	members := o.members
	if records := o.get("records").object(); len(records.members) > 0 {
		members = records.members
	}
	if !slices.ContainsFunc(members, func(m member) bool {
		return (m.key == "request_latency" || m.key == "error_request_count") && m.object().has("unit")
	}) && !o.has("input_config", "error_summary") {
		return false
	}
	p := &profile{row: row{spans: o.spans()}, at: o.at, metrics: map[string]profileMetric{}}
	for _, m := range members {
		if fields := m.object(); fields.has("unit") {
			metric := profileMetric{unit: fields.get("unit").text()}
			for _, field := range fields.members {
				metric.statistics.columns, metric.statistics.cells = append(metric.statistics.columns, field.key), append(metric.statistics.cells, field.text())
			}
			p.metrics[m.key] = metric
		}
	}
	failed := -1
	if o.has("error_summary") {
		failed = 0
		for kind := range o.get("error_summary").items() {
			failed += kind.object().get("count").count()
		}
	} else if !o.has("aiperf_version") && !o.has("records") {
		p.Evidence.Tool = "genai-perf"
	}
	if o.get("was_cancelled").isTrue() {
		in.warn("%v: the benchmark was cancelled before its end", in.line(o.at))
	}
	p.Date, p.Evidence.ToolVersion = o.get("start_time").date(), o.get("aiperf_version").text()
	if m := gpuName.FindStringSubmatch(o.get("telemetry_data").raw); m != nil {
		p.suggest("hardware.device", m[1])
	}
	p.configure(o.get("input_config").object())
	p.add(in, failed)
	return true
}

// configure reads input_config, which each version lays out anew.
func (p *profile) configure(config object) {
	load := cmp.Or(config.get("loadgen"), config.get("perf_analyzer", "stimulus"), config.value).object()
	for phase := range config.get("phases").items() {
		if phase.object().get("name").text() != "warmup" && phase.object().get("kind").text() != "warmup" {
			load = phase.object()
		}
	}
	p.Concurrency, p.RequestRate = load.get("concurrency").head().count(), max(0, load.first("request_rate", "rate").head().number())
	models := cmp.Or(config.get("endpoint", "model_names"), config.get("models", "items"), config.first("model_names", "model", "models"))
	if models.length() <= 1 {
		p.servedModel(cmp.Or(models.head().object().get("name"), models.head()).text())
	}
	p.unstream = cmp.Or(config.get("endpoint", "streaming"), config.get("streaming")).text() == "false"
}

func (p *profile) add(in *reading, failed int) {
	failed = int(min(p.mean(float64(failed), "error_request_count"), run.MaxTokens))
	requests := p.mean(-1, "request_count")
	if _, timed := p.metrics["request_latency"]; requests < 0 && !timed && failed >= 0 {
		requests = 0
	}
	if requests >= 0 && !p.requests(in, p.at, count(requests), failed) {
		return
	}
	p.PromptTokens = p.mean(run.Unstated, "input_sequence_length", "isl", "num_input_token")
	p.OutputTokens = p.mean(run.Unstated, "output_sequence_length", "osl", "num_output_token")
	p.RequestsPerS, p.WindowS = p.mean(0, "request_throughput"), p.mean(0, "benchmark_duration")*milliseconds(p.metrics["benchmark_duration"].unit)/1000
	if cached := p.mean(-1, "usage_prompt_cache_read_tokens"); cached >= 0 && p.PromptTokens >= 0 {
		p.CachedTokens = new(twoDecimals(min(cached, p.PromptTokens)))
	}
	p.state(run.Mean, run.Aggregate, p.mean(0, "output_token_throughput"))
	p.take("request_latency", run.E2E)
	if _, isEarly := p.metrics["num_output_token"]; isEarly && !p.unstream { // the first GenAI-Perf pooled the gaps
		p.take("time_to_first_token", run.TTFT)
		p.take("inter_token_latency", run.ITL)
	} else if !p.unstream {
		p.take("time_to_first_token", run.TTFT)
		p.take("ttft", run.TTFT)
		p.take("inter_token_latency", run.TPOT)
		p.take("inter_chunk_latency", run.ITL)
		p.take("output_token_throughput_per_user", run.Decode)
	}
	if inFlight := p.mean(p.RequestsPerS*p.result(run.Mean).E2EMs/1000, "effective_concurrency"); inFlight > 0 {
		p.suggest("result.concurrency", statedText(float64(max(1, count(inFlight)))))
	}
	if seconds := p.mean(0, "minimum_request_timestamp") / 1e9; p.Date == "" && 1e9 < seconds && seconds < 4e9 {
		p.Date = tomlfile.DateOf(time.Unix(int64(seconds), 0).UTC())
	}
	if p.Results = p.results(); len(p.Results) == 0 {
		in.fail("%v: the profile has no figures of generated text", in.line(p.at))
	}
	p.Method.Clock = run.ClockClient
	in.add(p.row)
}

func (p *profile) take(name string, m run.Metric) {
	metric := p.metrics[name]
	scale := 1.0
	if !m.IsRate() {
		scale = milliseconds(metric.unit)
	}
	for i, statistic := range metric.statistics.columns {
		if scale > 0 {
			p.state(statistic, m, scale*numberOr(metric.statistics.cells[i], -1))
		}
	}
}
