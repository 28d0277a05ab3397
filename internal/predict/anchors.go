package predict

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// sameAge is how many years apart two publishers' versions may be and both count as current.
const sameAge = 0.3

// ownRuns are the series of a setup's model, file, devices and runtime, sorted by how they bear on it.
type ownRuns struct {
	exact   []*Series // the same settings, and the version that was asked for or else the current one
	related []*Series // other settings, whose effect the form must supply
	older   []*Series // the same settings, in another version
}

// isOwn reports whether a series shows the same file and software, with as many devices on each token.
func (s *setup) isOwn(series *Series) bool {
	o := series.setup
	return o.Quantization.ID == s.Quantization.ID && o.Runtime == s.Runtime && o.Backend == s.Backend &&
		max(o.TensorParallel, 1) == max(s.TensorParallel, 1) && o.isOffloaded() == s.isOffloaded() && (o.Speculative == "") == (s.Speculative == "") &&
		o.PowerLimitW == s.PowerLimitW && (o.RAMBandwidthGBs > 0 || !s.isOffloaded() || s.RAMBandwidthGBs == 0)
}

func (s *setup) hasSettingsOf(o *setup) bool {
	return o.Count == s.Count && o.system.KVBits == s.system.KVBits && (o.FlashAttention == "off") == (s.FlashAttention == "off") &&
		(o.UBatch == s.UBatch || o.UBatch == 0 || s.UBatch == 0) && o.Speculative == s.Speculative && o.Interconnect == s.Interconnect &&
		o.hostLayers() == s.hostLayers() && o.CPUMoELayers == s.CPUMoELayers && (!s.isOffloaded() || o.RAMBandwidthGBs == s.RAMBandwidthGBs)
}

// ownRuns takes a pair's series in their order. Each voter counts with one version.
// A newcomer's may be newer than the current one, but does not make that one old.
func (s *setup) ownRuns(pair []*Series, isDated bool) (own ownRuns) {
	var alike []*Series
	for _, series := range pair {
		if !s.isOwn(series) {
			continue
		}
		if s.hasSettingsOf(series.setup) {
			alike = append(alike, series)
		} else {
			own.related = append(own.related, series)
		}
	}
	isAsked := func(series *Series) bool {
		return s.RuntimeVersion != "" && series.Case.RuntimeVersion == s.RuntimeVersion
	}
	hasAsked, age := slices.ContainsFunc(alike, isAsked), s.age
	if !isDated && alike != nil {
		age = alike[0].Age
	}
	versions := map[string]string{}
	for _, series := range alike {
		version, voted := versions[series.Voter]
		isCurrent := math.Abs(series.Age-age) <= sameAge+1e-9 || series.Newcomer && !isDated && series.Age < age
		if hasAsked && isAsked(series) || !hasAsked && isCurrent && (!voted || version == series.Case.RuntimeVersion) {
			own.exact, versions[series.Voter] = append(own.exact, series), series.Case.RuntimeVersion
		} else {
			own.older = append(own.older, series)
		}
	}
	if own.exact == nil {
		own.related = append(own.older, own.related...)
	}
	return own
}

// anchor is a time that runs show, as a logarithm.
type anchor struct {
	requests
	time, form float64 // shown, and by the form
	spread     float64 // half the gap between its slowest and fastest voter
	series     *Series // of the median
	figure     *Figure
	exact      bool
	// established says that an established voice is among its votes.
	established bool
}

// relatedShare is how much of its departure from the form carries over from other settings.
const relatedShare = 0.8

// bearsOn reports whether a figure can anchor some requests. One user's wait and
// the wait under load say little of each other.
func (f *Figure) bearsOn(phase Phase, q requests) bool {
	return f.Phase == phase && (phase != Wait || (f.Users > 1) == (q.Users > 1) && f.Batch == q.Batch && isTail(f.Statistic) == isTail(q.Statistic))
}

func isTail(statistic string) bool { return strings.HasPrefix(statistic, "p") }

// anchors gives each voter one vote on each of the requests that a setup's runs hold.
func (m *machine) anchors(phase Phase, q requests) []anchor {
	votes := m.votes(m.own.exact, phase, q, true)
	if votes == nil {
		votes = m.votes(m.own.related, phase, q, false)
	}
	slices.SortStableFunc(votes, func(a, b anchor) int { return a.compare(b.requests) })
	var anchors []anchor
	for start, end := 0, 0; start < len(votes); start = end {
		var alike []anchor
		for ; end < len(votes) && votes[end].requests == votes[start].requests; end++ {
			if !slices.ContainsFunc(alike, func(a anchor) bool { return a.series.Voter == votes[end].series.Voter }) {
				alike = append(alike, votes[end])
			}
		}
		anchors = append(anchors, elect(phase, alike))
	}
	// One user's wait follows from an established prefill, which no newcomer's wait displaces.
	if phase == Wait && q.Users == 1 && anchors != nil && !slices.ContainsFunc(anchors, func(a anchor) bool { return a.established }) &&
		slices.ContainsFunc(establishedOf(m.own.exact), (*Series).hasPrefill) {
		return nil
	}
	return withoutSwaying(phase, anchors)
}

func (s *Series) hasPrefill() bool {
	return slices.ContainsFunc(s.Figures, func(f Figure) bool { return f.Phase == Prefill })
}

// middleOf sorts votes on the same requests, and returns their median.
func middleOf(phase Phase, alike []anchor) anchor {
	slices.SortStableFunc(alike, func(a, b anchor) int { return cmp.Compare(roundTo(b.time, 1e9), roundTo(a.time, 1e9)) })
	middle, other := alike[(len(alike)-1)/2], alike[len(alike)/2]
	// The mean of the two in the middle, as the tables take it: of rates, or of waits.
	sign := -1.0
	if phase == Wait {
		sign = 1
	}
	middle.time = sign * math.Log((math.Exp(sign*middle.time)+math.Exp(sign*other.time))/2)
	middle.spread = (alike[len(alike)/4].time - alike[len(alike)-1-len(alike)/4].time) / 2
	return middle
}

func (m *machine) votes(all []*Series, phase Phase, q requests, exact bool) (votes []anchor) {
	for _, series := range all {
		var theirs *fitted
		for i := range series.Figures {
			f := &series.Figures[i]
			if !f.bearsOn(phase, q) || m.leftOut != nil && f.requests == *m.leftOut {
				continue
			}
			a := anchor{requests: f.requests, time: math.Log(f.seconds()), series: series, figure: f, exact: exact, established: !series.Newcomer}
			if a.Batch = q.Batch && f.Users > 1; a.Batch != f.Batch {
				a.exact = false
			}
			if a.form = math.Log(m.estimate(phase, a.requests).seconds); !a.exact {
				if theirs == nil {
					theirs = series.setup.under(m.known)
				}
				a.time = a.form + relatedShare*(a.time-math.Log(theirs.estimate(phase, f.requests).seconds))
			}
			votes = append(votes, a)
		}
	}
	// Under load, what was measured the same way stands alone.
	if slices.ContainsFunc(votes, func(a anchor) bool { return a.exact && a.Users > 1 }) {
		votes = slices.DeleteFunc(votes, func(a anchor) bool { return !a.exact })
	}
	return votes
}
