package config

import (
	"regexp"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit/catalogtest"
)

func TestWhatSetsAConfigurationApart(t *testing.T) {
	cat := catalogtest.Builtin(t)
	resolver := NewResolver(cat)
	keyWith := func(key, value string) string {
		r := &run.Run{
			Model:    run.Model{Name: "Llama 3.1 8B", Quantization: "Q4_K_M"},
			Hardware: run.Hardware{Device: "RTX 5070"},
			Runtime:  run.Runtime{Name: "llama.cpp", Backend: "CUDA"},
		}
		if err := r.Set(key, value); err != nil {
			t.Fatal(err)
		}
		return resolver.Resolve(r).Key
	}
	base := keyWith("notes", "")
	if base != "llama-3-1-8b-q4-k-m-rtx-5070-llama-cpp-3debdef1cc" {
		t.Errorf("the key is an address, and changed to %s", base)
	}
	for _, c := range []struct {
		key, value string
		same       bool
	}{
		{"hardware.device", "NVIDIA GeForce RTX 5070", true},
		{"hardware.device", "rtx-5070", true},
		{"hardware.memory_gb", "11.6", true},
		{"model.quantization", "q4_k_m", true},
		{"runtime.name", "LLAMA.CPP", true},
		{"runtime.version", "b1", true},
		{"runtime.speculative", "none", true},
		{"runtime.kv_cache", "F16", true},
		{"runtime.gpu_layers", "99", true},
		{"hardware.device", "RTX 5070 Laptop GPU", false},
		{"hardware.count", "2", false},
		{"hardware.memory_gb", "24", false},
		{"hardware.cpu_offload", "true", false},
		{"runtime.gpu_layers", "20", false},
		{"runtime.speculative", "MTP-2", false},
		{"runtime.kv_cache", "q8_0", false},
		{"runtime.flash_attention", "on", false},
		{"runtime.backend", "Vulkan", false},
	} {
		if same := keyWith(c.key, c.value) == base; same != c.same {
			t.Errorf("%s = %s: same configuration is %v", c.key, c.value, same)
		}
	}
}

func TestUnlikeCardsAreAConfigurationOfTheirOwn(t *testing.T) {
	resolver := NewResolver(catalogtest.Builtin(t))
	on := func(device string, count int) *Config {
		return resolver.Resolve(&run.Run{Hardware: run.Hardware{Device: device, Count: count}})
	}
	mixed := on("rtx-3090 + rtx-3060", 2)
	if mixed.DeviceFacts != nil || mixed.Hardware() != "RTX 3060 + RTX 3090" || mixed.Key != on("RTX 3060 12GB+3090", 1).Key || mixed.Key == on("RTX 3090", 2).Key {
		t.Errorf("got %q: %+v", mixed.Hardware(), mixed)
	}
	if on("RTX 3090 + RTX 3090", 1).Key != on("RTX 3090", 2).Key || on("Ryzen AI Max+ 395", 1).Mixed || on("2x 3090 + 3060 12GB", 1).Count != 3 {
		t.Error("only unlike cards are a mixed set, and all of them count")
	}
}

func TestSlugsAreSafeAndKeepNamesApart(t *testing.T) {
	safe := regexp.MustCompile(`^[a-z0-9][a-z0-9-]{9,59}$`)
	rapid.Check(t, func(t *rapid.T) {
		if slug := Slug(rapid.String().Draw(t, "name")); !safe.MatchString(slug) {
			t.Fatalf("got %q", slug)
		}
	})
	if Slug("My  GPU") != Slug("my-gpu") || Slug("昇腾") == Slug("寒武纪") || Slug("A+") == Slug("A") {
		t.Error("slugs must follow names, apart from case and separators")
	}
}
