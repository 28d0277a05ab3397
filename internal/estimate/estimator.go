// Package estimate answers a question. It completes the question to one setup, and gives
// that setup's memory, speed and command. A speed is a sum of physical terms under fitted
// factors, moved toward nearby runs, and held under the ceiling.
//
// It comes after fit, whose Tables and Series are all that it knows of runs. It fits nothing,
// counts no votes and gives no advice. templates/assets/estimate is its twin, file for file.
package estimate

import (
	"regexp"
	"slices"

	"speedsheet/internal/catalog"
)

// Estimator answers cases. It is safe for concurrent use.
type Estimator struct {
	catalog           *catalog.Catalog
	tables            Tables
	byModel, byFamily map[string][]*Series
}

// Tables is all that an answer needs beside the catalog and nearby runs. Its size is bounded whatever the number of runs.
type Tables struct {
	Forms [Phases]Form `json:"forms"`
	// Reach is how many widths the 80% range of a time extends below and above, by class of question.
	Reach map[string][2]float64 `json:"reach"`
	// Seen holds the traits that some run has, such as "device=t4".
	Seen map[string]bool `json:"seen"`
}

// New takes a fit's tables and series.
func New(cat *catalog.Catalog, tables Tables, series []*Series) *Estimator {
	p := &Estimator{catalog: cat, tables: tables, byModel: map[string][]*Series{}, byFamily: map[string][]*Series{}}
	for _, s := range series {
		model, family := s.Case.Model.ID, FamilyOf(s.Case.Device)
		p.byModel[model], p.byFamily[family] = append(p.byModel[model], s), append(p.byFamily[family], s)
	}
	return p
}

var plainFamily = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*$`)

// FamilyOf names the devices whose runs correct each other. It is safe as a file's name.
func FamilyOf(d *catalog.Device) string {
	if d.ID == "" || !plainFamily.MatchString(d.Family) {
		return d.ID
	}
	return d.Kind + "-" + d.Family
}

// Catalog returns the facts that the answers rest on.
func (p *Estimator) Catalog() *catalog.Catalog { return p.catalog }

// NearbyRuns returns the series of a case's model on its family of devices.
func (p *Estimator) NearbyRuns(c *Case) []*Series {
	family := FamilyOf(c.Device)
	return slices.DeleteFunc(slices.Clone(p.byModel[c.Model.ID]), func(s *Series) bool { return s.family != family })
}

// setupOf dates a case by its version, and else takes it to be current.
func (p *Estimator) setupOf(c Case) *setup {
	age := limits.CurrentAge
	if day := p.catalog.BuildDate(c.Runtime, c.RuntimeVersion); day != "" {
		age = AgeOn(p.catalog, day)
	}
	return newSetup(p.catalog, c, age)
}

// corrected joins a setup to the formula and to the runs near it.
func (p *Estimator) corrected(s *setup) *corrected {
	return &corrected{Formula: s.under(&p.tables, unseen), estimator: p}
}

// Trial estimates figures of a series from the estimator's runs, asked with its settings.
// Unless asOfItsDate, its software is as old as its version says, or else current, as a stranger would ask.
func (p *Estimator) Trial(s *Series, asOfItsDate bool) func(*Figure) (t Timing, answered bool) {
	var scalings [Phases]*scaling // They don't depend on the requests.
	return func(f *Figure) (Timing, bool) {
		c := s.Case
		c.Ask(f.Requests)
		m := p.corrected(p.allocated(c, 0))
		if m.scalings = scalings; asOfItsDate {
			m.age = s.Age
		}
		t := m.time(f.Phase, f.Requests)
		reason, _ := p.obstacle(m)
		scalings = m.scalings
		return t, reason == "" && m.holds(f.Requests)
	}
}
