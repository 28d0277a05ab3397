package estimate

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A run corrects the formula for the questions near it. The correction is a weighted mean of the runs'
// departures from the formula. A run weighs less the more it differs in file, device, context, users,
// settings and build, and the formula itself always keeps a little weight.

// corrected is a setup under the formula, with the runs near it. Every figure comes from its time method.
type corrected struct {
	*Formula
	estimator *Estimator
	unsized   *Formula    // with no slots or context stated, to compare loads
	near      []neighbour // found on first use, since most setups are only asked whether they fit
}

// neighbour is a series, and how much it says of a setup whatever the requests.
type neighbour struct {
	*Series
	trust float64
	isOwn bool // the same file, device and settings
}

func (m *corrected) neighbours() []neighbour {
	if m.near != nil {
		return m.near
	}
	m.near = []neighbour{}
	for _, s := range m.estimator.NearbyRuns(&m.Case) {
		isThisDevice := s.Case.Device.ID == m.Device.ID
		if s.setup.engine != m.engine || s.Case.IsOffloaded() != m.IsOffloaded() || s.Newcomer && !isThisDevice || s.Case.Speculative != "" && s.Case.Speculative != m.Speculative {
			continue
		}
		differing := differences(&m.Case, &s.Case)
		trust := math.Pow(limits.OtherSetting, differing) * math.Exp(-math.Abs(s.Age-m.age)/limits.AgeFade)
		if !isThisDevice {
			trust *= limits.OtherDevice
		}
		m.near = append(m.near, neighbour{s, trust, differing == 0 && isThisDevice && s.Case.Quantization.ID == m.Quantization.ID})
	}
	return m.near
}

func (m *corrected) ownRuns() (own []*Series) {
	for _, n := range m.neighbours() {
		if n.isOwn {
			own = append(own, n.Series)
		}
	}
	return own
}

// pull is what one voice says of a question.
type pull struct {
	neighbour         // of its weightiest figure
	figure    *Figure // that figure
	distance  float64 // of that figure
	weight    float64 // of that figure, so that sending more runs adds none
	departure float64 // the weighted mean over all its figures
	total     float64
}

// bearsOn reports whether a figure says anything of some requests. The wait of one user follows from prefill alone.
func (f *Figure) bearsOn(phase Phase, q Requests) bool {
	return f.Phase == phase && (phase != Wait || (f.Users > 1) == (q.Users > 1) && f.Batch == q.Batch && IsTail(f.Statistic) == IsTail(q.Statistic))
}

// IsTail reports whether a statistic is a percentile other than the median.
func IsTail(statistic string) bool { return strings.HasPrefix(statistic, "p") }

func logRatio(a, b float64) float64 { return math.Abs(math.Log(a / b)) }

// distance is about how much the logarithm of the formula's time changes on the way from some requests to a figure.
func (m *corrected) distance(phase Phase, q Requests, here *Sum, s *Series, f *Figure) float64 {
	between := q
	between.Users, between.Batch = f.Users, f.Batch && f.Users > 1
	if m.unsized == nil {
		m.unsized = &Formula{setup: m.with(func(s *setup) { s.Slots, s.ServerContext = 0, 0 }), tables: m.tables, voter: m.voter, scalings: m.scalings}
	}
	halfway, there := m.unsized.Time(phase, between).Seconds, m.unsized.Time(phase, f.Requests).Seconds
	users, lengths := logRatio(m.unsized.Time(phase, q).Seconds, halfway), logRatio(halfway, there)
	bits := logRatio(m.Quantization.BitsPerWeight, s.Case.Quantization.BitsPerWeight)
	device := logRatio(m.Device.BandwidthGBs, s.Case.Device.BandwidthGBs)
	share := here.share(phase, Bandwidth)
	if phase != Decode {
		// A short prompt and a very long one may take as long a token, for different reasons.
		lengths, share = lengths+limits.Blur*logRatio(q.Prompt+1, f.Prompt+1), 0.5
	}
	return math.Sqrt(users*users + lengths*lengths + share*share*(bits*bits+device*device))
}

