// Package grid chooses the questions of the front page, and of the pages of models and
// devices. Every figure is the estimate's, and what a cell shows of it is the advice's.
package grid

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"speedsheet"
	"speedsheet/internal/catalog"
	"speedsheet/internal/files"
	"speedsheet/internal/market"
	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

// Path is the file that chooses the rows and columns. A site without one gets the built-in choice.
const Path = "content/grid.toml"

const (
	mostNames = 40 // models, and machines
	fallbacks = 8  // of each, where the catalog has none of the file's
)

// Grid is the chosen models and machines.
type Grid struct {
	Models  []*catalog.Model
	More    []*catalog.Model // for devices' pages: the current models, and any that the file adds
	Groups  []Group
	RAMGB   float64
	Market  *market.Market
	Unknown []string // the names in the site's own file that its catalog lacks

	named []*catalog.Model // the further models that the file adds
}

// Group is neighbouring columns.
type Group struct {
	Name     string    `json:"name"`
	Machines []Machine `json:"machines"`
}

type choice struct {
	Models []string `toml:"models"`
	More   []string `toml:"more_models"`
	RAMGB  float64  `toml:"ram_gb"`
	Groups []struct {
		Name     string   `toml:"name"`
		Machines []string `toml:"machines"`
	} `toml:"group"`
}

func readChoice(site fs.FS) (c choice, err error) {
	data, err := files.ReadRegular(site, Path, tomlfile.MaxBytes)
	if err != nil {
		return c, err
	}
	lines, problems := tomlfile.Decode(data, &c)
	machines := 0
	for _, group := range c.Groups {
		machines += len(group.Machines)
	}
	if max(len(c.Models)+len(c.More), machines) > mostNames {
		problems = append(problems, problem.Errorf("limit.count", "models", "more than %d models or machines, which is the limit", mostNames).Hintf("list the most popular ones"))
	}
	if !(c.RAMGB >= 0 && c.RAMGB <= 1e6) {
		problems = append(problems, problem.Errorf("value.range", "ram_gb", "is no size of RAM").Hintf("give it in GB, or 0 for no offload"))
	}
	return c, problem.AsError(Path, lines.Place(problems))
}

// Load reads a site's grid.
func Load(site fs.FS, cat *catalog.Catalog) (*Grid, error) {
	c, err := readChoice(site)
	builtin := errors.Is(err, fs.ErrNotExist)
	if builtin {
		c, err = readChoice(speedsheet.Builtin)
	}
	if err != nil {
		return nil, err
	}
	g := &Grid{RAMGB: c.RAMGB}
	if g.Market, err = market.Load(site, cat); err != nil {
		return nil, err
	}
	g.Models = g.findModels(cat, c.Models, nil)
	g.named = g.findModels(cat, c.More, g.Models)
	g.More = slices.Clone(g.named)
	for _, m := range g.Market.Current(cat) {
		if !slices.Contains(g.Models, m) && !slices.Contains(g.named, m) {
			g.More = append(g.More, m)
		}
	}
	for _, listed := range c.Groups {
		group := Group{Name: listed.Name}
		for _, name := range listed.Machines {
			if found := cat.FindMachine(name); found.Device != nil {
				group.Machines = append(group.Machines, g.machine(found))
			} else {
				g.Unknown = append(g.Unknown, name)
			}
		}
		if group.Machines != nil {
			g.Groups = append(g.Groups, group)
		}
	}
	if builtin {
		g.Unknown = nil
	}
	g.fillFrom(cat)
	return g, nil
}

func (g *Grid) findModels(cat *catalog.Catalog, names []string, taken []*catalog.Model) (found []*catalog.Model) {
	for _, name := range names {
		if m := cat.Model(name); m == nil {
			g.Unknown = append(g.Unknown, name)
		} else if !slices.Contains(found, m) && !slices.Contains(taken, m) {
			found = append(found, m)
		}
	}
	return found
}

// fillFrom takes the catalog's first entries where the file gave no row, or no column.
func (g *Grid) fillFrom(cat *catalog.Catalog) {
	if g.Models == nil {
		g.Models, g.More = bySize(cat.Models[:min(len(cat.Models), fallbacks)]), nil
	}
	if g.Groups == nil && len(cat.Devices) > 0 {
		g.Groups = []Group{{Name: "Machines"}}
		for _, d := range cat.Devices[:min(len(cat.Devices), fallbacks)] {
			g.Groups[0].Machines = append(g.Groups[0].Machines, g.machine(catalog.MachineMatch{Device: d, Count: 1}))
		}
	}
}

func bySize(models []*catalog.Model) []*catalog.Model {
	return slices.SortedStableFunc(slices.Values(models), func(a, b *catalog.Model) int { return cmp.Compare(a.TotalParamsB, b.TotalParamsB) })
}

// Leading returns the rows, and the further models that none outscores with as few parameters, from small to large.
// The best model for any machine is among them.
func (g *Grid) Leading() []*catalog.Model {
	all := g.AllModels()
	return slices.DeleteFunc(slices.Clone(all), func(m *catalog.Model) bool {
		own := g.Score(m)
		return !slices.Contains(g.Models, m) && !slices.Contains(g.named, m) && (own == nil || slices.ContainsFunc(all, func(rival *catalog.Model) bool {
			theirs := g.Score(rival)
			return theirs != nil && theirs.Value > own.Value && rival.TotalParamsB <= m.TotalParamsB && rival.ActiveParamsB <= m.ActiveParamsB
		}))
	})
}

// AllModels returns the rows and the further models, from small to large.
func (g *Grid) AllModels() []*catalog.Model { return bySize(slices.Concat(g.Models, g.More)) }

// Score returns a model's score on the preferred index, or nil.
func (g *Grid) Score(m *catalog.Model) *market.Score { return g.Market.Score(m.ID) }

// MarketScript is the market as the advice gets it, with the models that it ranks unless asked for all.
func (g *Grid) MarketScript() any {
	script := struct {
		*market.Market
		Indexes    []string `json:"indexes"`
		Current    []string `json:"current"`
		UsualModel string   `json:"usual_model"` // the best-scored row, for a question that names no model
		RAMGB      float64  `json:"ram_gb"`
	}{g.Market, append([]string{}, g.Market.Indexes()...), []string{}, "", g.RAMGB}
	best := -1.0
	for _, m := range g.AllModels() {
		script.Current = append(script.Current, m.ID)
		if score := cmp.Or(g.Score(m), &market.Score{}).Value; score > best && slices.Contains(g.Models, m) {
			script.UsualModel, best = m.ID, score
		}
	}
	return script
}

// Machines returns the columns.
func (g *Grid) Machines() (all []Machine) {
	for _, group := range g.Groups {
		all = append(all, group.Machines...)
	}
	return all
}

// ScriptRules is the module go:grid.
func ScriptRules() map[string]any {
	return map[string]any{"works": Works, "metrics": Metrics}
}
