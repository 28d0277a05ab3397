package estimate_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/testkit/scripttest"
	"speedsheet/internal/testkit/shippedtest"
)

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
		{"bits", []any{8, 16}}, {"tensor_parallel", []any{1, 2}}, {"interconnect", []any{"PCIe 4.0", "NVLink bridge"}}, {"speculative", []any{"none", "MTP", "eagle3-4", "DFlash", "ngram", "draft"}},
		{"statistic", []any{"mean", "P99", "single"}}, {"ram_gb", []any{16, 128}}, {"ram", []any{"ddr4-3200-2ch"}}, {"gpu_layers", []any{10, 99}}, {"cpu_moe_layers", []any{20}},
		{"prompt_kind", []any{"code", "Prose"}}, {"acceptance_rate", []any{0.6}}, {"server_context", []any{512, 65536}}, {"slots", []any{1, 4}}, {"gpu_memory_utilization", []any{0.8}},
		{"concurrency", []any{2, 40}}, {"load", []any{estimate.Steady, estimate.Batch}},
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

func TestTheTwinsAnswerRawQuestionsAlike(t *testing.T) {
	cat := shippedtest.Catalog()
	questions := randomQuestions(cat, 150)
	compareTwins(t, fit.New(cat, nil).Estimator, questions[:40])
	// Near a setup's own runs the answer takes another way.
	for i := 0; i < len(shippedtest.Runs()); i += 19 {
		r, q := shippedtest.Runs()[i], question{}
		q["model"], q["device"], q["quantization"], q["count"], q["runtime"] = r.Model.Name, r.Hardware.Device, r.Model.Quantization, r.Hardware.Count, r.Runtime.Name
		q["prompt_tokens"], q["concurrency"] = []float64{r.Results[0].PromptTokens, 3000}[i%2], []int{1, r.Results[len(r.Results)-1].Concurrency, 12}[i%3]
		q["backend"], q["runtime_version"] = r.Runtime.Backend, []string{"", "", r.Runtime.Version, ""}[i%4]
		questions = append(questions, q)
	}
	for i, c := range everydayCases(cat) {
		if i%23 == 0 {
			questions = append(questions, c.Whole())
		}
	}
	for _, typed := range typedCommands {
		questions = append(questions, question{"device": typed.device, "command": typed.line})
	}
	compareTwins(t, shippedtest.Fit().Estimator, questions)
}

func compareTwins(t *testing.T, p *estimate.Estimator, questions []question) {
	script := scripttest.Load(t, "Twin", "estimate/estimator.js")
	script.Do(`(tables, files) => {
		globalThis.known = new Twin.Estimator(tables);
		for (const kind in files) for (const id in files[kind]) known.receive(kind, id, files[kind][id]);
	}`, p.Script(), p.SeriesFiles())
	answered := 0
	for _, q := range questions {
		got := scripttest.Eval[map[string]any](script, `(question) => {
			const {prediction: a} = known.explain(question);
			return a && {...a, case: {...a.case, notes: a.case.notes.length ? a.case.notes : undefined, unknownFlags: undefined, pinned: undefined, fills: undefined, refusal: undefined, model: a.case.model.id, device: a.case.device.id, quantization: a.case.quantization.id}};
		}`, q)
		var want map[string]any
		if c, problems, _ := estimate.ReadQuestion(p.Catalog(), scripttest.AsJSON[json.RawMessage](t, q)); problems == nil {
			if a, _ := p.Explain(c); a != nil {
				want = scripttest.AsJSON[map[string]any](t, a)
				want["case"] = scripttest.AsJSON[any](t, a.Case.Whole())
				answered++
			}
		}
		if (want == nil) != (got == nil) {
			t.Fatalf("%v: the script gives %v, and Go %v", q, got, want)
		}
		for field := range want {
			if !reflect.DeepEqual(got[field], want[field]) {
				t.Errorf("%v: %s differs:\n%s", q, field, diff.Diff("script", indented(got[field]), "Go", indented(want[field])))
			}
		}
	}
	if answered < len(questions)/2 {
		t.Errorf("only %d of %d questions were answered", answered, len(questions))
	}
}

func indented(value any) []byte {
	data, _ := json.MarshalIndent(value, "", " ")
	return append(data, '\n')
}
