package fitcache

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/pool"
	"speedsheet/internal/testkit/audittest"
)

func TestAFitServesOnlyTheFilesThatItRestsOn(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	s := audittest.New(t)
	s.Add("first", audittest.Sample("lab", 120))
	cat := s.Catalog()
	ask := func(p *estimate.Estimator) *estimate.Prediction {
		a, _ := p.Predict(estimate.Case{Model: cat.Model("llama-3.1-8b"), Device: cat.Device("rtx-3090"), PromptTokens: 4000, OutputTokens: 128, Concurrency: 1})
		return a
	}
	fitted, cache := fit.New(cat, pool.Configs(s.Accepted().Entries())), For(s.Files)
	if cache.Load(cat) != nil {
		t.Fatal("an empty cache gave a fit")
	}
	cache.Store(fitted)
	if kept := For(s.Files).Load(cat); kept == nil || !reflect.DeepEqual(ask(kept), ask(fitted.Estimator)) {
		t.Fatal("the kept fit does not answer as the fresh one")
	}

	for _, path := range []string{"runs/lab/first.toml", "trust/signers/lab.toml", "content/catalog/hardware.csv"} {
		original := s.Files[path].Data
		s.Put(path, append(original[:len(original):len(original)], '\n'))
		if For(s.Files).Load(cat) != nil {
			t.Errorf("the fit outlived a change to %s", path)
		}
		s.Put(path, original)
	}

	whole, _ := os.ReadFile(cache.path)
	for _, damaged := range [][]byte{nil, []byte("{}"), []byte("null"), whole[:100], bytes.ReplaceAll(whole, []byte("[0."), []byte("[1."))} {
		if err := os.WriteFile(cache.path, damaged, 0o600); err != nil || cache.Load(cat) != nil {
			t.Errorf("%.40q is no miss: %v", damaged, err)
		}
	}

	for range 2 * kept {
		s.Files["runs/lab/first.toml"].Data = append(s.Files["runs/lab/first.toml"].Data, '\n')
		For(s.Files).Store(fitted)
	}
	if stored, _ := filepath.Glob(filepath.Join(filepath.Dir(cache.path), "*")); len(stored) != kept {
		t.Errorf("%d fits are kept", len(stored))
	}
}
