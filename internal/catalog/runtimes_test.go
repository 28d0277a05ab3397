package catalog

import (
	"bytes"
	"encoding/csv"
	"io/fs"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"speedsheet"
	"speedsheet/internal/testkit"
)

func TestRuntimesAreKnownThroughSpellingsAndVersions(t *testing.T) {
	for _, c := range []*Catalog{builtin(t), {}} {
		for name, want := range map[string]string{"vLLM 0.21": "vllm", "vllm-mlx": "vllm-mlx", "llama-server (b9000)": "llama.cpp", "MLX_LM": "mlx", "ExLlama V3": "exllamav3", "llama": ""} {
			if r := c.Runtime(name); r == nil && want != "" || r != nil && r.ID != want {
				t.Errorf("%q is %v, want %q", name, r, want)
			}
		}
	}
}

func TestBuildsAreDatedOnlyBetweenKnownOnes(t *testing.T) {
	c, err := loadFile(BuildsFile, "runtime,version,date\nllama.cpp,b2000,2024-01-01\nLLAMA.CPP,b3000,2024/01/11\nllama.cpp,8e672ef,2023-11-21\nvllm,0.9,2025-05-01\nvllm,0.11.0,2025-05-21\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range [][3]string{
		{"llama.cpp", "b2500", "2024-01-06"}, {"llama-server", "2500 (abcdef1)", "2024-01-06"}, {"llama.cpp", "8e672efe", "2023-11-21"},
		{"llama.cpp", "b3001", ""}, {"llama.cpp", "b250007", ""}, {"llama.cpp", "0.3.16", ""}, {"vLLM", "v0.10.0rc1", "2025-05-11"}, {"Ollama", "b2500", ""},
	} {
		if got := c.BuildDate(row[0], row[1]); got != row[2] {
			t.Errorf("%s %s is dated %q, want %q", row[0], row[1], got, row[2])
		}
	}
}

func TestANameThatStatesItsWidthIsAssumed(t *testing.T) {
	c := builtin(t)
	for name, want := range map[string]Quantization{
		"EXL3-3.5bpw": {Family: "exl", BitsPerWeight: 3.5}, "INT3": {Family: "int4", BitsPerWeight: 3.2}, "MLX-7bit": {Family: "mlx", BitsPerWeight: 7.5},
		"UD-IQ2_XS": {Family: "i-quant", BitsPerWeight: 2.38}, "W4A8": {Family: "int4", BitsPerWeight: 4.2}, "MXFP8": {Family: "fp8", BitsPerWeight: 8},
	} {
		if q := c.QuantizationOrWidth(name); q == nil || !q.Assumed || q.Family != want.Family || q.BitsPerWeight != want.BitsPerWeight || c.Quantization(name) != nil {
			t.Errorf("%s is %+v", name, q)
		}
	}
	if c.QuantizationOrWidth("best") != nil || c.QuantizationOrWidth("0bit") != nil || c.QuantizationOrWidth("Q4_K_M").Assumed {
		t.Error("only a stated width is assumed")
	}
}

func TestAFirstReleaseCatalogGetsTheBuiltinFiles(t *testing.T) {
	site := fstest.MapFS{}
	for _, path := range []string{ModelsFile, QuantizationsFile} {
		data, _ := fs.ReadFile(speedsheet.Builtin, path)
		site[path] = &fstest.MapFile{Data: data}
	}
	c, err := Load(site)
	if err != nil {
		t.Fatal(err)
	}
	if size := c.FileSize(c.Model("nemotron-3-nano-30b-a3b"), c.Quantization("Q4_K_M")); size < 22.5 || size > 23.2 {
		t.Errorf("Nemotron 3 Nano Q4_K_M is %v GiB", size)
	}
	if c.KVBits("Q8_0/q4_0") != 6.5 || c.KVBits("f16/what") != 0 || c.IsUnrated("AMD EPYC VM, 2 cores") || !builtin(t).IsUnrated("amd epyc vm, 2 cores") {
		t.Error("KV types are built in, and unrated devices are the site's own")
	}
}

func TestEveryNameInThePublishedFiguresIsCovered(t *testing.T) {
	c := builtin(t)
	covered := map[string]func(string) bool{
		"quantization": func(name string) bool { return c.Quantization(name) != nil },
		"runtime":      func(name string) bool { return c.Runtime(name) != nil },
		"kv_cache":     func(name string) bool { return name == "" || name == "unknown" || c.KVBits(name) > 0 },
	}
	for _, path := range testkit.Glob(t, testkit.Samples(t, "figures"), "*results.csv") {
		data, _ := os.ReadFile(path)
		rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for column, isCovered := range covered {
			at := slices.Index(rows[0], column)
			for _, row := range rows[1:] {
				if !isCovered(row[at]) {
					t.Fatalf("%s %q is not in the catalog", column, row[at])
				}
			}
		}
	}
}
