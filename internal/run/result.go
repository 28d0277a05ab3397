package run

import (
	"slices"
	"strconv"
	"strings"
)

// Unstated marks a length that a draft does not know yet, since 0 is a
// disclosed value. No accepted run holds it.
const Unstated = -1

// Statistics other than the percentiles, which are written pNN.
const (
	Mean   = "mean"
	Median = "median"
	Single = "single"
)

// Result is one statistic of one workload. A metric of 0 is absent.
type Result struct {
	Workload string `toml:"workload"` // a label; never used to group results

	// Actual lengths. A mean over requests may have up to two decimals.
	PromptTokens float64 `toml:"prompt_tokens,unset"`
	OutputTokens float64 `toml:"output_tokens,unset"`
	ContextDepth int     `toml:"context_depth,zero"`
	Concurrency  int     `toml:"concurrency"`
	Statistic    string  `toml:"statistic"`
	Samples      int     `toml:"samples"`

	PrefillTPS   float64 `toml:"prefill_tps"`
	DecodeTPS    float64 `toml:"decode_tps"`
	AggregateTPS float64 `toml:"aggregate_tps"`
	TTFTMs       float64 `toml:"ttft_ms"`
	TPOTMs       float64 `toml:"tpot_ms"`
	ITLMs        float64 `toml:"itl_ms"`
	E2EMs        float64 `toml:"e2e_ms"`

	// DecodeAggregateTPS is all users' total with the first-token waits left out.
	DecodeAggregateTPS float64 `toml:"decode_aggregate_tps"`
	// Derived names the metrics worked out from others, not stated by the tool.
	Derived []string `toml:"derived"`

	// Standard deviations, in the metric's own unit.
	PrefillStddev   *float64 `toml:"prefill_stddev"`
	DecodeStddev    *float64 `toml:"decode_stddev"`
	AggregateStddev *float64 `toml:"aggregate_stddev"`
	TTFTStddev      *float64 `toml:"ttft_stddev"`
	TPOTStddev      *float64 `toml:"tpot_stddev"`
	ITLStddev       *float64 `toml:"itl_stddev"`
	E2EStddev       *float64 `toml:"e2e_stddev"`

	DecodeAggregateStddev *float64 `toml:"decode_aggregate_stddev"`

	FirstAnswerMs         float64  `toml:"first_answer_ms"` // to the first token after any reasoning
	RequestsPerS          float64  `toml:"requests_per_s"`  // completed
	RequestRate           float64  `toml:"request_rate"`    // offered, per second
	Burstiness            float64  `toml:"burstiness"`
	WindowS               float64  `toml:"window_s"`
	PowerWatts            float64  `toml:"power_watts"` // all devices, during these requests
	RequestedPromptTokens int      `toml:"requested_prompt_tokens"`
	RequestedOutputTokens int      `toml:"requested_output_tokens"`
	CachedTokens          *float64 `toml:"cached_tokens"` // of prompt_tokens, served from a cache
	Failed                *int     `toml:"failed"`        // requests; not counted in samples
	TimedOut              *int     `toml:"timed_out"`     // the part of failed that timed out
	Note                  string   `toml:"note,long"`
}

// Metric is one of the figures that a result can state.
type Metric int

// The metrics, in the order in which they are shown.
const (
	Prefill Metric = iota
	Decode
	Aggregate
	TTFT
	TPOT
	ITL
	E2E
	DecodeAggregate
)

// Metrics lists every metric.
var Metrics = [...]Metric{Prefill, Decode, Aggregate, TTFT, TPOT, ITL, E2E, DecodeAggregate}

var metricFields = [...]*Field{
	FieldOf("result.prefill_tps"), FieldOf("result.decode_tps"), FieldOf("result.aggregate_tps"),
	FieldOf("result.ttft_ms"), FieldOf("result.tpot_ms"), FieldOf("result.itl_ms"), FieldOf("result.e2e_ms"),
	FieldOf("result.decode_aggregate_tps"),
}

// Field returns the metric's row in the table of fields.
func (m Metric) Field() *Field { return metricFields[m] }

// Key returns the metric's name in a run file.
func (m Metric) Key() string { return metricFields[m].Name }

// Label returns the metric's name for readers.
func (m Metric) Label() string { return metricFields[m].Label }

// IsRate reports whether the metric is a speed, so that more is better.
func (m Metric) IsRate() bool { return m <= Aggregate || m == DecodeAggregate }

// Unit returns the metric's unit.
func (m Metric) Unit() string { return metricFields[m].Unit }

func (r *Result) metric(m Metric) *float64 {
	return [...]*float64{&r.PrefillTPS, &r.DecodeTPS, &r.AggregateTPS, &r.TTFTMs, &r.TPOTMs, &r.ITLMs, &r.E2EMs, &r.DecodeAggregateTPS}[m]
}

func (r *Result) stddev(m Metric) **float64 {
	return [...]**float64{&r.PrefillStddev, &r.DecodeStddev, &r.AggregateStddev, &r.TTFTStddev, &r.TPOTStddev, &r.ITLStddev, &r.E2EStddev, &r.DecodeAggregateStddev}[m]
}

// Value returns a metric, or 0 when the result does not state it.
func (r *Result) Value(m Metric) float64 { return *r.metric(m) }

// SetValue states a metric.
func (r *Result) SetValue(m Metric, value float64) { *r.metric(m) = value }

// Stddev returns a metric's standard deviation, or nil.
func (r *Result) Stddev(m Metric) *float64 { return *r.stddev(m) }

// SetStddev states a metric's standard deviation.
func (r *Result) SetStddev(m Metric, value float64) { *r.stddev(m) = &value }

// IsDerived reports whether a metric was worked out from other figures.
func (r *Result) IsDerived(m Metric) bool { return slices.Contains(r.Derived, m.Key()) }

// IsCentral reports whether the statistic describes a typical request rather
// than a tail.
func (r *Result) IsCentral() bool { return isCentral(r.Statistic) }

func isCentral(statistic string) bool {
	return statistic == Mean || statistic == Median || statistic == Single
}

// Percentile returns the rank of a median or pNN statistic.
func Percentile(statistic string) (rank float64, ok bool) {
	if statistic == Median {
		return 50, true
	}
	digits, ok := strings.CutPrefix(statistic, "p")
	if !ok || strings.Trim(digits, "0123456789.") != "" {
		return 0, false
	}
	rank, err := strconv.ParseFloat(digits, 64)
	return rank, err == nil && rank > 0 && rank < 100
}

// CanonicalStatistic returns the one spelling of a statistic: "P50" is "median".
func CanonicalStatistic(text string) (statistic string, ok bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == Mean || text == Single {
		return text, true
	}
	rank, ok := Percentile(text)
	switch {
	case !ok:
		return text, false
	case rank == 50:
		return Median, true
	}
	return "p" + strconv.FormatFloat(rank, 'f', -1, 64), true
}

// ResultField names a field of the result at index, as problems do. An empty
// key names the result itself.
func ResultField(index int, key string) string {
	return strings.TrimSuffix("result["+strconv.Itoa(index+1)+"]."+key, ".")
}

// Shown returns a metric as tables give it, taking decode from TPOT where only
// that is stated. A tail of time is not the same tail of speed, so it gives none.
func (r *Result) Shown(m Metric) float64 {
	if m == Decode && r.DecodeTPS == 0 && r.TPOTMs > 0 && r.IsCentral() {
		return 1000 / r.TPOTMs
	}
	return r.Value(m)
}
