package hfconfig

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"speedsheet"
	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
	"speedsheet/internal/testkit"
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
	c, err := catalog.Load(speedsheet.Builtin)
	if err != nil {
		t.Fatal(err)
	}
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
		if err != nil || problems != nil {
			t.Fatalf("%s: %v %v", id, err, problems)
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
		`{"is_encoder_decoder": true}`:                          "encoder-decoder",
		`{"num_hidden_layers": -3}`:                             "num_hidden_layers",
		`{"n_layer": 3, "n_embd": "wide", "limit": [Infinity]}`: "hidden_size",
		strings.Repeat(" ", MaxBytes+1):                         "larger than",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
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
