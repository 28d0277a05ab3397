package importer

import (
	"slices"
	"strings"
	"testing"
)

// Each case names a run and a result, both from 1, and fields that it must
// have. A key with no value must be absent.
var readings = []struct {
	file        string
	run, result int
	want        string
}{
	{"real/llama-bench.md", 1, 5, "model.name=; model.quantization=Q4_0; hardware.device=; runtime.backend=CPU; context_depth=16; decode_tps=9.13; decode_stddev=2.59; samples="},
	{"real/llama-bench.md", 1, 3, "prompt_tokens=8; output_tokens=4; e2e_ms=1081.08; derived=e2e_ms; prefill_tps=; decode_tps="},
	{"real/llama-bench.jsonl", 1, 1, "model.name=SmolLM2-135M-Instruct; hardware.device=AMD EPYC; runtime.gpu_layers=; runtime.version=3c585b3; prefill_tps=11.157069; samples=2; date=2026-12-25"},
	{"written/llama-bench-gpus.md", 1, 2, "model.name=; model.quantization=Q4_K_M; hardware.device=NVIDIA GeForce RTX 3090; hardware.count=2; runtime.version=b6000; decode_tps=115.25"},
	{"written/llama-bench-gpus.md", 2, 1, "hardware.count=1; hardware.cpu_offload=true; runtime.settings.tensor_buft_overrides=ffn_(up|down)=CPU; decode_tps=21.75"},
	{"real/llama-batched-bench.txt", 1, 3, "concurrency=4; statistic=single; prefill_tps=207.27; decode_aggregate_tps=12.54; aggregate_tps=11.1864; decode_tps=3.135; runtime.flash_attention="},
	{"real/llama-batched-bench.jsonl", 1, 2, "concurrency=2; runtime.settings.shared_prompt=1"},
	{"written/llama-sweep-bench.md", 1, 2, "concurrency=1; context_depth=512; decode_tps=62.5; aggregate_tps=; runtime.name="},
	{"real/llama-benchy.json", 1, 3, "prompt_tokens=128; context_depth=0; decode_tps="},
	{"real/llama-benchy.md", 1, 4, "evidence.tool=llama-benchy; method.clock=client; prompt_tokens=64; context_depth=64; prefill_tps=; ttft_ms="},
	{"real/aiperf.json", 1, 1, "model.name=SmolLM2-135M-Instruct; concurrency=2; samples=6; failed=0; tpot_ms=329.676792; decode_tps=3.259083459; aggregate_tps=4.624988813; cached_tokens=24; derived="},
	{"real/aiperf.csv", 1, 10, "concurrency=; statistic=p99; ttft_ms=1916.11; decode_tps="},
	{"real/aiperf-console.txt", 1, 1, "ttft_ms=1115.56; decode_tps=3.26; output_tokens=8"},
	{"written/genai-perf.csv", 1, 1, "evidence.tool=genai-perf; ttft_ms=1146.31; tpot_ms=25; itl_ms=; decode_tps=40; prompt_tokens=3000.05"},
	{"written/genai-perf.json", 1, 1, "evidence.tool=genai-perf; concurrency=4; ttft_ms=1125; decode_tps=40"},
	{"written/genai-perf-sweep.csv", 1, 2, "statistic=p99; output_tokens=100; tpot_ms=21; decode_tps=; aggregate_tps="},
	{"real/guidellm.json", 1, 12, "concurrency=2; prompt_tokens=54; tpot_ms=462.4312861; e2e_ms=7445.083857; aggregate_tps=2.139893327; evidence.tool_version=0.8.1"},
	{"real/llm-speed.json", 1, 1, "hardware.device=AMD EPYC; runtime.name=llama.cpp; statistic=single; prompt_tokens=138; decode_tps=7.313547138; derived=prefill_tps"},
	{"real/ollama-verbose.txt", 1, 1, "prompt_tokens=13; prefill_tps=71.38; output_tokens=12; decode_tps=38.43; cold_start.load_ms=1045.64"},
	{"real/ollama-chat.jsonl", 1, 1, "model.name=smollm2:135m-instruct-q4_0; model.quantization=; decode_tps=43.32855631"},
	{"written/vllm.json", 1, 1, "runtime.name=; model.quantization=; prompt_tokens=1000; output_tokens=250; samples=38; failed=2; decode_tps=50; derived=decode_tps; aggregate_tps=190; request_rate="},
	{"written/vllm.json", 1, 2, "statistic=median; decode_tps=62.5; aggregate_tps=; failed=2"},
	{"written/vllm.json", 1, 3, "statistic=p99; tpot_ms=40; decode_tps="},
	{"written/vllm-console.txt", 1, 1, "model.name=Qwen3-8B; concurrency=2; request_rate=0.125; failed=1; ttft_ms=101.25"},
	{"written/sglang.jsonl", 1, 1, "runtime.name=SGLang; model.quantization=fp8; hardware.count=2; runtime.tensor_parallel=2; concurrency=8; prompt_tokens=500; requested_prompt_tokens=1024"},
	{"written/sglang.jsonl", 2, 1, "runtime.name=; concurrency=; request_rate=2; requested_prompt_tokens=; decode_tps="},
	{"written/sglang-console.txt", 1, 1, "evidence.tool=sglang; concurrency=4; output_tokens=101; decode_tps=50; tpot_ms=; itl_ms=20.05"},
	{"written/llmperf.json", 1, 1, "ttft_ms=1000; decode_tps=50; itl_ms=; tpot_ms=; prompt_tokens=540.5; samples=19; failed=1; date=2026-03-01"},
	{"written/inferencex.json", 1, 1, "hardware.device=H200; hardware.count=2; runtime.tensor_parallel=2; aggregate_tps=780; output_tokens=921; requested_output_tokens=1024; ttft_ms=200"},
	{"written/inferencex.json", 2, 1, "hardware.count=20; aggregate_tps=3200"},
	{"written/mlx-lm.txt", 1, 1, "hardware.device=; concurrency=4; samples=2; decode_aggregate_tps=120; aggregate_tps=71.3924; decode_tps=30"},
	{"real/llama-server.txt", 1, 1, "runtime.name=llama.cpp; prompt_tokens=5; output_tokens=16; concurrency=1; prefill_tps=37.44; decode_tps=31.26"},
	{"real/llama-server.txt", 1, 2, "prompt_tokens=1; context_depth=4; prefill_tps=; decode_tps=31.97"},
	{"real/llama-completion.txt", 1, 1, "output_tokens=16; prefill_tps=49.37; decode_tps=28.73"},
	{"real/llama-cli.txt", 1, 1, "runtime.version=3c585b3; prompt_tokens=; prefill_tps=65.7; decode_tps=32.5"},
	{"written/koboldcpp-console.txt", 1, 1, "model.name=Qwen3-8B; model.quantization=Q6_K; runtime.version=1.90; runtime.backend=CUDA; runtime.flash_attention=true; prompt_tokens=8092; decode_tps=50"},
	{"written/trtllm-bench-streaming.txt", 1, 1, "model.quantization=; hardware.count=4; concurrency=8; aggregate_tps=664.91; decode_tps=100; ttft_ms=200"},
	{"written/trtllm-bench-streaming.txt", 1, 3, "statistic=p99; tpot_ms=14; ttft_ms=420; e2e_ms=1800"},
	{"written/mlx-lm.txt", 2, 1, "statistic=single; prefill_tps=95.25; decode_tps=48.125; hardware.peak_memory_gb=4.612"},
}

