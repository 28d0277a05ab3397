package predict

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/parallel"
)

const (
	// foldBudget bounds one cross-validation, in multiplications. Past it,
	// publishers are dealt into fewer folds instead of one each.
	foldBudget = 6_000_000_000
	maxFolds   = 100
	fewFolds   = 3
	noFold     = -1
)

// trial is a figure as estimated without it.
type trial struct {
	series *Series
	figure *Figure
	timing
	answered bool // Predict would have given it a speed
	fold     int
}

// error is the logarithm of the measured time over the estimated one.
func (t *trial) error() float64 { return math.Log(t.figure.seconds() / t.value) }

// validation is one cross-validation.
type validation struct {
	groups, folds int
	trials        []trial
}

func byPublisher(s *Series) string { return s.Voter }

// isScored keeps the typical figures of ordinary decoding.
func isScored(s *Series, f *Figure) bool {
	return s.Case.Speculative == "" && isFitted(s, f) && !isTail(f.Statistic)
}

// crossValidate refits without each group in turn, and estimates that group's
// figures as a stranger would ask for them: with their settings, and no date.
func (p *Predictor) crossValidate(t *training, groupOf func(*Series) string) *validation {
	places, work := map[string]int{}, 0
	for _, s := range p.series {
		if _, seen := places[groupOf(s)]; !seen {
			places[groupOf(s)] = len(places)
		}
	}
	for _, d := range t.designs {
		work += d.solution.Work
	}
	v := &validation{groups: len(places), folds: len(places)}
	if v.groups > maxFolds || v.groups > fewFolds && v.groups*work > foldBudget {
		v.folds = fewFolds
	}
	trials := make([][]trial, v.folds)
	parallel.Times(v.folds, func(fold int) {
		leftOut := func(s *Series) bool { return places[groupOf(s)]%v.folds == fold }
		known := t.without(leftOut)
		for _, s := range p.series {
			if !leftOut(s) {
				continue
			}
			others := slices.DeleteFunc(slices.Clone(p.byPair[pair{s.Case.Model.ID, s.Case.Device.ID}]), leftOut)
			m := p.machine(p.setupOf(s.Case), &known, others)
			supported := p.declined(m.setup) == ""
			for i := range s.Figures {
				if f := &s.Figures[i]; isScored(s, f) {
					trials[fold] = append(trials[fold], trial{s, f, m.time(f.Phase, f.requests), supported && m.holds(f.requests), fold})
				}
			}
		}
	})
	v.trials = slices.Concat(trials...)
	return v
}

// leaveWorkloadsOut estimates each figure from the rest of its series.
func (p *Predictor) leaveWorkloadsOut() []trial {
	trials := make([][]trial, len(p.series))
	parallel.Times(len(p.series), func(i int) {
		s := p.series[i]
		var m *machine
		for _, phase := range []Phase{Prefill, Decode, Wait} {
			for _, f := range thinned(s, phase, mostLeftOut, isScored) {
				if m == nil {
					m = &machine{fitted: s.setup.under(&p.tables.Coefficients), tables: &p.tables, own: ownRuns{exact: []*Series{s}}}
				}
				m.leftOut = &f.requests
				if t := m.time(phase, f.requests); t.anchor != nil {
					trials[i] = append(trials[i], trial{s, f, t, true, noFold})
				}
			}
		}
	})
	return slices.Concat(trials...)
}

// mostLeftOut bounds a series' trials in each phase, since each looks at all its figures.
const mostLeftOut = 24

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
		values[i] = weighted{roundTo(value(t), 1e6), 1 / counts[t.series.Voter], t.fold}
	}
	slices.SortStableFunc(values, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	return values
}

// scoresByClass returns the trials' errors in widths. A setup's own range is
// sized on its own workloads, and not on strangers' machines.
func scoresByClass(trials []trial) map[string][]weighted {
	byClass, scores := map[string][]*trial{}, map[string][]weighted{}
	for i := range trials {
		if t := &trials[i]; strings.HasSuffix(t.class, classOwn) == (t.fold == noFold) {
			byClass[t.class] = append(byClass[t.class], t)
		}
	}
	for class, own := range byClass {
		scores[class] = weigh(own, func(t *trial) float64 { return t.error() / t.width })
	}
	return scores
}

// calibrate sizes each class's 80% range on the scores outside one fold.
func calibrate(scores map[string][]weighted, except int) map[string][2]float64 {
	reach := map[string][2]float64{}
	for class, all := range scores {
		kept := slices.DeleteFunc(slices.Clone(all), func(w weighted) bool { return w.fold == except && except != noFold })
		const least = 0.15
		reach[class] = [2]float64{math.Max(-towardPrior(kept, 0.1, -priorReach), least), math.Max(towardPrior(kept, 0.9, priorReach), least)}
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
	const priorVoters = 2
	value, voters := quantile(sorted, share)
	return roundTo((voters*value+priorVoters*prior)/(voters+priorVoters), 1e3)
}

// speculationGain sets the runs that speculated against the same setups without.
func (p *Predictor) speculationGain() (gain [3]float64) {
	var trials []*trial
	for _, s := range p.series {
		if s.Case.Speculative == "" {
			continue
		}
		plain := p.machine(s.setup, &p.tables.Coefficients, p.byPair[pair{s.Case.Model.ID, s.Case.Device.ID}]).plain
		for i := range s.Figures {
			if f := &s.Figures[i]; f.Phase == Decode && f.Users <= 4 {
				trials = append(trials, &trial{series: s, figure: f, timing: plain.time(Decode, f.requests)})
			}
		}
	}
	gains := weigh(trials, func(t *trial) float64 { return -t.error() / speculationFade(t.figure.Users) })
	return [3]float64{towardPrior(gains, 0.1, 0), towardPrior(gains, 0.5, 0.4), towardPrior(gains, 0.9, 0.9)}
}
