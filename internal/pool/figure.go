package pool

import (
	"cmp"
	"slices"

	"speedsheet/internal/audit"
	"speedsheet/internal/audit/standing"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Figure is one metric of one workload, over all of a configuration's runs.
type Figure struct {
	run.Workload
	Metric run.Metric

	Value     float64 // the median of the votes
	Low, High float64 // the least and the greatest run
	Runs      int
	Voices    int // the independent publishers or keys among the runs
	*Origin       // shared by the figures of a lone run

	// Entry and Result give the run at the median, or the worse of the two around it.
	Entry  *audit.Entry
	Result int

	Derived bool // worked out from other figures, in at least one of the runs

	// A figure of which no run counts is shown and never ranked. It has one of these marks.
	Flagged, Unconfirmed bool
	// Newcomers says that no established voice is among its runs.
	Newcomers bool
}

// Counts reports whether the figure may be ranked.
func (f *Figure) Counts() bool { return !f.Flagged && !f.Unconfirmed }

// Mark returns "flagged" or "unconfirmed", or nothing for a figure that counts.
func (f *Figure) Mark() string { return config.MarkOf(f.Flagged, f.Unconfirmed) }

// Band returns the workloads with which the figure may be ranked.
func (f *Figure) Band() run.Band { return f.Workload.Band(f.Metric) }

// Stddev returns the spread that a lone run states, or nil.
func (f *Figure) Stddev() *float64 {
	if result := &f.Entry.Results[f.Result]; f.Runs == 1 && result.Value(f.Metric) == f.Value {
		return result.Stddev(f.Metric)
	}
	return nil
}

type sample struct {
	value   float64
	entry   *audit.Entry
	origin  *Origin
	result  int
	derived bool
}

// rank puts the samples that count before the unconfirmed ones, and those before the flagged.
func (s sample) rank() float64 {
	return 2*penalty(s.entry.IsFlagged(s.result)) + penalty(s.entry.IsUnconfirmed(s.result))
}

func sampleOf(e *audit.Entry, origin *Origin, index int, m run.Metric) sample {
	result := &e.Results[index]
	return sample{result.Shown(m), e, origin, index, result.IsDerived(m) || result.Value(m) == 0}
}

// Figures returns the figures of one configuration's current runs.
func Figures(entries []*audit.Entry) []*Figure {
	type located struct {
		workload run.Workload
		entry    *audit.Entry
		origin   *Origin
		result   int
	}
	results := make([]located, 0, len(entries)*len(entries[0].Results))
	for _, e := range entries {
		if e.Status() != audit.Current {
			continue
		}
		origin := originOf(e)
		for i := range e.Results {
			results = append(results, located{e.Workload(&e.Results[i]), e, &origin, i})
		}
	}
	slices.SortStableFunc(results, func(a, b located) int { return a.workload.Compare(b.workload) })

	var figures []*Figure
	var samples []sample
	for alike := range runsOf(results, func(a, b located) bool { return a.workload == b.workload }) {
		for _, m := range run.Metrics {
			samples = samples[:0]
			for _, r := range alike {
				if s := sampleOf(r.entry, r.origin, r.result, m); s.value > 0 {
					samples = append(samples, s)
				}
			}
			if len(samples) > 0 {
				figures = append(figures, summarize(alike[0].workload, m, samples))
			}
		}
	}
	return figures
}

// summarize pools the current samples of the best rank, by the votes of their voices.
func summarize(w run.Workload, m run.Metric, samples []sample) *Figure {
	best := slices.MinFunc(samples, func(a, b sample) int { return cmp.Compare(a.rank(), b.rank()) })
	samples = slices.DeleteFunc(samples, func(s sample) bool { return s.rank() != best.rank() })
	if len(samples) > 1 {
		samples = current(samples)
	}
	f := &Figure{Workload: w, Metric: m, Flagged: best.entry.IsFlagged(best.result), Unconfirmed: best.entry.IsUnconfirmed(best.result)}
	runs := samples[:0]
	for repeats := range runsOf(samples, func(a, b sample) bool { return a.entry == b.entry }) {
		f.Derived = f.Derived || slices.ContainsFunc(repeats, func(s sample) bool { return s.derived })
		runs = append(runs, median(repeats, m))
	}
	middle := median(runs, m)
	f.Value, f.Entry, f.Result = middle.value, middle.entry, middle.result
	f.Low, f.High, f.Runs = runs[0].value, runs[len(runs)-1].value, len(runs)
	if f.Runs == 1 {
		f.Workload, f.Origin = f.Entry.ActualWorkload(&f.Entry.Results[f.Result]), middle.origin
		f.Voices, f.Newcomers = 1, f.Entry.Newcomer
		return f
	}
	f.vote(runs)
	return f
}

// vote sets the figure of several runs, which are in ascending order.
func (f *Figure) vote(runs []sample) {
	f.Origin = &Origin{}
	ballots := make([]standing.Ballot, len(runs))
	for i, s := range runs {
		f.join(s.origin)
		ballots[i] = s.entry.Ballot(s.value)
	}
	established, newcomers := standing.Votes(ballots)
	f.Value, f.Voices, f.Newcomers = standing.Median(standing.Joined(established, newcomers)), len(established)+len(newcomers), established == nil
	if established != nil { // The gate marks a newcomer's run that is far from its peers, but those may be other runs than these.
		own := standing.Median(established)
		f.Value = min(max(f.Value, own/standing.Sway), own*standing.Sway)
	}

	at, exact := slices.BinarySearchFunc(runs, f.Value, func(s sample, value float64) int { return cmp.Compare(s.value, value) })
	if !exact && f.Metric.IsRate() {
		at--
	}
	f.Entry, f.Result = runs[at].entry, runs[at].result
}

// median sorts the samples and returns the middle one, with the median's value.
func median(samples []sample, m run.Metric) sample {
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.value, b.value) })
	lower, upper := samples[(len(samples)-1)/2], samples[len(samples)/2]
	middle := upper
	if m.IsRate() {
		middle = lower
	}
	middle.value = (lower.value + upper.value) / 2
	return middle
}

// runsOf yields each stretch of neighbours that are the same.
func runsOf[T any](items []T, same func(a, b T) bool) func(yield func([]T) bool) {
	return func(yield func([]T) bool) {
		for start := 0; start < len(items); {
			end := start + 1
			for end < len(items) && same(items[start], items[end]) {
				end++
			}
			if !yield(items[start:end]) {
				return
			}
			start = end
		}
	}
}
