package hfconfig

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// layerKinds counts the layers by how they attend, and by how they feed forward.
type layerKinds struct{ full, sliding, linear, dense, expert float64 }

// layerLists gives, for each key that lists the layers, the kind that each value
// stands for. The first key that a config has counts.
var layerLists = []struct {
	Key   string            `json:"key"`
	Kinds map[string]string `json:"kinds"`
}{
	{"hybrid_override_pattern", map[string]string{"*": "full", "M": "linear", "-": "dense", "E": "expert"}},
	{"layers_block_type", namedKinds},
	{"layer_types", namedKinds},
	{"hybrid_layer_pattern", map[string]string{"0": "full", "1": "sliding"}},
	{"attn_type_list", map[string]string{"0": "linear", "1": "full"}},
}

var namedKinds = map[string]string{
	"full_attention": "full", "attention": "full", "deepseek_sparse_attention": "full",
	"sliding_attention": "sliding", "chunked_attention": "sliding",
	"linear_attention": "linear", "mamba": "linear", "conv": "linear",
	"mlp": "dense", "moe": "expert",
}

// list returns a list's items, or a text's letters.
func (c config) list(key string) []any {
	items, _ := c[key].([]any)
	for _, letter := range c.text(key) {
		items = append(items, string(letter))
	}
	return items
}

// perLayer leaves out the layers that follow the last one to predict further tokens.
func (s *shape) perLayer(key string) []any {
	items := s.list(key)
	return items[:min(len(items), int(s.layers))]
}

func count(items []any, counts func(item any) bool) (n float64) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

func isPositive(item any) bool {
	number, _ := item.(float64)
	return number > 0
}

// listedKinds returns nil where no key lists the layers.
func (s *shape) listedKinds() (map[string]float64, error) {
	for _, list := range layerLists {
		items := s.perLayer(list.Key)
		if len(items) == 0 {
			continue
		}
		if len(items) < int(s.layers) {
			return nil, fmt.Errorf("its %s lists %d layers of %v", list.Key, len(items), s.layers)
		}
		counts := map[string]float64{}
		for _, item := range items {
			kind := list.Kinds[fmt.Sprint(item)]
			if kind == "" {
				return nil, fmt.Errorf("its %s holds \"%.40v\", a kind of layer that is not understood", list.Key, fmt.Sprint(item))
			}
			counts[kind]++
		}
		return counts, nil
	}
	return nil, nil
}

func (s *shape) layerKinds() (k layerKinds, err error) {
	if blocks := s.blocks(); blocks != nil {
		return layerKinds{full: float64(len(attending(blocks))), dense: s.layers}, nil
	}
	var listed map[string]float64
	ratios := s.perLayer("compress_ratios")
	if len(ratios) == 0 {
		if listed, err = s.listedKinds(); err != nil {
			return k, err
		}
	}
	if listed["dense"]+listed["expert"] > 0 { // each layer is one block
		return layerKinds{listed["full"], 0, listed["linear"], listed["dense"], listed["expert"]}, nil
	}
	fullList := s.part("linear_attn_config").list("full_attn_layers")
	switch interval, pattern := s.size("full_attention_interval"), s.size("sliding_window_pattern"); {
	case len(ratios) > 0:
		k.sliding = s.layers - count(ratios, isPositive)
	case listed != nil:
		k.sliding, k.linear = listed["sliding"], listed["linear"]
	case len(fullList) > 0:
		k.linear = max(s.layers-float64(len(fullList)), 0)
	case interval > 0:
		k.linear = s.layers - math.Floor(s.layers/interval)
	case pattern > 0:
		k.sliding = s.layers - math.Floor(s.layers/pattern)
	default:
		k.sliding = s.layers
	}
	if s.window() == 0 {
		k.sliding = 0
	}
	k.full, k.expert = s.layers-k.sliding-k.linear, s.expertLayers()
	k.dense = s.layers - k.expert
	return k, nil
}

func (s *shape) expertLayers() float64 {
	flags, types := s.perLayer("moe_layer_freq"), s.perLayer("mlp_layer_types")
	switch {
	case s.experts().count == 0:
		return 0
	case len(flags) > 0:
		return count(flags, isPositive)
	case len(types) > 0:
		return count(types, func(kind any) bool { return kind != "dense" })
	case s.text("moe_layers_enum") != "":
		return min(float64(strings.Count(s.text("moe_layers_enum"), ",")+1), s.layers)
	}
	dense := s.size("first_k_dense_replace", "num_dense_layers") + float64(len(s.list("mlp_only_layers")))
	return math.Floor(max(s.layers-dense, 0) / cmp.Or(s.size("decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_freq"), 1))
}

// blocks returns the layers of a model whose every layer has its own shape.
func (s *shape) blocks() (blocks []config) {
	for _, item := range s.perLayer("block_configs") {
		block, _ := item.(map[string]any)
		blocks = append(blocks, block)
	}
	return blocks
}

// attending returns the heads that share one KV head, for each block that attends.
func attending(blocks []config) (groups []float64) {
	for _, block := range blocks {
		if group := block.part("attention").size("n_heads_in_group"); group > 0 && block.part("attention")["no_op"] != true {
			groups = append(groups, group)
		}
	}
	return groups
}

// foldLayers restates what is given layer by layer under the keys that hold for
// all layers. It leaves a key in place where it can't.
func (s *shape) foldLayers() {
	if blocks := s.blocks(); blocks != nil {
		var kvHeads, width float64
		groups := attending(blocks)
		for _, group := range groups {
			kvHeads += s.heads / group
		}
		for _, block := range blocks {
			multiple, _ := block.part("ffn")["ffn_mult"].(float64)
			width += 256 * math.Ceil(math.Floor(2*multiple*s.hidden/3)/256)
		}
		if len(groups) == 0 || width == 0 {
			s.config["block_configs"] = true
		} else {
			s.config["num_key_value_heads"], s.config["intermediate_size"] = math.Round(kvHeads/float64(len(groups))), width/s.layers
		}
	}
	own := s.part("per_layer_config")
	types, alike := s.perLayer("layer_types"), 0.0
	var first config
	for i, kind := range types {
		layer := own.part(fmt.Sprint(i))
		for _, padded := range []string{"%02d", "%03d"} {
			if layer == nil {
				layer = own.part(fmt.Sprintf(padded, i))
			}
		}
		if kind != "full_attention" || layer == nil {
			continue
		}
		if first == nil {
			first = layer
		}
		sizes := func(c config) []float64 { return []float64{c.size("head_dim"), c.size("num_key_value_heads")} }
		if slices.Equal(sizes(layer), sizes(first)) && float64(len(layer)) == min(layer.size("head_dim"), 1)+min(layer.size("num_key_value_heads"), 1) {
			alike++
		}
	}
	if alike > 0 && alike == float64(len(own)) && alike == count(types, func(kind any) bool { return kind == "full_attention" }) {
		s.config["global_head_dim"], s.config["num_global_key_value_heads"] = first["head_dim"], first["num_key_value_heads"]
		delete(s.config, "per_layer_config")
	}
}

// latentDim returns the values that a layer caches for each token, where heads share them.
func (s *shape) latentDim() float64 {
	var values, layers float64
	for _, item := range s.perLayer("compress_ratios") {
		if ratio, _ := item.(float64); ratio >= 1 {
			values, layers = values+s.headDim(true)/ratio, layers+1
		}
	}
	if layers > 0 {
		return math.Ceil(values / layers)
	}
	if rank := s.size("kv_lora_rank"); rank > 0 {
		return rank + s.size("qk_rope_head_dim")
	}
	return 0
}
