package estimate_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/testkit/shippedtest"
)

var (
	everydayModels   = strings.Fields("qwen3.5-4b llama-3.1-8b gpt-oss-20b gemma-4-26b-a4b qwen3.8-27b gemma-3-27b qwen3.6-35b-a3b glm-4.7-flash llama-3.3-70b gpt-oss-120b minimax-m2.7")
	everydayMachines = []string{
		"rtx-3060, 64 GB DDR4", "rtx-5060-ti, 32 GB RAM", "rx-9070-xt, 96 GB DDR5", "rtx-3090", "2x rtx-3090, 128 GB RAM", "3x rtx-3090", "rtx-3090 + rtx-3060, 64 GB RAM",
		"m4-10c 32 GB", "m5-max-40c", "strix-halo", "radeon-780m", "ddr5-6000-2ch", "gb10", "h100-sxm", "6x h100-sxm",
	}
)

// everydayCases are questions that readers ask, each under one variation in turn.
func everydayCases(cat *catalog.Catalog) (cases []estimate.Case) {
	variations := []func(*estimate.Case){
		func(*estimate.Case) {}, users(16), prompt(30000),
		func(c *estimate.Case) { c.Runtime, c.Concurrency = "llama.cpp", 8 },
		func(c *estimate.Case) { c.Runtime = "Ollama" },
		func(c *estimate.Case) { c.Bits, c.KVCache = 8, "q8_0" },
		func(c *estimate.Case) { c.Speculative = "MTP-3" },
		func(c *estimate.Case) { c.Speculative = "EAGLE3" },
		func(c *estimate.Case) { c.Runtime, c.Concurrency, c.KVCache = "SGLang", 4, "fp8" },
		func(c *estimate.Case) {
			c.Quantization, c.UBatch, c.FlashAttention = cat.Quantization("Q5_K_M"), 4096, "off"
		},
	}
	for _, model := range everydayModels {
		for _, machine := range everydayMachines {
			for _, vary := range variations {
				cases = append(cases, ask(model, "", machine, vary))
			}
		}
	}
	return cases
}

func TestEveryPrintedCommandReadsBackAsTheSameSetup(t *testing.T) {
	cat, printed := shippedtest.Catalog(), 0
	cases := everydayCases(cat)
	for i, m := range cat.Models {
		cases = append(cases, ask(m.ID, "", everydayMachines[i%len(everydayMachines)], users(1+i%2*7)), ask(m.ID, "", "m3-ultra-80c"), ask(m.ID, "", "8x h200"))
	}
	for _, c := range cases {
		a, _ := shipped().Figures(c)
		if a == nil || a.Command == "" {
			continue
		}
		// Only the machine and the work are asked again.
		back := estimate.Case{
			Device: c.Device, Count: c.Count, MemoryGB: a.Case.MemoryGB, RAMGB: c.RAMGB, RAMBandwidthGBs: c.RAMBandwidthGBs,
			PromptTokens: c.PromptTokens, OutputTokens: c.OutputTokens, Concurrency: c.Concurrency,
		}
		problems := back.Resolve(cat, estimate.Names{Command: a.Command})
		if problems != nil {
			t.Errorf("%s: %v", a.Command, problems)
			continue
		}
		b, problems := shipped().Figures(back)
		if printed++; b == nil || b.Command != a.Command || b.Case.Model != c.Model || *b.Decode != *a.Decode || *b.TTFT != *a.TTFT || b.Memory != a.Memory || len(b.UnknownFlags) > 0 {
			t.Errorf("on %s, %s reads back with %v as %+v, from %+v", c.Device.ID, a.Command, problems, b, a)
		}
	}
	if t.Logf("%d commands", printed); printed < len(cases)/2 {
		t.Errorf("only %d of %d cases have a command", printed, len(cases))
	}
}

func TestCommandsDownloadWhatIsPublishedAndHoldAConversation(t *testing.T) {
	cat := shippedtest.Catalog()
	for _, c := range everydayCases(cat) {
		a, _ := shipped().Figures(c)
		if a.Command == "" {
			continue
		}
		if c.Quantization == nil && c.Bits == 0 && c.Speculative == "" && strings.Contains(a.Command, "PATH/TO") && c.Runtime == "" {
			t.Errorf("the usual file does not exist: %s", a.Command)
		}
		if _, rest, ok := strings.Cut(a.Command, "-hf "); ok {
			name, quantization, _ := strings.Cut(strings.Fields(rest)[0], ":")
			if !slices.ContainsFunc(cat.Publishes(c.Model).Downloads, func(d catalog.Download) bool {
				return d.Name == name && (quantization == "" || slices.Contains(d.Quantizations, quantization))
			}) {
				t.Errorf("nobody lists that file: %s", a.Command)
			}
		}
		if c.Concurrency == 1 && c.Quantization == nil && a.Case.Runtime != "MLX" && a.Memory.Context < math.Max(8192, c.PromptTokens+c.OutputTokens) {
			t.Errorf("the context is too short: %s", a.Command)
		}
		if a.Memory.Usable > 0 && a.Memory.Needed > a.Memory.Usable && a.Decode.Run == "" {
			t.Errorf("%s needs %v of %v GiB", a.Command, a.Memory.Needed, a.Memory.Usable)
		}
	}
}

