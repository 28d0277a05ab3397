// Package sumfit fits quantities that are sums of positive terms, where each
// term is a known base scaled by exponentials of coefficients. Coefficients
// have normal priors, and errors in the logarithm follow Student's t, so that
// a wild row pulls little. It knows nothing of inference: fit gives it
// times. It runs a fixed number of steps on one goroutine, so the same rows
// always give the same fit.
package sumfit

import (
	"math"
)

// MaxTerms is the most terms in a row.
const MaxTerms = 20

// AllTerms marks a factor that scales the whole sum.
const AllTerms = MaxTerms

// Factor scales one term by exp(coefficient × X).
type Factor struct {
	Coefficient int32
	Term        int32
	X           float64
}

// Row is one measured sum. Its factors ascend by coefficient, without repeats.
type Row struct {
	Bases   [MaxTerms]float64
	Factors []Factor
	Log     float64 // of the measured value
	Weight  float64 // 0 leaves the row out
}

// Terms returns the row's terms under the coefficients, and their sum.
func (r *Row) Terms(coefficients []float64) (terms [MaxTerms]float64, sum float64) {
	var exponents [MaxTerms + 1]float64
	for _, f := range r.Factors {
		exponents[f.Term] += coefficients[f.Coefficient] * f.X
	}
	for k, base := range r.Bases {
		if base > 0 {
			terms[k] = base * math.Exp(exponents[k]+exponents[AllTerms])
			sum += terms[k]
		}
	}
	return terms, sum
}

// Prior is what is believed of a coefficient before any row.
type Prior struct {
	Mean, Deviation float64
	// Heavy gives it Student's tails: it is usually near the mean, but can be anywhere.
	Heavy bool
}

// at returns the prior's loss, and the loss's slope over the distance from the mean.
func (p Prior) at(coefficient float64) (loss, stiffness float64) {
	off := coefficient - p.Mean
	if p.Heavy {
		return studentLoss(off, p.Deviation), pull(off, p.Deviation)
	}
	stiffness = 1 / (p.Deviation * p.Deviation)
	return stiffness * off * off / 2, stiffness
}

// Problem is what to fit. Fitting is quickest when the coefficients that few
// rows use come first.
type Problem struct {
	Rows   []Row
	Priors []Prior
	Noise  float64 // the scale of a row's error
}

// Solution is a fit.
type Solution struct {
	Coefficients []float64
	// Variances says how unsure each coefficient is, given the others.
	Variances []float64
}

const (
	freedom     = 4 // of Student's t
	rounds      = 9 // each takes a new curvature; with fewer, the shipped fit has not settled
	refitRounds = 2 // a third moves the accuracy page's medians by under a point
	roundSteps  = 5 // more steps on one curvature amplify rounding, which differs by CPU
)

// Fit finds the most probable coefficients, starting from the priors.
func Fit(p Problem) *Solution {
	coefficients := p.priorMeans()
	// The first rounds forgive more, so that distant rows are not taken for wild ones.
	for _, ease := range []float64{3, 2} {
		eased := p
		eased.Noise *= ease
		eased.improve(coefficients, 1)
	}
	return p.improve(coefficients, rounds-2)
}

// Refit solves p, which is the fitted problem with some rows left out. The fit
// only serves as a starting point. It is safe for concurrent use.
func (s *Solution) Refit(p Problem) *Solution {
	coefficients := p.priorMeans()
	for i := range p.Rows {
		for _, f := range p.Rows[i].Factors {
			if p.Rows[i].Weight > 0 {
				coefficients[f.Coefficient] = s.Coefficients[f.Coefficient]
			}
		}
	}
	return p.improve(coefficients, refitRounds)
}

func (p Problem) priorMeans() []float64 {
	means := make([]float64, len(p.Priors))
	for i, prior := range p.Priors {
		means[i] = prior.Mean
	}
	return means
}

// improve moves the coefficients in place toward the most probable ones.
func (p Problem) improve(coefficients []float64, rounds int) *Solution {
	s, curvature := &Solution{Coefficients: coefficients}, newMatrix(len(p.Priors))
	for range rounds {
		p.linearize(coefficients, curvature)
		s.Variances = curvature.inverseDiagonal()
		curvature.factor()
		descend(p, coefficients, curvature, roundSteps)
	}
	return s
}

// linearize fills in the Gauss-Newton curvature at the coefficients.
func (p Problem) linearize(coefficients []float64, curvature *matrix) {
	clear(curvature.cells)
	for i, prior := range p.Priors {
		_, curvature.row(i)[i] = prior.at(coefficients[i])
	}
	var slopes []float64
	for i := range p.Rows {
		row := &p.Rows[i]
		if row.Weight == 0 {
			continue
		}
		shares, residual := row.compare(coefficients)
		scale := math.Sqrt(row.Weight * pull(residual, p.Noise))
		slopes = slopes[:0]
		for _, f := range row.Factors {
			slopes = append(slopes, scale*shares[f.Term]*f.X)
		}
		curvature.addOuter(row.Factors, slopes)
	}
}

// compare returns each term's share of the sum, and the error in the logarithm.
func (r *Row) compare(coefficients []float64) (shares [MaxTerms + 1]float64, residual float64) {
	terms, sum := r.Terms(coefficients)
	for k, term := range terms {
		shares[k] = term / sum
	}
	shares[AllTerms] = 1
	return shares, math.Log(sum) - r.Log
}

func studentLoss(residual, noise float64) float64 {
	return (freedom + 1) / 2.0 * math.Log(1+residual*residual/(freedom*noise*noise))
}

// pull is studentLoss's slope over the residual.
func pull(residual, noise float64) float64 {
	return (freedom + 1) / (freedom*noise*noise + residual*residual)
}

// loss returns the negative log posterior, and fills in its gradient.
func (p Problem) loss(coefficients, gradient []float64) (loss float64) {
	for i, prior := range p.Priors {
		own, stiffness := prior.at(coefficients[i])
		loss, gradient[i] = loss+own, stiffness*(coefficients[i]-prior.Mean)
	}
	for i := range p.Rows {
		row := &p.Rows[i]
		if row.Weight == 0 {
			continue
		}
		shares, residual := row.compare(coefficients)
		loss += row.Weight * studentLoss(residual, p.Noise)
		slope := row.Weight * pull(residual, p.Noise) * residual
		for _, f := range row.Factors {
			gradient[f.Coefficient] += slope * shares[f.Term] * f.X
		}
	}
	return loss
}
