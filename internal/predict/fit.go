package predict

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"speedsheet/internal/parallel"
	"speedsheet/internal/predict/sumfit"
)

// Bounds on the fit's work. Every setup takes part, with a few of its workloads.
const (
	rowsOfSeries = 6 // in each phase
	// maxCoefficients leaves the least supported beyond it at their priors.
	maxCoefficients = 900
)

// voterWeight is the most that one voter counts for, in configurations.
const voterWeight = 12.0

// design is one phase's figures as a problem to fit.
type design struct {
	sumfit.Problem
	form     *form
	series   []*Series // of each row
	keys     []string
	solution *sumfit.Solution
}

// training is the three phases' designs.
type training struct {
	designs      [phases]*design
	coefficients coefficients
}

// isFitted leaves out what the form does not describe: speculation, and one user's wait, which is their prefill.
func isFitted(s *Series, f *Figure) bool {
	return (s.Case.Speculative == "" || f.Phase == Prefill) && (f.Phase != Wait || f.Users > 1)
}

// thinned returns the wanted figures of a series' phase, spread evenly if there are too many.
func thinned(s *Series, phase Phase, most int, wanted func(*Series, *Figure) bool) (picked []*Figure) {
	for i := range s.Figures {
		if f := &s.Figures[i]; f.Phase == phase && wanted(s, f) {
			picked = append(picked, f)
		}
	}
	if count := len(picked); count > most {
		for i := range most {
			picked[i] = picked[i*(count-1)/(most-1)]
		}
		picked = picked[:most]
	}
	return picked
}

// train fits the phases in order, each on the times that the earlier ones give.
func train(all []*Series) *training {
	t := &training{}
	factors := make([][phases][]factor, len(all))
	parallel.Times(len(all), func(i int) { factors[i] = all[i].setup.factors("of " + all[i].Voter) })
	for phase := range phases {
		d := t.newDesign(phase, all, factors)
		d.solution = sumfit.Fit(d.Problem)
		t.designs[phase], t.coefficients[phase] = d, d.coefficients(d.solution)
	}
	return t
}

func (t *training) newDesign(phase Phase, all []*Series, factors [][phases][]factor) *design {
	d := &design{form: forms[phase]}
	d.Noise, d.Skew = d.form.Noise, d.form.skew
	var rowFactors [][]factor
	totals := map[string]float64{}
	for i, s := range all {
		figures := thinned(s, phase, rowsOfSeries, isFitted)
		if figures == nil {
			continue
		}
		f := s.setup.under(&t.coefficients, &factors[i])
		// A configuration's workloads share their errors, so together they count as the square root of their number.
		weight := 1 / math.Sqrt(float64(len(figures)))
		for _, figure := range figures {
			d.Rows = append(d.Rows, sumfit.Row{Bases: f.bases(phase, figure.requests), Log: math.Log(figure.seconds()), Weight: weight})
			d.series, rowFactors = append(d.series, s), append(rowFactors, factors[i][phase])
			totals[s.Voter] += weight
		}
	}
	for i, s := range d.series {
		d.Rows[i].Weight *= math.Min(1, voterWeight/totals[s.Voter])
	}
	d.placeFactors(rowFactors)
	return d
}

// placeFactors chooses the coefficients to fit, and folds the others' priors into the rows' bases.
func (d *design) placeFactors(rowFactors [][]factor) {
	type support struct {
		factor
		rows   int
		weight float64
		place  int32
	}
	byKey, supports := map[string]*support{}, make([][]*support, len(d.Rows))
	var distinct []*support
	for i, factors := range rowFactors {
		supports[i] = make([]*support, len(factors))
		for j, f := range factors {
			if f.effect.Term != sumfit.AllTerms && d.Rows[i].Bases[f.effect.Term] == 0 {
				continue
			}
			s := byKey[f.key]
			if s == nil {
				s = &support{factor: f, place: -1}
				byKey[f.key], distinct = s, append(distinct, s)
			}
			s.rows, s.weight, supports[i][j] = s.rows+1, s.weight+d.Rows[i].Weight, s
		}
	}
	slices.SortStableFunc(distinct, func(a, b *support) int { return cmp.Compare(roundTo(a.weight, 1e6), roundTo(b.weight, 1e6)) })
	distinct = distinct[max(len(distinct)-maxCoefficients, 0):]
	slices.SortStableFunc(distinct, func(a, b *support) int { return cmp.Compare(a.rows, b.rows) })
	for i, s := range distinct {
		s.place, d.keys, d.Priors = int32(i), append(d.keys, s.key), append(d.Priors, d.form.prior(s.factor))
	}
	parallel.Times(len(d.Rows), func(i int) {
		row := &d.Rows[i]
		row.Factors = make([]sumfit.Factor, 0, len(rowFactors[i]))
		for j, f := range rowFactors[i] {
			switch s := supports[i][j]; {
			case s == nil:
			case s.place >= 0:
				row.Factors = append(row.Factors, sumfit.Factor{Coefficient: s.place, Term: int32(f.effect.Term), X: f.x})
			case f.effect.Term != sumfit.AllTerms:
				row.Bases[f.effect.Term] *= math.Exp(d.form.prior(f).Mean * f.x)
			}
		}
		slices.SortFunc(row.Factors, func(a, b sumfit.Factor) int { return cmp.Compare(a.Coefficient, b.Coefficient) })
	})
}

// coefficients rounds a solution, and adds the priors that no run bears on.
func (d *design) coefficients(s *sumfit.Solution) map[string][2]float64 {
	all := maps.Clone(d.form.believed())
	for i, key := range d.keys {
		all[key] = [2]float64{roundTo(s.Coefficients[i], 1e4), roundTo(s.Variances[i], 1e5)}
	}
	return all
}

// without refits every phase with some series left out.
func (t *training) without(leftOut func(*Series) bool) (refit coefficients) {
	for phase, d := range t.designs {
		if refit[phase] = t.coefficients[phase]; !slices.ContainsFunc(d.series, leftOut) {
			continue
		}
		p := d.Problem
		p.Rows = slices.Clone(p.Rows)
		for i, s := range d.series {
			if leftOut(s) {
				p.Rows[i].Weight = 0
			}
		}
		refit[phase] = d.coefficients(d.solution.Refit(p))
	}
	return refit
}

// roundTo keeps the last bits, which differ by CPU, out of what is published.
func roundTo(value, scale float64) float64 { return math.Round(value*scale)/scale + 0 }
