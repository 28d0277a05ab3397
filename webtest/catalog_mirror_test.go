package webtest

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/catalog"
	"speedsheet/internal/catalog/hfconfig"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/testkit/catalogtest"
)

// blankPage serves the tests that need a module and no site.
func blankPage(t testing.TB) *browsertest.Page {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte(`<!doctype html><title>Blank</title><link rel="icon" href="data:,">`), 0o644); err != nil {
		t.Fatal(err)
	}
	return browsertest.Open(t, browsertest.Loopback(t, dir), "index.html")
}

// namesPage has the built-in catalog as `catalog`, and its resolver as `names`.
func namesPage(t testing.TB) (*browsertest.Page, *catalog.Catalog) {
	t.Helper()
	cat := catalogtest.Builtin(t)
	p := blankPage(t)
	expose(t, p, "Names", "estimate/names.js")
	p.Do(`(data) => { globalThis.catalog = data; globalThis.names = Names.from(data); }`, cat.Script())
	return p, cat
}

// reading lists all that the resolver makes of a text, as readingInPage does.
func reading(cat *catalog.Catalog, text string) string {
	machine, model := cat.FindMachine(text), cat.FindModel(text)
	devices := func(list ...*catalog.Device) (ids string) {
		for _, d := range list {
			if d != nil {
				ids += d.ID + " "
			}
		}
		return ids
	}
	models := func(list ...*catalog.Model) (ids string) {
		for _, m := range list {
			if m != nil {
				ids += m.ID + " "
			}
		}
		return ids
	}
	storage := func(q *catalog.Quantization) string {
		if q == nil {
			return ""
		}
		return fmt.Sprintf("%s,%s,%v,%v,%v", q.ID, q.Family, q.BitsPerWeight, q.OutputBits, q.Assumed)
	}
	runtime := ""
	if r := cat.Runtime(text); r != nil {
		runtime = r.ID
	}
	return fmt.Sprint([]any{
		devices(machine.Device), machine.Count, machine.MemoryGB, machine.RAMGB, devices(machine.RAM), devices(machine.Candidates...), devices(cat.Device(text)),
		models(model.Model), model.FineTune, storage(model.Quantization), models(model.Candidates...), models(cat.Model(text)),
		storage(cat.QuantizationOrWidth(text)), strings.Join(cat.NearQuantizations(text), ","), runtime, cat.KVBits(text),
		cat.BuildDate("llama.cpp", text), cat.BuildDate("vLLM", text),
	})
}

const readingInPage = `(texts) => texts.map((text) => {
	const machine = names.findMachine(text), model = names.findModel(text);
	const ids = (...list) => list.filter(Boolean).map((entry) => entry.id + " ").join("");
	const storage = (q) => q ? [q.id, q.family, q.bits_per_weight, q.output_bits, q.assumed ?? false].join() : "";
	return "[" + [
		ids(machine.device), machine.count, machine.memoryGB, machine.ramGB, ids(machine.ram), ids(...machine.candidates), ids(names.device(text)),
		ids(model.model), model.fineTune, storage(model.quantization), ids(...model.candidates), ids(names.model(text)),
		storage(names.quantizationOrWidth(text)), names.nearQuantizations(text).map((q) => q.id).join(), names.runtime(text)?.id ?? "", names.kvBits(text),
		names.buildDate("llama.cpp", text), names.buildDate("vLLM", text),
	].join(" ") + "]";
})`

func wantSameReadings(t *testing.T, texts []string) {
	t.Helper()
	p, cat := namesPage(t)
	for i, got := range browsertest.Eval[[]string](p, readingInPage, texts) {
		if want := reading(cat, texts[i]); got != want {
			t.Errorf("%q reads\n%s in the page, and\n%s in Go", texts[i], got, want)
		}
	}
}

