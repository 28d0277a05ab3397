package predict

import (
	"math"

	"speedsheet/internal/predict/sumfit"
)

// coefficients gives each factor's logarithm and its variance, by key. One that
// is absent is 0, with its effect's deviation.
type coefficients = [phases]map[string][2]float64

// fitted is a setup under one fit: the form alone, without the setup's own runs.
type fitted struct {
	*setup
	scales [phases]bases
	// variances holds, for each term and for the whole, how unsure its factors are.
	variances [phases][sumfit.MaxTerms + 1]float64
}

// factors lists what bears on a setup, as run by a voter or by someone unseen.
func (s *setup) factors(voter string) (all [phases][]factor) {
	t, measures := s.traits(voter), s.measures()
	for phase, form := range forms {
		all[phase] = form.factors(t, measures)
	}
	return all
}

func (s *setup) under(known *coefficients, factors *[phases][]factor) *fitted {
	f := &fitted{setup: s}
	for phase := range phases {
		var exponents [sumfit.MaxTerms + 1]float64
		for _, factor := range factors[phase] {
			coefficient, ok := known[phase][factor.key]
			if !ok {
				coefficient[1] = factor.effect.Deviation * factor.effect.Deviation
			}
			exponents[factor.effect.Term] += coefficient[0] * factor.x
			f.variances[phase][factor.effect.Term] += coefficient[1] * factor.x * factor.x
		}
		for k := range forms[phase].Terms {
			f.scales[phase][k] = math.Exp(exponents[k] + exponents[sumfit.AllTerms])
		}
	}
	return f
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
	for k := range forms[phase].Terms {
		terms[k] = b[k] * f.scales[phase][k]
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
	variance := forms[phase].Noise*forms[phase].Noise + 2*f.variances[phase][sumfit.AllTerms]
	for k := range forms[phase].Terms {
		share := e.terms[k] / e.seconds
		variance += 2 * share * share * f.variances[phase][k]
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
