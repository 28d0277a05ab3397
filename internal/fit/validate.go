package fit

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/parallel"
)

// noFold marks a trial of a series against itself.
const noFold = -1

// trial is a figure as estimated without it.
type trial struct {
	series *estimate.Series
	figure *estimate.Figure
	estimate.Timing
	answered bool // Predict would have given it a speed
	fold     int
}

// error is the logarithm of the measured time over the estimated one.
func (t *trial) error() float64 { return math.Log(t.figure.Seconds() / t.Value) }

// validation is one cross-validation.
type validation struct {
	groups, folds int
	trials        []trial
}

// isScored keeps the typical figures.
func isScored(f *estimate.Figure) bool { return isFitted(f) && !estimate.IsTail(f.Statistic) }

// leavePublishersOut refits without a few publishers at a time, and estimates their figures from the others' runs.
func (t *training) leavePublishersOut(cat *catalog.Catalog, all []*estimate.Series, isSample bool) *validation {
	places := map[string]int{}
	for _, s := range all {
		if _, seen := places[s.Voter]; !seen {
			places[s.Voter] = len(places)
		}
	}
	v := &validation{groups: len(places), folds: min(len(places), limits.maxFolds)}
	if isSample {
		v.folds = min(v.folds, limits.fewFolds)
	}
	trials, index := make([][]trial, v.folds), estimate.New(cat, t.tables, all)
	parallel.Times(v.folds, func(fold int) {
		isLeftOut := func(s *estimate.Series) bool { return places[s.Voter]%v.folds == fold }
		leftOut := slices.DeleteFunc(slices.Clone(all), func(s *estimate.Series) bool { return !isLeftOut(s) })
		isNear := map[*estimate.Series]bool{}
		for _, s := range leftOut {
			for _, other := range index.NearbyRuns(&s.Case) {
				isNear[other] = !isLeftOut(other)
			}
		}
		tables := t.without(isLeftOut)
		others := estimate.New(cat, tables, withDepartures(&tables, slices.DeleteFunc(slices.Clone(all), func(s *estimate.Series) bool { return !isNear[s] })))
		for _, s := range leftOut {
			try := others.Trial(s, false)
			for i := range s.Figures {
				if f := &s.Figures[i]; isScored(f) {
					timing, answered := try(f)
					trials[fold] = append(trials[fold], trial{s, f, timing, answered, fold})
				}
			}
		}
	})
	v.trials = slices.Concat(trials...)
	return v
}

// leaveWorkloadsOut estimates each figure from the rest of its series.
func (t *training) leaveWorkloadsOut(cat *catalog.Catalog, all []*estimate.Series) []trial {
	trials := make([][]trial, len(all))
	parallel.Times(len(all), func(i int) {
		s := new(*all[i])
		depart(&t.tables, s)
		rest := new(*s)
		try := estimate.New(cat, t.tables, []*estimate.Series{rest}).Trial(s, true)
		for phase := range estimate.Phases {
			for _, f := range thinned(s, phase, limits.mostLeftOut, isScored) {
				rest.Figures = slices.DeleteFunc(slices.Clone(s.Figures), func(o estimate.Figure) bool { return o == *f })
				if timing, _ := try(f); timing.Basis != estimate.Estimated {
					trials[i] = append(trials[i], trial{all[i], f, timing, true, noFold})
				}
			}
		}
	})
	return slices.Concat(trials...)
}

type weighted struct {
	value, weight float64
	fold          int
}

// weigh gives each voter the same weight, shared evenly among their trials.
func weigh(trials []*trial, value func(*trial) float64) []weighted {
	counts := map[string]float64{}
	for _, t := range trials {
		counts[t.series.Voter]++
	}
	values := make([]weighted, len(trials))
	for i, t := range trials {
		values[i] = weighted{estimate.RoundTo(value(t), 1e6), 1 / counts[t.series.Voter], t.fold}
	}
	slices.SortStableFunc(values, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	return values
}

// scoresByClass returns the trials' errors in widths. A setup's own range is
// sized on its own workloads, and not on strangers' machines.
func scoresByClass(trials []trial) map[string][]weighted {
	byClass, scores := map[string][]*trial{}, map[string][]weighted{}
	for i := range trials {
		if t := &trials[i]; strings.HasSuffix(t.Class, estimate.ClassOwn) == (t.fold == noFold) {
			byClass[t.Class] = append(byClass[t.Class], t)
		}
	}
	for class, own := range byClass {
		scores[class] = weigh(own, func(t *trial) float64 { return t.error() / t.Width })
	}
	return scores
}

// calibrate sizes each class's 80% range on the scores outside one fold.
func calibrate(scores map[string][]weighted, except int) map[string][2]float64 {
	reach := map[string][2]float64{}
	for class, all := range scores {
		kept := slices.DeleteFunc(slices.Clone(all), func(w weighted) bool { return w.fold == except && except != noFold })
		reach[class] = [2]float64{math.Max(-towardPrior(kept, 0.1, -estimate.PriorReach()), limits.leastReach), math.Max(towardPrior(kept, 0.9, estimate.PriorReach()), limits.leastReach)}
	}
	return reach
}

// quantile returns a quantile of sorted values, and their whole weight.
func quantile(sorted []weighted, share float64) (value, total float64) {
	for _, w := range sorted {
		total += w.weight
	}
	below := 1e-9 // so that rounding never decides a tie
	for _, w := range sorted {
		if below += w.weight; below >= share*total {
			return w.value, total
		}
	}
	return 0, 0
}

// towardPrior returns a quantile, drawn toward a prior while the voters are few.
func towardPrior(sorted []weighted, share, prior float64) float64 {
	value, voters := quantile(sorted, share)
	return estimate.RoundTo((voters*value+limits.priorVoters*prior)/(voters+limits.priorVoters), 1e3)
}
