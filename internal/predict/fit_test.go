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
// speeds are the shipped form's times a factor.
func synthetic(count, configurations int, factor float64, signerOf func(int) string) (runs []*config.Resolved) {
	cat, random := shippedCatalog(), rand.New(rand.NewPCG(7, 7))
	resolver := config.NewResolver(cat)
	var templates []*config.Resolved
	for len(templates) < configurations {
		r := &run.Run{
			Model:    run.Model{Name: cat.Models[random.IntN(len(cat.Models))].ID, Quantization: []string{"Q4_0", "Q4_K_M", "Q8_0", "F16"}[random.IntN(4)]},
			Hardware: run.Hardware{Device: cat.Devices[random.IntN(len(cat.Devices))].ID, Count: 1}, Runtime: run.Runtime{Name: "llama.cpp"},
		}
		template := &config.Resolved{Run: r, Config: resolver.Resolve(r)}
		c, ok := caseOf(cat, template)
		if !ok {
			continue
		}
		m := shipped().machineFor(c)
		for _, users := range []int{1, 2, 4, 8} {
			result := run.Result{PromptTokens: 512, OutputTokens: 128, Concurrency: users, Statistic: run.Mean}
			q := requestsOf(r, &result)
			result.DecodeTPS, result.PrefillTPS = factor/m.estimate(Decode, q).seconds, factor/m.estimate(Prefill, q).seconds
			r.Results = append(r.Results, result)
		}
		templates = append(templates, template)
	}
	for i := range count {
		template := templates[i%configurations]
		r := *template.Run
		r.Signer, r.Results = signerOf(i), slices.Clone(r.Results)
		for j := range r.Results {
			r.Results[j].DecodeTPS *= math.Exp(0.05 * random.NormFloat64())
		}
		runs = append(runs, &config.Resolved{Run: &r, ID: fmt.Sprintf("%012x", i), Config: template.Config})
	}
	return runs
}

func manySigners(i int) string { return fmt.Sprint("lab-", i%211) }

// shift returns by how much two forms differ on the shipped setups, at a quantile.
func shift(a, b *Predictor, quantile float64) float64 {
	var all []float64
	for _, s := range shipped().series {
		x, y, q := a.machineFor(s.Case), b.machineFor(s.Case), requests{Prompt: 512, Output: 128, Users: 1}
		all = append(all, math.Abs(x.estimate(Prefill, q).seconds/y.estimate(Prefill, q).seconds-1), math.Abs(x.estimate(Decode, q).seconds/y.estimate(Decode, q).seconds-1))
	}
	slices.Sort(all)
	return all[int(quantile*float64(len(all)-1))]
}

// formOf fits the coefficients alone, which is all that shift looks at.
func formOf(runs []*config.Resolved) *Predictor {
	p := newPredictor(shippedCatalog(), gather(shippedCatalog(), runs))
	p.tables = Tables{Coefficients: train(p.series).coefficients, Newest: shipped().tables.Newest}
	return p
}

func TestOneProlificWrongSignerMovesTheFormLittle(t *testing.T) {
	for _, factor := range []float64{0.3, 1.25} {
		moved := formOf(append(synthetic(1200, 600, factor, func(int) string { return "wrong" }), shippedRuns()...))
		if median, p90 := shift(shipped(), moved, 0.5), shift(shipped(), moved, 0.9); median > 0.03 || p90 > 0.07 {
			t.Errorf("speeds × %v move estimates by %.3f, and %.3f at the 90th percentile", factor, median, p90)
		}
	}
}

func TestAgreeingSignersDoMoveIt(t *testing.T) {
	if median := shift(shipped(), formOf(synthetic(400, 400, 0.7, manySigners)), 0.5); median < 0.2 || median > 0.36 {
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
	var some []*config.Resolved
	for i := 0; i < len(shippedRuns()); i += 6 {
		some = append(some, shippedRuns()[i])
	}
	want := encoded(t, Fit(shippedCatalog(), some).tables)
	runs := synthetic(50, 50, 0.5, manySigners)
	for _, r := range runs {
		r.Flagged = []bool{true, true, true, true}
	}
	runs = append(runs, some...)
	slices.Reverse(runs)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if encoded(t, Fit(shippedCatalog(), runs).tables) != want {
		t.Error("the tables differ")
	}
}

// Folds start from the whole fit, to save time. That must not flatter them.
func TestCrossValidationAgreesWithFittingAfresh(t *testing.T) {
	for _, publisher := range []string{"kyuz0", "XiongjieDai", "djangodevreng"} {
		afresh := formOf(slices.DeleteFunc(slices.Clone(shippedRuns()), func(r *config.Resolved) bool { return r.Publisher() == publisher }))
		var folded, fresh float64
		for _, point := range shipped().Accuracy().Points {
			if point.Publisher == publisher {
				timing := afresh.machineFor(point.Case).time(point.Phase, point.requests)
				folded += math.Abs(math.Log(point.Estimated.Value / point.Value))
				fresh += math.Abs(math.Log(timing.value / point.seconds()))
			}
		}
		if ratio := folded / fresh; !(ratio > 0.95 && ratio < 1.15) {
			t.Errorf("%s: the errors add up to %.2f in its fold, and to %.2f afresh", publisher, folded, fresh)
		}
	}
}

func TestALargeSiteKeepsEverySetupInBoundedTables(t *testing.T) {
	p := Fit(shippedCatalog(), synthetic(10_000, 3000, 1, manySigners))
	if size := len(encoded(t, p.tables)); size > 200_000 {
		t.Errorf("the browser gets %d bytes", size)
	}
	if a := p.Accuracy(); len(p.series) < 9900 || len(a.Points) > 5*mostFitted || a.Folds != fewFolds || a.Scores[0].Median > 6 {
		t.Errorf("%d series, %d folds, %+v", len(p.series), a.Folds, a.Scores[0])
	}
}

func TestEveryPriorBelongsToAnEffect(t *testing.T) {
	for phase, form := range forms {
		for key := range form.priors {
			if _, kept := form.believed()[key]; !kept {
				t.Errorf("%v: nothing uses the prior %q", Phase(phase), key)
			}
		}
	}
}

func TestNoRunsFallBackOnThePriorsAndSaySo(t *testing.T) {
	empty := Fit(shippedCatalog(), nil)
	c := ask("qwen3-8b", "Q4_K_M", "rtx-3080")
	a, fitted := answer(t, empty, c), answer(t, shipped(), c)
	if !strings.Contains(a.Basis, "stated priors") || a.Decode.Low > fitted.Decode.Value || a.Decode.High < fitted.Decode.Value {
		t.Errorf("%+v, %q; fitted %+v", a.Decode, a.Basis, fitted.Decode)
	}
	if points := empty.Accuracy().Points; len(points) != 0 {
		t.Errorf("%d points", len(points))
	}
}

func TestARestoredFitAnswersAlike(t *testing.T) {
	data, err := shipped().Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	restored, err := Restore(shippedCatalog(), data)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(shipped().series); i += 5 {
		c := shipped().series[i].Case
		c.ask(requests{Prompt: 700, Output: 90, Users: float64(1 + i%3)})
		if got, want := encoded(t, answer(t, restored, c)), encoded(t, answer(t, shipped(), c)); got != want {
			t.Fatalf("got %s\nwant %s", got, want)
		}
	}
}

func BenchmarkFitTenThousand(b *testing.B) {
	runs := synthetic(10_000, 3000, 1, manySigners)
	for b.Loop() {
		Fit(shippedCatalog(), runs).Accuracy()
	}
}
