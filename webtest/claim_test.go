package webtest

import (
	"maps"
	"net/url"
	"strings"
	"testing"

	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
)

func TestClaimVerdicts(t *testing.T) {
	t.Parallel()
	p := openSite(t, siteWithDoubts(t))
	ask(p, "claim/index.html")
	const setup = "Llama 3.1 8B Q4_K_M on a 3090, "
	for claim, want := range map[string]string{
		setup + "124 output tokens per second":                            "124 tok/s is plausible.",
		setup + "1,000 tok/s":                                             "it is another figure",
		setup + "decode 185 tok/s":                                        "higher than expected",
		setup + "decode 20 tok/s":                                         "believable, and lower than expected",
		setup + "90 tok/s at 128k context":                                "only set to that size",
		setup + "110 tok/s with a 100k token prompt":                      "100,000 tokens in",
		setup + "400 tok/s, not using speculative decoding":               "is impossible",
		setup + "1,000,000 tok/s with MTP":                                "is impossible",
		setup + "3 300 tok/s":                                             "3,300 tok/s is impossible",
		setup + "prefill 900,000 tok/s, cached prompt":                    "the prompt was cached",
		"Llama 3.1 8B on a 3090, 900 tok/s total":                         "total is",
		"Llama 3.1 8B on a 3090, 45 tok/s":                                "lower than expected",
		"Llama 3.3 70B Q4_K_M on 2 RTX 3090: 16 tok/s":                    "on 2× RTX 3090 gives",
		"Llama 3.3 70B Q4_K_M on an RTX 3060: 6 tok/s":                    "does not fit",
		"a 3090 gives 120 tok/s and a 4090 gives 150 tok/s with Qwen3-8B": "No single speed",
	} {
		p.Type("#claim", claim)
		wantVerdict(p, want)
	}
	ask(p, "claim/index.html?model=Llama+3.1+8B&device=RTX+3090&quantization=Q4_K_M&runtime=llama.cpp&decode=120&prompt=512&output=128"+
		"&users=1&count=1&cache=cold&sampling=greedy&warmup=none&statistic=mean&samples=5")
	wantVerdict(p, "is plausible.")
	p.WantText("#answer", "all 10 items", "The nearest run", "decode 120 tok/s")

	// A correction outlives edits of the text and a reload, until the text names another.
	const text = "Qwen3-8B at 70 tok/s on my M4 Max"
	ask(p, "claim/index.html?claim="+url.QueryEscape(text))
	wantVerdict(p, "Which machine is “M4 Max”?")
	p.Click("#verdict button")
	p.Reload()
	p.Wait(isAnswered)
	p.Type("#claim", text+", capped at 60 W")
	wantVerdict(p, "on M4 Max (")
	p.WantText("#read", "model Qwen3-8B", "(your correction)")
	p.WantText("#unread", "“60 W”")
	p.SetView(browsertest.View{Width: 375})
	wantSoundAnswer(t, p)
	wantAccessible(t, p)
	p.Type("#claim", "Qwen3-8B at 70 tok/s on my 4090")
	wantVerdict(p, "on RTX 4090")
}

func openSentenceReader(t *testing.T) *browsertest.Page {
	t.Helper()
	p := openSite(t, audittest.New(t))
	ask(p, "claim/index.html")
	expose(t, p, "Sentence", "advice/sentence.js")
	p.Do(`void (window.readSentence = Sentence.reader(Estimator))`)
	return p
}

