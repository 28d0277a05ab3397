package predict

import (
	"sync"
	"testing"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/setup"
)

var shippedCatalog = sync.OnceValue(func() *catalog.Catalog {
	c, err := catalog.Load(speedsheet.Builtin)
	if err != nil {
		panic(err)
	}
	return c
})

var shippedRuns = sync.OnceValue(func() []*setup.Run {
	report, err := audit.Check(speedsheet.Builtin, shippedCatalog(), audit.Options{})
	if err != nil {
		panic(err)
	}
	return report.Accepted().Current()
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
