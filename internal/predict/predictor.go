// Package predict estimates inference speed from physics and the site's runs.
// A token's time is a sum of physical terms, whose factors are fitted on the
// accepted runs at every build; no answer for a device or a model is written
// here. The same runs give the same fit, in any order and on any number of
// cores, with bounded work. Predictions come from the rounded Tables alone,
// which templates/assets/estimate/prediction.js also gets and mirrors.
package predict

import (
	"math"
	"sync"

	"speedsheet/internal/catalog"
	"speedsheet/internal/run/config"
)

// Predictor answers cases. It is safe for concurrent use.
type Predictor struct {
	catalog  *catalog.Catalog
	tables   Tables
	accuracy func() *Accuracy
}

// Tables is all that a prediction needs beside the catalog's facts. Its size is
// bounded whatever the number of runs.
type Tables struct {
	Phases [phases]PhaseTable `json:"phases"`
	// Queueing is the power of the number of steady users by which the wait for
	// a first token grows: low, typical and high.
	Queueing [3]float64 `json:"queueing"`
	// Seen holds the traits that some fitted run has, such as "decode kind=cpu".
	Seen     map[string]bool `json:"seen"`
	Measured []Measured      `json:"measured"`
}

// PhaseTable is one phase's fit.
type PhaseTable struct {
	*form
	// Coefficients gives each factor's logarithm and its variance. One that is
	// absent is 0, with its effect's deviation.
	Coefficients map[string][2]float64 `json:"coefficients"`
	// Reach is how many deviations the 80% range extends below and above, for
	// one user and for several.
	Reach [2][2]float64 `json:"reach"`
}

// Fit learns from the runs, leaving out flagged results. With no runs, the
// priors stand.
func Fit(c *catalog.Catalog, runs []*config.Resolved) *Predictor {
	all := gather(runs)
	t := train([phases][]*Observation{observe(all, Prefill), observe(all, Decode)})
	byPublisher := t.crossValidate(publisherOf)
	p := &Predictor{catalog: c}
	for phase, d := range t.designs {
		table := PhaseTable{form: d.form, Coefficients: d.coefficients()}
		for shared := range table.Reach {
			table.Reach[shared] = byPublisher.reach(Phase(phase), shared == 1, noFold)
		}
		p.tables.Phases[phase] = table
	}
	p.tables.Seen = seenIn(t)
	p.tables.Queueing = p.queueing(t.designs[Decode].observations)
	p.tables.Measured = listMeasured(all)
	p.accuracy = sync.OnceValue(func() *Accuracy { return t.accuracy(byPublisher) })
	return p
}

// Accuracy cross-validates the fit. The first call does the work.
func (p *Predictor) Accuracy() *Accuracy { return p.accuracy() }

func (d *design) coefficients() map[string][2]float64 {
	all := make(map[string][2]float64, len(d.keys))
	for i, key := range d.keys {
		all[key] = [2]float64{roundTo(d.solution.Coefficients[i], 1e4), roundTo(d.solution.Variances[i], 1e5)}
	}
	for _, e := range d.form.Effects {
		for key, believed := range d.form.priors {
			if _, fitted := all[key]; !fitted && d.form.chooses(e, key) {
				all[key] = [2]float64{roundTo(math.Log(believed), 1e4), roundTo(e.Deviation*e.Deviation, 1e5)}
			}
		}
	}
	return all
}

// roundTo keeps the last bits, which differ by CPU, out of what is published.
func roundTo(value, scale float64) float64 { return math.Round(value*scale)/scale + 0 }

// Script is the value of PredictorData in the browser.
type Script struct {
	Tables
	Devices       []*catalog.Device       `json:"devices"`
	Models        []*catalog.Model        `json:"models"`
	Quantizations []*catalog.Quantization `json:"quantizations"`
}

// Script returns the tables with the catalog, less its sources and notes.
func (p *Predictor) Script() Script {
	return Script{
		Tables:        p.tables,
		Devices:       trimmed(p.catalog.Devices, func(d *catalog.Device) { d.Source, d.Note = "", "" }),
		Models:        trimmed(p.catalog.Models, func(m *catalog.Model) { m.Source, m.Note, m.ParamsBasis = "", "", "" }),
		Quantizations: trimmed(p.catalog.Quantizations, func(q *catalog.Quantization) { q.Note = "" }),
	}
}

func trimmed[T any](entries []*T, trim func(*T)) []*T {
	copies := make([]*T, len(entries))
	for i, entry := range entries {
		copies[i] = new(*entry)
		trim(copies[i])
	}
	return copies
}
