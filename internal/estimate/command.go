package estimate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/command"
	"speedsheet/internal/numfmt"
)

// written is a setup's command. If the runtime can't state one of the settings, it has that setting's name instead.
type written struct{ line, refused string }

const (
	// allLayers is more than any model has.
	allLayers = "999"
	// mostInMachine is the most devices that one command starts.
	mostInMachine = 8
	// quantizedBlock is the side of the blocks that share a scale, which a device's part of an expert must fill.
	quantizedBlock = 128
)

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// cacheNames gives a KV type's spelling, in the runtimes where it is not the catalog's.
var cacheNames = map[string]map[string]string{
	"vLLM":   {"int8": "int8_per_token_head"},
	"SGLang": {"fp8": "fp8_e4m3"},
	"MLX":    {"q8_0": "8", "q6": "6", "q4_0": "4", "3bit": "3", "2bit": "2"},
}

func above(least, n int) string { return when(n > least, strconv.Itoa(n)) }

// command writes every setting that the estimate used. It gives nothing for a runtime whose flags are not known.
func (p *Estimator) command(s *setup) written {
	program := command.Of(s.Runtime)
	if program == nil {
		return written{}
	}
	setting, weights := p.weightsOf(s)
	cache := when(s.KVCache != "f16", cmp.Or(cacheNames[s.Runtime][s.KVCache], s.KVCache))
	all := command.Settings{
		setting: weights, "slots": strconv.Itoa(s.Slots), "ubatch": strconv.Itoa(s.UBatch), "kv_cache": cache,
		"several machines": when(s.Count > mostInMachine || s.Count > 1 && s.Interconnect == networkLink, "yes"),
	}
	switch s.engine {
	case ggml:
		s.describeGGML(all)
	case server:
		s.describeServer(all)
	case mlx:
		// Its own limit on an answer is 512 tokens, and it would keep the caches of ten prompts.
		all["max_tokens"], all["kept_prompts"] = numfmt.Exact(max(usual.Context, roundUp(s.OutputTokens, 1))), all["slots"]
		all["kv_bits"], all["kv_cache"] = cache, ""
	}
	if s.drafter != nil {
		p.describeDraft(s, all)
	}
	line, refused := program.Write(all)
	return written{line, refused}
}

func (s *setup) describeGGML(all command.Settings) {
	all["ubatch"] = when(s.UBatch != usual.Pass[ggml], all["ubatch"])
	all["cpu_moe_layers"], all["shared_context"] = above(0, s.CPUMoELayers), when(!s.dividesContext(), "on")
	all["split_mode"] = when(s.TensorParallel > 1, "tensor")
	all["layers and tensors split at once"] = when(s.TensorParallel > 1 && s.stages > 1, "yes")
	if s.Runtime == usual.Managed {
		all["slot_context"], all["spread"] = numfmt.Exact(s.slotContext(Requests{})), when(s.Count > 1, "1")
		all["flash_attention"] = numfmt.Exact(penalty(s.FlashAttention == "on"))
		return
	}
	all["server_context"], all["flash_attention"], all["tensor_split"] = strconv.Itoa(s.ServerContext), s.FlashAttention, s.TensorSplit
	all["batch"] = above(usual.Pass[ggml], s.UBatch)
	if all["gpu_layers"] = cmp.Or(when(s.Device.Kind == catalog.CPU, "0"), allLayers); s.GPULayers != nil {
		all["gpu_layers"] = strconv.Itoa(*s.GPULayers)
	}
	keys, values, _ := strings.Cut(all["kv_cache"], "/")
	all["kv_cache"], all["value_cache"] = keys, cmp.Or(values, keys)
	// A download would bring a vision projector onto the card.
	all["text_only"] = when(all["repository"] != "", "on")
}

func (s *setup) describeServer(all command.Settings) {
	all["server_context"], all["tensor_parallel"] = strconv.Itoa(s.ServerContext), above(1, s.TensorParallel)
	all["pipeline_parallel"], all["data_parallel"] = above(1, int(s.stages)), above(1, int(s.replicas))
	if s.Runtime == usual.Serving {
		all["gpu_memory_utilization"], all["text_only"] = numfmt.Exact(s.GPUMemoryUtilization), "on"
		splitsBlocks := s.TensorParallel > 1 && s.Model.ExpertFFN%(quantizedBlock*s.TensorParallel) != 0
		all["expert_parallel"] = when(splitsBlocks && !isFullWidth(&s.Case) && s.Model.ExpertBits == 0, "on")
	}
}

func (p *Estimator) describeDraft(s *setup, all command.Settings) {
	published, method, tokens := p.catalog.Publishes(s.Model), s.drafter.Spelt[s.engine], numfmt.Exact(s.drafted)
	model := ""
	if s.drafter.Layers > 0 && (s.drafter.Name != mtp || published.MTP == "separate") {
		// The listed drafts are not GGUF or MLX files.
		word := cmp.Or(when(s.drafter.Name == mtp, "assistant"), s.drafter.Words[0])
		model = placeholder + "draft-model" + when(s.engine == ggml, ".gguf")
		if at := slices.IndexFunc(published.DraftModels, func(name string) bool { return strings.Contains(strings.ToLower(name), word) }); at >= 0 && s.engine == server {
			model = published.DraftModels[at]
		}
	}
	switch {
	case s.Runtime == usual.Serving:
		all["speculative_config"] = fmt.Sprintf(`{"method":"%s",%s"num_speculative_tokens":%s}`, method, when(model != "", `"model":"`+model+`",`), tokens)
	case s.engine == mlx && s.drafter.Name == "draft":
		all["draft_model"], all["draft_tokens"] = model, tokens
	default:
		all["speculative"], all["draft_model"], all["draft_tokens"] = cmp.Or(method, s.drafter.Name), model, tokens
	}
}
