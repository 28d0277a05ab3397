package fit

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/fit/sumfit"
	"speedsheet/internal/pool"
)

// Processors round differently, and published factors have four decimals, so a
// search that amplifies the last bits would build another site on another machine.
func TestRoundingStaysInTheLastBitsOfTheFit(t *testing.T) {
	cat, err := catalog.Load(speedsheet.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	report, err := audit.Check(speedsheet.Builtin, cat, audit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	all, places := pool.Series(pool.Configs(report.Accepted().Entries())), map[string]int{}
	for _, s := range all {
		places[s.Voter] = cmp.Or(places[s.Voter], len(places)+1)
	}
	for phase, d := range train(all).designs {
		nudged := d.Problem
		nudged.Rows = slices.Clone(d.Rows)
		for i := range nudged.Rows {
			nudged.Rows[i].Log = math.Nextafter(nudged.Rows[i].Log, float64(i%2*2-1)*math.MaxFloat64)
		}
		check := func(what string, a, b *sumfit.Solution) {
			if !floats.EqualApprox(a.Coefficients, b.Coefficients, 1e-7) {
				t.Errorf("phase %d: a nudge in the last bit moves %s by %g", phase, what, floats.Distance(a.Coefficients, b.Coefficients, math.Inf(1)))
			}
		}
		other := sumfit.Fit(nudged)
		check("the fit", d.solution, other)
		for fold := range limits.maxFolds {
			without := func(p sumfit.Problem) sumfit.Problem {
				p.Rows = slices.Clone(p.Rows)
				for i, s := range d.series {
					if places[s.Voter]%limits.maxFolds == fold {
						p.Rows[i].Weight = 0
					}
				}
				return p
			}
			check("a refit", d.solution.Refit(without(d.Problem)), other.Refit(without(nudged)))
		}
	}
}