func checkFields(t *testing.T, name string, draft *Draft, result int, want string) {
	t.Helper()
	for pair := range strings.SplitSeq(want, "; ") {
		key, value, _ := strings.Cut(pair, "=")
		if got := field(&draft.Run, &draft.Run.Results[result-1], key); got != value && got != value+".0" {
			t.Errorf("%s, result %d: %s is %q, want %q", name, result, key, got, value)
		}
	}
}

func mustRead(t *testing.T, text string) *Import {
	t.Helper()
	imported, err := Read([]byte(text))
	if err != nil {
		t.Fatalf("%v, in:\n%.2000s", err, text)
	}
	return imported
}

func fixture(t *testing.T, name string) string { return string(readFile(t, "testdata/"+name)) }

func TestFiguresAreMappedByFormula(t *testing.T) {
	for _, c := range readings {
		checkFields(t, c.file, mustRead(t, fixture(t, c.file)).Drafts[c.run-1], c.result, c.want)
	}
}

func TestLayoutsSeenInTheWild(t *testing.T) {
	const header = "| model | size | params | backend | test | t/s |\n|--|--|--|--|--|--|\n"
	for text, want := range map[string]string{
		header + "| llama 7B mostly Q4_0 | 3.56 GiB | 6.74 B | Metal | **tg 128** | **60.25 +/- 0.50** | <- best\n":                                                                                                                       "evidence.kind=measured; model.quantization=Q4_0; decode_tps=60.25",
		header + "| qwen3 8B Q4_K - Medium | 9.00 GiB | 8.19 B | CUDA | tg64@pp128 | 60.25 Â± 0.50 |\n":                                                                                                                                   "model.quantization=; runtime.name=ik_llama.cpp; prompt_tokens=128; decode_tps=60.25",
		header + "| gpt-oss 20B MXFP4 MoE | 11.27 GiB | 20.91 B | CUDA | pp512 | 1,234.56 ± 7.00 |\n":                                                                                                                                     "model.quantization=MXFP4; prefill_tps=1234.56",
		"ggml_metal_device_init: GPU name:   MTL0 (Apple M4 Pro)\n" + header + "| x 1B F16 | 2 GiB | 1 B | MTL,BLAS | pp8 | 9,50 ± 0,10 |\n":                                                                                              "hardware.device=Apple M4 Pro; runtime.backend=Metal; prefill_tps=9.5",
		"| test | t/s master | t/s PR | Speedup |\n|--|--|--|--|\n| tg128 | 50.00 | 55.00 | 1.10 |\n":                                                                                                                                     "evidence.kind=reported; decode_tps=50; runtime.settings.column=t/s master",
		"model\tsize\tparams\tbackend\ttest\tt/s\nllama 8B Q8_0\t7.95 GiB\t8.03 B\tCUDA\ttg128\t88.50 ± 0.10\n":                                                                                                                           "evidence.kind=reported; decode_tps=88.5",
		"build_commit;model_filename;n_prompt;n_gen;avg_ts;stddev_ts\nabc;Qwen3-8B-Q8_0.gguf;0;128;88,5;0,25\n":                                                                                                                           "evidence.kind=reported; model.name=Qwen3-8B; decode_tps=88.5",
		`{"cuda":true,"gpu_info":"RTX 3090/RTX 3090","model_filename":"C:\models\ggml-model-q4_0.gguf","n_prompt":0,"n_gen":8,"avg_ts":99.5}\n`:                                                                                           "model.name=; model.quantization=Q4_0; hardware.count=2; runtime.backend=CUDA",
		`{"gpu_info":"RTX 4090, RTX 3060","backends":"CUDA","model_filename":"Qwen3-8B-UD-Q4_K_XL-00001-of-00002.gguf","n_prompt":8,"n_gen":0,"avg_ts":9}`:                                                                                "hardware.device=; model.name=Qwen3-8B; model.quantization=UD-Q4_K_XL",
		`{"model":"m1","prompt_eval_count":1000,"prompt_eval_cached_count":900,"prompt_eval_duration":1000000000,"eval_count":9,"eval_duration":1000000000}`:                                                                              "prefill_tps=100; cached_tokens=900",
		`{"model":"m1","eval_count":9,"eval_duration":1000000000}`:                                                                                                                                                                        "prompt_tokens=; prefill_tps=; decode_tps=9",
		"Prompt: 120.500 tokens-per-sec\nGeneration: 30.250 tokens-per-sec\n":                                                                                                                                                             "prompt_tokens=; output_tokens=; decode_tps=30.25",
		"\ufeffMy runs;;\n\nDevice;Model;Statistic;Prompt Tokens;decode_tps;stddev\nRTX 3090;x;P50;1.024;61,5;0,5\n":                                                                                                                      "evidence.kind=reported; statistic=median; prompt_tokens=1024; output_tokens=; decode_tps=61.5; decode_stddev=0.5",
		"evidence,url,publisher,ttft_ms\ncited,https://example.com/a,Example,12.125\n":                                                                                                                                                    "evidence.kind=cited; evidence.publisher=Example; ttft_ms=12.125",
		"model;date;size_gib;decode_tps\na;2.3.2026;n/a;12\nb;22.03.2026;4,5;13\nTotal;;4,5;25\n```\n":                                                                                                                                    "date=2026-03-02; model.size_gib=; decode_tps=12",
		`{"hw":"b200","framework":"sglang","conc":8,"tp":4,"num_requests_total":9,"num_requests_successful":9,"request_metrics":{"throughput":{"output":{"tokens_per_second":160}},"latency":{"ttft":{"mean":1.5},"itl":{"mean":0.02}}}}`: "hardware.count=4; aggregate_tps=160; ttft_ms=1500; tpot_ms=20; output_tokens=",
		"evidence,context_depth,decode_tps\nmeasured,0,12\n":                                                                                                                                                                              "evidence.kind=reported",
	} {
		checkFields(t, text, mustRead(t, text).Drafts[0], 1, want)
	}
}

