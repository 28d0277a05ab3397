package estimate

import (
	"cmp"
	"math"
	"slices"

	"speedsheet/internal/numfmt"
)

// Evidence is a measured configuration, with its figures nearest to a case's workload.
type Evidence struct {
	Title     string   `json:"title"`
	Publisher string   `json:"publisher"`
	Version   string   `json:"version"`
	Dated     string   `json:"dated"`
	Prefill   *Reading `json:"prefill"`
	Decode    *Reading `json:"decode"`
}

// Reading is a measured rate with its conditions.
type Reading struct {
	Run    string  `json:"run"`
	Result int     `json:"result"` // from 1
	Rate   float64 `json:"tps"`
	Text   string  `json:"text"`
}

// gap is 0 for equal sizes, and nears 1 as they part.
func gap(a, b float64) float64 { return math.Abs(a-b) / (a + b) }

// setupDistance orders other setups by how much they say of this one.
func setupDistance(c, o *Case) float64 {
	return penalty(o.Device.ID != c.Device.ID)*(2+4*gap(o.Device.BandwidthGBs, c.Device.BandwidthGBs)) +
		penalty(o.Device.Family != c.Device.Family) + 2*penalty(o.Device.Kind != c.Device.Kind) +
		penalty(o.Model.ID != c.Model.ID)*(1+4*gap(o.Model.ActiveParamsB, c.Model.ActiveParamsB)) + penalty(o.Model.IsMoE() != c.Model.IsMoE()) +
		penalty(o.Quantization.ID != c.Quantization.ID)*(0.3+2*gap(o.Quantization.BitsPerWeight, c.Quantization.BitsPerWeight)) +
		penalty(o.Runtime != c.Runtime) + penalty(o.Backend != c.Backend) + penalty(o.Count != c.Count) + penalty(o.PowerLimitW != c.PowerLimitW) +
		2*penalty(o.IsOffloaded() != c.IsOffloaded()) + 2*penalty(o.Speculative != c.Speculative)
}

// nearestFigure returns the stated figure of a phase whose requests are most like these, or nil.
func (s *Series) nearestFigure(phase Phase, q Requests) (nearest *Figure, apart float64) {
	if apart = 3; phase == Prefill {
		q.Users = 1
	}
	for i := range s.Figures {
		if f := &s.Figures[i]; f.Phase == phase && !f.FromWait {
			if d := RoundTo(logRatio(q.Users, f.Users)+logRatio(q.For(phase).context()+limits.ShortContext, f.context()+limits.ShortContext), 1e6); nearest == nil || d < apart {
				nearest, apart = f, d
			}
		}
	}
	return nearest, apart
}

func (f *Figure) reading() *Reading {
	if f == nil {
		return nil
	}
	return &Reading{f.Run, f.Result, shown(f.Value), numfmt.Text(f.Value) + " tok/s at " + f.Workload()}
}

// Workload words the lengths and users: "512 in, 128 out, 4 users".
func (q Requests) Workload() string {
	return numfmt.Count(q.Prompt) + " in" + when(q.Output > 0, ", "+numfmt.Count(q.Output)+" out") +
		when(q.Depth > 0, ", depth "+numfmt.Count(q.Depth)) + when(q.Users > 1, ", "+numfmt.Count(q.Users)+" users")
}

// listed gives the few series that are nearest to a machine and its requests.
func (m *corrected) listed(all []*Series) []Evidence {
	type candidate struct {
		*Series
		prefill, decode *Figure
		distance        float64
	}
	var candidates []candidate
	for _, s := range all {
		prefill, prefillGap := s.nearestFigure(Prefill, m.requests())
		decode, decodeGap := s.nearestFigure(Decode, m.requests())
		if prefill != nil || decode != nil {
			candidates = append(candidates, candidate{s, prefill, decode, RoundTo(setupDistance(&m.Case, &s.Case)+prefillGap/6+decodeGap/3+s.Age/2, 1e6)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	list := []Evidence{}
	for _, c := range candidates {
		readsAlike := func(e Evidence) bool {
			return e.Title == c.Title && e.Publisher == c.Publisher && e.Version == c.Case.RuntimeVersion
		}
		if len(list) < limits.MostListed && !slices.ContainsFunc(list, readsAlike) {
			list = append(list, Evidence{c.Title, c.Publisher, c.Case.RuntimeVersion, c.Dated, c.prefill.reading(), c.decode.reading()})
		}
	}
	return list
}

// evidence returns the setup's own runs, parted into those that are current and borne out, and the others that differ
// from the estimate. A setup with none of the first gets the nearest runs of its model, or if that has none, of its device.
func (p *Estimator) evidence(m *corrected) (own, differing, nearest []Evidence) {
	var current, apart, others []*Series
	for _, s := range m.ownRuns() {
		f, _ := s.nearestFigure(Decode, m.requests())
		isAsked := m.RuntimeVersion != "" && s.Case.RuntimeVersion == m.RuntimeVersion
		if isAsked || math.Abs(s.Age-m.age) <= limits.StaleAge-limits.CurrentAge+1e-9 && (f == nil || !f.Aside) {
			current = append(current, s)
		} else if f != nil {
			apart = append(apart, s)
		}
	}
	if current == nil {
		others = slices.DeleteFunc(slices.Clone(p.byModel[m.Model.ID]), func(s *Series) bool { return slices.Contains(apart, s) })
	}
	if p.byModel[m.Model.ID] == nil {
		others = slices.DeleteFunc(slices.Clone(p.byFamily[FamilyOf(m.Device)]), func(s *Series) bool { return s.Case.Device.ID != m.Device.ID })
	}
	return m.listed(current), m.listed(apart), m.listed(others)
}