// pulls returns what each voice says, the weightiest first. All newcomers are one voice.
func (m *corrected) pulls(phase Phase, q Requests, here *Sum) (all []pull) {
	for _, n := range m.neighbours() {
		// With weights in RAM, another card's decode tells of its host, and not of the architecture.
		if phase == Decode && m.IsOffloaded() && n.Case.Device.ID != m.Device.ID {
			continue
		}
		at := slices.IndexFunc(all, func(p pull) bool { return p.Voter == n.Voter || p.Newcomer && n.Newcomer })
		for i := range n.Figures {
			f := &n.Figures[i]
			if f.Aside || !f.bearsOn(phase, q) {
				continue
			}
			if at < 0 {
				at, all = len(all), append(all, pull{})
			}
			p, distance := &all[at], m.distance(phase, q, here, n.Series, f)
			weight := n.trust / (1 + distance*distance/(limits.Blur*limits.Blur))
			p.departure, p.total = p.departure+weight*weight*f.Departure, p.total+weight*weight
			if RoundTo(weight, 1e9) > RoundTo(p.weight, 1e9) || p.figure == nil {
				p.neighbour, p.figure, p.distance, p.weight = n, f, distance, weight
			}
		}
	}
	for i := range all {
		all[i].departure /= all[i].total
	}
	slices.SortStableFunc(all, func(a, b pull) int { return cmp.Compare(RoundTo(b.weight, 1e9), RoundTo(a.weight, 1e9)) })
	return all
}

// correction is the pulls' weighted mean, with a prior one in the formula's place, and how far they scatter about it.
func correction(pulls []pull, prior float64) (mean, scatter float64) {
	meanOf := func(pulls []pull) (mean, total float64) {
		mean, total = limits.FormulaWeight*prior, limits.FormulaWeight
		for _, p := range pulls {
			mean, total = mean+p.weight*p.departure, total+p.weight
		}
		return mean / total, total
	}
	mean, total := meanOf(pulls)
	established := slices.DeleteFunc(slices.Clone(pulls), func(p pull) bool { return p.Newcomer })
	if slices.ContainsFunc(established, func(p pull) bool { return p.isOwn }) {
		alone, _ := meanOf(established)
		mean = math.Min(math.Max(mean, alone-limits.Sway), alone+limits.Sway)
	}
	for _, p := range pulls {
		scatter += p.weight * (p.departure - mean) * (p.departure - mean) / total
	}
	return mean, math.Sqrt(scatter)
}

// measures reports whether a figure is of these very requests.
func (f *Figure) measures(phase Phase, q Requests) bool {
	isNear := func(a, b float64) bool { return math.Abs(a-b) <= limits.SameLength*math.Max(a, b) }
	switch {
	case f.Phase != phase || f.Users != q.Users || f.Batch != q.Batch || f.Statistic != q.Statistic:
		return false
	case phase == Decode && q.Users == 1:
		return isNear(f.decodeContext(), q.decodeContext()) || math.Max(f.decodeContext(), q.decodeContext()) < limits.ShortContext
	}
	return isNear(f.Prompt, q.Prompt) && isNear(f.Output, q.Output) && isNear(f.Depth+f.Prompt, q.Depth+q.Prompt)
}

// measurement returns the run that stands as the figure, if one does. Asked with its version, a run always does.
// Otherwise it must be current, be the figure of the site's tables, and agree with the corrected formula.
func (m *corrected) measurement(phase Phase, q Requests, seconds float64) (series *Series, figure *Figure) {
	least := math.Inf(1)
	for _, s := range m.ownRuns() {
		for i := range s.Figures {
			f := &s.Figures[i]
			if !f.Shown || !f.measures(phase, q) {
				continue
			}
			off := logRatio(f.Seconds(), seconds)
			isAsked := m.RuntimeVersion != "" && strings.EqualFold(s.Case.RuntimeVersion, m.RuntimeVersion)
			isCurrent := m.RuntimeVersion == "" && s.Age <= limits.StaleAge && f.Leads && !f.Aside && off <= limits.Agreement
			// Of several, the nearest in length stands, and then the one that the tables show.
			rank := RoundTo(math.Abs(f.context()-q.context())+penalty(!f.Leads)/2+penalty(s.Newcomer)*1e9+off/100, 1e9)
			if (isAsked || isCurrent) && rank < least {
				series, figure, least = s, f, rank
			}
		}
	}
	return series, figure
}