func TestThePageAndGoReadNamesAlike(t *testing.T) {
	texts := []string{
		"", " ", "4t", "q4km", "Q4_", "nothing like it", "constructor", "$& 3090 x2", "昇腾 910B", "EXL2-4.65bpw", "exl3 3.5", "UD-IQ2_XS", "MLX-7bit", "W4A8", "nf4",
		"vLLM 0.21", "llama.cpp (b9000)", "q8_0/q4_0", "fp8_e4m3", "f16/what", "b8000", "b99999", "8e672ef", "0.22.1", "b10013 (a4ce2595c)",
	}
	for _, path := range testkit.Glob(t, testkit.Root(t), "internal/catalog/testdata/*.txt") {
		data, _ := os.ReadFile(path)
		for line := range strings.Lines(string(data)) {
			text, _, _ := strings.Cut(line, " =>")
			texts = append(texts, text, text[:len(text)*2/3])
		}
	}
	wantSameReadings(t, texts)
}

func TestThePageAndGoReadPublicNamesAlike(t *testing.T) {
	data, _ := os.ReadFile(testkit.Samples(t, "catalog/names.csv"))
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, row := range rows[1:] {
		texts = append(texts, row[1])
	}
	wantSameReadings(t, texts)
}

func TestUnfinishedWordsFindTheRightEntries(t *testing.T) {
	p, _ := namesPage(t)
	for text, want := range map[string]string{ // every hit must match
		"llama": `^model .*(llama|nemotron)`, "llamma": `^model .*(llama|nemotron)`, "llama 2 7b": `^model llama-2-7b$`, "llama.cp": `^runtime llama.cpp$`,
		"m4 max": `^device m4-max`, "macbook": `^device m\d`, "409": `^device rtx-4090`, "4x3090": `^device rtx-3090$`,
		"qwen moe": `^model qwen.*(a\d|next)`, "Q4_K_M": `^quantization (UD-)?Q4_K_M$`, "gpt oss": `^model gpt-oss`, "qwen3 cod": `^model qwen3`,
	} {
		hits := browsertest.Eval[[]string](p, `(text) => names.search(text).map(({kind, entry}) => kind + " " + entry.id)`, text)
		if len(hits) == 0 || slices.ContainsFunc(hits, func(hit string) bool { return !regexp.MustCompile(want).MatchString(hit) }) {
			t.Errorf("%q finds %v, want only %s", text, hits, want)
		}
	}
}

func BenchmarkNamesInThePage(b *testing.B) {
	p, cat := namesPage(b)
	var times []float64
	for b.Loop() {
		times = browsertest.Eval[[]float64](p, `(text) => {
			const start = performance.now(), fresh = Names.from(catalog);
			fresh.search("qwen 3090 x");
			const built = performance.now();
			for (let i = 1; i <= text.length; i++) fresh.search(text.slice(0, i));
			return [built - start, (performance.now() - built) / text.length];
		}`, "2x rtx 3060 12gb qwen3 coder 30b")
	}
	b.ReportMetric(times[0], "ms/indexes")
	b.ReportMetric(times[1], "ms/keystroke")
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zipped).Encode(cat.Script()), zipped.Close()); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(packed.Len())/1000, "KB-gzipped")
}

func TestThePageAndGoReadConfigsAlike(t *testing.T) {
	wantSameFacts(t, testkit.Glob(t, testkit.Root(t), "internal/catalog/hfconfig/testdata/*.json"))
	p := blankPage(t)
	expose(t, p, "ModelConfig", "estimate/hfconfig.js")
	for _, odd := range []string{`"layer_types": ["hyena", 1]`, `"layer_types": ["conv"]`, `"num_experts": 8`, `"kv_reuse": [1], "block_configs": [{}], "per_layer_config": {"1": {}}`} {
		text := `{"num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4, "vocab_size": 100, ` + odd + `}`
		model, err := hfconfig.Parse([]byte(text))
		if err != nil {
			model.Note = err.Error()
		}
		if got := browsertest.Eval[string](p, `(text) => ModelConfig.parse(text).fault ?? ModelConfig.parse(text).warning`, text); got != model.Note || got == "" {
			t.Errorf("%s: the page says %q, and Go %q", odd, got, model.Note)
		}
	}
}

func TestThePageAndGoReadPublicConfigsAlike(t *testing.T) {
	wantSameFacts(t, testkit.Glob(t, testkit.Samples(t, "model-configs"), "*.json"))
}

func wantSameFacts(t *testing.T, paths []string) {
	t.Helper()
	p := blankPage(t)
	expose(t, p, "ModelConfig", "estimate/hfconfig.js")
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