func TestNeitherALongerPromptNorASecondCardSwitchesTheFile(t *testing.T) {
	software := func(c estimate.Case) string {
		a, _ := shipped().Figures(c)
		if a.Kind == estimate.None || a.Kind == estimate.Offloaded && c.Concurrency > 1 {
			return ""
		}
		return a.Case.Runtime + " " + a.Case.Quantization.ID
	}
	for _, model := range everydayModels {
		for _, device := range []string{"rtx-3060", "rtx-5060-ti", "rtx-4090", "rtx-pro-6000", "h100-sxm"} {
			for _, team := range []int{1, 16} {
				first := software(ask(model, "", device, users(team)))
				for _, change := range []func(*estimate.Case){prompt(30000), func(c *estimate.Case) { c.Count = 2 }} {
					// A team's server may need the second card, where llama.cpp's smaller file did without.
					if other := software(ask(model, "", device, users(team), change)); first != "" && other != "" && other != first && (team == 1 || !strings.HasPrefix(first, "llama.cpp")) {
						t.Errorf("%s on %s for %d goes from %s to %s", model, device, team, first, other)
					}
				}
			}
		}
	}
}

// typedCommands are lines as people paste them, with the inputs that each must state.
var typedCommands = []struct{ device, line, want string }{
	{"3090", `$ ./build/bin/llama-server -m /srv/gguf/Qwen3-14B-Q5_K_M.gguf --ctx-size=24576 -ngl 99 -fa -ctk q8_0 -ctv q8_0 -b 1024 -ub 4096 -np 2 --port 8091`,
		"qwen3-14b Q5_K_M server_context=24576 slots=2 kv_cache=q8_0 flash_attention=on ubatch=1024"},
	{"3090", "C:\\llama\\llama-server.exe -m \"D:\\my models\\Qwen3-8B-Q8_0.gguf\" ^\r\n  -c 16384 ^\r\n  -ngl all", "qwen3-8b Q8_0 server_context=16384 slots=4 shared_context=on"},
	{"3090", "export LLAMA_ARG_CTX_SIZE=4096 # short\nCUDA_VISIBLE_DEVICES=0 llama-server \\\n  -hf unsloth/Qwen3-8B-GGUF \\\n  –parallel 1 > log.txt 2>&1 &", "qwen3-8b Q4_K_M server_context=4096 slots=1"},
	{"3060, 64 GB RAM", `llama-server -hf ggml-org/gpt-oss-120b-GGUF -c 8192 -ngl 99 -ot "\.([2-9]|[1-3][0-9])\.ffn_.*_exps.=CPU" --secret hunter2`, "gpt-oss-120b MXFP4 cpu_moe_layers=34 unknown=--secret"},
	{"3090", "llama-server -m Qwen3.8-27B-UD-Q4_K_M.gguf -c 8192 -ts 1,1 -ngl 99 --spec-type draft-mtp --spec-draft-n-max 4", "qwen3.8-27b UD-Q4_K_M count=2 tensor_split=1,1 speculative=MTP-4"},
	{"3090 + 3060", "llama-server -m Qwen3-8B-Q4_K_M.gguf -sm none -c 8192 -ngl 99", "qwen3-8b Q4_K_M count=1 tensor_split=1,0"},
	{"3090 + 5060 Ti 8GB", "llama-server -m Qwen3-8B-Q4_K_M.gguf -sm none -mg 1 -c 8192 -ngl 99", "qwen3-8b Q4_K_M count=1 memory_gb=8 tensor_split=0,1"},
	{"3090 + 3060 + 4090", "llama-server -m Qwen3-32B-Q6_K.gguf -ts 1,0,2 -c 8192 -ngl 99", "qwen3-32b Q6_K count=2 memory_gb=24"},
	{"h100-sxm", `sudo docker run --name vllm --gpus all -e HF_TOKEN=x -p 8000:8000 vllm/vllm-openai:latest --model Qwen/Qwen3-32B-FP8 -tp 2 --max_model_len 32K --speculative-config '{"method": "ngram", "num_speculative_tokens": 5}'`,
		"qwen3-32b FP8 count=2 tensor_parallel=2 server_context=32768 slots=1024 gpu_memory_utilization=0.92 speculative=ngram-5"},
	{"4090", "docker run -v /models:/models --gpus all ghcr.io/ggml-org/llama.cpp:server-cuda -m /models/gemma-3-12b-it-Q4_0.gguf -c 8192", "gemma-3-12b Q4_0 runtime=llama.cpp"},
	{"4090", "ollama run qwen3:8b --verbose", "qwen3-8b Q4_K_M runtime=Ollama server_context=32768"},
	{"4090", "$env:OLLAMA_KV_CACHE_TYPE=\"q4_0\"; $env:OLLAMA_NUM_PARALLEL=2; ollama run hf.co/unsloth/Qwen3-8B-GGUF:Q6_K", "qwen3-8b Q6_K kv_cache=q4_0 slots=2 server_context=65536"},
	{"m4-pro-20c", "python -m mlx_lm.server --model mlx-community/Qwen3-8B-8bit --kv-bits 8", "qwen3-8b MLX-8bit kv_cache=q8_0"},
	{"3090", "llama-server -m 'Qwen3-8B-Q4_K_M.gguf", "command: has a quote"},
	{"3090", "rm -rf $(pwd)", "command: starts none of"},
	{"3090", "llama-server -m Qwen3-8B-Q4_K_M.gguf -c $CTX", "command: gives server context as"},
}

