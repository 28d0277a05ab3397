package predict

import (
	"slices"
	"sync"
	"testing"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

var shippedCatalog = sync.OnceValue(func() *catalog.Catalog {
	c, err := catalog.Load(speedsheet.Builtin)
	if err != nil {
		panic(err)
	}
	return c
})

var shippedRuns = sync.OnceValue(func() []*config.Resolved {
	report, err := audit.Check(speedsheet.Builtin, shippedCatalog(), audit.Options{})
	if err != nil {
		panic(err)
	}
	// Contributors' runs must not be able to fail these tests.
	return slices.DeleteFunc(report.Accepted().Current(), func(r *config.Resolved) bool { return !r.Maintainer || r.Evidence.Kind != run.Cited })
})

var shipped = sync.OnceValue(func() *Predictor { return Fit(shippedCatalog(), shippedRuns()) })

// With -v this prints the figures of the accuracy page.
func TestAccuracyOnTheShippedRuns(t *testing.T) {
	a := shipped().Accuracy()
	for _, s := range []Scheme{a.ByPublisher, a.ByDevice} {
		t.Logf("%d groups in %d folds", s.Groups, s.Folds)
		for _, score := range append(s.Scores, s.All) {
			t.Logf("%+v", score)
		}
	}
	targets := map[string]float64{DecodeDense: 7, DecodeMoE: 10, DecodeShared: 20, PrefillDense: 15, PrefillMoE: 25, PrefillWait: 25}
	for _, score := range a.ByPublisher.Scores {
		if score.Median > targets[score.Kind] {
			t.Errorf("%s: median error %v%%, above %v%%", score.Kind, score.Median, targets[score.Kind])
		}
	}
	for _, s := range []Scheme{a.ByPublisher, a.ByDevice} {
		if s.Folds != s.Groups || len(s.Scores) != len(Kinds) || s.All.Held < 75 || s.All.Held > 85 {
			t.Errorf("%d groups in %d folds, %d kinds; the range held %v%%", s.Groups, s.Folds, len(s.Scores), s.All.Held)
		}
	}
}

func BenchmarkFitShipped(b *testing.B) {
	runs := shippedRuns()
	for b.Loop() {
		Fit(shippedCatalog(), runs)
	}
}

func BenchmarkFitAndValidateShipped(b *testing.B) {
	runs := shippedRuns()
	for b.Loop() {
		Fit(shippedCatalog(), runs).Accuracy()
	}
}
