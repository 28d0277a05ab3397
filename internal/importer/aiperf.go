package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// AIPerf and its forerunner GenAI-Perf have one inter-token latency for each
// request, so it is TPOT; the single gaps are the inter-chunk latency. Request
// Count leaves out errors, and only the sequence length counts reasoning tokens.

func init() {
	register(format{
		name: "aiperf", title: "AIPerf and GenAI-Perf: profile JSON, CSV or console table",
		marks: []string{"aiperf_version", "request_latency", "request_throughput", "warmup_metrics", "input_config"}, record: readAIPerfRecord,
		bulk: []string{"telemetry_data", "telemetry_stats", "sessions", "timeslices"},
		text: readAIPerfTables,
	})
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

func readAIPerfRecord(in *reading, o object) bool {
	members := o.members
	if records := o.get("records").object(); records.members != nil {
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

var (
	labelWithUnit = regexp.MustCompile(`^([A-Za-z ]+?) *(?:\(([^()]*)\))?$`)
	boxSides      = strings.NewReplacer("┃", "|", "│", "|")
)

// readAIPerfTables reads the CSV, whose totals follow in a second table, and the
// console's table, whose labels may wrap.
func readAIPerfTables(in *reading) {
	if !in.holds("Request Latency", "Request latency", "Error Request Count", "Metric,avg", "Metric ┃", "Statistic ┃") {
		return
	}
	var p *profile
	var columns []string
	var rows []tableRow
	finish := func() {
		if p != nil {
			p.addTable(in, rows)
		}
		p, columns, rows = nil, nil, nil
	}
	for l := range in.lines(0) {
		if p == nil && !strings.Contains(l.text, "avg") {
			continue
		}
		cells, boxed := csvCells(l.text), containsAny(l.text, "┃", "│")
		if boxed {
			cells = splitCells(boxSides.Replace(l.text))
		}
		switch {
		case len(cells) > 2 && (cells[0] == "Metric" || cells[0] == "Statistic") && cells[1] == "avg":
			finish()
			p, columns = &profile{at: l.from, metrics: map[string]profileMetric{}}, cells
		case p == nil, strings.TrimSpace(l.text) == "", strings.Contains(l.text, "━"):
			continue
		case slices.Equal(cells, []string{"Metric", "Value"}):
			columns = []string{"Metric", "avg"}
		case len(cells) != len(columns) || len(rows) > 1000 || l.isUnended() && !boxed && !endsWithTwoDecimals(l.text):
			if l.isUnended() && len(cells) < len(columns)+1 && len(columns) > 2 && !strings.Contains(l.text, "─") {
				in.cutOff(l.from, "a row")
			}
			finish()
			continue
		default:
			rows = append(rows, tableRow{l, columns, cells})
		}
		p.spans = append(p.spans, l.span)
	}
	finish()
}

func endsWithTwoDecimals(text string) bool {
	text = strings.TrimRight(text, `" `)
	return strings.LastIndexByte(text, '.') == len(text)-3
}

func (p *profile) addTable(in *reading, rows []tableRow) {
	for i, r := range rows {
		label := r.cells[0]
		for next := i + 1; next < len(rows) && strings.Contains(r.text, "│") && rows[next].cells[1] == ""; next++ {
			label += " " + rows[next].cells[0]
		}
		if m := labelWithUnit.FindStringSubmatch(label); m != nil && r.cells[1] != "" {
			p.metrics[strings.ReplaceAll(strings.ToLower(m[1]), " ", "_")] = profileMetric{m[2], r}
		}
		if strings.HasPrefix(label, "Time To ") || strings.HasSuffix(label, "(per sec)") || r.columns[0] == "Statistic" {
			p.Evidence.Tool = "genai-perf"
		}
	}
	_, timed := p.metrics["request_latency"]
	if _, failed := p.metrics["error_request_count"]; !timed && !failed {
		if len(rows) == 0 || !strings.Contains(rows[0].text, "│") { // the console has other tables like it
			in.fail("%v: the profile has no request latency, so it failed or is cut off (truncated)", in.line(p.at))
		}
		return
	}
	if _, whole := p.metrics["request_throughput"]; !whole && timed {
		in.fail("%v: the profile is cut off (truncated) before its totals, which say how many requests failed", in.line(p.at))
		return
	}
	p.add(in, -1)
}
