package webtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/predict"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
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

// question is what a reader asks, with nothing filled in or looked up.
type question map[string]any

func randomQuestions(cat *catalog.Catalog, count int) (questions []question) {
	random := rand.New(rand.NewPCG(3, 4))
	spelling := func(names ...string) string { return names[random.IntN(len(names))] }
	optional := []struct {
		field  string
		values []any
	}{
		{"count", []any{2, 8}}, {"memory_gb", []any{512}}, {"ubatch", []any{256}},
		{"runtime", []any{"vllm 0.21", "ollama", "mlx-lm", "LM Studio", "llama-server", "other"}}, {"runtime_version", []any{"b2824", "b6000", "8e672ef"}},
		{"backend", []any{"Vulkan (RADV)", "cuda", "HIP", "BLAS", "other"}}, {"flash_attention", []any{"on", "OFF"}}, {"kv_cache", []any{"Q8_0", "f16/q4_0"}},
		{"prompt_tokens", []any{0, 1, 30000}}, {"output_tokens", []any{1, 4000}}, {"context_depth", []any{9000}},
		{"bits", []any{8, 16}}, {"tensor_parallel", []any{1, 2}}, {"interconnect", []any{"PCIe 4.0", "NVLink bridge"}}, {"speculative", []any{"none", "MTP"}},
		{"statistic", []any{"mean", "P99", "single"}}, {"ram_gb", []any{16, 128}}, {"ram", []any{"ddr4-3200-2ch"}}, {"gpu_layers", []any{10, 99}}, {"cpu_moe_layers", []any{20}},
		{"concurrency", []any{2, 40}}, {"load", []any{predict.Steady, predict.Batch}},
	}
	for range count {
		m, d, z := cat.Models[random.IntN(len(cat.Models))], cat.Devices[random.IntN(len(cat.Devices))], cat.Quantizations[random.IntN(len(cat.Quantizations))]
		q := question{
			"model": spelling(m.ID, m.Name, "owner/"+m.ID+"-GGUF"), "device": spelling(d.ID, d.Name, fmt.Sprintf("%s %vGB", d.ShortName, d.MemoryGB)),
			"quantization": spelling(z.ID, strings.ToLower(z.ID), "", ""),
		}
		for _, o := range optional {
			if random.IntN(6) == 0 {
				q[o.field] = o.values[random.IntN(len(o.values))]
			}
		}
		questions = append(questions, q)
	}
	return questions
}

// answerInGo returns nil for a question that is refused.
func answerInGo(t *testing.T, cat *catalog.Catalog, predictor *predict.Predictor, q question) map[string]any {
	c := predict.Case{Count: 1, Concurrency: 1, PromptTokens: predict.UsualPrompt, OutputTokens: predict.UsualOutput}
	if err := json.Unmarshal(asJSON[json.RawMessage](t, q), &c); err != nil {
		t.Fatal(err)
	}
	if c.Resolve(cat, asJSON[predict.Names](t, q)) != nil {
		return nil
	}
	prediction, _ := predictor.Predict(c)
	return asJSON[map[string]any](t, prediction)
}

func TestThePageAndGoAnswerRawQuestionsAlike(t *testing.T) {
	empty := audittest.New(t).Dir()
	for root, built := range map[string]string{testkit.Root(t): shippedSite(t), empty: buildSite(t, empty)} {
		cat, err := catalog.Load(os.DirFS(root))
		if err != nil {
			t.Fatal(err)
		}
		report, err := audit.Check(os.DirFS(root), cat, audit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		predictor, questions := predict.Fit(cat, report.Accepted().Current()), randomQuestions(cat, 400)
		// Near a setup's own runs the answer takes another way.
		for i := 0; i < len(report.Entries); i += 4 {
			r, q := report.Entries[i], question{}
			q["model"], q["device"], q["quantization"], q["count"], q["runtime"] = r.Model.Name, r.Hardware.Device, r.Model.Quantization, r.Hardware.Count, r.Runtime.Name
			q["prompt_tokens"], q["concurrency"] = []float64{r.Results[0].PromptTokens, 3000}[i/4%2], []int{1, r.Results[len(r.Results)-1].Concurrency, 12}[i/4%3]
			questions = append(questions, q)
		}
		p := browsertest.Open(t, browsertest.Disk(built), "guides/index.html")
		expose(t, p, "Estimates", "lib/estimator.js")
		answers := browsertest.Eval[[]map[string]any](p, `async (questions) => {
			return (await Promise.all(questions.map(Estimates.ask))).map(({prediction: a}) => a &&
				{...a, case: {...a.case, notes: undefined, model: a.case.model.id, device: a.case.device.id, quantization: a.case.quantization.id}});
		}`, questions)
		answered := 0
		for i, q := range questions {
			want := answerInGo(t, cat, predictor, q)
			if (want == nil) != (answers[i] == nil) {
				t.Fatalf("%v: the page gives %v, and Go %v", q, answers[i], want)
			} else if want == nil {
				continue
			}
			answered++
			// Go leaves out of a case what is not stated.
			maps.DeleteFunc(answers[i]["case"].(map[string]any), func(field string, value any) bool {
				return want["case"].(map[string]any)[field] == nil && (value == "" || value == 0.0)
			})
			for field := range want {
				if !reflect.DeepEqual(answers[i][field], want[field]) {
					t.Errorf("%v: %s is %v in the page, and %v in Go", q, field, answers[i][field], want[field])
				}
			}
		}
		if answered < len(questions)/2 {
			t.Errorf("only %d of %d questions were answered", answered, len(questions))
		}
	}
}
