package predict

import (
	"cmp"
	"math"
	"slices"

	"speedsheet/internal/parallel"
)

const (
	// foldBudget bounds one cross-validation, in multiplications. Past it, or
	// once the fit takes only a sample, groups are dealt into sharedFolds folds instead of one each.
	foldBudget  = 1_500_000_000
	maxFolds    = 100
	sharedFolds = 4
	noFold      = -1
)

// trial is an observation as predicted by a fit that never saw its group.
type trial struct {
	*Observation
	estimate
	fold int
}

// score is the error in deviations; above 0 where the measurement was faster.
func (t *trial) score() float64 { return math.Log(t.Rate*t.seconds) / t.deviation }

// validation is one cross-validation.
type validation struct {
	groups, folds int
	trials        []trial // by rising score
}

func publisherOf(o *Observation) string { return o.Run.Publisher() }

func deviceOf(o *Observation) string { return o.c.Device.ID }

// crossValidate refits without each group in turn, and predicts that group.
func (t *training) crossValidate(groupOf func(*Observation) string) *validation {
	places, work, sampled := map[string]int{}, 0, false
	for _, d := range t.designs {
		work += d.solution.Work
		sampled = sampled || len(d.observations) > maxObservations-maxWorkloads
		for _, o := range d.observations {
			if _, seen := places[groupOf(o)]; !seen {
				places[groupOf(o)] = len(places)
			}
		}
	}
	v := &validation{groups: len(places), folds: len(places)}
	if v.groups > sharedFolds && (sampled || v.groups > maxFolds || v.groups*work > foldBudget) {
		v.folds = sharedFolds
	}
	trials := make([][]trial, v.folds)
	parallel.Times(v.folds, func(fold int) {
		trials[fold] = t.try(fold, sampled, func(o *Observation) bool { return places[groupOf(o)]%v.folds == fold })
	})
	v.trials = slices.Concat(trials...)
	slices.SortStableFunc(v.trials, func(a, b trial) int { return cmp.Compare(roundTo(a.score(), 1e6), roundTo(b.score(), 1e6)) })
	return v
}

func (t *training) try(fold int, warmStart bool, leftOut func(*Observation) bool) (trials []trial) {
	rows, solutions := t.without(leftOut, warmStart)
	for phase, d := range t.designs {
		for i, o := range d.observations {
			if leftOut(o) {
				system, s := o.c.system(), solutions[phase]
				trials = append(trials, trial{o, estimateRow(&rows[phase][i], s.Coefficients, s.Variances, o.Phase, &o.c, &system), fold})
			}
		}
	}
	return trials
}

// What is believed before any run, and how many configurations that belief is worth.
const (
	priorReach  = 1.4
	priorWeight = 10
)

var priorQueueing = [3]float64{0.35, 0.7, 1}

// reach calibrates the 80% range on the trials outside one fold.
func (v *validation) reach(phase Phase, shared bool, except int) [2]float64 {
	var scores []weighted
	for i := range v.trials {
		if t := &v.trials[i]; t.Phase == phase && (t.c.Concurrency > 1) == shared && t.fold != except {
			scores = append(scores, weighted{t.score(), t.weight})
		}
	}
	const least = 0.5
	return [2]float64{math.Max(-quantile(scores, 0.1, -priorReach), least), math.Max(quantile(scores, 0.9, priorReach), least)}
}

// queueing learns how the wait grows with steady users.
func (p *Predictor) queueing(decode []*Observation) (powers [3]float64) {
	var seen []weighted
	for _, o := range decode {
		if wait := waitOf(o); wait > 0 && o.c.Load == Steady && o.c.Concurrency > 1 && o.c.PromptTokens >= shortestTimedPrompt {
			alone := 1000 * o.c.PromptTokens * p.estimate(Prefill, &o.c, 0).seconds
			power := math.Log(wait/alone) / math.Log(float64(o.c.Concurrency))
			seen = append(seen, weighted{math.Min(math.Max(power, 0), 1.5), o.weight})
		}
	}
	slices.SortStableFunc(seen, func(a, b weighted) int { return cmp.Compare(roundTo(a.value, 1e6), roundTo(b.value, 1e6)) })
	for i, share := range [...]float64{0.1, 0.5, 0.9} {
		powers[i] = quantile(seen, share, priorQueueing[i])
	}
	return powers
}

// waitOf returns the typical TTFT of an observation's workload, or 0.
func waitOf(o *Observation) float64 {
	own := &o.Run.Results[o.Result]
	for i := range o.Run.Results {
		r := &o.Run.Results[i]
		if r.TTFTMs > 0 && r.IsCentral() && !o.Run.IsFlagged(i) && r.Concurrency == own.Concurrency && r.PromptTokens == own.PromptTokens &&
			!o.Run.IsCached(r) {
			return r.TTFTMs
		}
	}
	return 0
}

type weighted struct{ value, weight float64 }

// quantile returns a quantile of sorted values, drawn toward a prior while they are few.
func quantile(sorted []weighted, share, prior float64) float64 {
	total := 0.0
	for _, w := range sorted {
		total += w.weight
	}
	below := 1e-9 // so that rounding never decides a tie
	for _, w := range sorted {
		if below += w.weight; below >= share*total {
			return roundTo((total*w.value+priorWeight*prior)/(total+priorWeight), 1e3)
		}
	}
	return prior
}
