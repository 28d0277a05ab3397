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
		{"concurrency", []any{2, 40}}, {"load", []any{predict.Steady, predict.Batch}},
	}
	for range count {
		m, d, z := cat.Models[random.IntN(len(cat.Models))], cat.Devices[random.IntN(len(cat.Devices))], cat.Quantizations[random.IntN(len(cat.Quantizations))]
		q := question{
			"model": spelling(m.ID, m.Name, "owner/"+m.ID+"-GGUF"), "device": spelling(d.ID, d.Name, fmt.Sprintf("%s %vGB", d.ShortName, d.MemoryGB)),
			"quantization": spelling(z.ID, strings.ToLower(z.ID)),
		}
		for _, o := range optional {
			if random.IntN(3) == 0 {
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
		predictor, questions := predict.Fit(cat, report.Accepted().Current()), randomQuestions(cat, 500)
		for _, r := range report.Entries {
			questions = append(questions, question{"model": r.Model.Name, "device": r.Hardware.Device, "quantization": r.Model.Quantization, "runtime": r.Runtime.Name})
		}
		p := browsertest.Open(t, browsertest.Disk(built), "predict/index.html")
		expose(t, p, "Predictor", "estimate/prediction.js")
		answers := browsertest.Eval[[]map[string]any](p, `(questions) => {
			const predictor = Predictor.from(PredictorData);
			return questions.map((q) => predictor.predict(q).prediction).map((a) => a &&
				{...a, case: {...a.case, model: a.case.model.id, device: a.case.device.id, quantization: a.case.quantization.id}});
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
					t.Fatalf("%v: %s is %v in the page, and %v in Go", q, field, answers[i][field], want[field])
				}
			}
		}
		if answered < len(questions)/2 {
			t.Errorf("only %d of %d questions were answered", answered, len(questions))
		}
	}
}
