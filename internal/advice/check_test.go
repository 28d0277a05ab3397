package advice_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/advice"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/shippedtest"
)

func TestVerdictsAndTheirLikeliestCauses(t *testing.T) {
	t.Parallel()
	advisor := shippedAdvisor(t)
	const llama = "Llama 3.1 8B Q4_K_M on a 3090, "
	for _, c := range []struct{ sentence, command, verdict, cause, never string }{
		{llama + "124 tok/s", "", "normal", "", ""},
		{llama + "124 tok/s with a 128k context window, batch size 512. Would MTP help?", "", "normal", "", ""},
		{llama + "124 tok/s at 64k context", "", "normal", "", ""},
		{"Llama 3.1 8B unquantized on a 3090, 48 tok/s", "", "normal", "", ""},
		{llama + "550 tok/s", "", "faster", "It is a total over many users", ""},
		{llama + "400 tok/s for one user, without speculation", "", "impossible", "", ""},
		{llama + "90,000 tok/s", "", "impossible", "", ""},
		{"Llama 3.3 70B Q4_K_M on an RTX 3060, 500 tok/s", "", "impossible", "", ""},
		{"Llama 3.3 70B on a 3090, 0.2 tok/s", "", "slower", "Too much of the model is in RAM", ""},
		{llama + "70 tok/s", "", "slower", "The context is deeper", ""},
		{llama + "120 tok/s, TTFT 9 s", "", "slower", "The model was still loading", ""},
		{llama + "8 users, TTFT 30 s", "", "slower", "Requests are queueing", ""},
		{"20 tok/s on a 3090", "llama-server -m Qwen3-8B-Q4_K_M.gguf -ngl 20", "slower", "Part of the model is running on the CPU", ""},
		{"20 tok/s decode and 900 prefill on a 3090", "llama-server -m Qwen3-8B-Q4_K_M.gguf -ngl 99 -fa on -ub 2048", "slower", "", "-ngl|-fa|-ub"},
		{"Qwen3-8B Q4_K_M on 3060 + 3090, 80 tok/s", "", "normal", "A slower card", ""},
		{"80 tok/s on 3090 + 3060", "llama-server -m Qwen3-8B-Q4_K_M.gguf -ngl 99", "normal", "A slower card", ""},
		{"130 tok/s on 3090 + 3060", "llama-server -m Qwen3-8B-Q4_K_M.gguf -ngl 99 -ts 1,0", "normal", "", "-ts|-sm"},
		{"20 tok/s on a 3090", "rm -rf 'x", "unknown", "", ""},

		// These follow public reports whose cause was found.
		{"Qwen3.8-27B UD-Q4_K_XL on a 7900 XTX, Vulkan, Linux, all layers on the card: 13.89 decode, 850 prefill", "", "slower", "Resizable BAR", "-ngl|for Vulkan"},
		{"Qwen3.8-27B UD-Q4_K_XL on 2x RTX 5060 Ti 16GB, llama.cpp, q4_0 cache: 22.1 decode, 927 prefill", "", "normal", "The cards take turns", "-sm row"},
		{"Qwen3.6-35B-A3B in Ollama on a 3090 gives 25 tok/s", "", "slower", "Ollama's default context", ""},
		{"Gemma 3 27B Q4_0 on a 3090 in Ollama, 13 tok/s, 11%/89% CPU/GPU", "", "slower", "Part of the model is running on the CPU", "Slow kernels"},
		{"34.2 decode, 41.5 prefill with a 2k prompt on an RTX 5090 Laptop", "llama-server -m Qwen3.8-27B-UD-Q4_K_XL.gguf -c 262144 -fa on -ctk q5_0 -ctv q5_0", "slower", "That cache type", "-fa on|-ub"},
		{"Qwen3.8-27B UD-Q3_K_XL on an M4 10-core 24 GB, llama.cpp, MTP with drafts of 2, 5.75 tok/s", "", "normal", "The drafts cost more", ""},
		{"Qwen3.8-27B IQ4_XS on a 7900 XTX, Vulkan, Linux, ReBAR on, 16.8 tok/s", "", "slower", "Other programs|Part of the model", "Resizable"},
		{"Qwen3.8-27B Q4_K_M on a 4090, Windows, 100% GPU, 9 tok/s", "", "slower", "The driver spills", ""},
		{"Llama 3.1 8B AWQ on a 3090 in vLLM with --quantization awq, 23 tok/s", "", "slower", "The flag forces a slow kernel", ""},
	} {
		answer, err := advisor.CheckSentence(c.sentence, c.command)
		if err != nil {
			t.Fatal(err)
		}
		first := append(answer.Causes, advice.Cause{})[0].Cause
		startsWith := func(cause string) bool { return strings.HasPrefix(first, cause) }
		isAdvised := func(words string) bool { return words != "" && strings.Contains(fmt.Sprint(answer.Causes), words) }
		if answer.Verdict != c.verdict || !slices.ContainsFunc(strings.Split(c.cause, "|"), startsWith) || slices.ContainsFunc(strings.Split(c.never, "|"), isAdvised) {
			t.Errorf("%s\n%s %q\n%v", c.sentence, answer.Answer, answer.Details, answer.Causes)
		}
	}
}

// Each setup's highest figures are quoted as a forum would: without their users, lengths or speculation.
// A lower figure of the same sentence can be no less possible.
func TestNoResultOfTheSiteIsCalledImpossible(t *testing.T) {
	t.Parallel()
	highest := map[string]map[run.Metric]float64{}
	for _, config := range pool.Configs(shippedtest.Runs()) {
		if config.ModelFacts == nil || config.DeviceFacts == nil || config.QuantizationFacts == nil {
			continue
		}
		setup := fmt.Sprintf("%s|%s|%s|%d", config.ModelFacts.ID, config.QuantizationFacts.ID, config.DeviceFacts.ID, config.Count)
		if highest[setup] == nil {
			highest[setup] = map[run.Metric]float64{}
		}
		for _, e := range config.Entries {
			for _, result := range e.Results {
				for _, metric := range []run.Metric{run.Decode, run.Aggregate, run.Prefill} {
					if metric != run.Prefill || !e.IsCached(&result) {
						highest[setup][metric] = max(highest[setup][metric], result.Value(metric))
					}
				}
			}
		}
	}
	advisor, judged := shippedAdvisor(t), 0
	for _, setup := range slices.Sorted(maps.Keys(highest)) {
		names, figures := strings.Split(setup, "|"), highest[setup]
		stated := map[string]string{"model": names[0], "quantization": names[1], "device": names[2], "count": names[3]}
		for name, value := range map[string]float64{"speed": max(figures[run.Decode], figures[run.Aggregate]), "decode": figures[run.Decode], "aggregate": figures[run.Aggregate], "prefill": figures[run.Prefill]} {
			if value > 0 {
				stated[name] = numfmt.Exact(numfmt.Round(value, 4))
			}
		}
		checked, err := advice.Call[advice.Checked](advisor, "check", stated)
		if err != nil || checked.Verdict == "impossible" {
			t.Errorf("%v: %v %+v", stated, err, checked.Findings)
		}
		judged += len(checked.Findings)
	}
	if t.Logf("%d figures of %d setups", judged, len(highest)); judged < len(highest) {
		t.Error("too few were judged")
	}
}
