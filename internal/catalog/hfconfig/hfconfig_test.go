package hfconfig

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/catalogtest"
)

// samples are configs cut down to the keys that matter, named by catalog id.
func samples(t testing.TB) map[string][]byte {
	t.Helper()
	all := map[string][]byte{}
	paths := testkit.Glob(t, "testdata/*.json")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[strings.TrimSuffix(filepath.Base(path), ".json")] = data
	}
	if len(all) == 0 {
		t.Fatal("no samples")
	}
	return all
}

func TestAConfigGivesTheCatalogsFacts(t *testing.T) {
	c := catalogtest.Builtin(t)
	facts := func(m *catalog.Model) map[string]float64 {
		w := physics.WeightsOf(m, c.Quantization("Q8_0"), 0)
		return map[string]float64{
			"parameters": m.TotalParamsB, "file": w.FileBytes(), "bytes per token": w.StepBytes(1),
			"KV values": physics.KVValues(m, 20000), "state": physics.StateBytes(m), "attention": physics.AttentionFLOPs(m, 0, 9000),
		}
	}
	for id, data := range samples(t) {
		parsed, err := Parse(data)
		m, problems := catalog.DescribeModel(parsed, nil)
		if err != nil || problems != nil || parsed.Note != "" {
			t.Fatalf("%s: %v %v %s", id, err, problems, parsed.Note)
		}
		for name, want := range facts(c.Model(id)) {
			if got := facts(m)[name]; math.Abs(got-want) > 0.03*want {
				t.Errorf("%s: %s = %v, want %v", id, name, got, want)
			}
		}
	}
}

func TestFaultsSayWhatIsMissing(t *testing.T) {
	for text, want := range map[string]string{
		``: "not a JSON object", `null`: "not a JSON object", `[1]`: "not a JSON object",
		`{"is_encoder_decoder": true}`:                              "encoder-decoder",
		`{"num_hidden_layers": -3}`:                                 "num_hidden_layers",
		`{"n_layer": 3, "n_embd": "wide", "limit": [Infinity]}`:     "hidden_size",
		`{` + small + `"layer_types": ["full_attention", "hyena"]}`: `holds "hyena"`,
		`{` + small + `"layer_types": ["full_attention"]}`:          "lists 1 layers of 2",
		`{` + small + `"num_experts": 8}`:                           "num_experts_per_tok",
		strings.Repeat(" ", MaxBytes+1):                             "larger than",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

const small = `"num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4, "vocab_size": 100, `

func TestKeysThatAreNotUnderstoodAreNamed(t *testing.T) {
	m, err := Parse([]byte(`{` + small + `"num_kv_shared_layers": 1, "attention_bias": true, "zero_expert_num": 0, "per_layer_config": {"0": {"head_dim": 8}},` + strings.Repeat(" ", 4<<20) + `"a": 1}`))
	if err != nil || !strings.HasSuffix(m.Note, ": num_kv_shared_layers, per_layer_config.") {
		t.Errorf("got %q, %v", m.Note, err)
	}
}

func TestUnusualPublicConfigsGiveTheCatalogsFacts(t *testing.T) {
	c := catalogtest.Builtin(t)
	for _, path := range testkit.Glob(t, testkit.Samples(t, "model-configs"), "*.json") {
		data, _ := os.ReadFile(path)
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		got, err := Parse(data)
		want := c.FindModel(name).Model
		if err != nil || got.Note != "" || want == nil {
			t.Errorf("%s: %v %s", name, err, got.Note)
			continue
		}
		for fact, pair := range map[string][2]float64{
			"parameters": {got.TotalParamsB, cmp.Or(want.TextParamsB, want.TotalParamsB)}, "KV values": {physics.KVValues(&got, 131072), physics.KVValues(want, 131072)},
			"full layers": {float64(got.FullLayers), float64(want.FullLayers)}, "experts per token": {float64(got.ExpertsPerToken), float64(want.ExpertsPerToken)},
			"state": {physics.StateBytes(&got), physics.StateBytes(want)},
		} {
			if math.Abs(pair[0]-pair[1]) > 0.005*pair[1] {
				t.Errorf("%s: %s = %v, want %v", name, fact, pair[0], pair[1])
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := Parse(data)
		if m, problems := catalog.DescribeModel(parsed, nil); err == nil && problems == nil {
			w := physics.WeightsOf(m, &catalog.Quantization{BitsPerWeight: 8}, 0)
			if bytes := w.StepBytes(1); !(bytes > 0) || math.IsInf(bytes, 0) || physics.KVValues(m, 100) < 0 {
				t.Errorf("accepted %+v", m)
			}
		}
	})
}
