package plausible

import (
	"math"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// rounding is how far two statements of one figure may differ.
const rounding = 1.02

func (f *findings) checkConsistency() {
	results := f.run.Results
	for i := range results {
		result := &results[i]
		if result.E2EMs > 0 && result.TTFTMs > rounding*result.E2EMs {
			f.flag(i, run.TTFT, warning(RuleContradiction, "the first token, at %s, comes after the last, at %s",
				numfmt.Duration(result.TTFTMs), numfmt.Duration(result.E2EMs)).Hintf("both times are in milliseconds"))
		}
		if result.IsCentral() {
			f.checkRates(i)
		}
		f.checkPercentiles(i)
	}
}

func (f *findings) sameRequests(a, b *run.Result) bool {
	return a.PromptTokens == b.PromptTokens && a.Workload == b.Workload && f.run.ActualWorkload(a).Requests() == f.run.ActualWorkload(b).Requests()
}

// checkPercentiles compares times only: tools differ on which tail of a rate is its p99.
func (f *findings) checkPercentiles(index int) {
	results := f.run.Results
	lower := &results[index]
	rank, ranked := run.Percentile(lower.Statistic)
	for j := 0; ranked && j < len(results); j++ {
		higher := &results[j]
		if j == index || !f.sameRequests(lower, higher) {
			continue
		}
		if other, ok := run.Percentile(higher.Statistic); !ok || other <= rank {
			continue
		}
		for _, metric := range run.Metrics {
			if low, high := lower.Value(metric), higher.Value(metric); !metric.IsRate() && high > 0 && low > rounding*high {
				f.mark(j)
				f.flag(index, metric, warning(RuleContradiction, "the %s, %s, is above the %s of the same workload, %s",
					lower.Statistic, numfmt.Duration(low), higher.Statistic, numfmt.Duration(high)).Hintf("check whether the two were swapped"))
				return
			}
		}
	}
}

// typical returns a metric from any central statistic of the same requests, or 0.
func (f *findings) typical(of *run.Result, metric run.Metric) float64 {
	if value := of.Value(metric); value > 0 {
		return value
	}
	for i := range f.run.Results {
		if other := &f.run.Results[i]; other.Value(metric) > 0 && other.IsCentral() && f.sameRequests(of, other) {
			return other.Value(metric)
		}
	}
	return 0
}

func (f *findings) checkRates(index int) {
	result := &f.run.Results[index]
	decode, users := result.DecodeTPS, float64(result.Concurrency)
	if decode == 0 {
		return
	}
	// A mean of rates is above the rate of the mean time, by much when requests differ.
	if fromTime := perSecond(1, result.TPOTMs); fromTime > 0 && (decode > 3*fromTime || 1.5*decode < fromTime) {
		f.flag(index, run.Decode, warning(RuleContradiction, "%s tok/s disagrees with tpot_ms: 1,000 ÷ %s ms = %s tok/s",
			numfmt.Text(decode), numfmt.Text(result.TPOTMs), numfmt.Text(fromTime)).Hintf("decode_tps is one user's rate after the first token"))
		return
	}
	// Under arrivals at a set rate, concurrency is only a cap.
	if result.RequestRate > 0 || result.OutputTokens < fewestTokens {
		return
	}
	aggregate := f.typical(result, run.Aggregate)
	if aggregate > 1.6*users*decode {
		f.flag(index, run.Decode, warning(RuleContradiction, "%s × %s tok/s per user = %s tok/s, far below the aggregate of %s",
			numfmt.Count(users), numfmt.Text(decode), numfmt.Text(users*decode), numfmt.Text(aggregate)).
			Hintf("aggregate_tps counts output tokens only, and concurrency counts the users at once"))
		return
	}
	if users < 2 || math.Abs(decode-aggregate) > 0.05*aggregate {
		return
	}
	// Users who mostly wait, as on a server with one slot, do stream at the aggregate rate.
	streaming := result.OutputTokens / decode
	request := math.Max(f.typical(result, run.TTFT)/1000+streaming, f.typical(result, run.E2E)/1000)
	if request < 0.6*users*streaming && f.run.Runtime.Slots != 1 {
		f.flag(index, run.Decode, warning(RuleContradiction, "%s tok/s looks like the aggregate: %s users at that rate would make about %s tok/s, not %s",
			numfmt.Text(decode), numfmt.Count(users), numfmt.Text(users*result.OutputTokens/request), numfmt.Text(aggregate)).
			Hintf("decode_tps is one user's rate; if the users queued, state ttft_ms"))
	}
}
