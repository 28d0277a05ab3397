package fit_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/testkit/shippedtest"
)

func fitOf(runs []*audit.Entry) *fit.Fit { return fit.New(shippedtest.Catalog(), pool.Configs(runs)) }

// synthetic makes runs of four results over so many setups, whose speeds are the shipped estimate's times a factor.
func synthetic(count, setups int, factor float64, signerOf func(int) string) (runs []*audit.Entry) {
	cat, random := shippedtest.Catalog(), rand.New(rand.NewPCG(7, 7))
	resolver := config.NewResolver(cat)
	var templates []config.Resolved
	for len(templates) < setups {
		r := &run.Run{
			Model:    run.Model{Name: cat.Models[random.IntN(len(cat.Models))].ID, Quantization: []string{"Q4_0", "Q4_K_M", "Q8_0", "F16"}[random.IntN(4)]},
			Hardware: run.Hardware{Device: cat.Devices[random.IntN(len(cat.Devices))].ID, Count: 1}, Runtime: run.Runtime{Name: "llama.cpp"},
			Evidence: run.Evidence{Kind: run.Reported},
		}
		template := config.Resolved{Run: r, Config: resolver.Resolve(r)}
		c, _ := estimate.CaseOf(cat, &template)
		for _, c.Concurrency = range []int{1, 2, 4, 8} {
			if a, _ := shippedtest.Fit().Figures(c); a != nil && a.Decode != nil {
				r.Results = append(r.Results, run.Result{
					PromptTokens: 512, OutputTokens: 128, Concurrency: c.Concurrency, Statistic: run.Mean, DecodeTPS: factor * a.Decode.Value, PrefillTPS: factor * a.Prefill.Value,
				})
			}
		}
		if len(r.Results) == 4 {
			templates = append(templates, template)
		}
	}
	for i := range count {
		r := *templates[i%setups].Run
		r.Signer, r.Results = signerOf(i), slices.Clone(r.Results)
		for j := range r.Results {
			r.Results[j].DecodeTPS *= math.Exp(0.05 * random.NormFloat64())
		}
		runs = append(runs, &audit.Entry{Resolved: config.Resolved{Run: &r, ID: fmt.Sprintf("%012x", i), Config: templates[i%setups].Config}})
	}
	return runs
}

func manySigners(i int) string { return fmt.Sprint("lab-", i%211) }

// shift returns by how much a fit's formula differs from the shipped one on the shipped setups, at a quantile.
func shift(other *fit.Fit, quantile float64) float64 {
	var all []float64
	a, b, q := shippedtest.Fit().Script().Tables, other.Script().Tables, estimate.Requests{Prompt: 512, Output: 128, Users: 1}
	for _, s := range pool.Series(pool.Configs(shippedtest.Runs())) {
		for _, phase := range []estimate.Phase{estimate.Prefill, estimate.Decode} {
			all = append(all, math.Abs(s.Formula(&a, false).Time(phase, q).Seconds/s.Formula(&b, false).Time(phase, q).Seconds-1))
		}
	}
	slices.Sort(all)
	return all[int(quantile*float64(len(all)-1))]
}

func TestOneProlificWrongSignerMovesTheFormulaLittle(t *testing.T) {
	for _, factor := range []float64{0.3, 1.25} {
		moved := fitOf(append(synthetic(600, 600, factor, func(int) string { return "wrong" }), shippedtest.Runs()...))
		if median, p90 := shift(moved, 0.5), shift(moved, 0.9); median > 0.03 || p90 > 0.08 {
			t.Errorf("speeds × %v move estimates by %.3f, and %.3f at the 90th percentile", factor, median, p90)
		}
	}
}

func TestAgreeingSignersDoMoveIt(t *testing.T) {
	if median := shift(fitOf(synthetic(400, 400, 0.7, manySigners)), 0.5); median < 0.2 || median > 0.36 {
		t.Errorf("runs 30%% slower moved estimates by %v", median)
	}
}

func encoded(t testing.TB, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheFitIgnoresOrderCoresAndFlaggedResults(t *testing.T) {
	var some []*audit.Entry
	for i := 0; i < len(shippedtest.Runs()); i += 6 {
		some = append(some, shippedtest.Runs()[i])
	}
	want, _ := fitOf(some).Snapshot()
	runs := synthetic(50, 50, 0.5, manySigners)
	for _, r := range runs {
		r.Flagged = []bool{true, true, true, true}
	}
	runs = append(runs, some...)
	slices.Reverse(runs)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if got, _ := fitOf(runs).Snapshot(); string(got) != string(want) {
		t.Error("the fits differ")
	}
}

// Folds start from the whole fit, to save time. That must not flatter them.
func TestCrossValidationAgreesWithFittingAfresh(t *testing.T) {
	for _, publisher := range []string{"kyuz0", "XiongjieDai"} {
		afresh := fitOf(slices.DeleteFunc(slices.Clone(shippedtest.Runs()), func(e *audit.Entry) bool { return e.Publisher() == publisher }))
		var folded, fresh float64
		for _, point := range shippedtest.Fit().Accuracy().Points {
			if point.Publisher == publisher {
				timing, _ := afresh.Trial(point.Series, false)(point.Figure)
				folded += math.Abs(math.Log(point.Estimated.Value / point.Value))
				fresh += math.Abs(math.Log(timing.Value / point.Seconds()))
			}
		}
		if ratio := folded / fresh; !(ratio > 0.93 && ratio < 1.15) {
			t.Errorf("%s: the errors add up to %.2f in its fold, and to %.2f afresh", publisher, folded, fresh)
		}
	}
}

func TestALargeSiteHasBoundedTables(t *testing.T) {
	f := fitOf(synthetic(5000, 2500, 1, manySigners))
	if size := len(encoded(t, f.Script().Tables)); size > 200_000 {
		t.Errorf("the browser gets %d bytes", size)
	}
	if a := f.Accuracy(); len(a.Points) > 15_000 || a.Folds != 3 || a.Scores[0].Median > 7 {
		t.Errorf("%d folds, %+v", a.Folds, a.Scores[0])
	}
}

func TestNoRunsFallBackOnThePriorsAndSaySo(t *testing.T) {
	c, _, _ := estimate.ReadQuestion(shippedtest.Catalog(), []byte(`{"model": "qwen3-8b", "device": "rtx-3080"}`))
	empty := fitOf(nil)
	a, _ := empty.Predict(c)
	fitted, _ := shippedtest.Fit().Predict(c)
	if !strings.Contains(a.Basis, "stated priors") || a.Decode.Low > fitted.Decode.Value || a.Decode.High < fitted.Decode.Value || empty.Accuracy().Points != nil {
		t.Errorf("%+v, %q; fitted %+v", a.Decode, a.Basis, fitted.Decode)
	}
}

func TestARestoredFitAnswersAlike(t *testing.T) {
	data, err := shippedtest.Fit().Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	restored, err := fit.Restore(shippedtest.Catalog(), data)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(shippedtest.Runs()); i += 5 {
		got, _ := restored.Result(&shippedtest.Runs()[i].Resolved, 0)
		want, _ := shippedtest.Fit().Result(&shippedtest.Runs()[i].Resolved, 0)
		if encoded(t, got) != encoded(t, want) {
			t.Fatalf("got %s\nwant %s", encoded(t, got), encoded(t, want))
		}
	}
}

func BenchmarkFitTenThousand(b *testing.B) {
	runs := synthetic(10_000, 3000, 1, manySigners)
	for b.Loop() {
		fitOf(runs).Accuracy()
	}
}
