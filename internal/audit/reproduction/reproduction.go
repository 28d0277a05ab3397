// Package reproduction compares a run with the one that it repeats. It is pure
// and reads only the two runs, so 'speedsheet reproduce' and the site's
// "reproduced" and "disputed" marks reach the same verdict. Whose runs count,
// and whether two configurations are the same, is for its callers to decide.
package reproduction

import (
	"math"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// Tolerance is the share of the original by which a figure may differ.
const Tolerance = 0.10

// ClockSlackMs is the error of a client's clock. Two waits that differ by no
// more agree, however short they are.
const ClockSlackMs = 5

// Verdict is the outcome of a comparison.
type Verdict string

// Incomparable means that the runs share no figure for any workload.
const (
	Reproduced   Verdict = "reproduced"
	Disputed     Verdict = "disputed"
	Incomparable Verdict = "incomparable"
)

// Figure is one metric of one workload in both runs.
type Figure struct {
	Result           int // index in the original's results
	RepeatResult     int // and in the repeat's
	Metric           run.Metric
	Original, Repeat float64
	Change           float64 // (Repeat - Original) / Original
	Agrees           bool
}

// Comparison holds the figures that two runs share.
type Comparison struct {
	Figures []Figure
	// Unmatched holds the first result of each of the original's workloads
	// for which nothing could be compared.
	Unmatched []int
}

// Verdict is Reproduced when every shared figure agrees.
func (c Comparison) Verdict() Verdict {
	if len(c.Figures) == 0 {
		return Incomparable
	}
	for _, f := range c.Figures {
		if !f.Agrees {
			return Disputed
		}
	}
	return Reproduced
}

// Compare sets each metric of each workload beside its repeat, once: by the
// median where both runs state it, else by the mean or the single value. Tails
// vary too much between honest runs to decide anything. Cached and uncached
// prompts are different workloads.
func Compare(original, repeat *run.Run, tolerance float64) Comparison {
	var c Comparison
	repeats := repeat.ByRequests()
	for _, ours := range original.ByRequests() {
		before := len(c.Figures)
		theirs := closest(original, &original.Results[ours[0]], repeat, repeats)
		for _, metric := range run.Metrics {
			i, j, found := pair(original, repeat, ours, theirs, metric)
			if !found || followsOtherLength(&original.Results[i], &repeat.Results[j], metric) {
				continue
			}
			f := judge(&original.Results[i], &repeat.Results[j], metric, tolerance)
			f.Result, f.RepeatResult = i, j
			c.Figures = append(c.Figures, f)
		}
		if len(c.Figures) == before {
			c.Unmatched = append(c.Unmatched, ours[0])
		}
	}
	return c
}

// pair finds two results that state a metric under the same statistic.
func pair(original, repeat *run.Run, ours, theirs []int, metric run.Metric) (_, _ int, found bool) {
	for _, statistic := range [...]string{run.Median, run.Mean, run.Single} {
		for _, i := range ours {
			a := &original.Results[i]
			if a.Statistic != statistic || a.Value(metric) == 0 {
				continue
			}
			for _, j := range theirs {
				b := &repeat.Results[j]
				// One sample is its own mean and median.
				alike := b.Statistic == statistic || b.Statistic == run.Single || statistic == run.Single && b.IsCentral()
				if alike && b.Value(metric) != 0 {
					return i, j, true
				}
			}
		}
	}
	return 0, 0, false
}

func judge(a, b *run.Result, metric run.Metric, tolerance float64) Figure {
	f := Figure{Metric: metric, Original: a.Value(metric), Repeat: b.Value(metric)}
	f.Change = numfmt.Round((f.Repeat-f.Original)/f.Original, 6)
	f.Agrees = math.Abs(f.Change) <= tolerance
	switch {
	case f.Agrees:
	case metric == run.TTFT || metric == run.E2E:
		f.Agrees = math.Abs(f.Repeat-f.Original) <= ClockSlackMs
	case metric == run.Prefill && a.TTFTMs > 0 && b.TTFTMs > 0:
		// A client's prefill speed is its first-token wait in other units.
		f.Agrees = math.Abs(a.PromptTokens/f.Original-a.PromptTokens/f.Repeat) <= ClockSlackMs/1000.0
	}
	return f
}

// closest returns the workload of repeat that is nearest to want, or nil if none
// repeats it. Its replies were as long, or were asked to be.
func closest(original *run.Run, want *run.Result, repeat *run.Run, workloads [][]int) (best []int) {
	least := math.Inf(1)
	for _, workload := range workloads {
		got := &repeat.Results[workload[0]]
		sameOutput := run.NearLength(want.OutputTokens, got.OutputTokens) ||
			want.RequestedOutputTokens > 0 && want.RequestedOutputTokens == got.RequestedOutputTokens
		distance := math.Abs(want.PromptTokens-got.PromptTokens) + math.Abs(want.OutputTokens-got.OutputTokens) +
			math.Abs(float64(want.ContextDepth-got.ContextDepth))
		if sameOutput && distance < least && original.ActualWorkload(want).Repeats(repeat.ActualWorkload(got)) {
			best, least = workload, distance
		}
	}
	return best
}