func TestRefusalsGiveTheirCause(t *testing.T) {
	vllm := fixture(t, "written/vllm.json")
	for text, want := range map[string]string{
		"": "empty",
		"| llama 7B Q4_0 | 3.56 GiB | 6.74 B | CUDA | 99 | tg128 | 99.00 ± 0.10 |\n": "without their header",
		"Metric,Value\nError Request Count,12.00\n":                                  "zero requests completed",
		"Dear diary":                        "llama-bench: Markdown",
		`{"name": "a", "b": [1, {"c": 2}]}`: "not recognised",
		"PK\x03\x04":                        "save the sheet as CSV",
		"| model | test | t/s |\n|--|--|--|\nmain: error: failed to load model 'x.gguf'\n": "failed to load model",
		`{"error":"model 'x' not found"}`:                                                  "model 'x' not found",
		strings.Replace(vllm, `"failed": 2`, `"failed": 39`, 1):                            "39 of 77 requests failed",
		strings.Replace(vllm, `"completed": 38`, `"completed": 0`, 1):                      "zero requests completed",
		vllm[:600]: "cut off",
		"==== Serving Benchmark Result ====\nSuccessful requests: XX\n============\n": "template",
		"model,decode_tps\na,12\nb,fast\n":                                            `line 3: decode_tps: "fast" is not a number`,
		"model;prompt_tokens;decode_tps\na;1,024;12\n":                                "ambiguous",
		"model,date,decode_tps\na,12/03/2026,12\n":                                    "date",
		strings.Repeat(`{"a":`, 100_000):                                              "limit",
		"x" + strings.Repeat("\n", MaxInputBytes):                                     "limit of 64 MiB",
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %.300v, want %q", text, err, want)
		}
	}
}

func TestOneResultPrintedTwiceIsReadOnce(t *testing.T) {
	const table = "| model | backend | test | t/s |\n|--|--|--|--|\n| llama 256M Q4_0 | BLAS | pp16 | 11.16 ± 0.81 |\n"
	jsonl := fixture(t, "real/llama-bench.jsonl")
	if drafts := mustRead(t, jsonl+table+jsonl).Drafts; len(drafts) != 1 || len(drafts[0].Run.Results) != 6 {
		t.Errorf("got %d runs", len(drafts))
	}
}

func TestHintsAreOfferedAndNotTaken(t *testing.T) {
	draft := mustRead(t, fixture(t, "written/sglang.jsonl")).Drafts[1]
	if !slices.Contains(draft.Run.Missing(), "result.concurrency") || !slices.Equal(draft.Suggestions["result.concurrency"], []string{"6"}) {
		t.Errorf("missing %v, suggested %v", draft.Run.Missing(), draft.Suggestions)
	}
}
