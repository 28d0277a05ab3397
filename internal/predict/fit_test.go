package predict

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// synthetic makes runs of four results over so many configurations, whose
// speeds are the shipped predictions times a factor.
func synthetic(count, configurations int, factor float64, signerOf func(int) string) (runs []*config.Resolved) {
	cat, random := shippedCatalog(), rand.New(rand.NewPCG(7, 7))
	resolver := config.NewResolver(cat)
	var templates []*config.Resolved
	for len(templates) < configurations {
		r := &run.Run{
			Model:    run.Model{Name: cat.Models[random.IntN(len(cat.Models))].ID, Quantization: []string{"Q4_0", "Q4_K_M", "Q8_0", "F16"}[random.IntN(4)]},
			Hardware: run.Hardware{Device: cat.Devices[random.IntN(len(cat.Devices))].ID, Count: 1}, Runtime: run.Runtime{Name: "llama.cpp"},
		}
		for _, users := range []int{1, 2, 4, 8} {
			r.Results = append(r.Results, run.Result{PromptTokens: 512, OutputTokens: 128, Concurrency: users, Statistic: run.Mean})
		}
		template := &config.Resolved{Run: r, Config: resolver.Resolve(r)}
		for i := range r.Results {
			seconds, _ := times(shipped(), template, i)
			r.Results[i].DecodeTPS, r.Results[i].PrefillTPS = factor/seconds[Decode], factor/seconds[Prefill]
		}
		templates = append(templates, template)
	}
	for i := range count {
		template := templates[i%configurations]
		r := *template.Run
		r.Signer, r.Results = signerOf(i), slices.Clone(r.Results)
		r.Evidence = run.Evidence{Kind: run.Cited, Publisher: fmt.Sprint("publisher ", i%211)}
		for j := range r.Results {
			r.Results[j].DecodeTPS *= math.Exp(0.05 * random.NormFloat64())
		}
		runs = append(runs, &config.Resolved{Run: &r, ID: fmt.Sprintf("%012x", i), Config: template.Config})
	}
	return runs
}

// times returns the predicted seconds per token of one result, whether or not it fits.
func times(p *Predictor, r *config.Resolved, index int) (seconds [phases]float64, ok bool) {
	c, ok := caseOf(r)
	if !ok {
		return seconds, false
	}
	c = c.withWorkload(&r.Results[index]).withDefaults()
	seconds[Prefill] = p.estimate(Prefill, &c, 0).seconds
	seconds[Decode] = p.estimate(Decode, &c, seconds[Prefill]).seconds
	return seconds, true
}

func manySigners(i int) string { return fmt.Sprint("lab-", i%211) }

// shifts returns by how much two predictors differ on the shipped runs: the median and the 90th percentile.
func shifts(a, b *Predictor, runs []*config.Resolved) (median, p90 float64) {
	var all []float64
	for _, r := range runs {
		for i := range r.Results {
			x, ok := times(a, r, i)
			y, _ := times(b, r, i)
			if ok {
				all = append(all, math.Abs(x[Prefill]/y[Prefill]-1), math.Abs(x[Decode]/y[Decode]-1))
			}
		}
	}
	return percentile(all, 0.5), percentile(all, 0.9)
}

func TestOneProlificWrongSignerMovesItLittle(t *testing.T) {
	for _, factor := range []float64{0.3, 0.7, 1.25} {
		// They also name a different publisher for nearly every run.
		wrong := synthetic(3000, 600, factor, func(int) string { return "liar" })
		median, p90 := shifts(shipped(), Fit(shippedCatalog(), append(wrong, shippedRuns()...)), shippedRuns())
		t.Logf("speeds × %v: predictions move by %.1f%%, and %.1f%% at the 90th percentile", factor, 100*median, 100*p90)
		if median > 0.03 || p90 > 0.07 {
			t.Errorf("speeds × %v move predictions too far", factor)
		}
	}
}

func TestAgreeingSignersDoMoveIt(t *testing.T) {
	slower := Fit(shippedCatalog(), synthetic(200, 200, 0.7, manySigners))
	if median, _ := shifts(shipped(), slower, shippedRuns()); median < 0.24 || median > 0.36 {
		t.Errorf("runs 30%% slower moved predictions by %v", median)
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
	want := encoded(t, shipped().Script())
	runs := synthetic(50, 50, 0.5, manySigners)
	for _, r := range runs {
		r.Flagged = []bool{true, true, true, true}
	}
	runs = append(runs, shippedRuns()...)
	slices.Reverse(runs)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if encoded(t, Fit(shippedCatalog(), runs).Script()) != want {
		t.Error("the tables differ")
	}
}

// Folds start from the whole fit, to save time. That must leak nothing.
func TestCrossValidationAgreesWithFittingAfresh(t *testing.T) {
	for _, publisher := range []string{"kyuz0", "XiongjieDai", "ggml-org", "DandinPower", "ml-explore"} {
		others := slices.DeleteFunc(slices.Clone(shippedRuns()), func(r *config.Resolved) bool { return r.Publisher() == publisher })
		afresh := Fit(shippedCatalog(), others)
		var gaps []float64
		for _, point := range shipped().Accuracy().Points {
			if point.Run.Publisher() == publisher {
				prefill := afresh.estimate(Prefill, &point.c, 0)
				gaps = append(gaps, math.Abs(point.Predicted.Value*afresh.estimate(point.Phase, &point.c, prefill.seconds).seconds-1))
			}
		}
		if gap := percentile(gaps, 0.9); gap > 0.01 {
			t.Errorf("%s: one prediction in ten differs by over %.2f%%", publisher, 100*gap)
		}
	}
}

func TestALargeSiteHasBoundedTables(t *testing.T) {
	p := Fit(shippedCatalog(), synthetic(100_000, 3000, 1, manySigners))
	if size := len(encoded(t, p.Script())); size > 800_000 {
		t.Errorf("the browser gets %d bytes", size)
	}
	if a := p.Accuracy(); len(a.Points) > 2*maxObservations || a.ByPublisher.Folds != sharedFolds || a.ByPublisher.All.Median > 6 {
		t.Errorf("%d points; %+v", len(a.Points), a.ByPublisher)
	}
}

func TestEveryPriorBelongsToAnEffect(t *testing.T) {
	for phase, table := range Fit(shippedCatalog(), nil).tables.Phases {
		for key := range table.priors {
			if _, kept := table.Coefficients[key]; !kept {
				t.Errorf("%v: nothing uses the prior %q", Phase(phase), key)
			}
		}
	}
}

func TestNoRunsFallBackOnThePriorsAndSaySo(t *testing.T) {
	empty := Fit(shippedCatalog(), nil)
	c := ask("llama-3.1-8b", "Q4_K_M", "rtx-3090")
	a, fitted := answer(t, empty, c), answer(t, shipped(), c)
	if !strings.Contains(a.Basis, "stated priors") || a.Decode.Low > fitted.Decode.Low || a.Decode.High < fitted.Decode.High {
		t.Errorf("%+v, %q; fitted %+v", a.Decode, a.Basis, fitted.Decode)
	}
	if points := empty.Accuracy().Points; len(points) != 0 {
		t.Errorf("%d points", len(points))
	}
}

func BenchmarkFitAndValidateTenThousand(b *testing.B) {
	runs := synthetic(10_000, 3000, 1, manySigners)
	for b.Loop() {
		Fit(shippedCatalog(), runs).Accuracy()
	}
}
