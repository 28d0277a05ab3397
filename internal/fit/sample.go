package fit

import (
	"cmp"
	"slices"

	"speedsheet/internal/estimate"
)

// likeness is what like series have in common.
type likeness struct {
	device, family, model, format, engine, backend string
	configuration, version                         string
	isMoE, isLoaded, isSplit, isPlain              bool
}

// likenessOf is stricter at lower levels, and reports whether there is a looser one.
func likenessOf(s *estimate.Series, level int) (like likeness, loosens bool) {
	c := &s.Case
	like = likeness{
		family: c.Device.Family, engine: s.Engine(), backend: c.Backend, format: c.Quantization.Family, isMoE: c.Model.IsMoE(),
		isSplit: c.Count > 1, isPlain: !c.IsOffloaded() && c.Speculative == "", isLoaded: slices.ContainsFunc(s.Figures, func(f estimate.Figure) bool { return f.Users > 1 }),
	}
	if level < 3 {
		like.device = c.Device.ID
	}
	if level < 2 {
		like.model = c.Model.ID
	}
	if level < 1 {
		like.configuration, like.version = s.Title, c.RuntimeVersion
	}
	return like, level < 3
}

// sampled lets the middle one of like series stand for them, on a site with too many to fit.
func sampled(all []*estimate.Series) []*estimate.Series {
	for level := 0; ; level++ {
		groups, loosens := map[likeness][]*estimate.Series{}, false
		for _, s := range all {
			var like likeness
			like, loosens = likenessOf(s, level)
			groups[like] = append(groups[like], s)
		}
		if len(groups) > limits.mostFitted && loosens {
			continue
		}
		stands := map[*estimate.Series]bool{}
		for _, alike := range groups {
			stands[middleSeries(alike)] = true
		}
		return slices.DeleteFunc(slices.Clone(all), func(s *estimate.Series) bool { return !stands[s] })
	}
}

// middleSeries gives each voter one vote, and orders them by their first figure's share of its ceiling.
func middleSeries(alike []*estimate.Series) *estimate.Series {
	var votes []*estimate.Series
	for _, s := range alike {
		if !slices.ContainsFunc(votes, func(o *estimate.Series) bool { return o.Voter == s.Voter }) {
			votes = append(votes, s)
		}
	}
	slowness := func(s *estimate.Series) float64 {
		f := &s.Figures[0]
		return estimate.RoundTo(f.Seconds()*s.Formula(&estimate.Tables{}, false).Time(f.Phase, f.Requests).Ceiling, 1e6)
	}
	slices.SortStableFunc(votes, func(a, b *estimate.Series) int { return cmp.Compare(slowness(a), slowness(b)) })
	return votes[len(votes)/2]
}
