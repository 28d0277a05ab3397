// Package fit learns from the pooled figures: the factors of the formula, the size of the
// ranges, and how far each run departs from the formula.
//
// It comes between pool and estimate, and hands on plain tables. No answer for a device or a
// model is written here. The same runs give the same fit, in any order and on any number of cores.
// Newcomers' runs are in neither the factors nor the ranges, so they move no other device.
package fit

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/audit/standing"
	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/parallel"
	"speedsheet/internal/pool"
)

// Fit is a fit, and the estimator that answers from it.
type Fit struct {
	*estimate.Estimator
	tables estimate.Tables
	series []*estimate.Series

	// Accuracy says how well it does on figures that it did not see. It is nil in a fit that was restored.
	Accuracy func() *Accuracy
}

// New fits a site's pooled figures. With none, the priors stand.
func New(cat *catalog.Catalog, configs []*pool.Config) *Fit {
	all := pool.Series(configs)
	established := slices.DeleteFunc(slices.Clone(all), func(s *estimate.Series) bool { return s.Newcomer })
	isSample := len(established) > limits.mostFitted
	if isSample {
		established = sampled(established)
	}
	t := train(established)
	t.tables.Seen = estimate.SeenIn(all)
	strangers, own := t.leavePublishersOut(cat, established, isSample), t.leaveWorkloadsOut(cat, established)

	f := &Fit{tables: t.tables, series: withoutRepeats(withDepartures(&t.tables, all))}
	f.tables.Reach = calibrate(scoresByClass(slices.Concat(strangers.trials, own)), noFold)
	for _, form := range f.tables.Forms {
		maps.DeleteFunc(form.Coefficients, func(key string, _ [2]float64) bool { return strings.Contains(key, "publisher=") })
	}
	f.Estimator = estimate.New(cat, f.tables, f.series)
	f.Accuracy = sync.OnceValue(func() *Accuracy { return score(strangers, own) })
	return f
}

// withDepartures returns copies of series whose figures say how far they lie from the formula, and which are set aside.
func withDepartures(tables *estimate.Tables, series []*estimate.Series) []*estimate.Series {
	all, typical := make([]*estimate.Series, len(series)), make([][estimate.Phases]departure, len(series))
	parallel.Times(len(series), func(i int) {
		all[i] = new(*series[i])
		typical[i] = depart(tables, all[i])
	})
	byModel := map[*catalog.Model][]int{}
	for i, s := range all {
		byModel[s.Case.Model] = append(byModel[s.Case.Model], i)
	}
	for i, s := range all {
		for phase, own := range typical[i] {
			agrees := func(j int) bool {
				o := all[j]
				return o.Voter != s.Voter && (!o.Newcomer || !s.Newcomer) && o.Engine() == s.Engine() &&
					estimate.FamilyOf(o.Case.Device) == estimate.FamilyOf(s.Case.Device) && typical[j][phase].size/own.size >= limits.agreeingShare
			}
			if !own.isFar || slices.ContainsFunc(byModel[s.Case.Model], agrees) {
				continue
			}
			for k := range s.Figures {
				s.Figures[k].Aside = s.Figures[k].Aside || s.Figures[k].Phase == estimate.Phase(phase)
			}
		}
	}
	return all
}

// withoutRepeats keeps a few figures of each setup, version and workload, so that what a page loads does not
// grow with the number of people who ran the same thing. The tables' own figure stays, and then the established ones.
func withoutRepeats(all []*estimate.Series) []*estimate.Series {
	type measured struct {
		title, version string
		phase          estimate.Phase
		estimate.Requests
	}
	kept := map[measured]int{}
	for _, s := range all {
		most := limits.mostRepeats
		if s.Newcomer {
			most = limits.mostWithNewcomers
		}
		s.Figures = slices.DeleteFunc(s.Figures, func(f estimate.Figure) bool {
			key := measured{s.Title, s.Case.RuntimeVersion, f.Phase, f.Requests}
			kept[key]++
			return kept[key] > most && !f.Leads
		})
	}
	return slices.DeleteFunc(all, func(s *estimate.Series) bool { return len(s.Figures) == 0 })
}

// departure is how far a series lies from the formula in one phase, by its median figure.
type departure struct {
	size  float64
	isFar bool
}

// depart gives a series figures of its own, with their departures.
func depart(tables *estimate.Tables, s *estimate.Series) (typical [estimate.Phases]departure) {
	formula := s.Formula(tables, false)
	s.Figures = slices.Clone(s.Figures)
	var sizes, excesses [estimate.Phases][]float64
	for i := range s.Figures {
		f := &s.Figures[i]
		if f.Phase == estimate.Wait && f.Users == 1 {
			continue
		}
		sum := formula.Time(f.Phase, f.Requests)
		f.Departure = estimate.RoundTo(math.Log(f.Seconds()/sum.Seconds), 1e3)
		sizes[f.Phase] = append(sizes[f.Phase], f.Departure)
		excesses[f.Phase] = append(excesses[f.Phase], math.Abs(f.Departure)-estimate.RoundTo(math.Max(limits.farDeviations*sum.Deviation, limits.farDeparture[f.Phase]), 1e3))
	}
	for phase := range sizes {
		if sizes[phase] != nil {
			typical[phase] = departure{standing.Median(slices.Sorted(slices.Values(sizes[phase]))), standing.Median(slices.Sorted(slices.Values(excesses[phase]))) > 0}
		}
	}
	return typical
}

// snapshot is a fit as it is stored between commands.
type snapshot struct {
	Tables estimate.Tables
	Series json.RawMessage
}

// Snapshot returns what Restore needs to answer as f does.
func (f *Fit) Snapshot() ([]byte, error) {
	series, err := json.Marshal(f.series)
	if err != nil {
		return nil, err
	}
	return json.Marshal(snapshot{f.tables, series})
}

// Restore returns the estimator of a snapshot that was made with the same catalog.
func Restore(cat *catalog.Catalog, data []byte) (*estimate.Estimator, error) {
	var stored snapshot
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	series, err := estimate.ReadSeries(cat, stored.Series)
	if err != nil {
		return nil, err
	}
	return estimate.New(cat, stored.Tables, series), nil
}
