package estimate

import (
	"iter"
	"math"
)

// Formula is a setup under a fit's factors, before any run corrects it. It is for one goroutine.
type Formula struct {
	*setup
	tables *Tables
	voter  string

	// These are worked out on first use.
	traitsOf   traits
	measuresOf map[string]float64
	scalings   [Phases]*scaling
	sums       [Phases]map[Requests]Sum
}

// scaling is what a fit does to one phase of a setup.
type scaling struct {
	terms Bases
	// variances holds, for each term and for the whole, how unsure its factors are.
	variances [MaxTerms + 1]float64
}

func (s *setup) under(tables *Tables, voter string) *Formula {
	return &Formula{setup: s, tables: tables, voter: voter}
}

// Factor is one coefficient as it bears on one setup: it scales its effect's term by exp(coefficient × X).
type Factor struct {
	Effect *Effect
	X      float64
}

// Factors yields those that bear on a phase, by keys such as "layers engine=ggml backend=CUDA". The next key overwrites the last.
func (f *Formula) Factors(phase Phase) iter.Seq2[[]byte, Factor] {
	if f.traitsOf == nil {
		f.traitsOf, f.measuresOf = f.traits(f.voter), f.measures()
	}
	return func(yield func([]byte, Factor) bool) {
		key, effects := make([]byte, 0, 128), f.tables.Forms[phase].Effects
	effects:
		for i := range effects {
			e, x := &effects[i], 1.0
			key = append(key[:0], TermName(phase, e.Term)...)
			for _, name := range e.Traits {
				value := f.traitsOf[name]
				if value == "" {
					continue effects
				}
				key = append(append(append(append(key, ' '), name...), '='), value...)
			}
			if e.Measure != "" {
				key, x = append(append(key, " *"...), e.Measure...), f.measuresOf[e.Measure]
			}
			if x != 0 && !yield(key, Factor{e, x}) {
				return
			}
		}
	}
}

func (f *Formula) scaling(phase Phase) *scaling {
	if f.scalings[phase] != nil {
		return f.scalings[phase]
	}
	s := new(scaling)
	var exponents [MaxTerms + 1]float64
	for key, factor := range f.Factors(phase) {
		coefficient, ok := f.tables.Forms[phase].Coefficients[string(key)]
		if !ok {
			coefficient[1] = factor.Effect.Deviation * factor.Effect.Deviation
		}
		exponents[factor.Effect.Term] += coefficient[0] * factor.X
		s.variances[factor.Effect.Term] += coefficient[1] * factor.X * factor.X
	}
	for k := range Terms[phase] {
		s.terms[k] = math.Exp(exponents[k] + exponents[MaxTerms])
	}
	f.scalings[phase] = s
	return s
}

// Sum is one phase's time by the formula, and how unsure it is.
type Sum struct {
	terms     Bases
	Seconds   float64
	Deviation float64 // of the logarithm, before calibration
	Ceiling   float64 // per second; 0 if unknown
}

// share is the part of the time that one limit accounts for.
func (s *Sum) share(phase Phase, limit string) (share float64) {
	for k, term := range Terms[phase] {
		if term.Limit == limit {
			share += s.terms[k] / s.Seconds
		}
	}
	return share
}

// Bases returns a phase's terms before their own factors.
func (f *Formula) Bases(phase Phase, q Requests) Bases {
	if phase == Prefill {
		return f.prefillBases(q, f.passTokens(q.Prompt))
	}
	l := load{users: f.usersEach(q), admitted: 1}
	if q.Users > 1 {
		l.admitted = f.admitted(q)
		// Several users' prompts fill a pass between them.
		_, l.shared = f.scaled(Prefill, f.prefillBases(q, f.passTokens(q.Prompt*math.Sqrt(l.users))))
	}
	if phase == Decode {
		return f.decodeBases(q, f.sharing(q), l.shared)
	}
	_, l.step = f.scaled(Decode, f.decodeBases(q, l.admitted, l.shared))
	l.prompt, l.shared = q.Prompt*f.Time(Prefill, q.For(Prefill)).Seconds, q.Prompt*l.shared
	return waitBases(q, l)
}

func (f *Formula) scaled(phase Phase, b Bases) (terms Bases, seconds float64) {
	scales := &f.scaling(phase).terms
	for k := range Terms[phase] {
		terms[k] = b[k] * scales[k]
		seconds += terms[k]
	}
	return terms, seconds
}

// Time evaluates the formula.
func (f *Formula) Time(phase Phase, q Requests) Sum {
	s, known := f.sums[phase][q]
	if known {
		return s
	}
	s.terms, s.Seconds = f.scaled(phase, f.Bases(phase, q))
	// Factors trade off against each other, which each one's variance ignores. Doubling allows for that.
	variances, noise := &f.scaling(phase).variances, f.tables.Forms[phase].Noise
	variance := noise*noise + 2*variances[MaxTerms]
	for k := range Terms[phase] {
		share := s.terms[k] / s.Seconds
		variance += 2 * share * share * variances[k]
	}
	s.Deviation, s.Ceiling = math.Sqrt(variance), f.ceiling(phase, q)
	if f.sums[phase] == nil {
		f.sums[phase] = map[Requests]Sum{}
	}
	f.sums[phase][q] = s
	return s
}

// ceiling is the rate that physics allows. Prefill must also read the weights once for each pass.
func (s *setup) ceiling(phase Phase, q Requests) float64 {
	switch w := &s.system; phase {
	case Decode:
		return (1 + s.drafted) * w.DecodeCeiling(q.decodeContext(), s.admitted(q))
	case Prefill:
		tokens := s.passTokens(q.Prompt)
		return math.Min(w.PrefillCeiling(), w.Bandwidth()*tokens/w.StepBytes(tokens))
	}
	return 0
}

// RoundTo keeps the last bits, which differ by CPU, out of what is published or compared.
func RoundTo(value, scale float64) float64 { return math.Round(value*scale)/scale + 0 }
