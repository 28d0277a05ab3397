// Package predict gives every page and command its speeds. A time is a sum of
// physical terms, whose factors are fitted on the accepted runs at every build,
// and is then moved to pass through the setup's own runs. No answer for a device
// or a model is written here. The same runs give the same fit, in any order and
// on any number of cores. Answers come from the rounded Tables and Series alone,
// which templates/assets/estimate also gets and mirrors, file by file.
package predict

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/catalog"
	"speedsheet/internal/run/config"
)

// Predictor answers cases. It is safe for concurrent use.
type Predictor struct {
	catalog           *catalog.Catalog
	tables            Tables
	series            []*Series // the established first, and then the newest
	byPair            map[pair][]*Series
	byModel, byDevice map[string][]*Series

	accuracy func() *Accuracy // nil in one that was restored
}

type pair struct{ model, device string }

// Tables is all that an answer needs beside the catalog and the setup's own
// series. Its size is bounded whatever the number of runs.
type Tables struct {
	Coefficients coefficients `json:"coefficients"`
	// Reach is how many widths the 80% range of a time extends below and above, by class of trial.
	Reach map[string][2]float64 `json:"reach"`
	// Speculation is the logarithm of its gain for one user: low, typical and high.
	Speculation [3]float64 `json:"speculation"`
	// Seen holds the traits that some run has, such as "device=t4".
	Seen map[string]bool `json:"seen"`
	// Newest is the day from which the age of software is counted.
	Newest string `json:"newest"`
}

// priorReach sizes a range before any trial.
const priorReach = 1.4

func (t *Tables) reach(class string) [2]float64 {
	if reach, ok := t.Reach[class]; ok {
		return reach
	}
	return [2]float64{priorReach, priorReach}
}

// Fit learns from the runs, leaving out flagged and unconfirmed results. With
// no runs, the priors stand.
func Fit(cat *catalog.Catalog, runs []*config.Resolved) *Predictor {
	all := gather(cat, runs)
	p := newPredictor(cat, all)
	established := fitShared(cat, pooled(establishedOf(all)))
	p.tables, p.accuracy = established.tables, established.accuracy
	p.tables.Seen = seenIn(all)
	p.scaleNewDevices()
	return p
}

// fitShared learns what bears on every device: the coefficients and the ranges.
func fitShared(cat *catalog.Catalog, series []*Series) *Predictor {
	p := newPredictor(cat, series)
	t := train(p.series)
	p.tables = Tables{Coefficients: t.coefficients, Seen: seenIn(p.series), Newest: newestBuild(cat)}
	p.tables.Speculation = p.speculationGain()
	strangers, own := p.crossValidate(t, byPublisher), p.leaveWorkloadsOut()
	p.tables.Reach = calibrate(scoresByClass(slices.Concat(strangers.trials, own)), noFold)
	p.accuracy = sync.OnceValue(func() *Accuracy { return p.score(strangers, own) })
	for _, known := range p.tables.Coefficients {
		maps.DeleteFunc(known, func(key string, _ [2]float64) bool { return strings.Contains(key, "publisher=") })
	}
	return p
}

func newPredictor(cat *catalog.Catalog, series []*Series) *Predictor {
	p := &Predictor{catalog: cat, series: series, byPair: map[pair][]*Series{}, byModel: map[string][]*Series{}, byDevice: map[string][]*Series{}}
	for _, s := range series {
		at := pair{s.Case.Model.ID, s.Case.Device.ID}
		p.byPair[at], p.byModel[at.model], p.byDevice[at.device] = append(p.byPair[at], s), append(p.byModel[at.model], s), append(p.byDevice[at.device], s)
	}
	return p
}

// Accuracy says how well a predictor from Fit does on figures that it did not see.
func (p *Predictor) Accuracy() *Accuracy { return p.accuracy() }

// machine joins a setup to a fit and to some series of its model and device.
func (p *Predictor) machine(s *setup, known *coefficients, pair []*Series) *machine {
	m := &machine{fitted: s.under(known), tables: &p.tables}
	m.own = s.ownRuns(pair, p.catalog.BuildDate(s.Runtime, s.RuntimeVersion) != "")
	if s.Speculative != "" {
		plain := *s
		plain.Speculative = ""
		m.plain = p.machine(&plain, known, pair)
	}
	return m
}

// setupOf dates a case by its version alone, and else takes it to be current.
func (p *Predictor) setupOf(c Case) *setup {
	age := currentAge
	if day := p.catalog.BuildDate(c.Runtime, c.RuntimeVersion); day != "" {
		age = ageOn(day, p.tables.Newest)
	}
	return newSetup(p.catalog, c, age)
}

// currentAge is that of the software which most people have installed.
const currentAge = 0.3

func newestBuild(cat *catalog.Catalog) (day string) {
	for _, build := range cat.Builds {
		day = max(day, build.Date)
	}
	return day
}
