package reproduction

import (
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// Change is one statistic of one metric, in two runs of a like workload.
type Change struct {
	Workload      run.Workload // the first run's
	Metric        run.Metric
	First, Second float64
	Percent       float64 // by which Second is above First
}

// PercentWorse is negative where the second run is better.
func (c Change) PercentWorse() float64 {
	if c.Metric.IsRate() {
		return -c.Percent
	}
	return c.Percent
}

// Changes sets every figure of a run beside the same statistic of a later one. Unlike
// Compare it takes in the tails, which show a regression first. It also returns
// the first run's workloads for which nothing could be compared.
func Changes(first, second *run.Run) (changes []Change, unmatched []run.Workload) {
	candidates := second.ByRequests()
	for _, ours := range first.ByRequests() {
		before := len(changes)
		theirs := closest(first, &first.Results[ours[0]], second, candidates)
		for _, metric := range run.Metrics {
			for _, i := range ours {
				a := &first.Results[i]
				at := slices.IndexFunc(theirs, func(j int) bool {
					return second.Results[j].Statistic == a.Statistic && second.Results[j].Value(metric) > 0
				})
				if a.Value(metric) == 0 || at < 0 {
					continue
				}
				if b := &second.Results[theirs[at]]; !followsOtherLength(a, b, metric) {
					percent := numfmt.Round(100*(b.Value(metric)-a.Value(metric))/a.Value(metric), 6)
					changes = append(changes, Change{first.Workload(a), metric, a.Value(metric), b.Value(metric), percent})
				}
			}
		}
		if len(changes) == before {
			unmatched = append(unmatched, first.Workload(&first.Results[ours[0]]).Requests())
		}
	}
	return changes, unmatched
}

// NewFailures returns a result of each workload in which a larger share of the second run's requests failed than of the first's.
func NewFailures(first, second *run.Run) (worse []*run.Result) {
	candidates := first.ByRequests()
	for _, theirs := range second.ByRequests() {
		result := mostFailed(second, theirs)
		if failedShare(result) > failedShare(mostFailed(first, closest(second, result, first, candidates))) {
			worse = append(worse, result)
		}
	}
	return worse
}

func mostFailed(r *run.Run, results []int) (worst *run.Result) {
	for _, i := range results {
		if worst == nil || failedShare(&r.Results[i]) > failedShare(worst) {
			worst = &r.Results[i]
		}
	}
	return worst
}

func failedShare(r *run.Result) float64 {
	if r == nil || r.Failed == nil || *r.Failed == 0 {
		return 0
	}
	return float64(*r.Failed) / float64(*r.Failed+max(r.Samples, 1))
}

// followsOtherLength reports whether a metric follows the reply's length, and an early stop changed that.
func followsOtherLength(a, b *run.Result, metric run.Metric) bool {
	return (metric == run.E2E || metric == run.Aggregate) && !run.NearLength(a.OutputTokens, b.OutputTokens)
}
