package advice_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/testkit/catalogtest"
	"speedsheet/internal/testkit/scripttest"
)

func sentenceReader(t *testing.T) func(text string) map[string]string {
	t.Helper()
	s := scripttest.Load(t, "Sentence", "advice/sentence.js")
	s.Also("Names", "names/resolver.js")
	s.Do(`tables => void (globalThis.read = Sentence.reader({tables, names: Names.from(tables)}))`, catalogtest.Builtin(t).Script())
	return func(text string) map[string]string {
		return scripttest.Eval[map[string]string](s, `text => read(text).stated`, text)
	}
}

func TestASentenceIsReadOnlyForWhatItPlainlyStates(t *testing.T) {
	t.Parallel()
	read := sentenceReader(t)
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
		"30-35 t/s":                            "speed=32.5",
		"120+ tok/s":                           "speed=120",
		"7.5 ms per token":                     "decode=133",
		"I get **42** tok/s on a __4090__":     "speed=42|device=RTX 4090",
		"3 300 tok/s":                          "speed=3300",
		"RTX 3090 120 tok/s":                   "device=RTX 3090|speed=120",
		"8x H100 SXM, SGLang, FP8":             "count=8|device=H100 SXM|runtime=SGLang|quantization=FP8",
		"8x H100":                              "count=8|device=H100",
		"on 2 RTX 3090":                        "count=2|device=RTX 3090",
		"a 3090 with Vulkan":                   "device=RTX 3090|backend=Vulkan",
		"on 3060 + 3090 at 80 tok/s":           "device=RTX 3060 + RTX 3090|speed=80",
		"on 3090+3060":                         "device=RTX 3090 + RTX 3060",
		"2x 3090 plus a 5060 Ti 8GB":           "device=2x RTX 3090 + 5060 Ti 8GB",
		"RTX 3090 + Ryzen 9 7950X + 64 GB RAM": "device=RTX 3090|ram=64",
		"3090 x2":                              "count=2|device=RTX 3090",
		"two A100 80GB":                        "count=2|device=A100 80GB",
		"60 tok/s at 128k context":             "speed=60|depth=128000|window=128000",
		"with a 100k token prompt":             "prompt=100000",
		"I'm not using speculative decoding":   "speculative=0",
		"MTP is off, TTFT 250 ms":              "speculative=0|wait=0.25",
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
		"my 3060 does 12t/s":                                               "device=RTX 3060|speed=12",
		"M4 Max (40-core), 60 tok/s":                                       "device=M4 Max (40-core)|speed=60",
		"the 30B coder":                                                    "model=Qwen3-Coder-30B-A3B",
		"five RTX 4090s":                                                   "count=5|device=RTX 4090",
		"3.300 tok/s prefill, 41.237 tok/s decode":                         "prefill=3300|decode=41.237",
		"qwen3 30B coder":                                                  "model=Qwen3-Coder-30B-A3B",
		"Qwen3-8B, unquantized":                                            "model=Qwen3-8B|quantization=16-bit",
		"batch size 512":                                                   "ubatch=512",
		"vLLM at batch size 128":                                           "runtime=vLLM|users=128",
		"Would speculative decoding help?":                                 "speculative=0",
		"should I turn on MTP":                                             "speculative=0",
		"speculative decoding with MTP-2":                                  "speculative=MTP-2",
		"a 128k context window":                                            "window=128000",
		"num_ctx 32768, with 20k tokens filled":                            "window=32768|depth=20000",
		"Windows 11, ReBAR is on, 100% GPU":                                "system=Windows|rebar=on|offload=0",
		"-fa on -c 8192 --jinja 30 tok/s":                                  "flags=-fa on -c 8192 --jinja|speed=30",
		"It cost me 3090 dollars":                                          "",
	} {
		want := map[string]string{}
		for field := range strings.SplitSeq(fields, "|") {
			if name, value, ok := strings.Cut(field, "="); ok {
				want[name] = value
			}
		}
		if got := read(text); !maps.Equal(got, want) {
			t.Errorf("%q reads as %v, want %v", text, got, want)
		}
	}
}

func TestNoNumberComesFromNowhereInAJumble(t *testing.T) {
	t.Parallel()
	read := sentenceReader(t)
	parts := []string{"7", "135", "3,300", "tok/s", "prefill", "decode", "RTX", "3090", "x", "Qwen3-8B", "users", ",", "\n", "(", "😀", "\x00", "constructor", "in", "out", "total"}
	jumbles := rapid.SliceOfN(rapid.SampledFrom(parts), 1, 14)
	for seed := range 100 {
		text := strings.Join(jumbles.Example(seed), " ")
		stated := read(text)
		for _, name := range []string{"speed", "prefill", "decode", "aggregate", "users", "prompt", "output", "count"} {
			// A space may group thousands, as in "7 135".
			if !slices.Contains([]string{"", "7", "3300", "3090"}, strings.ReplaceAll(stated[name], "135", "")) {
				t.Errorf("%q gives %s=%s", text, name, stated[name])
			}
		}
	}
}
