package predict

import (
	"cmp"
	"math"
	"slices"

	"speedsheet/internal/predict/sumfit"
)

// maxCoefficients bounds the fit's work; the least supported beyond it keep their priors.
const maxCoefficients = 640

// design is one phase's observations as a problem to fit.
type design struct {
	sumfit.Problem
	form         *form
	observations []*Observation
	keys         []string
	places       map[string]int32
	solution     *sumfit.Solution
}

func basesOf(phase Phase, c *Case) bases {
	system := c.system()
	if phase == Prefill {
		return prefillBases(c, &system)
	}
	b := decodeBases(c, &system)
	b[readPrompts] = promptsPerStep(c)
	return b
}

func newDesign(phase Phase, observations []*Observation) *design {
	d := &design{form: forms[phase], observations: observations, places: map[string]int32{}}
	d.Noise = d.form.Noise
	factors := make([][]factor, len(observations))
	uses, weights := map[string]int{}, map[string]float64{}
	var distinct []factor
	for i, o := range observations {
		b, t := basesOf(phase, &o.c), traitsOf(&o.c)
		t["publisher"] = "of " + o.Run.Voter()
		factors[i] = d.form.factors(&b, t, measuresOf(&o.c))
		for _, f := range factors[i] {
			weights[f.key] += o.weight
			if uses[f.key]++; uses[f.key] == 1 {
				distinct = append(distinct, f)
			}
		}
		d.Rows = append(d.Rows, sumfit.Row{Bases: b, Log: -math.Log(o.Rate), Weight: o.weight})
	}
	slices.SortStableFunc(distinct, func(a, b factor) int { return cmp.Compare(roundTo(weights[a.key], 1e6), roundTo(weights[b.key], 1e6)) })
	distinct = distinct[max(len(distinct)-maxCoefficients, 0):]
	slices.SortStableFunc(distinct, func(a, b factor) int { return cmp.Compare(uses[a.key], uses[b.key]) })
	for _, f := range distinct {
		d.places[f.key] = int32(len(d.keys))
		d.keys, d.Priors = append(d.keys, f.key), append(d.Priors, d.form.prior(f))
	}
	for i := range d.Rows {
		d.place(&d.Rows[i], factors[i])
	}
	return d
}

// place gives a row its fitted factors, and folds the others' priors into its bases.
func (d *design) place(row *sumfit.Row, factors []factor) {
	row.Factors = make([]sumfit.Factor, 0, len(factors))
	for _, f := range factors {
		if place, fitted := d.places[f.key]; fitted {
			row.Factors = append(row.Factors, sumfit.Factor{Coefficient: place, Term: int32(f.effect.Term), X: f.x})
			continue
		}
		for k := range row.Bases {
			if k == f.effect.Term || f.effect.Term == sumfit.AllTerms {
				row.Bases[k] *= math.Exp(d.form.prior(f).Mean * f.x)
			}
		}
	}
	slices.SortFunc(row.Factors, func(a, b sumfit.Factor) int { return cmp.Compare(a.Coefficient, b.Coefficient) })
}

// training is both phases' designs. A decode row under steady load includes
// the time of other users' prompts, and so depends on the prefill fit.
type training struct {
	designs [phases]*design
	prompts map[int]*sumfit.Row // by decode row; the time of one step's prompts
}

func train(observations [phases][]*Observation) *training {
	t := &training{prompts: map[int]*sumfit.Row{}}
	for phase := range phases {
		t.designs[phase] = newDesign(phase, observations[phase])
	}
	prefill, decode := t.designs[Prefill], t.designs[Decode]
	for i, o := range decode.observations {
		if tokens := decode.Rows[i].Bases[readPrompts]; tokens > 0 {
			row := &sumfit.Row{Bases: basesOf(Prefill, &o.c)}
			for k := range row.Bases {
				row.Bases[k] *= tokens
			}
			prefill.place(row, prefill.form.factors(&row.Bases, traitsOf(&o.c), measuresOf(&o.c)))
			t.prompts[i] = row
		}
	}
	prefill.solution = sumfit.Fit(prefill.Problem)
	t.timePrompts(decode.Rows, prefill.solution)
	decode.solution = sumfit.Fit(decode.Problem)
	return t
}

func (t *training) timePrompts(decodeRows []sumfit.Row, prefill *sumfit.Solution) {
	for i, row := range t.prompts {
		_, decodeRows[i].Bases[readPrompts] = row.Terms(prefill.Coefficients)
	}
}

// largeFold is the share of rows beyond which leaving them out changes the fit
// so much that a refit from the whole would keep a trace of them.
const largeFold = 0.04

// without refits both phases with some observations left out. A large fold is
// fitted afresh, unless warmStart has every fold start from the whole fit.
func (t *training) without(leftOut func(*Observation) bool, warmStart bool) (rows [phases][]sumfit.Row, solutions [phases]*sumfit.Solution) {
	for phase, d := range t.designs {
		p := d.Problem
		p.Rows = slices.Clone(p.Rows)
		share := 0.0
		for i, o := range d.observations {
			if leftOut(o) {
				share += 1 / float64(len(p.Rows))
				p.Rows[i].Weight = 0
			}
		}
		if Phase(phase) == Decode {
			t.timePrompts(p.Rows, solutions[Prefill])
		}
		if rows[phase] = p.Rows; share > largeFold && !warmStart {
			solutions[phase] = sumfit.Fit(p)
		} else {
			solutions[phase] = d.solution.Refit(p)
		}
	}
	return rows, solutions
}
