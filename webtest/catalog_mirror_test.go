package webtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"speedsheet/internal/catalog"
	"speedsheet/internal/catalog/hfconfig"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/browsertest"
)

func TestThePageAndGoSuggestTheSameNames(t *testing.T) {
	cat, err := catalog.Load(os.DirFS(testkit.Root(t)))
	if err != nil {
		t.Fatal(err)
	}
	p := openShipped(t, "predict/index.html")
	expose(t, p, "Names", "estimate/names.js")
	for _, name := range []string{"4t", "M4 Max", "rtx 3009", "NVIDIA h10", "qwen3", "lama-3.1-8b", "q4km", "Q4_", "", "nothing like it"} {
		got := browsertest.Eval[[][]string](p, `(name) => {
			const names = Names.from(PredictorData);
			return [names.nearDevices, names.nearModels, names.nearQuantizations].map((near) => near(name).map((entry) => entry.id));
		}`, name)
		if want := [][]string{cat.NearDevices(name), cat.NearModels(name), cat.NearQuantizations(name)}; !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%q suggests %v in the page, and %v in Go", name, got, want)
		}
	}
}

func TestThePageAndGoReadConfigsAlike(t *testing.T) {
	p := openShipped(t, "predict/index.html")
	expose(t, p, "ModelConfig", "estimate/hfconfig.js")
	paths := testkit.Glob(t, testkit.Root(t), "internal/catalog/hfconfig/testdata/*.json")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		model, err := hfconfig.Parse(data)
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
