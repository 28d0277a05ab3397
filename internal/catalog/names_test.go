package catalog

import (
	"slices"
	"testing"

	"speedsheet"
)

func builtin(t testing.TB) *Catalog {
	t.Helper()
	c, err := Load(speedsheet.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDeviceNamesMatchWholeOrNotAtAll(t *testing.T) {
	c := builtin(t)
	for name, want := range map[string]string{
		"NVIDIA GeForce RTX 3090":                    "rtx-3090",
		" rtx3090 ":                                  "rtx-3090",
		"RTX 3090 Ti":                                "rtx-3090-ti",
		"RTX 3090 (24 GB)":                           "rtx-3090",
		"RTX 4060 Ti 16GB":                           "rtx-4060-ti",
		"NVIDIA H100 80GB HBM3":                      "h100-sxm",
		"NVIDIA A100-SXM4-80GB":                      "a100-sxm-80gb",
		"AMD Radeon RX 7900 XTX (RADV NAVI31)":       "rx-7900-xtx",
		"Intel(R) Arc(TM) B580 Graphics":             "arc-b580",
		"Radeon 8060S Graphics":                      "strix-halo",
		"Apple M4 Max (40-core GPU)":                 "m4-max-40c",
		"NVIDIA GeForce RTX 5070 Laptop GPU":         "rtx-5070-laptop",
		"RTX 3080 20GB":                              "",
		"AMD Ryzen 9 7940HS w/ Radeon 780M Graphics": "",
		"AMD Radeon Graphics":                        "",
		"Apple M4 Max":                               "",
		"H100":                                       "",
		"":                                           "",
	} {
		got := ""
		if device := c.Device(name); device != nil {
			got = device.ID
		}
		if got != want {
			t.Errorf("Device(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestModelNamesSeeThroughPackaging(t *testing.T) {
	c := builtin(t)
	for name, want := range map[string]string{
		"meta-llama/Llama-3.1-8B-Instruct":       "llama-3.1-8b",
		"Meta-Llama-3.1-8B-Instruct-Q4_K_M.gguf": "llama-3.1-8b",
		"llama3.1:8b-instruct-q4_K_M":            "llama-3.1-8b",
		"llama3:8b":                              "llama-3-8b",
		"unsloth/Qwen3-30B-A3B-UD-Q4_K_XL":       "qwen3-30b-a3b",
		"gpt-oss:20b":                            "gpt-oss-20b",
		"google/gemma-3-4b-it":                   "gemma-3-4b",
		"HuggingFaceTB/SmolLM2-135M-Instruct":    "smollm2-135m",
		"Qwen3-17B":                              "",
		"Gemma 34B":                              "",
		"Qwen3-8B-pruned":                        "",
		"instruct":                               "",
	} {
		got := ""
		if model := c.Model(name); model != nil {
			got = model.ID
		}
		if got != want {
			t.Errorf("Model(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestUnknownNamesGetNearMatches(t *testing.T) {
	c := builtin(t)
	if got := c.NearDevices("Apple M4 Max"); !slices.Equal(got, []string{"m4-max-32c", "m4-max-40c"}) {
		t.Errorf("near M4 Max: %v", got)
	}
	if got := c.NearModels("lama-3.1-8b"); len(got) == 0 || got[0] != "llama-3.1-8b" {
		t.Errorf("near lama-3.1-8b: %v", got)
	}
	if got := c.NearQuantizations("q4_k_"); !slices.Contains(got, "Q4_K_M") {
		t.Errorf("near q4_k: %v", got)
	}
}
