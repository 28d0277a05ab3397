package fit

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"speedsheet/internal/estimate"
	"speedsheet/internal/fit/sumfit"
	"speedsheet/internal/parallel"
)

// design is one phase's figures as a problem to fit.
type design struct {
	sumfit.Problem
	form     estimate.Form      // before any run
	series   []*estimate.Series // of each row
	keys     []string
	solution *sumfit.Solution
}

// training is the three phases' designs.
type training struct {
	designs [estimate.Phases]*design
	tables  estimate.Tables
}

// isFitted leaves out one user's wait, which is their prefill.
func isFitted(f *estimate.Figure) bool { return f.Phase != estimate.Wait || f.Users > 1 }

// thinned returns the wanted figures of a series' phase, spread evenly if there are too many.
func thinned(s *estimate.Series, phase estimate.Phase, most int, wanted func(*estimate.Figure) bool) (picked []*estimate.Figure) {
	for i := range s.Figures {
		if f := &s.Figures[i]; f.Phase == phase && wanted(f) {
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
func train(all []*estimate.Series) *training {
	t := &training{}
	formulas := make([]*estimate.Formula, len(all))
	for i, s := range all {
		formulas[i] = s.Formula(&t.tables, true)
	}
	for phase := range estimate.Phases {
		t.tables.Forms[phase] = priorForm(phase)
		d := newDesign(t.tables.Forms[phase], phase, all, formulas)
		d.solution = sumfit.Fit(d.Problem)
		t.designs[phase], t.tables.Forms[phase].Coefficients = d, d.coefficients(d.solution)
	}
	return t
}

// candidate is a coefficient that some rows bear on.
type candidate struct {
	key    string
	prior  sumfit.Prior
	rows   int
	weight float64
	place  int32 // among the fitted ones, or -1
}

// use is a candidate as it bears on one series.
type use struct {
	*candidate
	estimate.Factor
}

func (u use) bearsOn(row *sumfit.Row) bool {
	return u.Effect.Term == sumfit.AllTerms || row.Bases[u.Effect.Term] != 0
}

func newDesign(form estimate.Form, phase estimate.Phase, all []*estimate.Series, formulas []*estimate.Formula) *design {
	d := &design{form: form}
	d.Noise = form.Noise
	var rowUses [][]use
	totals, candidates := map[string]float64{}, map[string]*candidate{}
	for i, s := range all {
		figures := thinned(s, phase, limits.rowsOfSeries, isFitted)
		if figures == nil {
			continue
		}
		uses := make([]use, 0, len(d.form.Effects))
		for key, f := range formulas[i].Factors(phase) {
			c := candidates[string(key)]
			if c == nil {
				c = &candidate{key: string(key), prior: priorOf(&form, string(key), f.Effect), place: -1}
				candidates[c.key] = c
			}
			uses = append(uses, use{c, f})
		}
		// A configuration's workloads share their errors, so together they count as the square root of their number.
		weight := 1 / math.Sqrt(float64(len(figures)))
		for _, figure := range figures {
			d.Rows = append(d.Rows, sumfit.Row{Bases: formulas[i].Bases(phase, figure.Requests), Log: math.Log(figure.Seconds()), Weight: weight})
			d.series, rowUses = append(d.series, s), append(rowUses, uses)
			totals[s.Voter] += weight
		}
	}
	for i, s := range d.series {
		d.Rows[i].Weight *= math.Min(1, limits.voterWeight/totals[s.Voter])
	}
	d.placeFactors(rowUses)
	return d
}

// placeFactors chooses the coefficients to fit, and folds the others' priors into the rows' bases.
func (d *design) placeFactors(rowUses [][]use) {
	var supported []*candidate
	for i, uses := range rowUses {
		for _, u := range uses {
			if !u.bearsOn(&d.Rows[i]) {
				continue
			}
			if u.rows == 0 {
				supported = append(supported, u.candidate)
			}
			u.rows, u.weight = u.rows+1, u.weight+d.Rows[i].Weight
		}
	}
	slices.SortStableFunc(supported, func(a, b *candidate) int {
		return cmp.Compare(estimate.RoundTo(a.weight, 1e6), estimate.RoundTo(b.weight, 1e6))
	})
	supported = supported[max(len(supported)-limits.maxCoefficients, 0):]
	slices.SortStableFunc(supported, func(a, b *candidate) int { return cmp.Compare(a.rows, b.rows) })
	for i, c := range supported {
		c.place, d.keys, d.Priors = int32(i), append(d.keys, c.key), append(d.Priors, c.prior)
	}
	parallel.Times(len(d.Rows), func(i int) {
		row := &d.Rows[i]
		placed := make([]sumfit.Factor, 0, 128)
		for _, u := range rowUses[i] {
			switch {
			case !u.bearsOn(row):
			case u.place >= 0:
				placed = append(placed, sumfit.Factor{Coefficient: u.place, Term: int32(u.Effect.Term), X: u.X})
			case u.Effect.Term != sumfit.AllTerms:
				row.Bases[u.Effect.Term] *= math.Exp(u.prior.Mean * u.X)
			}
		}
		row.Factors = slices.Clone(placed)
		slices.SortFunc(row.Factors, func(a, b sumfit.Factor) int { return cmp.Compare(a.Coefficient, b.Coefficient) })
	})
}

// coefficients rounds a solution, and adds the priors that no run bears on.
func (d *design) coefficients(s *sumfit.Solution) map[string][2]float64 {
	all := maps.Clone(d.form.Coefficients)
	for i, key := range d.keys {
		all[key] = [2]float64{estimate.RoundTo(s.Coefficients[i], 1e4), estimate.RoundTo(s.Variances[i], 1e5)}
	}
	return all
}

// without refits every phase with some series left out.
func (t *training) without(leftOut func(*estimate.Series) bool) estimate.Tables {
	refit := t.tables
	for phase, d := range t.designs {
		if !slices.ContainsFunc(d.series, leftOut) {
			continue
		}
		p := d.Problem
		p.Rows = slices.Clone(p.Rows)
		for i, s := range d.series {
			if leftOut(s) {
				p.Rows[i].Weight = 0
			}
		}
		refit.Forms[phase].Coefficients = d.coefficients(d.solution.Refit(p))
	}
	return refit
}
