package hfconfig

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// shape is a config with the sizes that everything else depends on.
type shape struct {
	config
	layers, hidden, heads float64
}

// ungated lists the architectures whose feed-forward has two matrices, not three.
var ungated = strings.Fields("gpt2 gptj gpt_neox gpt_bigcode opt bloom mpt falcon phi starcoder2 nemotron nemotron_h")

// tiedByDefault starts the names of the architectures that tie their tables unless a config says otherwise.
var tiedByDefault = strings.Fields("gemma gpt2 gpt_bigcode cohere bloom opt mpt falcon starcoder2 lfm2 smollm3 ernie4_5")

func (s *shape) tied() bool {
	if stated, ok := s.config["tie_word_embeddings"].(bool); ok {
		return stated
	}
	return slices.ContainsFunc(tiedByDefault, func(start string) bool { return strings.HasPrefix(s.text("model_type"), start) })
}

func (s *shape) matrices() float64 {
	if slices.Contains(ungated, s.text("model_type")) {
		return 2
	}
	return 3
}

func (s *shape) denseWidth() float64 {
	return cmp.Or(s.size("intermediate_size_mlp", "intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"), 4*s.hidden)
}

func (s *shape) kvHeads(full bool) float64 {
	if global := s.size("num_global_key_value_heads"); full && global > 0 {
		return global
	}
	if sliding := s.size("swa_num_key_value_heads"); !full && sliding > 0 {
		return sliding
	}
	if s.config["multi_query"] == true && s.config["new_decoder_architecture"] != true {
		return 1
	}
	return cmp.Or(s.size("num_key_value_heads", "num_kv_heads", "multi_query_group_num", "num_attention_groups"), s.heads)
}

func (s *shape) headDim(full bool) float64 {
	if global := s.size("global_head_dim"); full && global > 0 {
		return global
	}
	keys, values := cmp.Or(s.size("head_dim", "attention_head_dim", "kv_channels"), math.Ceil(s.hidden/s.heads)), s.size("v_head_dim")
	if !full {
		keys, values = cmp.Or(s.size("swa_head_dim"), keys), cmp.Or(s.size("swa_v_head_dim"), values)
	}
	if values == 0 || s.size("kv_lora_rank") > 0 {
		return keys
	}
	return math.Ceil((keys + values) / 2)
}

func (s *shape) window() float64 {
	if s.config["use_sliding_window"] == false {
		return 0
	}
	return s.size("sliding_window", "sliding_window_size", "attention_chunk_size")
}

func (s *shape) attentionParams(full bool) float64 {
	if outputRank := s.size("o_lora_rank"); outputRank > 0 {
		width := s.heads * s.headDim(full)
		return s.size("q_lora_rank")*(s.hidden+width) + s.hidden*s.headDim(full) + outputRank*(width+s.size("o_groups")*s.hidden)
	}
	rank := s.size("kv_lora_rank")
	if rank == 0 {
		return 2 * s.hidden * s.headDim(full) * (s.heads + s.kvHeads(full))
	}
	plain, rotary, value := s.size("qk_nope_head_dim"), s.size("qk_rope_head_dim"), s.size("v_head_dim")
	query := s.hidden * s.heads * (plain + rotary)
	if queryRank := s.size("q_lora_rank"); queryRank > 0 {
		query = queryRank * (s.hidden + s.heads*(plain+rotary))
	}
	return query + s.hidden*(rank+rotary) + rank*s.heads*(plain+value) + s.heads*value*s.hidden
}

// linearLayer returns the parameters and the state of a gated-delta or Mamba layer.
func (s *shape) linearLayer() (params, state float64) {
	if values := s.size("linear_num_value_heads") * s.size("linear_value_head_dim"); values > 0 {
		keyDim := s.size("linear_key_head_dim")
		return s.hidden * (2*s.size("linear_num_key_heads")*keyDim + 3*values), values * keyDim
	}
	if delta := s.part("linear_attn_config"); delta.size("num_heads") > 0 {
		values := delta.size("num_heads") * delta.size("head_dim")
		return 4 * s.hidden * values, values * delta.size("head_dim")
	}
	inner := cmp.Or(s.size("mamba_num_heads", "mamba_n_heads")*s.size("mamba_head_dim", "mamba_d_head"), 2*s.hidden)
	stateSize := s.size("ssm_state_size", "mamba_d_state")
	if stateSize == 0 { // a short convolution
		return 4 * s.hidden * s.hidden, 0
	}
	return s.hidden * (3*inner + 2*s.size("n_groups", "mamba_n_groups")*stateSize), inner * stateSize
}

// experts describes one expert layer.
type experts struct {
	count, perToken float64
	params          float64 // of one routed expert
	shared          float64 // the parameters that every token uses
}

func (s *shape) experts() experts {
	count := s.size("num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts")
	if count < 2 {
		return experts{}
	}
	width := cmp.Or(s.size("moe_intermediate_size", "expert_intermediate_size", "intermediate_size"), 4*s.hidden)
	sharedWidth := cmp.Or(s.size("shared_expert_intermediate_size", "moe_shared_expert_intermediate_size", "shared_intermediate_size", "share_expert_dim"),
		s.size("n_shared_experts", "num_shared_experts")*width)
	if s.config["enable_moe_block"] == true { // the experts stand beside the dense feed-forward
		sharedWidth = s.denseWidth()
	}
	latent := s.size("moe_latent_size", "routed_expert_hidden_size")
	return experts{
		count:    count,
		perToken: math.Min(s.size("num_experts_per_tok", "num_experts_per_token", "experts_per_token", "top_k_experts", "moe_topk", "moe_top_k", "moe_k"), count),
		params:   s.matrices() * cmp.Or(latent, s.hidden) * width,
		shared:   s.hidden * (s.matrices()*sharedWidth + count + 2*latent),
	}
}
