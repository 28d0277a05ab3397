package sumfit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var truth = []float64{0.4, -0.3, 0.7, 0.2}

// sample has two terms with a coefficient each, and two groups with one each on the whole.
func sample(noise float64) Problem {
	random := rand.New(rand.NewPCG(1, 2))
	p := Problem{Noise: 0.02, Priors: []Prior{{Deviation: 1}, {Deviation: 1}, {Deviation: 1}, {Mean: 0.2, Deviation: 0.3, Heavy: true}}}
	for i := range 300 {
		row := Row{Weight: 1, Factors: []Factor{{0, 0, 1}, {1, 1, 1}}}
		row.Bases[0], row.Bases[1] = math.Exp(random.NormFloat64()), math.Exp(random.NormFloat64())
		if group := int32(i % 3); group > 0 {
			row.Factors = append(row.Factors, Factor{1 + group, AllTerms, 1})
		}
		_, sum := row.Terms(truth)
		row.Log = math.Log(sum) + noise*random.NormFloat64()
		p.Rows = append(p.Rows, row)
	}
	return p
}

func wantNear(t *testing.T, got, want []float64, within float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= within) {
			t.Fatalf("coefficients %v, want within %v of %v", got, within, want)
		}
	}
}

func TestFitRecoversTheCoefficients(t *testing.T) {
	wantNear(t, Fit(sample(0.02)).Coefficients, truth, 0.01)
}

func TestWildRowsPullLittle(t *testing.T) {
	p := sample(0.02)
	for i := 0; i < len(p.Rows); i += 7 {
		p.Rows[i].Log += 2
	}
	wantNear(t, Fit(p).Coefficients, truth, 0.015)
}

func TestNoRowsLeaveThePriors(t *testing.T) {
	s := Fit(Problem{Noise: 0.1, Priors: []Prior{{Mean: 0.5, Deviation: 0.2}}})
	wantNear(t, s.Coefficients, []float64{0.5}, 0)
	wantNear(t, s.Variances, []float64{0.04}, 1e-12)
}

func TestRefitForgetsTheRowsLeftOut(t *testing.T) {
	p := sample(0.05)
	whole := Fit(p)
	p.Rows = slices.Clone(p.Rows)
	for i := 1; i < len(p.Rows); i += 3 {
		p.Rows[i].Weight = 0
	}
	refit, cold := whole.Refit(p), Fit(p)
	wantNear(t, refit.Coefficients, cold.Coefficients, 1e-4)
	if refit.Coefficients[2] != 0 || math.Abs(refit.Variances[2]-1) > 1e-6 {
		t.Errorf("the left-out group has %v with variance %v, not its prior", refit.Coefficients[2], refit.Variances[2])
	}
}
