package verdict

import (
	"strings"
	"sync"
	"testing"

	"speedsheet/internal/predict"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/testkit/catalogtest"
)

func measured(t *testing.T, decode, prefill float64, facts ...string) *run.Run {
	t.Helper()
	r := &run.Run{Results: []run.Result{
		{PromptTokens: 512, OutputTokens: 128, Concurrency: 8, Statistic: run.Mean, DecodeTPS: decode / 3},
		{PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Statistic: run.Mean, DecodeTPS: decode, PrefillTPS: prefill},
	}}
	usual := []string{"model.name=llama-3.1-8b", "model.quantization=Q4_K_M", "hardware.device=NVIDIA GeForce RTX 3090", "runtime.name=llama.cpp"}
	for _, fact := range append(usual, facts...) {
		key, value, _ := strings.Cut(fact, "=")
		if err := r.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

// judge knows one peer, at 120 and 4,000 tok/s, and slower with Vulkan.
func judge(t *testing.T) Judge {
	t.Helper()
	cat := catalogtest.Builtin(t)
	peer := measured(t, 120, 4000, "signer=peer", "date=2026-12-01", "runtime.backend=CUDA")
	vulkan := measured(t, 82, 3000, "signer=peer", "date=2026-12-01", "runtime.backend=Vulkan")
	return Judge{cat, sync.OnceValues(func() (*predict.Predictor, error) {
		resolve := config.NewResolver(cat).Resolve
		return predict.Fit(cat, []*config.Resolved{{Run: peer, ID: "0123456789ab", Config: resolve(peer)}, {Run: vulkan, ID: "ba9876543210", Config: resolve(vulkan)}}), nil
	})}
}

func TestStandingsAndCauses(t *testing.T) {
	j := judge(t)
	for _, test := range []struct {
		run  *run.Run
		want []string
	}{
		{measured(t, 112, 3900), []string{"Verdict: normal", "120 tok/s at 512 in, 128 out (peer, run 0123456789ab)", "decode 112 tok/s at 512 in, 128 out: normal"}},
		{measured(t, 12, 300), []string{"Verdict: slow", "runs on the CPU", "-ngl 999"}},
		{measured(t, 70, 3000, "runtime.gpu_layers=28"), []string{"Verdict: slow", "though it should fit", "-ngl 999"}},
		{measured(t, 12, 300, "runtime.name=Ollama", "hardware.cpu_offload=true"), []string{"Verdict: slow", "ollama ps"}},
		{measured(t, 118, 1500), []string{"Verdict: slow", "decode 118 tok/s is normal", "prefill lacks compute", "-ub 2048"}},
		{measured(t, 80, 3900, "runtime.backend=Vulkan"), []string{"Verdict: slow", "the Vulkan backend", "a build for CUDA"}},
		{measured(t, 260, 4000, "runtime.speculative=draft model"), []string{"Verdict: fast", "speculative decoding (draft model)"}},
		{measured(t, 0.2, 0, "model.name=llama-3.3-70b"), []string{"Verdict: slow", "does not fit", "Try: with llama.cpp, -ngl "}},
		{measured(t, 8, 0, "model.name=llama-3.3-70b"), []string{"Verdict: fast", "faster RAM"}},
		{measured(t, 50, 0, "hardware.device=Abacus"), []string{`No verdict: the catalog has no "Abacus"`, "decode 50.0 tok/s at 512 in"}},
		{measured(t, 0, 0), []string{"No verdict: the run states no decode"}},
	} {
		text := j.Of(test.run).Text("")
		for _, want := range test.want {
			if !strings.Contains(text, want) {
				t.Errorf("%q is not in:\n%s", want, text)
			}
		}
	}
}

func TestLinkNamesTheSetupAndItsFigures(t *testing.T) {
	link := judge(t).Of(measured(t, 61.5, 3900, "hardware.count=2")).Link("https://example.org/")
	if want := "https://example.org/diagnose/index.html?count=2&decode=61.5&device=rtx-3090&model=llama-3.1-8b&output=128&prefill=3900&prompt=512&quantization=Q4_K_M&runtime=llama.cpp"; link != want {
		t.Errorf("got %s", link)
	}
}
