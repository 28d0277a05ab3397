package plausible

import (
	"fmt"

	"speedsheet/internal/audit/standing"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// How far beyond the established voices a newcomer's figure of the same
// configuration may lie: decode, and the metrics that vary more between tools.
const (
	nearDecode = 1.5
	nearOthers = 2
)

// likeFigure is a metric of one workload, or of a band of them.
type likeFigure struct {
	metric   run.Metric
	workload run.Workload
	band     run.Band
}

// likeFigures returns the figure that a result is pooled into, and those that it is ranked with.
func likeFigures(w run.Workload, m run.Metric) (pooled, ranked likeFigure) {
	pooled = likeFigure{metric: m, workload: w}
	if w.IsCentral() {
		w.Statistic = ""
	}
	return pooled, likeFigure{metric: m, band: w.Band(m)}
}

// eachFigure visits every metric of the results that count.
func (f *findings) eachFigure(visit func(index int, value float64, pooled, ranked likeFigure)) {
	for i := range f.run.Results {
		result := &f.run.Results[i]
		for _, m := range run.Metrics {
			if value := result.Shown(m); value > 0 && f.run.Counts(i) {
				pooled, ranked := likeFigures(f.run.Workload(result), m)
				visit(i, value, pooled, ranked)
			}
		}
	}
}

// doubtNewcomers marks the newcomers' results that would move an established figure, or stand far from it.
func doubtNewcomers(all []findings) {
	newcomers := map[string][]*findings{}
	for i := range all {
		if r := all[i].run; r.Newcomer {
			newcomers[r.Config.Key] = append(newcomers[r.Config.Key], &all[i])
		}
	}
	ballots := map[string]map[likeFigure][]standing.Ballot{}
	for i := range all {
		r := all[i].run
		if r.Newcomer || newcomers[r.Config.Key] == nil {
			continue
		}
		if ballots[r.Config.Key] == nil {
			ballots[r.Config.Key] = map[likeFigure][]standing.Ballot{}
		}
		cast := ballots[r.Config.Key]
		all[i].eachFigure(func(_ int, value float64, pooled, ranked likeFigure) {
			cast[pooled], cast[ranked] = append(cast[pooled], r.Ballot(value)), append(cast[ranked], r.Ballot(value))
		})
	}
	for key, cast := range ballots {
		votes := make(map[likeFigure][]float64, len(cast))
		for figure := range cast {
			votes[figure], _ = standing.Votes(cast[figure])
		}
		for _, f := range newcomers[key] {
			f.doubtAgainst(votes)
		}
	}
}

func (f *findings) doubtAgainst(established map[likeFigure][]float64) {
	f.eachFigure(func(index int, value float64, pooled, ranked likeFigure) {
		votes, m := established[pooled], pooled.metric
		sways := votes != nil && standing.Sways(votes, value)
		if votes == nil {
			votes = established[ranked]
		}
		near := float64(nearOthers)
		if m == run.Decode {
			near = nearDecode
		}
		if sways || votes != nil && (value > near*votes[len(votes)-1] || near*value < votes[0]) {
			f.doubt(index, fmt.Sprintf("%s is %s, against the established %s %s for this setup, and only a newcomer says so",
				m.Key(), numfmt.Text(value), numfmt.Text(standing.Median(votes)), m.Unit()))
		}
	})
}
