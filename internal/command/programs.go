// Package command is the one table of the runtimes' flags. It writes settings as a command line, and reads a
// line back as people type it. It never runs anything, and knows nothing of models or devices.
//
// The estimate uses it for its commands and for `predict --command`, and the importers for a pasted line.
// templates/assets/estimate/flags.js is its twin. docs/predictor.md names the versions that it was checked against.
package command

import (
	"regexp"
	"strings"
)

// Program is how one runtime's server is started.
type Program struct {
	Runtime string `json:"runtime"` // its name in the catalog
	// Start is written first, with the model in place of {model} if it takes no flag.
	Start string `json:"start"`
	// Pattern matches the word that names it: a program, a Python module or a container image.
	Pattern string `json:"pattern"`
	Flags   []Flag `json:"flags"` // in the order in which they are written

	pattern *regexp.Regexp
}

// Flag is one way to state a setting.
type Flag struct {
	// Setting is empty for a flag that changes neither memory nor speed.
	Setting string `json:"setting"`
	// Names has the spelling that is written first. One in capitals is an environment variable.
	Names []string `json:"names"`
	// Means is the value of a switch, which takes none of its own.
	Means string `json:"means,omitempty"`
	// Values lists all that the program accepts, where they are few.
	Values []string `json:"values,omitempty"`
}

func flag(setting, names string, values ...string) Flag {
	return Flag{Setting: setting, Names: strings.Fields(names), Values: values}
}

func toggle(setting, means, names string) Flag {
	return Flag{Setting: setting, Names: strings.Fields(names), Means: means}
}

var ggmlCaches = strings.Fields("f32 f16 bf16 q8_0 q4_0 q4_1 iq4_nl q5_0 q5_1")

