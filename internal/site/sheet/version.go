package sheet

import (
	"cmp"
	"maps"
	"slices"

	"speedsheet/internal/audit"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
)

// Version is one runtime version's own figures, at the workloads of its configuration's row.
type Version struct {
	Name    string // empty if its runs state none
	Figures []*pool.Figure
	pool.Origin
}

// Figure returns the version's figure of a metric, or nil.
func (v *Version) Figure(m run.Metric) *pool.Figure {
	if at := slices.IndexFunc(v.Figures, func(f *pool.Figure) bool { return f.Metric == m }); at >= 0 {
		return v.Figures[at]
	}
	return nil
}

func (c *Config) splitVersions() {
	row := c.Row()
	if row == nil || len(c.Entries) < 2 {
		return
	}
	byName := map[string][]*audit.Entry{}
	for _, e := range c.Entries {
		byName[e.Runtime.Version] = append(byName[e.Runtime.Version], e)
	}
	if len(byName) < 2 {
		return
	}
	shown := row.Figures()
	var versions []Version
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		v, own := Version{Name: name}, pool.Figures(byName[name])
		for _, like := range shown {
			if like == nil {
				continue
			}
			alike := slices.DeleteFunc(slices.Clone(own), func(f *pool.Figure) bool { return f.Metric != like.Metric || !f.Counts() || f.Band() != like.Band() })
			if len(alike) > 0 {
				v.Figures = append(v.Figures, alike[max(0, slices.IndexFunc(alike, func(f *pool.Figure) bool { return f.Workload == like.Workload }))])
			}
		}
		if v.Origin = pool.OriginOf(v.Figures...); v.Figures != nil {
			versions = append(versions, v)
		}
	}
	slices.SortStableFunc(versions, func(a, b Version) int {
		return cmp.Or(cmp.Compare(a.Ages.Newest.Date, b.Ages.Newest.Date), cmp.Compare(len(a.Name), len(b.Name)))
	})
	if len(versions) > 1 {
		c.Versions = versions[max(0, len(versions)-maxPoints):]
	}
}
