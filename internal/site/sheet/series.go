package sheet

import (
	"cmp"
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
)

// Series is figures of one metric whose workloads differ in one thing.
type Series struct {
	Name    string // the conditions that they share
	Figures []*pool.Figure
}

// maxSeries and maxPoints keep a chart readable, and its page bounded.
const (
	maxSeries = 6
	maxPoints = 100
)

// ByConcurrency returns a metric's sweeps over the number of users.
func (c *Config) ByConcurrency(m run.Metric) []Series {
	return c.sweeps(m, func(f *pool.Figure) float64 { return float64(f.Concurrency) },
		func(b *run.Band) { b.Concurrency = 0 },
		func(f *pool.Figure) string { return f.Lengths() + cacheNote(f) + " · " + f.Statistic })
}

// ByContext returns one user's sweeps of a metric over depth, and over prompt length.
func (c *Config) ByContext(m run.Metric) []Series {
	depths := c.sweeps(m, (*pool.Figure).Context, func(b *run.Band) { b.Depth = 0 },
		func(f *pool.Figure) string {
			return numfmt.Count(f.Prompt) + " in, " + numfmt.Count(f.Output) + " out, by depth" + cacheNote(f) + " · " + f.Statistic
		})
	prompts := c.sweeps(m, (*pool.Figure).Context, func(b *run.Band) { b.Prompt = 0 },
		func(f *pool.Figure) string {
			name := numfmt.Count(f.Output) + " out, by prompt length"
			if f.Depth > 0 {
				name += " at depth " + numfmt.Count(float64(f.Depth))
			}
			return name + cacheNote(f) + " · " + f.Statistic
		})
	// Where both vary, each sweep over prompts would only cross the sweeps over depth.
	if len(depths) > 0 {
		prompts = slices.DeleteFunc(prompts, func(s Series) bool { return s.Figures[0].Depth > 0 })
	}
	all := slices.DeleteFunc(append(depths, prompts...), func(s Series) bool { return s.Figures[0].Concurrency > 1 })
	return all[:min(len(all), maxSeries)]
}

// UnderLoad and AtDepth are the metrics that are charted by users, and by context.
var (
	UnderLoad = []run.Metric{run.Decode, run.Aggregate, run.DecodeAggregate, run.TTFT}
	AtDepth   = []run.Metric{run.Prefill, run.Decode}
)

func (c *Config) nameSweeps() {
	if slices.ContainsFunc(UnderLoad, func(m run.Metric) bool { return len(c.ByConcurrency(m)) > 0 }) {
		c.Sweeps = append(c.Sweeps, "users")
	}
	if slices.ContainsFunc(AtDepth, func(m run.Metric) bool { return len(c.ByContext(m)) > 0 }) {
		c.Sweeps = append(c.Sweeps, "context")
	}
	if c.Versions != nil {
		c.Sweeps = append(c.Sweeps, "version")
	}
}

func cacheNote(f *pool.Figure) string {
	if f.Cached {
		return ", cached prompt"
	}
	return ""
}

// sweeps groups the figures that are alike but for what forget removes.
func (c *Config) sweeps(m run.Metric, x func(*pool.Figure) float64, forget func(*run.Band), name func(*pool.Figure) string) []Series {
	var bands []run.Band
	var groups map[run.Band][]*pool.Figure
	for _, f := range c.Figures {
		if f.Metric != m || !f.Counts() || f.Rate > 0 {
			continue
		}
		if groups == nil {
			groups = map[run.Band][]*pool.Figure{}
		}
		band := f.Workload.Band(run.E2E) // the band in which every length counts
		if forget(&band); groups[band] == nil {
			bands = append(bands, band)
		}
		groups[band] = append(groups[band], f)
	}
	var series []Series
	for _, band := range bands {
		figures := groups[band]
		if !slices.ContainsFunc(figures, func(f *pool.Figure) bool { return f.Workload.Band(run.E2E) != figures[0].Workload.Band(run.E2E) }) {
			continue
		}
		slices.SortStableFunc(figures, func(a, b *pool.Figure) int { return cmp.Compare(x(a), x(b)) })
		series = append(series, Series{name(figures[0]), figures[:min(len(figures), maxPoints)]})
	}
	// One user's sweeps and central statistics come first, so that the cut spares them.
	slices.SortStableFunc(series, func(a, b Series) int {
		return cmp.Or(cmp.Compare(a.Figures[0].Concurrency, b.Figures[0].Concurrency),
			cmp.Compare(penalty(!a.Figures[0].IsCentral()), penalty(!b.Figures[0].IsCentral())))
	})
	return series[:min(len(series), maxSeries)]
}

// Contest is one model at one quantization on several devices, under like workloads.
type Contest struct {
	Prefill, Decode run.Band  // Prefill is the zero run.Band when no row has one
	Configs         []*Config // fastest decode first; each has a Short row
	Omitted         int       // slower ones, left out to bound the page
}

// PrefillOf returns a configuration's prefill if it is in the contest's band.
func (c *Contest) PrefillOf(config *Config) *pool.Figure {
	if f := config.Rows[Short].Prefill; f != nil && f.Counts() && f.Band() == c.Prefill {
		return f
	}
	return nil
}

// Contests returns a model's comparisons across devices, the widest first.
// Speculative and offloaded configurations are in none.
func (g *Group) Contests() []*Contest {
	type key struct {
		quantization string
		band         run.Band
	}
	var contests []*Contest
	byKey := map[key]*Contest{}
	for _, c := range g.Configs {
		row := c.Rows[Short]
		if row == nil || row.Decode == nil || !row.Decode.Counts() || c.Speculative != "" || c.Offloaded {
			continue
		}
		k := key{c.Quantization.ID, row.Decode.Band()}
		if byKey[k] == nil {
			byKey[k] = &Contest{Decode: k.band}
			contests = append(contests, byKey[k])
		}
		byKey[k].Configs = append(byKey[k].Configs, c)
	}
	contests = slices.DeleteFunc(contests, func(c *Contest) bool {
		return !slices.ContainsFunc(c.Configs, func(other *Config) bool { return other.Hardware() != c.Configs[0].Hardware() })
	})
	slices.SortStableFunc(contests, func(a, b *Contest) int { return cmp.Compare(len(b.Configs), len(a.Configs)) })
	for _, c := range contests {
		c.Omitted = max(0, len(c.Configs)-maxPoints)
		c.Configs = c.Configs[:len(c.Configs)-c.Omitted]
		counts := map[run.Band]int{}
		for _, config := range c.Configs {
			if f := config.Rows[Short].Prefill; f != nil && f.Counts() {
				if counts[f.Band()]++; counts[f.Band()] > counts[c.Prefill] {
					c.Prefill = f.Band()
				}
			}
		}
	}
	return contests
}
