package importer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// Significant digits: enough for every digit that a tool prints with care, and
// few enough that every CPU arrives at the same ones.
const (
	statedDigits  = 10
	derivedDigits = 6
)

// workload gathers the figures of one load, and makes a result of each statistic.
type workload struct {
	run.Result // what all the results share; figures go through state
	figures    []run.Result
}

func (w *workload) result(statistic string) *run.Result {
	at := slices.IndexFunc(w.figures, func(r run.Result) bool { return r.Statistic == statistic })
	if at < 0 {
		at, w.figures = len(w.figures), append(w.figures, run.Result{Statistic: statistic})
	}
	return &w.figures[at]
}

// state takes a figure under the tool's word for its statistic. Tools print 0
// for what they did not measure; that, and minima and maxima, are passed over.
func (w *workload) state(word string, m run.Metric, value float64) {
	if value < 0 || value > 1e15 || math.IsNaN(value) || len(w.figures) > 100 {
		return
	}
	value = numfmt.Round(value, statedDigits)
	switch word = strings.ToLower(word); word {
	case "std", "stddev", "std_dev":
		w.result(run.Mean).SetStddev(m, value)
		return
	case "avg":
		word = run.Mean
	}
	// The 99th percentile of a rate is its fast end, and would sit beside the slow end of the times.
	statistic, known := run.CanonicalStatistic(word)
	if isTail := strings.HasPrefix(statistic, "p"); known && value > 0 && (!isTail || !m.IsRate()) && w.result(statistic).Value(m) == 0 {
		w.result(statistic).SetValue(m, value)
	}
}

// derive states a figure that was worked out from the tool's, unless the tool gave it.
func (w *workload) derive(statistic string, m run.Metric, value float64) {
	if r := w.result(statistic); r.Value(m) == 0 && value > 0 && value < 1e15 {
		r.SetValue(m, numfmt.Round(value, derivedDigits))
		r.Derived = append(r.Derived, m.Key())
	}
}

// secondsAt is how long tokens take at a rate, or 0 if that is not known.
func secondsAt(rate, tokens float64) float64 {
	if rate <= 0 || tokens < 0 {
		return 0
	}
	return tokens / rate
}

// deriveAggregate adds the waits back to the decode total of one batch.
func (w *workload) deriveAggregate(statistic string, prefillSeconds float64) {
	tokens, total := float64(w.Concurrency)*w.OutputTokens, w.result(statistic).DecodeAggregateTPS
	if tokens > 0 && total > 0 && (prefillSeconds > 0 || w.PromptTokens == 0) {
		w.derive(statistic, run.Aggregate, tokens/(prefillSeconds+tokens/total))
	}
}

// requests states how many requests succeeded and failed, and reports whether
// that is a benchmark at all. failed is negative where the tool does not say.
func (w *workload) requests(in *reading, at int, succeeded, failed int) bool {
	total := succeeded + max(failed, 0)
	switch {
	case succeeded == 0:
		in.fail("%v: the benchmark failed: zero requests completed", in.line(at))
		return false
	case failed > succeeded:
		in.fail("%v: the benchmark failed: %d of %d requests failed, an error rate of %.2f; above half, the survivors say nothing of the server",
			in.line(at), failed, total, float64(failed)/float64(total))
		return false
	case failed > 0:
		in.warn("%v: %d of %d requests failed; the figures cover the others, and the run carries the count", in.line(at), failed, total)
	}
	if w.Samples = succeeded; failed >= 0 {
		w.Failed = &failed
	}
	return true
}

// meanLength is tokens a request, or Unstated if the total is.
func meanLength(total float64, requests int) float64 {
	if total < 0 || requests == 0 {
		return run.Unstated
	}
	return total / float64(requests)
}

// results returns a result for each statistic that has a figure.
func (w *workload) results() []run.Result {
	shared := w.Result
	shared.PromptTokens, shared.OutputTokens = twoDecimals(w.PromptTokens), twoDecimals(w.OutputTokens)
	shared.WindowS, shared.RequestsPerS = numfmt.Round(w.WindowS, derivedDigits), numfmt.Round(w.RequestsPerS, derivedDigits)
	shared.RequestRate = numfmt.Round(w.RequestRate, derivedDigits)
	w.deriveDecode()
	var results []run.Result
	for _, figures := range w.figures {
		result, hasFigure := shared, false
		result.Statistic = figures.Statistic
		for _, m := range run.Metrics {
			if figures.Value(m) == 0 || !allows(&shared, m) {
				continue
			}
			hasFigure = true
			result.SetValue(m, figures.Value(m))
			if spread := figures.Stddev(m); spread != nil && shared.Samples != 1 {
				result.SetStddev(m, *spread)
			}
			if figures.IsDerived(m) {
				result.Derived = append(result.Derived, m.Key())
			}
		}
		if hasFigure {
			results = append(results, result)
		}
	}
	slices.SortStableFunc(results, func(a, b run.Result) int { return cmp.Compare(order(a.Statistic), order(b.Statistic)) })
	return results
}

// deriveDecode inverts a typical time per token, and never a tail of it.
func (w *workload) deriveDecode() {
	for i := range w.figures {
		if r := &w.figures[i]; r.IsCentral() && r.TPOTMs > 0 {
			w.derive(r.Statistic, run.Decode, 1000/r.TPOTMs)
		}
	}
	// Means add up: all tokens after the first ones ÷ all the time after them.
	// Without streaming that time is next to nothing, and says nothing.
	if mean := w.result(run.Mean); mean.TTFTMs > 0 && mean.TTFTMs < 0.98*mean.E2EMs && w.OutputTokens > 1 {
		w.derive(run.Mean, run.Decode, 1000*(w.OutputTokens-1)/(mean.E2EMs-mean.TTFTMs))
	}
}

// allows reports whether the lengths leave room for a metric.
func allows(r *run.Result, m run.Metric) bool {
	switch m {
	case run.Prefill:
		return r.PromptTokens != 0
	case run.Decode, run.TPOT, run.ITL:
		return r.OutputTokens < 0 || r.OutputTokens > 1
	}
	return r.OutputTokens != 0
}

// order puts the mean first, then the median, then the percentiles upwards.
func order(statistic string) float64 {
	rank, isPercentile := run.Percentile(statistic)
	if statistic == run.Median || !isPercentile {
		return rank/100 - 1
	}
	return rank
}

func twoDecimals(length float64) float64 {
	if length < 0 || length > run.MaxTokens || math.IsNaN(length) {
		return run.Unstated
	}
	return math.Round(length*100) / 100
}

// milliseconds returns how many make one of a unit, or 0 if it is no unit of time.
func milliseconds(unit string) float64 {
	return map[string]float64{"ns": 1e-6, "us": 1e-3, "µs": 1e-3, "ms": 1, "s": 1000, "sec": 1000, "seconds": 1000}[strings.ToLower(unit)]
}