func TestClaimReadsOnlyWhatIsPlainlyStated(t *testing.T) {
	t.Parallel()
	p := openSentenceReader(t)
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
		"30-35 t/s":                          "speed=32.5",
		"120+ tok/s":                         "speed=120",
		"7.5 ms per token":                   "decode=133",
		"I get **42** tok/s on a __4090__":   "speed=42|device=RTX 4090",
		"3 300 tok/s":                        "speed=3300",
		"RTX 3090 120 tok/s":                 "device=RTX 3090|speed=120",
		"8x H100 SXM, SGLang, FP8":           "count=8|device=H100 SXM|runtime=SGLang|quantization=FP8",
		"8x H100":                            "count=8|device=H100",
		"on 2 RTX 3090":                      "count=2|device=RTX 3090",
		"a 3090 with Vulkan":                 "device=RTX 3090|backend=Vulkan",
		"3090 x2":                            "count=2|device=RTX 3090",
		"two A100 80GB":                      "count=2|device=A100 80GB",
		"60 tok/s at 128k context":           "speed=60|depth=128000",
		"with a 100k token prompt":           "prompt=100000",
		"I'm not using speculative decoding": "speculative=0",
		"MTP is off, TTFT 250 ms":            "speculative=0|wait=0.25",
		"gpt-oss-120b on a 3060 with 64GB RAM and a Ryzen 9 7950X, 18 t/s": "model=GPT-OSS 120B|device=RTX 3060|ram=64|speed=18",
		"qwen3 30b a3b q4 on DGX Spark: ~80tps in LM Studio":               "model=Qwen3-30B-A3B|quantization=q4|device=DGX Spark (GB10)|speed=80|runtime=LM Studio",
		"Gemma 3 27B 4-bit AWQ on a 7900 XTX":                              "model=Gemma 3 27B|quantization=AWQ|device=RX 7900 XTX",
		"up to 200 tok/s":                                                  "speed=200|statistic=best",
		"2x3090 with llama3.3:70b gives 17 tps":                            "count=2|device=RTX 3090|model=Llama 3.3 70B|speed=17",
		"dual 3090s":                                                       "count=2|device=RTX 3090",
		"a 3090 Ti":                                                        "device=RTX 3090 Ti",
		"RTX 4090 Laptop":                                                  "device=RTX 4090 Laptop",
		"RTX 3060 8GB":                                                     "device=RTX 3060 8GB",
		"unsloth/Qwen3-8B-GGUF Q4_K_M with a q8_0 KV cache":                "model=Qwen3-8B|quantization=Q4_K_M|kv_cache=q8_0",
		"Qwen3-8B-Q4_K_M.gguf":                                             "model=Qwen3-8B|quantization=Q4_K_M",
		"DeepSeek-R1-0528-Qwen3-8B":                                        "model=DeepSeek-R1-0528-Qwen3-8B",
		"Phi-4-multimodal":                                                 "model=Phi-4-multimodal",
		"Qwen3-17B at 4-bit":                                               "model=Qwen3-17B|quantization=4-bit",
		"Qwen3-8B beats Qwen3-14B":                                         "",
		"a 30k-token prompt, 500 output tokens, temperature 0.7":           "prompt=30000|output=500|sampling=temperature 0.7",
		"no speculative decoding, no warm-up, median over 10 runs":         "speculative=0|warmup=none|statistic=median|samples=10",
		"I mean it takes half the time, 2x faster, in total 5 seconds":     "",
		"prefill took 300 ms, decode 45 tok/s, generation of 200 tokens":   "decode=45",
		"It cost me 3090 dollars":                                          "",
	} {
		want := map[string]string{}
		for field := range strings.SplitSeq(fields, "|") {
			if name, value, ok := strings.Cut(field, "="); ok {
				want[name] = value
			}
		}
		if got := browsertest.Eval[map[string]string](p, `text => readSentence(text).stated`, text); !maps.Equal(got, want) {
			t.Errorf("%q reads as %v, want %v", text, got, want)
		}
	}
}

// Seeded jumbles of a claim's parts never throw, and no number comes from nowhere.
func TestClaimReadingSurvivesJumbles(t *testing.T) {
	t.Parallel()
	p := openSentenceReader(t)
	faults := browsertest.Eval[[]string](p, `(() => {
		const parts = ["7", "135", "3,300", "tok/s", "prefill", "decode", "RTX", "3090", "x", "Qwen3-8B", "users", "-", ",", "\n", "(", "😀", "\0", "constructor", "in", "out", "total"];
		let seed = 1;
		const next = n => (seed = (seed * 48271) % 2147483647) % n;
		const faults = [];
		for (let i = 0; i < 300; i++) {
			const text = Array.from({length: 1 + next(14)}, () => parts[next(parts.length)]).join(" ");
			const {stated} = readSentence(text);
			for (const name of ["speed", "prefill", "decode", "aggregate", "users", "prompt", "output", "count"]) {
				if (stated[name] && !/^(7|135|3300|3090)(135)*$/.test(stated[name]) && !text.includes("-")) faults.push(JSON.stringify(text) + ": " + name + "=" + stated[name]);
			}
		}
		return faults;
	})()`)
	for _, fault := range faults {
		t.Error(fault)
	}
}
