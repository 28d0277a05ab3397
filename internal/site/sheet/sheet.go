// Package sheet arranges the pooled figures for pages: a row for each configuration,
// its sweeps and its versions. Figures are ranked only within one band of like
// workloads. Everything is ordered, so equal input gives equal pages.
package sheet

import (
	"cmp"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/parallel"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Sheet is a site's runs, grouped.
type Sheet struct {
	Configs []*Config // the most widely measured models first
	Models  []*Group  // the catalog's and the runs', by name
	Devices []*Group

	byKey map[string]*Config
}

// Config is a configuration with its runs and pooled figures.
type Config struct {
	*pool.Config
	Rows     [ViewCount]*Row
	Versions []Version // where its runs have several, the oldest first
	Sweeps   []string  // what its page has charts by
}

// Group is the configurations of one model or one device.
type Group struct {
	config.Name
	Model   *catalog.Model // nil for a device, or outside the catalog
	Device  *catalog.Device
	Configs []*Config // those that have figures, in the sheet's order
}

// New arranges a site's pooled figures.
func New(pooled []*pool.Config, cat *catalog.Catalog) *Sheet {
	s := &Sheet{byKey: map[string]*Config{}}
	for _, c := range pooled {
		s.byKey[c.Key] = &Config{Config: c}
		s.Configs = append(s.Configs, s.byKey[c.Key])
	}
	parallel.Times(len(s.Configs), func(i int) {
		s.Configs[i].chooseRows()
		s.Configs[i].splitVersions()
		s.Configs[i].nameSweeps()
	})
	s.sortConfigs()
	s.group(cat)
	return s
}

// Config returns the configuration with that key, or nil.
func (s *Sheet) Config(key string) *Config { return s.byKey[key] }

// Listed returns the configurations that have a row.
func (s *Sheet) Listed() []*Config {
	return slices.DeleteFunc(slices.Clone(s.Configs), func(c *Config) bool { return c.Row() == nil })
}

// sortConfigs puts the biggest sets of like rows first, since they compare the
// most devices, and orders each set by decode speed.
func (s *Sheet) sortConfigs() {
	type peers struct {
		model, quantization string
		band                run.Band
	}
	type place struct {
		config             *Config
		peers              peers
		speed              float64
		models, quants, in int
	}
	sizes, places := map[peers]int{}, make([]place, len(s.Configs))
	// However many configurations newcomers send, they add one to a set's size.
	hasNewcomers := map[peers]bool{}
	count := func(set peers, c *Config) {
		if slices.ContainsFunc(c.Figures, func(f *pool.Figure) bool { return f.Counts() && !f.Newcomers }) {
			sizes[set]++
		} else if !hasNewcomers[set] && slices.ContainsFunc(c.Figures, (*pool.Figure).Counts) {
			sizes[set], hasNewcomers[set] = sizes[set]+1, true
		}
	}
	for i, c := range s.Configs {
		p := place{config: c, peers: peers{model: c.Model.ID, quantization: c.Quantization.ID}}
		if row := c.Row(); row != nil && row.Decode != nil && row.Decode.Counts() {
			p.peers.band, p.speed = row.Decode.Band(), row.Decode.Value
			count(p.peers, c)
		}
		count(peers{model: c.Model.ID}, c)
		count(peers{model: c.Model.ID, quantization: c.Quantization.ID, band: run.Band{Concurrency: -1}}, c)
		places[i] = p
	}
	for i := range places {
		p := &places[i]
		p.models, p.in = sizes[peers{model: p.peers.model}], sizes[p.peers]
		p.quants = sizes[peers{p.peers.model, p.peers.quantization, run.Band{Concurrency: -1}}]
	}
	slices.SortFunc(places, func(a, b place) int {
		if a.peers != b.peers {
			return cmp.Or(
				cmp.Compare(b.models, a.models), cmp.Compare(a.peers.model, b.peers.model),
				cmp.Compare(b.quants, a.quants), cmp.Compare(a.peers.quantization, b.peers.quantization),
				cmp.Compare(b.in, a.in), a.peers.band.Compare(b.peers.band))
		}
		return cmp.Or(cmp.Compare(b.speed, a.speed), cmp.Compare(a.config.Key, b.config.Key))
	})
	for i, p := range places {
		s.Configs[i] = p.config
	}
}

func (s *Sheet) group(cat *catalog.Catalog) {
	models, devices := map[string]*Group{}, map[string]*Group{}
	for _, m := range cat.Models {
		models[m.ID] = &Group{Name: config.Name{ID: m.ID, Label: m.Name}, Model: m}
	}
	for _, d := range cat.Devices {
		devices[d.ID] = &Group{Name: config.Name{ID: d.ID, Label: d.ShortName}, Device: d}
	}
	join := func(groups map[string]*Group, name config.Name, c *Config) {
		if groups[name.ID] == nil {
			groups[name.ID] = &Group{Name: name}
		}
		if c.Row() != nil {
			groups[name.ID].Configs = append(groups[name.ID].Configs, c)
		}
	}
	for _, c := range s.Configs {
		join(models, c.Model, c)
		join(devices, c.Device, c)
	}
	s.Models, s.Devices = byLabel(models), byLabel(devices)
}

func byLabel(groups map[string]*Group) []*Group {
	sorted := make([]*Group, 0, len(groups))
	for _, g := range groups {
		sorted = append(sorted, g)
	}
	slices.SortFunc(sorted, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)), cmp.Compare(a.ID, b.ID))
	})
	return sorted
}
