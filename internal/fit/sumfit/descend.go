package sumfit

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// descend improves the coefficients in place by L-BFGS, preconditioned by a
// factored curvature. A general optimizer can't take that curvature, and needs
// hundreds of steps where this needs ten.
func descend(p Problem, coefficients []float64, curvature *matrix, steps int) {
	n := len(coefficients)
	gradient := make([]float64, n)
	loss := p.loss(coefficients, gradient)
	var history []move
	for range steps {
		direction := newtonDirection(gradient, curvature, history)
		next, nextGradient := make([]float64, n), make([]float64, n)
		for length := 1.0; ; length /= 3 {
			if length < 0.01 {
				return
			}
			copy(next, coefficients)
			floats.AddScaled(next, -length, direction)
			// The slack keeps rounding, which differs by CPU, from deciding.
			if nextLoss := p.loss(next, nextGradient); nextLoss < loss+1e-6 {
				loss = nextLoss
				break
			}
		}
		m := move{step: slices.Clone(next), gradientChange: slices.Clone(nextGradient)}
		floats.AddScaled(m.step, -1, coefficients)
		floats.AddScaled(m.gradientChange, -1, gradient)
		if m.curvature = floats.Dot(m.step, m.gradientChange); m.curvature > 1e-12 {
			history = append(history, m)
		}
		copy(coefficients, next)
		gradient = nextGradient
	}
}

// move is one past step and the change in the gradient over it.
type move struct {
	step, gradientChange []float64
	curvature            float64
}

func newtonDirection(gradient []float64, curvature *matrix, history []move) []float64 {
	direction := slices.Clone(gradient)
	along := make([]float64, len(history))
	for i, m := range slices.Backward(history) {
		along[i] = floats.Dot(m.step, direction) / m.curvature
		floats.AddScaled(direction, -along[i], m.gradientChange)
	}
	curvature.solve(direction)
	for i, m := range history {
		floats.AddScaled(direction, along[i]-floats.Dot(m.gradientChange, direction)/m.curvature, m.step)
	}
	return direction
}
