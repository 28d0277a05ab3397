package predict

import (
	"cmp"
	"slices"
)

// mostFitted bounds the series in the fit and its trials. Every series still
// anchors its own setup and counts as measured.
const mostFitted = 2000

// likeness is what pooled series have in common.
type likeness struct {
	device, family, model, format, engine, backend string
	configuration, version                         string
	isMoE, isLoaded, isSplit, isPlain              bool
}

// likenessOf is stricter at lower levels, and reports whether there is a looser one.
func likenessOf(s *Series, level int) (like likeness, loosens bool) {
	c := &s.Case
	like = likeness{
		family: c.Device.Family, engine: s.setup.engine, backend: c.Backend, format: c.Quantization.Family, isMoE: c.Model.IsMoE(),
		isSplit: c.Count > 1, isPlain: !c.isOffloaded() && c.Speculative == "", isLoaded: slices.ContainsFunc(s.Figures, func(f Figure) bool { return f.Users > 1 }),
	}
	like.device, like.model = when(level < 3, c.Device.ID), when(level < 2, c.Model.ID)
	like.configuration, like.version = when(level < 1, s.Title), when(level < 1, c.RuntimeVersion)
	return like, level < 3
}

// pooled lets the middle one of like series stand for them, on a site with too many to fit.
func pooled(all []*Series) []*Series {
	if len(all) <= mostFitted {
		return all
	}
	for level := 0; ; level++ {
		pools, loosens := map[likeness][]*Series{}, false
		for _, s := range all {
			var like likeness
			like, loosens = likenessOf(s, level)
			pools[like] = append(pools[like], s)
		}
		if len(pools) > mostFitted && loosens {
			continue
		}
		stands := map[*Series]bool{}
		for _, pool := range pools {
			stands[middleSeries(pool)] = true
		}
		return slices.DeleteFunc(slices.Clone(all), func(s *Series) bool { return !stands[s] })
	}
}

// middleSeries gives each voter one vote, and orders them by their first figure's share of its ceiling.
func middleSeries(pool []*Series) *Series {
	var votes []*Series
	for _, s := range pool {
		if !slices.ContainsFunc(votes, func(o *Series) bool { return o.Voter == s.Voter }) {
			votes = append(votes, s)
		}
	}
	slowness := func(s *Series) float64 {
		f := &s.Figures[0]
		return roundTo(f.seconds()*s.setup.ceiling(f.Phase, f.requests), 1e6)
	}
	slices.SortStableFunc(votes, func(a, b *Series) int { return cmp.Compare(slowness(a), slowness(b)) })
	return votes[len(votes)/2]
}