func TestCommandsAsPeopleTypeThem(t *testing.T) {
	for _, typed := range typedCommands {
		c := estimate.NewCase()
		if problems := c.Resolve(shippedtest.Catalog(), estimate.Names{Device: typed.device, Command: typed.line}); problems != nil {
			if got := problems[0].Field + ": " + problems[0].Message; !strings.HasPrefix(got, typed.want) {
				t.Errorf("%s: %s", typed.line, got)
			}
			continue
		}
		a := answer(t, shipped(), c)
		got := []string{a.Case.Model.ID, a.Case.Quantization.ID, "unknown=" + strings.Join(a.UnknownFlags, ",")}
		for _, in := range estimate.Inputs {
			got = append(got, in.Name+"="+in.Text(&a.Case))
		}
		for _, want := range strings.Fields(typed.want) {
			if !slices.Contains(got, want) {
				t.Errorf("%s: want %s in %v", typed.line, want, got)
			}
		}
		if strings.Contains(fmt.Sprint(a), "hunter2") || len(a.UnknownFlags) > 0 != strings.Contains(typed.want, "unknown=") {
			t.Errorf("%s: %v", typed.line, a.UnknownFlags)
		}
	}
}

func TestASetupThatCannotStartGetsTheReasonAndTheNearestThatCan(t *testing.T) {
	for _, test := range []struct{ device, line, reason, nearest string }{
		{"3x h100-sxm", "vllm serve casperhansen/llama-3.3-70b-instruct-awq -tp 3 --max-model-len 8192", "can't deal 64 attention heads", "--data-parallel-size 3"},
		{"2x 3090, 64 GB RAM", "llama-server -hf ggml-org/gpt-oss-120b-GGUF -c 8192 -np 1 -ngl 99 --n-cpu-moe 15", "one of the cards gets more than it holds", "--n-cpu-moe 15 -ts 2"},
		{"2x 3090", "llama-server -hf unsloth/Qwen3-8B-GGUF -c 8192 -sm row", "-sm row", "-ts "},
		{"3090", "llama-server -hf unsloth/Qwen3-8B-GGUF -c 512 -np 1", "Each request gets 512 tokens", "-c 8192"},
		{"3090", "llama-server -hf unsloth/Qwen3-8B-GGUF -c 8192 -fa off -ctk q8_0 -ctv q8_0", "needs flash attention", "-fa on"},
		{"3090", "llama-server -hf unsloth/Qwen3-8B-GGUF -c 8192 --spec-type draft-mtp", "not known to have an MTP head", "-fa on --no-mmproj"},
		{"3090, 64 GB RAM", "llama-server -hf unsloth/Qwen3-32B-GGUF:Q4_K_M -c 40960 -np 1 -ngl 99", "It does not fit", "-c "},
		{"3090", "vllm serve Qwen/Qwen3-8B-AWQ --max-model-len 8192 --kv-cache-dtype q8_0", "vLLM has no q8_0 KV cache", "--kv-cache-dtype fp8"},
		{"3090", "vllm serve Qwen/Qwen3-8B-AWQ --max-model-len 500000", "past the model's limit", "--max-model-len 40960"},
	} {
		c := estimate.NewCase()
		if problems := c.Resolve(shippedtest.Catalog(), estimate.Names{Device: test.device, Command: test.line}); problems != nil {
			t.Fatal(problems)
		}
		a := answer(t, shipped(), c)
		if a.Decode != nil || a.Command != "" || !strings.Contains(a.Basis, test.reason) || len(a.Changes) != 1 || !strings.Contains(a.Changes[0].Command, test.nearest) {
			t.Errorf("%s: %s; %+v", test.line, a.Basis, a.Changes)
		}
	}
}
