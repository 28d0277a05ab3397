package estimate

import (
	"cmp"
	"math"
	"strings"

	"speedsheet/internal/run"
)

// What a figure rests on.
const (
	Measured  = "measured"  // a run that shows this very number
	Anchored  = "anchored"  // the formula, corrected mostly by runs of this setup
	Estimated = "estimated" // the formula, corrected by other setups' runs if there are any
)

// Timing is a phase's time with its 80% range, in seconds.
type Timing struct {
	Span
	Basis string
	// The range extends by the reach of its Class of question, times its Width.
	Class string
	Width float64

	formula    Sum
	pulls      []pull
	correction float64
	scatter    float64    // of the runs about the correction
	ramDoubt   [2]float64 // how much further the range extends, to cover any usual RAM
	floor      float64    // the least time that physics allows; 0 if none
	series     *Series    // of the figure
	figure     *Figure    // the measurement, or the nearest run of this setup
}

// Span is a value between its bounds, not yet rounded.
type Span struct{ Value, Low, High float64 }

func (s Span) inverse() Span         { return Span{1 / s.Value, 1 / s.High, 1 / s.Low} }
func (s Span) times(by float64) Span { return Span{by * s.Value, by * s.Low, by * s.High} }

// ClassOwn ends the class of a question that runs of its own setup inform.
const ClassOwn = " own"

func (m *corrected) classOf(phase Phase, q Requests) string {
	switch {
	case phase == Decode && m.IsOffloaded():
		return "offload" + cmp.Or(when(m.RAMBandwidthGBs == 0, " unstated"), when(m.hostLayers() > 0, " layers"))
	case phase == Decode && m.Speculative != "":
		return "speculation"
	}
	return phase.String() + when(q.Users > 1, " many")
}

// Size sets the range. It covers the scatter of the runs, and beside a setup's own runs is never wider than a stranger's.
func (t *Timing) Size(reach map[string][2]float64) {
	var extent [2]float64
	reachOf := func(class string, side int) float64 { return cmp.Or(reach[class][side], limits.PriorReach) }
	for side := range extent {
		extent[side] = reachOf(t.Class, side) * t.Width
		if stranger, isOwn := strings.CutSuffix(t.Class, ClassOwn); isOwn {
			extent[side] = math.Max(math.Min(extent[side], reachOf(stranger, side)*t.formula.Deviation), t.scatter)
		}
	}
	extent[0], extent[1] = extent[0]+t.ramDoubt[0], extent[1]+t.ramDoubt[1]
	t.Low, t.High = math.Min(math.Max(t.Value*math.Exp(-extent[0]), t.floor), t.Value), t.Value*math.Exp(extent[1])
}

// time takes the formula, corrects it by the runs nearby, and holds it at the ceiling. A measurement may then stand in its place.
func (m *corrected) time(phase Phase, q Requests) Timing {
	q = q.For(phase)
	if phase == Wait && q.Users == 1 {
		return m.loneWait(q)
	}
	t := Timing{formula: m.Time(phase, q), Basis: Estimated, Class: m.classOf(phase, q)}
	prior := 0.0
	if phase == Wait {
		// The wait moves with the prompt's own time, and is never shorter than that. A tail is never shorter than the median.
		prefill := m.time(Prefill, q)
		prior, t.floor = prefill.correction, q.Prompt*prefill.Value
		if rank, _ := run.Percentile(q.Statistic); rank > 50 {
			median := q
			median.Statistic = run.Median
			t.floor = m.time(Wait, median).Value
		}
	} else if t.formula.Ceiling > 0 {
		t.floor = 1 / t.formula.Ceiling
	}
	t.pulls = m.pulls(phase, q, &t.formula)
	t.correction, t.scatter = correction(t.pulls, prior)
	t.Value, t.Width = math.Max(t.formula.Seconds*math.Exp(t.correction), t.floor), t.formula.Deviation
	apart := 0.0
	if len(t.pulls) > 0 && t.pulls[0].isOwn {
		t.series, t.figure, t.Basis, apart = t.pulls[0].Series, t.pulls[0].figure, Anchored, -math.Log(t.pulls[0].weight)/2
	}
	if series, figure := m.measurement(phase, q, t.Value); figure != nil && (figure.Seconds() >= t.floor || m.RuntimeVersion != "") {
		t.series, t.figure, t.Basis, t.Value, apart = series, figure, Measured, figure.Seconds(), 0
	}
	if t.figure != nil {
		t.Class, t.Width = t.Class+ClassOwn, t.Width*(0.5+apart)
	}
	if phase == Decode && m.RAMBandwidthGBs == usual.RAMGBs {
		share := t.formula.share(phase, Host)
		t.ramDoubt = [2]float64{share * logRatio(usual.RAMRange[1], usual.RAMGBs), share * logRatio(usual.RAMGBs, usual.RAMRange[0])}
	}
	t.Size(m.tables.Reach)
	return t
}

// loneWait is the time that one user's prompt takes.
func (m *corrected) loneWait(q Requests) Timing {
	t := m.time(Prefill, q)
	t.Span = t.times(q.Prompt)
	if series, figure := m.measurement(Wait, q, t.Value); figure != nil {
		t.Span, t.series, t.figure, t.Basis = t.times(figure.Seconds()/t.Value), series, figure, Measured
	} else if t.Basis == Measured { // The run shows a rate, and not this number.
		t.Basis = Anchored
	}
	return t
}
