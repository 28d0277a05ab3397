package catalog_test

import (
	"bytes"
	"encoding/csv"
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
	"speedsheet/internal/testkit/catalogtest"
	"speedsheet/internal/testkit/scripttest"
)

// namesPage has the built-in catalog as `catalog`, and its resolver as `names`.
func namesPage(t testing.TB) (*scripttest.Script, *catalog.Catalog) {
	t.Helper()
	cat := catalogtest.Builtin(t)
	p := scripttest.Load(t, "Names", "names/resolver.js")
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
	for i, got := range scripttest.Eval[[]string](p, readingInPage, texts) {
		if want := reading(cat, texts[i]); got != want {
			t.Errorf("%q reads\n%s in the script, and\n%s in Go", texts[i], got, want)
		}
	}
}

func TestTheScriptAndGoReadNamesAlike(t *testing.T) {
	texts := []string{
		"", " ", "4t", "q4km", "Q4_", "nothing like it", "constructor", "$& 3090 x2", "昇腾 910B", "EXL2-4.65bpw", "exl3 3.5", "UD-IQ2_XS", "MLX-7bit", "W4A8", "nf4",
		"vLLM 0.21", "llama.cpp (b9000)", "q8_0/q4_0", "fp8_e4m3", "f16/what", "b8000", "b99999", "8e672ef", "0.22.1", "b10013 (a4ce2595c)",
	}
	for _, path := range testkit.Glob(t, testkit.Root(t), "internal/catalog/testdata/*.txt") {
		data, _ := os.ReadFile(path)
		for i, line := range strings.Split(string(data), "\n") {
			text, _, _ := strings.Cut(line, " =>")
			if texts = append(texts, text); i%4 == 0 {
				texts = append(texts, text[:len(text)*2/3])
			}
		}
	}
	wantSameReadings(t, texts)
}

func TestTheScriptAndGoReadPublicNamesAlike(t *testing.T) {
	data, _ := os.ReadFile(testkit.Samples(t, "catalog/names.csv"))
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	// A name takes goja a tenth of a second, so a sample stands for all.
	for i := 1; i < len(rows); i += 4 {
		texts = append(texts, rows[i][1])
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
		hits := scripttest.Eval[[]string](p, `(text) => names.search(text).map(({kind, entry}) => kind + " " + entry.id)`, text)
		if len(hits) == 0 || slices.ContainsFunc(hits, func(hit string) bool { return !regexp.MustCompile(want).MatchString(hit) }) {
			t.Errorf("%q finds %v, want only %s", text, hits, want)
		}
	}
}

func TestTheScriptAndGoReadConfigsAlike(t *testing.T) {
	wantSameFacts(t, testkit.Glob(t, testkit.Root(t), "internal/catalog/hfconfig/testdata/*.json"))
	p := scripttest.Load(t, "ModelConfig", "names/hfconfig.js")
	for _, odd := range []string{`"layer_types": ["hyena", 1]`, `"layer_types": ["conv"]`, `"num_experts": 8`, `"kv_reuse": [1], "block_configs": [{}], "per_layer_config": {"1": {}}`} {
		text := `{"num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4, "vocab_size": 100, ` + odd + `}`
		model, err := hfconfig.Parse([]byte(text))
		if err != nil {
			model.Note = err.Error()
		}
		if got := scripttest.Eval[string](p, `(text) => ModelConfig.parse(text).fault ?? ModelConfig.parse(text).warning`, text); got != model.Note || got == "" {
			t.Errorf("%s: the page says %q, and Go %q", odd, got, model.Note)
		}
	}
}

func TestTheScriptAndGoReadPublicConfigsAlike(t *testing.T) {
	wantSameFacts(t, testkit.Glob(t, testkit.Samples(t, "model-configs"), "*.json"))
}

func wantSameFacts(t *testing.T, paths []string) {
	t.Helper()
	p := scripttest.Load(t, "ModelConfig", "names/hfconfig.js")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		model, err := hfconfig.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		want := scripttest.AsJSON[map[string]any](t, model)
		for fact, got := range scripttest.Eval[map[string]any](p, `(text) => ModelConfig.parse(text).facts`, string(data)) {
			if got != want[fact] {
				t.Errorf("%s: %s is %v in the script, and %v in Go", filepath.Base(path), fact, got, want[fact])
			}
		}
	}
}
