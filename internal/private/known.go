package private

import (
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/command"
)

// What may be published of a command. The servers and their flags come from the table in
// package command. This file adds the benchmarks, and the few flags that it has no use for.

var (
	benchmark   = regexp.MustCompile(`(?i)^(llama-(sweep-bench|benchy)|koboldcpp|trtllm-(serve|bench)|mlx[_-]lm\.\w+|sglang\.[\w.]+|aiperf|genai-perf|guidellm|speedsheet)(\.exe|\.py)?$`)
	subcommands = strings.Fields("serve run bench profile benchmark throughput latency")
	// takeAModel are the subcommands whose next word names the model.
	takeAModel = strings.Fields("serve run")

	number   = regexp.MustCompile(`^["']?-?[\d.,/]{1,24}[kKM%]?["']?[.,;]?$|^(auto|all|inf)$`)
	anyValue = regexp.MustCompile(``)

	// textSettings are the table's settings whose values are not numbers.
	textSettings = strings.Fields(`model repository draft_model tensors_on_host split_mode flash_attention kv_cache value_cache
		speculative speculative_config quantization fit spread`)

	otherFlags = map[*regexp.Regexp]string{
		number: `-tb --threads-batch -n -p -d -r -g -pg -npp -ntg -npl --spec-draft-n-min --draft-min --cache-ram
			--temp --top-k --top-p --min-p --cpu-offload-gb --mem-fraction-static --max-kv-size
			--num-prompts --max-concurrency --request-rate --burstiness --random-input-len --random-output-len --random-range-ratio --seed
			--prompt-tokens --output-tokens --generation-tokens --context-depth --concurrency --repetitions`,
		anyValue: `-dev --device --numa --dtype --speculative-algorithm --attention-backend --dataset-name --backend
			CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES GGML_VK_VISIBLE_DEVICES VLLM_ATTENTION_BACKEND`,
		nil: `--no-mmap --mlock -nkvo --no-kv-offload --swa-full --jinja -fmoe -no-fmoe -rtr --verbose
			--enforce-eager --enable-prefix-caching --no-enable-prefix-caching --enable-chunked-prefill --enable-expert-parallel
			--disable-radix-cache --ignore-eos --no-ignore-eos --quick --cached-prompt`,
	}
)

// known gives the value that each flag or variable takes, or nil for a switch.
var known = func() map[string]*regexp.Regexp {
	values := map[string]*regexp.Regexp{}
	for _, program := range command.Programs {
		for _, flag := range program.Flags {
			for _, name := range flag.Names {
				switch {
				case flag.Setting == "": // It may be a key or an address.
				case flag.Means != "":
					values[name] = nil
				case slices.Contains(textSettings, flag.Setting):
					values[name] = anyValue
				case values[name] == nil:
					values[name] = number
				}
			}
		}
	}
	for value, names := range otherFlags {
		for name := range strings.FieldsSeq(names) {
			values[name] = value
		}
	}
	return values
}()

func isProgram(name string) bool {
	return benchmark.MatchString(name) || slices.ContainsFunc(command.Programs, func(p *command.Program) bool {
		return regexp.MustCompile(p.Pattern).MatchString(name)
	})
}
