package predict

import (
	"math"

	"speedsheet/internal/physics"
	"speedsheet/internal/predict/sumfit"
)

// estimate is one phase's time per token, and how unsure it is.
type estimate struct {
	terms     [sumfit.MaxTerms]float64
	seconds   float64
	deviation float64 // of the logarithm, before calibration
	ceiling   float64 // tokens per second; 0 if unknown
}

// Uncertainties that the factors' variances leave out, as deviations of log time.
const (
	// Factors trade off against each other, which each one's variance ignores.
	varianceGain   = 2
	severalDevices = 0.12
	perLogUsers    = 0.07
	// moeGain allows for expert kernels, which differ most between builds.
	moeGain = 1.3
)

// ceilingOf also holds prefill to reading the weights once for each pass.
func ceilingOf(phase Phase, c *Case, s *physics.System) float64 {
	if phase == Decode {
		return s.DecodeCeiling(c.decodeContext(), float64(c.Concurrency))
	}
	return math.Min(s.PrefillCeiling(), s.Bandwidth()*passTokens(c)/s.StepBytes(passTokens(c)))
}

// estimateRow evaluates a row. The terms trade off in the fit, so their sum can
// come out beyond the ceiling; then it is held there.
func estimateRow(row *sumfit.Row, coefficients, variances []float64, phase Phase, c *Case, s *physics.System) estimate {
	e := estimate{ceiling: ceilingOf(phase, c, s)}
	e.terms, e.seconds = row.Terms(coefficients)

	noise, users := forms[phase].Noise, perLogUsers*math.Log(float64(c.Concurrency))
	variance := noise*noise + users*users
	if c.Count > 1 {
		variance += severalDevices * severalDevices
	}
	for _, f := range row.Factors {
		slope := f.X
		if f.Term != sumfit.AllTerms {
			slope *= e.terms[f.Term] / e.seconds
		}
		variance += varianceGain * slope * slope * variances[f.Coefficient]
	}
	e.deviation = math.Sqrt(variance)
	if c.Model.IsMoE() {
		e.deviation *= moeGain
	}

	if over := e.seconds * e.ceiling; over > 0 && over < 1 {
		for k := range e.terms {
			e.terms[k] /= over
		}
		e.seconds /= over
	}
	return e
}

// estimate evaluates a case by the tables. Decode needs the time of a prompt token.
func (p *Predictor) estimate(phase Phase, c *Case, promptSeconds float64) estimate {
	table, system := &p.tables.Phases[phase], c.system()
	row := sumfit.Row{Bases: basesOf(phase, c)}
	if phase == Decode {
		row.Bases[readPrompts] *= promptSeconds
	}
	factors := table.factors(&row.Bases, traitsOf(c), measuresOf(c))
	coefficients, variances := make([]float64, len(factors)), make([]float64, len(factors))
	for i, f := range factors {
		coefficient, known := table.Coefficients[f.key]
		if !known {
			coefficient[1] = f.effect.Deviation * f.effect.Deviation
		}
		coefficients[i], variances[i] = coefficient[0], coefficient[1]
		row.Factors = append(row.Factors, sumfit.Factor{Coefficient: int32(i), Term: int32(f.effect.Term), X: f.x})
	}
	return estimateRow(&row, coefficients, variances, phase, c, &system)
}

// span is a value between its bounds, not yet rounded.
type span struct{ value, low, high float64 }

// rate returns tokens per second, with a range of so many deviations each way.
func (e *estimate) rate(reach [2]float64) span {
	value := 1 / e.seconds
	s := span{value, value * math.Exp(-reach[0]*e.deviation), value * math.Exp(reach[1]*e.deviation)}
	if e.ceiling > 0 {
		s.high = math.Max(math.Min(s.high, e.ceiling), value)
	}
	return s
}