// Programs lists the runtimes whose commands are known.
var Programs = compiled([]*Program{
	{
		Runtime: "llama.cpp", Start: "llama-server",
		Pattern: `(^|/)llama-(server|cli|completion|bench|batched-bench)(\.exe)?$|/llama\.cpp:(server|full|light)`,
		Flags: []Flag{
			flag("repository", "-hf -hfr --hf-repo LLAMA_ARG_HF_REPO"),
			flag("model", "-m --model -hff --hf-file -mu --model-url LLAMA_ARG_MODEL"),
			flag("server_context", "-c --ctx-size LLAMA_ARG_CTX_SIZE"),
			flag("slots", "-np --parallel LLAMA_ARG_N_PARALLEL"),
			toggle("shared_context", "on", "-kvu --kv-unified"),
			toggle("shared_context", "off", "-no-kvu --no-kv-unified"),
			flag("gpu_layers", "-ngl --gpu-layers --n-gpu-layers LLAMA_ARG_N_GPU_LAYERS"),
			flag("cpu_moe_layers", "--n-cpu-moe -ncmoe LLAMA_ARG_N_CPU_MOE"),
			toggle("cpu_moe_layers", "999", "--cpu-moe -cmoe"),
			flag("tensors_on_host", "-ot --override-tensor"),
			flag("split_mode", "-sm --split-mode LLAMA_ARG_SPLIT_MODE"),
			flag("tensor_split", "-ts --tensor-split LLAMA_ARG_TENSOR_SPLIT"),
			flag("main_gpu", "-mg --main-gpu LLAMA_ARG_MAIN_GPU"),
			flag("flash_attention", "-fa --flash-attn LLAMA_ARG_FLASH_ATTN"),
			flag("kv_cache", "-ctk --cache-type-k LLAMA_ARG_CACHE_TYPE_K", ggmlCaches...),
			flag("value_cache", "-ctv --cache-type-v LLAMA_ARG_CACHE_TYPE_V", ggmlCaches...),
			flag("batch", "-b --batch-size LLAMA_ARG_BATCH"),
			flag("ubatch", "-ub --ubatch-size LLAMA_ARG_UBATCH"),
			flag("speculative", "--spec-type", "draft-mtp", "draft-eagle3", "draft-simple", "ngram-mod"),
			flag("draft_tokens", "--spec-draft-n-max --draft-max --draft"),
			flag("draft_model", "-md --model-draft --spec-draft-model -hfd --hf-repo-draft --spec-draft-hf"),
			toggle("text_only", "on", "--no-mmproj"),
			flag("threads", "-t --threads LLAMA_ARG_THREADS"),
			flag("fit", "-fit --fit"),
			flag("fit_target", "-fitt --fit-target"),
			flag("", `--host --port -a --alias --api-key --api-key-file -hft --hf-token --temp --temperature --top-k --top-p --min-p
				--repeat-penalty --presence-penalty -s --seed -n --n-predict -p --prompt -tb --threads-batch -to --timeout
				--chat-template --chat-template-file --chat-template-kwargs -rea --reasoning --reasoning-format --reasoning-budget
				--cache-reuse -cram --cache-ram -ngld --spec-draft-ngl --log-file`),
			toggle("", "on", "--jinja --no-mmap --mmap --mlock --metrics --no-webui --no-warmup -cb --cont-batching -v --verbose --offline --no-context-shift"),
		},
	},
	{
		// The settings are the server's, and the model is named to its client.
		Runtime: "Ollama", Start: "ollama serve & sleep 3; ollama run {model}", Pattern: `(^|/)ollama(\.exe|:[\w.-]+)?$`,
		Flags: []Flag{
			flag("slot_context", "OLLAMA_CONTEXT_LENGTH"),
			flag("slots", "OLLAMA_NUM_PARALLEL"),
			flag("flash_attention", "OLLAMA_FLASH_ATTENTION"),
			flag("kv_cache", "OLLAMA_KV_CACHE_TYPE", "f16", "q8_0", "q4_0"),
			flag("spread", "OLLAMA_SCHED_SPREAD"),
			flag("", "--keepalive --format"),
			toggle("", "on", "--verbose --think --hidethinking --nowordwrap"),
		},
	},
	{
		Runtime: "MLX", Start: "mlx_lm.server", Pattern: `(^|/)mlx_lm(\.(server|generate|chat|benchmark))?$`,
		Flags: []Flag{
			flag("model", "--model"),
			flag("max_tokens", "--max-tokens -m"),
			flag("slots", "--decode-concurrency"),
			flag("kept_prompts", "--prompt-cache-size"),
			flag("ubatch", "--prefill-step-size"),
			flag("kv_bits", "--kv-bits", "2", "3", "4", "5", "6", "8"),
			flag("draft_model", "--draft-model"),
			flag("draft_tokens", "--num-draft-tokens"),
			flag("", "--host --port --temp --top-p --top-k --min-p -p --prompt --seed --log-level --chat-template --chat-template-args"),
			toggle("", "on", "--trust-remote-code --use-default-chat-template"),
		},
	},
	{
		Runtime: "vLLM", Start: "vllm serve {model}", Pattern: `(^|/)vllm$|^vllm\.entrypoints\.|/vllm(-openai[\w-]*)?:|/vllm-openai$`,
		Flags: []Flag{
			flag("model", "--model"),
			flag("server_context", "--max-model-len"),
			flag("slots", "--max-num-seqs"),
			flag("ubatch", "--max-num-batched-tokens"),
			flag("gpu_memory_utilization", "--gpu-memory-utilization"),
			flag("tensor_parallel", "--tensor-parallel-size -tp"),
			flag("pipeline_parallel", "--pipeline-parallel-size -pp"),
			flag("data_parallel", "--data-parallel-size -dp"),
			toggle("expert_parallel", "on", "--enable-expert-parallel -ep"),
			flag("kv_cache", "--kv-cache-dtype", "fp8", "int8_per_token_head", "nvfp4"),
			flag("speculative_config", "--speculative-config -sc"),
			flag("speculative", "--spec-method"),
			flag("draft_tokens", "--spec-tokens"),
			flag("draft_model", "--spec-model"),
			flag("quantization", "--quantization -q"),
			toggle("text_only", "on", "--language-model-only"),
			flag("", "--host --port --api-key --served-model-name --dtype --seed --tool-call-parser --reasoning-parser --chat-template --download-dir"),
			toggle("", "on", "--trust-remote-code --enable-auto-tool-choice --enable-prefix-caching --no-enable-prefix-caching --enable-chunked-prefill"),
		},
	},
	{
		Runtime: "SGLang", Start: "python -m sglang.launch_server", Pattern: `^sglang(\.launch_server)?$`,
		Flags: []Flag{
			flag("model", "--model-path --model"),
			flag("server_context", "--context-length"),
			flag("slots", "--max-running-requests"),
			flag("ubatch", "--chunked-prefill-size"),
			flag("tensor_parallel", "--tp-size --tp --tensor-parallel-size"),
			flag("pipeline_parallel", "--pp-size"),
			flag("data_parallel", "--dp-size --dp"),
			flag("kv_cache", "--kv-cache-dtype", "fp8_e4m3"),
			flag("quantization", "--quantization"),
			flag("", "--host --port --api-key --served-model-name --tool-call-parser --reasoning-parser"),
			toggle("", "on", "--trust-remote-code"),
		},
	},
})

func compiled(programs []*Program) []*Program {
	for _, p := range programs {
		p.pattern = regexp.MustCompile(p.Pattern)
	}
	return programs
}

// Of returns the program of a runtime, by its name in the catalog, or nil.
func Of(runtime string) *Program {
	for _, p := range Programs {
		if p.Runtime == runtime {
			return p
		}
	}
	return nil
}

// Named returns the flag or environment variable of that spelling, or nil.
func (p *Program) Named(name string) *Flag {
	for i := range p.Flags {
		for _, own := range p.Flags[i].Names {
			if own == name {
				return &p.Flags[i]
			}
		}
	}
	return nil
}
