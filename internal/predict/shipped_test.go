package predict

import (
	"slices"
	"strings"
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

// With -v this prints the figures of the accuracy page. The limits lie a little
// above today's errors, to catch a change that makes the form worse.
func TestAccuracyOnTheShippedRuns(t *testing.T) {
	limits := map[string][2]float64{
		OneDecode: {11, 65}, OnePrefill: {23, 92}, ManyDecode: {27, 84}, ManyWait: {51, 130}, OffloadDecode: {20, 90}, OwnDecode: {3, 20},
	}
	a := shipped().Accuracy()
	t.Logf("%d publishers in %d folds", a.Publishers, a.Folds)
	for _, score := range a.Scores {
		t.Logf("%+v", score)
		limit, isHeld := limits[score.Kind]
		if delete(limits, score.Kind); isHeld && (score.Median > limit[0] || score.P90 > limit[1] || score.Held < 70 || score.Held > 90 || score.Answered < 90) {
			t.Errorf("%s: want errors within %v, a range that holds 70 to 90%% of the time, and 90%% answered", score.Kind, limit)
		}
	}
	t.Logf("between publishers: %+v", a.Disagreement)
	if len(limits) > 0 || a.Folds != a.Publishers {
		t.Errorf("not scored: %v; %d folds", limits, a.Folds)
	}
}

func TestWhatWasMeasuredIsNeverDenied(t *testing.T) {
	for _, s := range shipped().series {
		c := s.Case
		c.ask(s.Figures[0].requests)
		if a := answer(t, shipped(), c); strings.Contains(a.Basis, "No run uses") {
			t.Errorf("%s: %s", s.Title, a.Basis)
		}
	}
	if a := answer(t, shipped(), ask("qwen3-4b", "Q6_K", "rtx-3070")); strings.Contains(a.Basis, "No run uses") {
		t.Error(a.Basis)
	}
}

func BenchmarkFitShipped(b *testing.B) {
	runs := shippedRuns()
	for b.Loop() {
		Fit(shippedCatalog(), runs).Accuracy()
	}
}
