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
	t.Logf("%d publishers in %d folds", a.Publishers, a.Folds)
	for _, score := range slices.Concat(a.Scores, a.Disagreement) {
		t.Logf("%+v", score)
	}
}
