package hfconfig

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// shapingKey matches the keys that may change a model's size or its cache.
	shapingKey = regexp.MustCompile(`layer|expert|moe|attn|attention|head|kv|window|block|mamba|linear|lora|swa|compress|ngram_(vocab|size_)|engram`)
	// idleKey matches those of them that change neither, or by little.
	idleKey = regexp.MustCompile(`bias|dropout|pdrop|eps|norm|dtype|_act|activation|rope_(theta|scal)|scal(e|ing)|softcap|softmax|multiplier|router|_gate|sink|_loss|kernel|implementation|overlap|_group$|^_|` +
		`^(mtp|index|img|image|vision|audio|video|output)_|nextn|^(max_window_layers|num_hash_layers|attn_res_block_size|attention_k_eq_v|use_bidirectional_attention|qk_head_dim|no_rope_layers?(_interval)?|attn_temperature_tuning|mamba_(chunk_size|d_conv|expand))$`)
)

// readKeys are the keys of that kind that this package reads.
var readKeys = strings.Fields(`num_hidden_layers n_layer n_layers num_layers num_attention_heads n_head n_heads
	num_key_value_heads num_kv_heads num_attention_groups num_global_key_value_heads swa_num_key_value_heads swa_num_attention_heads
	head_dim attention_head_dim kv_channels global_head_dim v_head_dim swa_head_dim swa_v_head_dim multi_query_attention
	sliding_window sliding_window_size use_sliding_window sliding_window_pattern attention_chunk_size full_attention_interval
	kv_lora_rank q_lora_rank o_lora_rank qk_nope_head_dim qk_rope_head_dim compress_ratios
	hybrid_override_pattern layers_block_type layer_types hybrid_layer_pattern attn_type_list linear_attn_config
	linear_num_value_heads linear_value_head_dim linear_num_key_heads linear_key_head_dim
	mamba_num_heads mamba_n_heads mamba_head_dim mamba_d_head mamba_d_state mamba_n_groups
	num_local_experts num_experts n_routed_experts moe_num_experts n_shared_experts num_shared_experts enable_moe_block
	num_experts_per_tok num_experts_per_token experts_per_token top_k_experts moe_topk moe_top_k moe_k
	moe_intermediate_size expert_intermediate_size moe_latent_size routed_expert_hidden_size
	shared_expert_intermediate_size moe_shared_expert_intermediate_size share_expert_dim
	moe_layer_freq mlp_layer_types moe_layers_enum mlp_only_layers num_dense_layers interleave_moe_layer_step use_moe
	hidden_size_per_layer_input vocab_size_per_layer_input`)

// unread words the keys about layers, experts or attention that are set and not understood.
func (s *shape) unread() string {
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(s.config)) {
		read := slices.Contains(readKeys, key) || key == "block_configs" && s.blocks() != nil
		if isSet(s.config[key]) && !read && shapingKey.MatchString(key) && !idleKey.MatchString(key) {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return ""
	}
	return "These keys of the config are not understood, so the model's size and speed may be wrong: " + strings.Join(keys[:min(len(keys), mostUnread)], ", ") + "."
}

const mostUnread = 12

func isSet(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	}
	return value != nil && value != false && value != 0.0 && value != ""
}
