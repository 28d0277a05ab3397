package estimate

import "math"

// Working is how one phase's figure came about, so that it can be followed by hand. Times are milliseconds a token, or of the wait.
type Working struct {
	Phase string       `json:"phase"`
	Terms []WorkedTerm `json:"terms"`
	// Whole holds the factors that scale every term.
	Whole      []WorkedFactor `json:"whole"`
	FormulaMs  float64        `json:"formula_ms"` // the sum of the terms
	Runs       []WorkedRun    `json:"runs"`
	Correction float64        `json:"correction"` // multiplies the formula's time
	FloorMs    float64        `json:"floor_ms"`   // the least that is possible; 0 if unknown
	Ms         float64        `json:"ms"`
	Basis      string         `json:"basis"`
}

// WorkedTerm is a term's base, times its own factors and those of the whole.
type WorkedTerm struct {
	Name    string         `json:"name"`
	Label   string         `json:"label"`
	BaseMs  float64        `json:"base_ms"`
	Factors []WorkedFactor `json:"factors"`
	Ms      float64        `json:"ms"`
}

// WorkedFactor is a fitted factor, under the key that says which setups share it.
type WorkedFactor struct {
	Key    string  `json:"key"`
	Factor float64 `json:"factor"`
}

// WorkedRun is one voice's part in the correction, which is the product of each Ratio to the power of its Share.
type WorkedRun struct {
	Title     string  `json:"title"`
	Publisher string  `json:"publisher"`
	Run       string  `json:"run"`   // the weightiest of the voice's
	Ratio     float64 `json:"ratio"` // of its times to the formula's
	Share     float64 `json:"share"`
}

func (m *corrected) working(phase Phase, q Requests) Working {
	q = q.For(phase)
	t, bases := m.time(phase, q), m.Bases(phase, q)
	var factors [MaxTerms + 1][]WorkedFactor
	for k := range factors {
		factors[k] = []WorkedFactor{}
	}
	for key, f := range m.Factors(phase) {
		if factor := shown(math.Exp(m.tables.Forms[phase].Coefficients[string(key)][0] * f.X)); factor != 1 {
			factors[f.Effect.Term] = append(factors[f.Effect.Term], WorkedFactor{string(key), factor})
		}
	}
	w := Working{
		Phase: phase.String(), Whole: factors[MaxTerms], FormulaMs: shown(1000 * t.formula.Seconds), Runs: []WorkedRun{},
		Correction: shown(math.Exp(t.correction)), FloorMs: shown(1000 * t.floor), Ms: shown(1000 * t.Value), Basis: t.Basis,
	}
	for k, term := range Terms[phase] {
		if bases[k] > 0 {
			w.Terms = append(w.Terms, WorkedTerm{term.Name, term.Label, shown(1000 * bases[k]), factors[k], shown(1000 * t.formula.terms[k])})
		}
	}
	total := limits.FormulaWeight
	for _, p := range t.pulls {
		total += p.weight
	}
	for _, p := range t.pulls {
		w.Runs = append(w.Runs, WorkedRun{p.Title, p.Publisher, p.figure.Run, shown(math.Exp(p.departure)), shown(p.weight / total)})
	}
	return w
}

// workings explains each figure that an answer gives.
func (m *corrected) workings(a *Prediction) (all []Working) {
	q := m.requests()
	for phase, given := range []bool{Prefill: a.Prefill != nil, Decode: a.Decode != nil, Wait: a.TTFT != nil && q.Users > 1} {
		if given {
			all = append(all, m.working(Phase(phase), q))
		}
	}
	return all
}
