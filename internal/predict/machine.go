package predict

import (
	"cmp"
	"math"
	"strings"
)

// What a figure rests on.
const (
	Measured  = "measured"  // runs of this setup, at these lengths
	Anchored  = "anchored"  // runs of this setup, carried to these lengths or settings
	Estimated = "estimated" // the form alone
)

// machine is a setup under a fit, with its own runs. Its time method is the one
// place from which every figure comes.
type machine struct {
	*fitted
	tables  *Tables
	own     ownRuns
	plain   *machine  // the same without speculation; nil if there is none
	leftOut *requests // hidden from it, to score it
}

// timing is a phase's time with its 80% range, in seconds.
type timing struct {
	span
	form   estimate
	basis  string
	anchor *anchor // the nearest, if there is any
	// The range extends by the reach of its class of trial, times its width.
	class string
	width float64
	floor float64 // the least time that physics allows; 0 if none
}

// size sets the range. Beside its own runs, a setup's is never wider than a stranger's.
func (t *timing) size(tables *Tables) {
	var extent [2]float64
	for side, own := range tables.reach(t.class) {
		extent[side] = own * t.width
		if stranger, isOwn := strings.CutSuffix(t.class, classOwn); isOwn {
			extent[side] = math.Max(math.Min(extent[side], tables.reach(stranger)[side]*t.form.deviation), t.anchor.spread)
		}
	}
	t.low, t.high = math.Min(math.Max(t.value*math.Exp(-extent[0]), t.floor), t.value), t.value*math.Exp(extent[1])
}

// span is a value between its bounds, not yet rounded.
type span struct{ value, low, high float64 }

func (s span) inverse() span { return span{1 / s.value, 1 / s.high, 1 / s.low} }

// The classes of trial by which ranges are sized.
const (
	classOffload  = "offload"
	classLayers   = " layers"   // and not only experts
	classUnstated = " unstated" // on RAM of unknown speed
	classMany     = " many"
	classOwn      = " own"
)

func (m *machine) classOf(phase Phase, q requests) string {
	switch {
	case phase == Decode && m.isOffloaded():
		return classOffload + cmp.Or(when(m.RAMBandwidthGBs == 0, classUnstated), when(m.hostLayers() > 0, classLayers))
	case q.Users > 1 && phase != Prefill:
		return phase.String() + classMany
	case phase == Wait:
		return Prefill.String()
	}
	return phase.String()
}

// time passes through the setup's own runs, follows the form between and beyond
// them, and widens with the distance from the nearest.
func (m *machine) time(phase Phase, q requests) timing {
	if phase == Prefill {
		q = requests{Prompt: q.Prompt, Depth: q.Depth, Users: 1}
	} else if phase == Decode || q.Users == 1 || q.Batch {
		q.Statistic = ""
	}
	t := timing{form: m.estimate(phase, q), basis: Estimated, class: m.classOf(phase, q)}
	t.value, t.width = t.form.seconds, t.form.deviation
	if t.form.ceiling > 0 && m.Speculative == "" {
		t.floor = 1 / t.form.ceiling
	}
	switch anchors := m.anchors(phase, q); {
	case anchors != nil:
		m.anchorTo(&t, phase, anchors, q)
	case phase == Wait:
		// With no wait measured, it moves with the prompt's own time.
		prefill := m.time(Prefill, q)
		if q.Users == 1 {
			prefill.span = span{q.Prompt * prefill.value, q.Prompt * prefill.low, q.Prompt * prefill.high}
			return prefill
		}
		t.value *= prefill.value / prefill.form.seconds
	case phase == Decode && m.Speculative != "":
		return m.speculate(q)
	}
	t.size(m.tables)
	return t
}

// anchorTo moves a timing to its anchors.
func (m *machine) anchorTo(t *timing, phase Phase, anchors []anchor, q requests) {
	best, apart, same := nearest(phase, anchors, q)
	switch t.anchor, t.basis = best, Anchored; {
	case same:
		t.value, t.basis, apart = math.Exp(best.time), Measured, 0
	case phase == Decode:
		t.value = math.Exp(m.decodeAmong(anchors, q))
	default:
		t.value = math.Exp(byCloseness(phase, anchors, q, math.Log(t.value)))
	}
	if best.exact {
		t.class, t.width = t.class+classOwn, t.form.deviation*(0.5+apart)
	}
}

// speculate scales the setup without speculation by what runs gained from it,
// which fades as more users leave less compute idle.
func (m *machine) speculate(q requests) timing {
	t := m.plain.time(Decode, q)
	gain, fade := m.tables.Speculation, speculationFade(q.Users)
	t.span = span{t.value * math.Exp(-gain[1]*fade), t.low * math.Exp(-gain[2]*fade), t.high * math.Exp(-gain[0]*fade)}
	t.basis, t.anchor = Estimated, nil
	return t
}

func speculationFade(users float64) float64 { return 1 / (1 + (users-1)/32) }
