package predict

import (
	"iter"
	"math"

	"speedsheet/internal/predict/sumfit"
)

// coefficients gives each factor's logarithm and its variance, by key. One that
// is absent is 0, with its effect's deviation.
type coefficients = [phases]map[string][2]float64

// fitted is a setup under one fit: the form alone, without the setup's own runs.
// It is for one goroutine.
type fitted struct {
	*setup
	known *coefficients
	voter string

	// Worked out on first use, since most setups are only asked whether they fit.
	described *description
	scalings  [phases]*scaling
}

// scaling is what a fit does to one phase of a setup.
type scaling struct {
	terms bases
	// variances holds, for each term and for the whole, how unsure its factors are.
	variances [sumfit.MaxTerms + 1]float64
}

// under takes the setup as someone unseen would run it.
func (s *setup) under(known *coefficients) *fitted {
	return &fitted{setup: s, known: known, voter: unseen}
}

// factors yields the coefficients that bear on a phase. A key lasts until the next.
func (f *fitted) factors(phase Phase) iter.Seq2[[]byte, factor] {
	if f.described == nil {
		f.described = &description{f.traits(f.voter), f.measures()}
	}
	return forms[phase].factors(f.described)
}

func (f *fitted) scaling(phase Phase) *scaling {
	if f.scalings[phase] != nil {
		return f.scalings[phase]
	}
	s := new(scaling)
	var exponents [sumfit.MaxTerms + 1]float64
	for key, factor := range f.factors(phase) {
		coefficient, ok := f.known[phase][string(key)]
		if !ok {
			coefficient[1] = factor.effect.Deviation * factor.effect.Deviation
		}
		exponents[factor.effect.Term] += coefficient[0] * factor.x
		s.variances[factor.effect.Term] += coefficient[1] * factor.x * factor.x
	}
	for k := range forms[phase].Terms {
		s.terms[k] = math.Exp(exponents[k] + exponents[sumfit.AllTerms])
	}
	f.scalings[phase] = s
	return s
}

// estimate is one phase's time by the form, and how unsure it is.
type estimate struct {
	terms     bases
	seconds   float64
	deviation float64 // of the logarithm, before calibration
	ceiling   float64 // per second; 0 if unknown
}

// bases returns a phase's terms before their own factors.
func (f *fitted) bases(phase Phase, q requests) bases {
	if phase == Prefill {
		return f.prefillBases(q, f.passTokens(q.Prompt))
	}
	l := load{users: f.usersEach(q), admitted: 1}
	if q.Users > 1 {
		l.admitted = f.admitted(q)
		// Several users' prompts fill a pass between them.
		_, l.shared = f.sum(Prefill, f.prefillBases(q, f.passTokens(q.Prompt*math.Sqrt(l.admitted))))
	}
	if phase == Decode {
		return f.decodeBases(q, l.admitted, l.shared)
	}
	l.shared *= q.Prompt
	l.prompt = q.Prompt * f.estimate(Prefill, q).seconds
	_, l.step = f.sum(Decode, f.decodeBases(q, l.admitted, l.shared/math.Max(q.Prompt, 1)))
	return waitBases(q, l)
}

func (f *fitted) sum(phase Phase, b bases) (terms bases, seconds float64) {
	scales := &f.scaling(phase).terms
	for k := range forms[phase].Terms {
		terms[k] = b[k] * scales[k]
		seconds += terms[k]
	}
	return terms, seconds
}

// estimate evaluates the form. Its terms trade off in the fit, so their sum can
// come out beyond the ceiling; then it is held there.
func (f *fitted) estimate(phase Phase, q requests) (e estimate) {
	if phase == Wait && q.Users == 1 {
		e = f.estimate(Prefill, q)
		return estimate{seconds: q.Prompt * e.seconds, deviation: e.deviation}
	}
	e.terms, e.seconds = f.sum(phase, f.bases(phase, q))
	if phase == Decode && f.admitted(q) < f.usersEach(q) {
		// A longer context makes users queue. It is not promised to speed up those who are served.
		shallow := q
		shallow.Depth = 0
		for _, shorter := range []requests{f.filling(q), shallow} {
			if terms, seconds := f.sum(phase, f.bases(phase, shorter)); seconds > e.seconds {
				e.terms, e.seconds = terms, seconds
			}
		}
	}
	// Factors trade off against each other, which each one's variance ignores.
	variances := &f.scaling(phase).variances
	variance := forms[phase].Noise*forms[phase].Noise + 2*variances[sumfit.AllTerms]
	for k := range forms[phase].Terms {
		share := e.terms[k] / e.seconds
		variance += 2 * share * share * variances[k]
	}
	e.deviation, e.ceiling = math.Sqrt(variance), f.ceiling(phase, q)
	if over := e.seconds * e.ceiling; over > 0 && over < 1 {
		for k := range e.terms {
			e.terms[k] /= over
		}
		e.seconds /= over
	}
	return e
}

// ceiling also holds prefill to reading the weights once for each pass.
func (s *setup) ceiling(phase Phase, q requests) float64 {
	switch w := &s.system; phase {
	case Decode:
		return w.DecodeCeiling(q.decodeContext(), s.admitted(q))
	case Prefill:
		tokens := s.passTokens(q.Prompt)
		return math.Min(w.PrefillCeiling(), w.Bandwidth()*tokens/w.StepBytes(tokens))
	}
	return 0
}
