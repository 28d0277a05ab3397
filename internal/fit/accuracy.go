package fit

import (
	"cmp"
	"math"
	"slices"

	"speedsheet/internal/estimate"
	"speedsheet/internal/parallel"
)

// Accuracy is how well the predictor does on figures that it did not see.
type Accuracy struct {
	// Folds is less than Publishers on a site too large to refit once for each.
	Publishers, Folds int
	Scores            []Score // for each kind that has figures
	// Points are the trials with each publisher left out, the worst first.
	Points []Point
}

// Score sums up |estimated ÷ measured − 1| over some figures, in percent, with
// each publisher weighing the same.
type Score struct {
	Kind                string
	Figures, Publishers int
	Median, P90         float64
	Held                float64 // how often the 80% range held
	Answered            float64
}

// Point is one figure and its estimate, in tok/s or ms.
type Point struct {
	*estimate.Series
	*estimate.Figure
	Kind      string
	Estimated estimate.Range
}

// The kinds of figure that are scored apart.
const (
	OneDecode     = "One user, decode"
	OnePrefill    = "One user, prefill"
	OneWait       = "One user, prefill worked out from TTFT"
	ManyDecode    = "Many users, decode"
	ManyWait      = "Many users, TTFT"
	Speculation   = "Speculative decoding"
	OffloadDecode = "Offload with known RAM, decode"
	OffloadOther  = "Offload, prefill or unknown RAM"
	OwnDecode     = "A measured setup, one workload left out, decode"
	OwnPrefill    = "A measured setup, one workload left out, prefill"
)

var kinds = []string{OneDecode, OnePrefill, OneWait, ManyDecode, ManyWait, Speculation, OffloadDecode, OffloadOther, OwnDecode, OwnPrefill}

func (t *trial) kind() string {
	f, c := t.figure, &t.series.Case
	switch {
	case t.fold == noFold && c.Speculative == "":
		return [...]string{estimate.Prefill: OwnPrefill, estimate.Decode: OwnDecode, estimate.Wait: ""}[f.Phase]
	case c.Speculative != "":
		return map[bool]string{true: Speculation}[f.Phase == estimate.Decode && t.fold != noFold]
	case c.IsOffloaded() && c.RAMBandwidthGBs > 0 && f.Phase == estimate.Decode:
		return OffloadDecode
	case c.IsOffloaded():
		return OffloadOther
	case f.FromWait:
		return OneWait
	case f.Users == 1:
		return [...]string{estimate.Prefill: OnePrefill, estimate.Decode: OneDecode}[f.Phase]
	}
	return [...]string{estimate.Decode: ManyDecode, estimate.Wait: ManyWait}[f.Phase]
}

// miss is |estimated ÷ measured − 1| of a rate, or of a wait, in percent.
func (t *trial) miss() float64 {
	if t.figure.Phase == estimate.Wait {
		return 100 * math.Abs(math.Exp(-t.error())-1)
	}
	return 100 * math.Abs(math.Exp(t.error())-1)
}

func score(strangers *validation, own []trial) *Accuracy {
	a := &Accuracy{Publishers: strangers.groups, Folds: strangers.folds}
	all := slices.Concat(strangers.trials, own)
	// A publisher's ranges are sized on the other publishers alone.
	reaches := make([]map[string][2]float64, strangers.folds+1)
	scores := scoresByClass(all)
	parallel.Times(len(reaches), func(i int) { reaches[i] = calibrate(scores, i-1) })
	byKind := map[string][]*trial{}
	for i := range all {
		t := &all[i]
		t.Size(reaches[t.fold+1])
		byKind[t.kind()] = append(byKind[t.kind()], t)
		if t.fold == noFold || !t.answered || t.kind() == "" {
			continue
		}
		a.Points = append(a.Points, Point{t.series, t.figure, t.kind(), *t.Shown(t.figure.Phase)})
	}
	for _, kind := range kinds {
		if byKind[kind] != nil {
			a.Scores = append(a.Scores, scoreOf(kind, byKind[kind]))
		}
	}
	ratio := func(p Point) float64 { return math.Max(p.Estimated.Value/p.Value, p.Value/p.Estimated.Value) }
	slices.SortStableFunc(a.Points, func(a, b Point) int { return cmp.Compare(ratio(b), ratio(a)) })
	return a
}

func scoreOf(kind string, trials []*trial) Score {
	share := func(trials []*trial, test func(*trial) bool) float64 {
		var passed, total float64
		for _, w := range weigh(trials, func(t *trial) float64 { return map[bool]float64{true: 1}[test(t)] }) {
			passed, total = passed+w.value*w.weight, total+w.weight
		}
		return estimate.RoundTo(100*passed/math.Max(total, 1e-9), 10)
	}
	answered := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !t.answered })
	misses := weigh(answered, (*trial).miss)
	median, publishers := quantile(misses, 0.5)
	p90, _ := quantile(misses, 0.9)
	return Score{
		Kind: kind, Figures: len(trials), Publishers: int(math.Round(publishers)), Median: estimate.RoundTo(median, 10), P90: estimate.RoundTo(p90, 10),
		Held:     share(answered, func(t *trial) bool { return t.Low <= t.figure.Seconds() && t.figure.Seconds() <= t.High }),
		Answered: share(trials, func(t *trial) bool { return t.answered }),
	}
}
