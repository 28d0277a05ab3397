package private

import (
	"regexp"
	"strings"
)

var (
	program = regexp.MustCompile(`(?i)^(llama-(server|cli|completion|bench|batched-bench|sweep-bench|benchy)|vllm|ollama|koboldcpp|trtllm-(serve|bench)|` +
		`mlx[_-]lm(\.\w+)?|sglang(\.\w+)*|aiperf|genai-perf|guidellm|speedsheet)(\.exe|\.py)?$`)
	subcommands = strings.Fields("serve run bench profile benchmark throughput latency")
	// takeAModel are the subcommands whose next word names the model.
	takeAModel = strings.Fields("serve run")

	number   = regexp.MustCompile(`^["']?-?[\d.,/]{1,24}[kKM%]?["']?[.,;]?$|^(auto|all|inf)$`)
	anyValue = regexp.MustCompile(``)
)

// knownFlags gives the value that each flag takes, or nil for a switch.
var knownFlags = flagsTaking(map[*regexp.Regexp]string{
	number: `-c --ctx-size -np --parallel -b --batch-size -ub --ubatch-size -ngl --gpu-layers --n-gpu-layers -ncmoe --n-cpu-moe
		-ts --tensor-split -mg --main-gpu -t --threads -tb --threads-batch -fitt --fit-target -n -p -d -r -g -pg -npp -ntg -npl
		--spec-draft-n-max --spec-draft-n-min --draft-max --draft-min --num-draft-tokens --cache-ram --temp --top-k --top-p --min-p
		--max-model-len --max-num-seqs --max-num-batched-tokens --gpu-memory-utilization -tp --tp --tp-size --tensor-parallel-size
		-pp --pipeline-parallel-size -dp --dp --data-parallel-size --cpu-offload-gb --mem-fraction-static --context-length
		--chunked-prefill-size --max-running-requests --kv-bits --max-kv-size --prefill-step-size --max-tokens
		--num-prompts --max-concurrency --request-rate --burstiness --random-input-len --random-output-len --random-range-ratio --seed
		--prompt-tokens --output-tokens --generation-tokens --context-depth --concurrency --repetitions`,
	anyValue: `-m --model --model-path -hf -hfr --hf-repo -md --model-draft --draft-model -fa --flash-attn -ctk --cache-type-k
		-ctv --cache-type-v -sm --split-mode -ot --override-tensor -dev --device --fit --numa --spec-type
		--dtype -q --quantization --kv-cache-dtype --speculative-config --speculative-algorithm --attention-backend --dataset-name --backend`,
	nil: `-cmoe --cpu-moe --no-mmap --mlock -nkvo --no-kv-offload -kvu --kv-unified --swa-full --jinja -fmoe -no-fmoe -rtr --verbose
		--enforce-eager --enable-prefix-caching --no-enable-prefix-caching --enable-chunked-prefill --enable-expert-parallel
		--disable-radix-cache --ignore-eos --no-ignore-eos --quick --cached-prompt`,
})

func flagsTaking(lists map[*regexp.Regexp]string) map[string]*regexp.Regexp {
	flags := map[string]*regexp.Regexp{}
	for value, list := range lists {
		for _, name := range strings.Fields(list) {
			flags[name] = value
		}
	}
	return flags
}

var knownVariable = regexp.MustCompile(`^((CUDA|HIP|GGML_VK)_VISIBLE_DEVICES|VLLM_ATTENTION_BACKEND|OLLAMA_(CONTEXT_LENGTH|NUM_PARALLEL|FLASH_ATTENTION|KV_CACHE_TYPE))$`)

func isKnownVariable(name string) bool { return knownVariable.MatchString(name) }
