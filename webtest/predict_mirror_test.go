package webtest

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/audit/audittest"
	"speedsheet/internal/browsertest"
	"speedsheet/internal/catalog"
	"speedsheet/internal/modelconfig"
	"speedsheet/internal/predict"
	"speedsheet/internal/testenv"
)

// asJSON returns a value as a script would see it.
func asJSON[T any](t *testing.T, value any) (decoded T) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &decoded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// wantSamePredictions asks the page each vector's case, and compares every other field.
func wantSamePredictions(t *testing.T, p *browsertest.Page, vectors []map[string]any) {
	t.Helper()
	var cases []any
	for _, vector := range vectors {
		cases = append(cases, vector["case"])
	}
	p.Do(`window.mirror = Predictor.from(PredictorData)`)
	got := browsertest.Eval[[]map[string]any](p, string(asJSON[json.RawMessage](t, cases))+`.map((c) => ({...mirror.predict(c).prediction, case: c}))`)
	if len(got) != len(vectors) || len(got) == 0 {
		t.Fatalf("%d answers to %d cases", len(got), len(vectors))
	}
	for i, vector := range vectors {
		for field, want := range vector {
			if !reflect.DeepEqual(got[i][field], want) {
				t.Fatalf("%v: %s is %v in the page, and %v in Go", vector["case"], field, got[i][field], want)
			}
		}
	}
}

func TestThePagePassesThePredictorsVectors(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testenv.Root(t), "internal/predict/testdata/vectors.json"))
	if err != nil {
		t.Fatal(err)
	}
	p := browsertest.Open(t, browsertest.Disk(buildSite(t, audittest.New(t).Dir())), "predict/index.html")
	p.WantText("#caveats", "stated priors")
	wantSamePredictions(t, p, asJSON[[]map[string]any](t, json.RawMessage(data)))
}

func TestThePageAndGoAgreeOnRandomCases(t *testing.T) {
	files := os.DirFS(testenv.Root(t))
	cat, err := catalog.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	report, err := audit.Check(files, cat, audit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	runs := report.Accepted().Current()
	predictor, random := predict.Fit(cat, runs), rand.New(rand.NewPCG(3, 4))
	word := func(words ...string) string { return words[random.IntN(len(words))] }
	number := func(numbers ...int) int { return numbers[random.IntN(len(numbers))] }
	var vectors []*predict.Prediction
	for range 600 {
		a, problems := predictor.Predict(predict.Case{
			Model: cat.Models[random.IntN(len(cat.Models))], Device: cat.Devices[random.IntN(len(cat.Devices))],
			Quantization: cat.Quantizations[random.IntN(len(cat.Quantizations))],
			Count:        number(1, 1, 1, 2, 8), MemoryGB: float64(number(0, 0, 512)), UBatch: number(0, 0, 256),
			Runtime: word("", "", "", "vLLM", "Ollama", "MLX", "other"), RuntimeVersion: word("", "", "b2824", "b6000"),
			Backend: word("", "", "", "Vulkan", "CUDA"), FlashAttention: word("", "on", "off"), KVCache: word("", "q8_0", "f16/q4_0"),
			PromptTokens: float64(number(0, 1, 512, 30000)), OutputTokens: float64(number(1, 128, 4000)), ContextDepth: float64(number(0, 0, 9000)),
			Concurrency: number(1, 1, 2, 40), Load: word(predict.Steady, predict.Batch),
		})
		if problems != nil {
			t.Fatal(problems)
		}
		vectors = append(vectors, a)
	}
	for _, r := range runs[:min(len(runs), 400)] {
		if a, ok := predictor.Result(r, 0); ok {
			vectors = append(vectors, a)
		}
	}
	wantSamePredictions(t, openShipped(t, "predict/index.html"), asJSON[[]map[string]any](t, vectors))
}

func TestThePageAndGoReadConfigsAlike(t *testing.T) {
	p := openShipped(t, "predict/index.html")
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(t), "internal/modelconfig/testdata/*.json"))
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		model, err := modelconfig.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		want := asJSON[map[string]any](t, model)
		for fact, got := range browsertest.Eval[map[string]any](p, `ModelConfig.parse(`+string(asJSON[json.RawMessage](t, string(data)))+`).facts`) {
			if got != want[fact] {
				t.Errorf("%s: %s is %v in the page, and %v in Go", filepath.Base(path), fact, got, want[fact])
			}
		}
	}
}
