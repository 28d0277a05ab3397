package webtest

import (
	"maps"
	"net/url"
	"strings"
	"testing"

	"speedsheet/internal/testkit/browsertest"
)

func TestClaimJudgesTheWorkedCase(t *testing.T) {
	t.Parallel()
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "claim/index.html")
		p.Type("#claim", "Qwen2.5-Coder-7B on an RTX 3090: 3,300 prefill, 135 decode")
		wantVerdict(p, "Plausible at 4 bits, but no run: quantization, runtime, lengths, concurrency and statistic are missing.", "2 of the 10")
		wantRow(t, p, "135 tok/s", "plausible", "impossible", "ceiling")
		p.WantText("#meanings", "10,000-token prompt waits about 3.03 s")
		p.WantText("#answer", "The nearest runs", "on RTX 3090", "How long was the prompt?")

		p.Type("#quantization", "F16")
		p.Type("#prefill", "")
		p.Reload()
		wantVerdict(p, "Beyond the physical ceiling", "3 of the 10")
		if prefill := p.Value("#prefill"); prefill != "" {
			t.Errorf("the shared address lost a correction: prefill is %q", prefill)
		}
		wantSoundAnswer(t, p)
	})
}

func TestClaimVerdicts(t *testing.T) {
	t.Parallel()
	p := openShipped(t, "claim/index.html?claim=124+tok/s")
	wantVerdict(p, "can't be judged", "0 of the 10")
	p.WantText("#meanings", "as prefill", "93.0 words a second, 8.06 ms between tokens", "500 tokens take 4.03 s", "each gets about 15.5 tok/s")
	for claim, want := range map[string]string{
		"Llama 3.1 8B Q4_K_M does 1,000 tok/s on a 3090":                                                                                  "Impossible as one user's decode speed; possible",
		"Llama 3.1 8B Q4_K_M on a 3090, decode 190 tok/s":                                                                                 "Higher than expected, though under the ceiling",
		"Llama 3.1 8B Q4_K_M on a 3090, decode 20 tok/s":                                                                                  "Believable, and lower than expected",
		"Llama 3.1 8B Q4_K_M on a 3090, decode 300 tok/s, speculative":                                                                    "speculation or a cached prompt may explain",
		"Llama 3.3 70B Q8_0 on an RTX 3060: decode 2 tok/s":                                                                               "would not fit",
		"a 3090 gives 120 tok/s and a 4090 gives 150 tok/s with Qwen3-8B":                                                                 "more than one speed and device",
		"Llama 2 7B Q4_0, 3090, llama.cpp, decode 160 tok/s, 512 in / 128 out, 1 user, cold cache, greedy, after warm-up, mean of 5 runs": "Plausible at Q4_0. It states 10 of the 10",
	} {
		ask(p, "claim/index.html?claim="+url.QueryEscape(claim))
		wantVerdict(p, want)
	}
	ask(p, "claim/index.html?claim=Qwen3-8B+4-bit+at+70+tok/s+on+my+M4+Max")
	p.WantText("#answer", "The catalog has no device “M4 Max”")
	p.Click("#answer button")
	wantVerdict(p, "at 4 bits")
}

