// Package sumfit fits quantities that are sums of positive terms, where each
// term is a known base scaled by exponentials of coefficients. Coefficients
// have normal priors, and errors in the logarithm follow Student's t, so that
// a wild row pulls little. It knows nothing of inference: fit gives it
// times. It runs a fixed number of steps on one goroutine, so the same rows
// always give the same fit.
package sumfit

import (
	"math"
	"slices"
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

	rows      []Row
	curvature *matrix
	factored  *matrix
	slopes    [][]float64 // of each row, scaled so that their products add up to curvature
}

const (
	freedom    = 4  // of Student's t
	rounds     = 9  // each takes a new curvature; with fewer, the shipped fit has not settled
	roundSteps = 5  // quasi-Newton steps in a round
	refitSteps = 20 // and in a Refit; with 6, what was left out still flatters it by up to a tenth
	fewRows    = 80
)

// Fit finds the most probable coefficients, starting from the priors.
func Fit(p Problem) *Solution {
	s := &Solution{rows: p.Rows, curvature: newMatrix(len(p.Priors)), slopes: make([][]float64, len(p.Rows)), Coefficients: make([]float64, len(p.Priors))}
	for i, prior := range p.Priors {
		s.Coefficients[i] = prior.Mean
	}
	for round := range rounds {
		// Early rounds forgive more, so that distant rows are not taken for wild ones.
		eased := p
		eased.Noise *= math.Max(1, float64(3-round))
		s.linearize(eased)
		factored := s.curvature.clone()
		factored.factor()
		descend(eased, s.Coefficients, factored, roundSteps)
		factored.release()
	}
	s.linearize(p)
	s.Variances, s.factored = s.curvature.inverseDiagonal(), s.curvature.clone()
	s.factored.factor()
	return s
}

// Refit solves p, which is the fitted problem with some rows left out. The fit
// only serves as a starting point. It is safe for concurrent use.
func (s *Solution) Refit(p Problem) *Solution {
	refit := &Solution{Coefficients: slices.Clone(s.Coefficients), Variances: make([]float64, len(p.Priors))}
	used, lost := make([]bool, len(p.Priors)), make([]float64, len(p.Priors))
	var dropped []int
	for i := range p.Rows {
		isDropped := p.Rows[i].Weight == 0 && s.rows[i].Weight > 0
		if isDropped {
			dropped = append(dropped, i)
		}
		for j, f := range p.Rows[i].Factors {
			if used[f.Coefficient] = used[f.Coefficient] || p.Rows[i].Weight > 0; isDropped {
				lost[f.Coefficient] += s.slopes[i][j] * s.slopes[i][j]
			}
		}
	}
	for i, prior := range p.Priors {
		if refit.Variances[i] = 1 / (s.curvature.row(i)[i] - lost[i]); !used[i] {
			refit.Coefficients[i] = prior.Mean
		}
	}
	curvature := s.curvatureWithout(dropped)
	defer curvature.release()
	descend(p, refit.Coefficients, curvature, refitSteps)
	return refit
}

// curvatureWithout returns it factored. Few rows are quicker to take out of the factor than to factor the rest.
func (s *Solution) curvatureWithout(rows []int) *matrix {
	if len(rows) <= fewRows {
		m := s.factored.clone()
		for _, i := range rows {
			m.downdate(s.rows[i].Factors, s.slopes[i])
		}
		return m
	}
	m := s.curvature.clone()
	for _, i := range rows {
		m.addOuter(s.rows[i].Factors, s.slopes[i], -1)
	}
	m.factor()
	return m
}

// linearize takes the Gauss-Newton curvature at the current coefficients.
func (s *Solution) linearize(p Problem) {
	clear(s.curvature.cells)
	for i, prior := range p.Priors {
		_, s.curvature.row(i)[i] = prior.at(s.Coefficients[i])
	}
	for i := range p.Rows {
		row := &p.Rows[i]
		if row.Weight == 0 {
			continue
		}
		shares, residual := row.compare(s.Coefficients)
		scale := math.Sqrt(row.Weight * pull(residual, p.Noise))
		s.slopes[i] = s.slopes[i][:0]
		for _, f := range row.Factors {
			s.slopes[i] = append(s.slopes[i], scale*shares[f.Term]*f.X)
		}
		s.curvature.addOuter(row.Factors, s.slopes[i], 1)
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
