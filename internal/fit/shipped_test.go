package fit_test

import (
	"testing"

	"speedsheet/internal/fit"
	"speedsheet/internal/pool"
	"speedsheet/internal/testkit/shippedtest"
)

// With -v this prints the figures of the accuracy page. The limits lie a little
// above today's errors, to catch a change that makes the formula worse.
func TestAccuracyOnTheShippedRuns(t *testing.T) {
	limits := map[string][2]float64{
		fit.OneDecode: {11, 50}, fit.OnePrefill: {20, 90}, fit.ManyDecode: {22, 80}, fit.ManyWait: {47, 205}, fit.Speculation: {27, 105},
		fit.OffloadDecode: {17, 65}, fit.OwnDecode: {3.5, 22},
	}
	a := shippedtest.Fit().Accuracy()
	t.Logf("%d publishers in %d folds", a.Publishers, a.Folds)
	for _, score := range a.Scores {
		t.Logf("%+v", score)
		limit, isHeld := limits[score.Kind]
		if delete(limits, score.Kind); isHeld && (score.Median > limit[0] || score.P90 > limit[1] || score.Held < 70 || score.Held > 90 || score.Answered < 90) {
			t.Errorf("%s: want errors within %v, a range that holds 70 to 90%% of the time, and 90%% answered", score.Kind, limit)
		}
	}
	if len(limits) > 0 || a.Folds != 15 {
		t.Errorf("not scored: %v; %d folds", limits, a.Folds)
	}
}

func BenchmarkFitShipped(b *testing.B) {
	configs := pool.Configs(shippedtest.Runs())
	for b.Loop() {
		fit.New(shippedtest.Catalog(), configs).Accuracy()
	}
}