func TestClaimReadsOnlyWhatIsPlainlyStated(t *testing.T) {
	t.Parallel()
	p := openShipped(t, "claim/index.html")
	expose(t, p, "ClaimText", "claim/text.js")
	for text, fields := range map[string]string{
		"Qwen2.5-Coder-7B on an RTX 3090: 3,300 prefill, 135 decode": "model=Qwen2.5-Coder-7B|device=RTX 3090|prefill=3300|decode=135",
		"RTX 3090 prefill 3300 decode 135":                           "device=RTX 3090|prefill=3300|decode=135",
		"3300 t/s prompt processing and 135 t/s generation":          "prefill=3300|decode=135",
		"Phi-4 decode: 61.5 tokens per second":                       "model=Phi-4|decode=61.5",
		"pp512 4,030 t/s, tg128 115 t/s":                             "prefill=4030|decode=115|prompt=512|output=128",
		"prompt eval rate: 812.5 tokens/s\neval rate: 41.2 tokens/s": "prefill=812.5|decode=41.2",
		"3090 tok/s": "speed=3090",
		"１２４ tok/s":  "speed=124",
		"12,5 tok/s": "speed=12.5",
		"1.2k tok/s aggregate with 32 concurrent users on vLLM": "aggregate=1200|users=32|runtime=vLLM",
		"8 users at 43 tok/s each, 320 tok/s total":             "users=8|decode=43|aggregate=320",
		"30-40 tok/s":                           "",
		"up to 200 tok/s":                       "speed=200|statistic=best",
		"2x3090 with llama3.3:70b gives 17 tps": "count=2|device=RTX 3090|model=Llama 3.3 70B|speed=17",
		"dual 3090s":                            "count=2|device=RTX 3090",
		"a 3090 Ti":                             "device=RTX 3090 Ti",
		"RTX 4090 Laptop":                       "device=RTX 4090 Laptop",
		"RTX 3060 8GB":                          "device=RTX 3060 8GB",
		"unsloth/Qwen3-8B-GGUF Q4_K_M with a q8_0 KV cache":              "model=Qwen3-8B|quantization=Q4_K_M",
		"Qwen3-8B-Q4_K_M.gguf":                                           "model=Qwen3-8B|quantization=Q4_K_M",
		"DeepSeek-R1-0528-Qwen3-8B":                                      "model=DeepSeek-R1-0528-Qwen3-8B",
		"Phi-4-multimodal":                                               "",
		"Qwen3-17B at 4-bit":                                             "model=Qwen3-17B|quantization=4-bit",
		"Qwen3-8B beats Qwen3-14B":                                       "",
		"a 30k-token prompt, 500 output tokens, temperature 0.7":         "prompt=30000|output=500|sampling=temperature 0.7",
		"no speculative decoding, no warm-up, median over 10 runs":       "warmup=none|statistic=median|samples=10",
		"I mean it takes half the time, 2x faster, in total 5 seconds":   "",
		"prefill took 300 ms, decode 45 tok/s, generation of 200 tokens": "decode=45",
		"It cost me 3090 dollars":                                        "",
	} {
		want := map[string]string{}
		for field := range strings.SplitSeq(fields, "|") {
			if name, value, ok := strings.Cut(field, "="); ok {
				want[name] = value
			}
		}
		if got := browsertest.Eval[map[string]string](p, `text => ClaimText.read(text).stated`, text); !maps.Equal(got, want) {
			t.Errorf("%q reads as %v, want %v", text, got, want)
		}
	}
}

// Seeded jumbles of a claim's parts never throw, and no number comes from nowhere.
func TestClaimReadingSurvivesJumbles(t *testing.T) {
	t.Parallel()
	p := openShipped(t, "claim/index.html")
	expose(t, p, "ClaimText", "claim/text.js")
	faults := browsertest.Eval[[]string](p, `(() => {
		const parts = ["7", "135", "3,300", "tok/s", "prefill", "decode", "RTX", "3090", "x", "Qwen3-8B", "users", "-", ",", "\n", "(", "😀", "\0", "constructor", "in", "out", "total"];
		let seed = 1;
		const next = n => (seed = (seed * 48271) % 2147483647) % n;
		const faults = [];
		for (let i = 0; i < 300; i++) {
			const text = Array.from({length: 1 + next(14)}, () => parts[next(parts.length)]).join(" ");
			const {stated} = ClaimText.read(text);
			for (const name of ["speed", "prefill", "decode", "aggregate", "users", "prompt", "output", "count"]) {
				if (stated[name] && !["7", "135", "3300", "3090"].includes(stated[name])) faults.push(JSON.stringify(text) + ": " + name + "=" + stated[name]);
			}
		}
		return faults;
	})()`)
	for _, fault := range faults {
		t.Error(fault)
	}
}
