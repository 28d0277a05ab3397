// Package hfconfig reads a model's shape from a Hugging Face config.json,
// and counts its parameters, so that a model that the catalog lacks can be predicted
// or added to it. It counts the text model's matrices only, which comes within a few
// percent of the published totals. templates/assets/names/hfconfig.js mirrors it.
package hfconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
)

// MaxBytes is far above any real config.json: those that list their quantized layers reach 3 MB.
const MaxBytes = 16 << 20

const (
	maxLayers = 10_000
	maxValue  = 1e9
)

// Python writes these, and JSON forbids them.
var notFinite = regexp.MustCompile(`-?\b(Infinity|NaN)\b`)

// classDefaults are values that a config.json leaves to its model's class.
var classDefaults = map[string]config{
	"gemma2":      {"sliding_window_pattern": 2.0},
	"gemma3_text": {"sliding_window_pattern": 6.0, "num_attention_heads": 8.0, "num_key_value_heads": 4.0, "head_dim": 256.0, "vocab_size": 262208.0, "max_position_embeddings": 131072.0},
	"llama4_text": {"sliding_window_pattern": 4.0, "n_shared_experts": 1.0},
	"qwen3_next":  {"full_attention_interval": 4.0},
}

type config map[string]any

// size returns the first of the keys that holds a usable number, or 0.
func (c config) size(keys ...string) float64 {
	for _, key := range keys {
		if value, ok := c[key].(float64); ok && value >= 1 && value <= maxValue {
			return math.Floor(value)
		}
	}
	return 0
}

func (c config) text(key string) string {
	text, _ := c[key].(string)
	return text
}

func (c config) part(key string) config {
	part, _ := c[key].(map[string]any)
	return part
}

// Parse returns the facts in a config.json, for catalog.DescribeModel. The
// model's Note warns of keys that were not understood.
func Parse(data []byte) (catalog.Model, error) {
	if len(data) > MaxBytes {
		return catalog.Model{}, fmt.Errorf("it is larger than %d MiB, so it is no config.json", MaxBytes>>20)
	}
	var whole config
	if err := json.Unmarshal(notFinite.ReplaceAll(data, []byte("0")), &whole); err != nil || whole == nil {
		return catalog.Model{}, errors.New("it is not a JSON object; give the whole of the model's config.json")
	}
	if whole["is_encoder_decoder"] == true {
		return catalog.Model{}, errors.New("it describes an encoder-decoder model, and only decoders are predicted")
	}
	c := textConfig(whole)
	s := shape{
		config: c, layers: cmp.Or(c.size("num_hidden_layers", "n_layer", "n_layers", "num_layers"), float64(len(c.list("layers_block_type")))),
		hidden: c.size("hidden_size", "n_embd", "d_model"), heads: c.size("num_attention_heads", "n_head", "n_heads"),
	}
	switch {
	case s.layers == 0 || s.layers > maxLayers:
		return catalog.Model{}, errors.New("it has no usable num_hidden_layers")
	case s.hidden == 0:
		return catalog.Model{}, errors.New("it has no usable hidden_size")
	case s.heads == 0:
		return catalog.Model{}, errors.New("it has no usable num_attention_heads")
	case c.size("vocab_size", "padded_vocab_size") == 0:
		return catalog.Model{}, errors.New("it has no usable vocab_size")
	case s.experts().count > 0 && s.experts().perToken == 0:
		return catalog.Model{}, errors.New("it has no usable num_experts_per_tok")
	}
	s.foldLayers()
	kinds, err := s.layerKinds()
	if err != nil {
		return catalog.Model{}, err
	}
	return s.model(kinds), nil
}

// textConfig lays a multimodal model's text part over the whole.
func textConfig(whole config) config {
	for _, key := range []string{"text_config", "llm_config", "language_config"} {
		if part, ok := whole[key].(map[string]any); ok {
			maps.Copy(whole, part)
		}
	}
	c := config{}
	maps.Copy(c, classDefaults[whole.text("model_type")])
	for key, value := range whole {
		if value != nil {
			c[key] = value
		}
	}
	return c
}

func (s *shape) model(kinds layerKinds) catalog.Model {
	experts := s.experts()
	vocabulary, tied := s.size("vocab_size", "padded_vocab_size"), s.tied()
	tables := vocabulary * s.hidden
	if !tied {
		tables *= 2
	}
	lookedUp := s.layers * s.size("hidden_size_per_layer_input") * s.size("vocab_size_per_layer_input")
	routed := kinds.expert * experts.count * experts.params
	linear, state := s.linearLayer()
	always := tables + kinds.full*s.attentionParams(true) + kinds.sliding*s.attentionParams(false) + kinds.linear*linear +
		kinds.dense*s.matrices()*s.hidden*s.denseWidth() + kinds.expert*experts.shared
	billions := func(params float64) float64 { return numfmt.Round(params/1e9, 4) }

	m := catalog.Model{
		TotalParamsB:  billions(always + routed + lookedUp),
		ActiveParamsB: billions(always + kinds.expert*experts.perToken*experts.params),
		Layers:        int(s.layers), HiddenSize: int(s.hidden), VocabSize: int(vocabulary), Tied: tied,
		MaxContext:     int(s.size("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")),
		AttentionHeads: int(s.heads), KVHeads: int(s.kvHeads(false)), HeadDim: int(s.headDim(false)),
		FullLayers: int(kinds.full), FullKVHeads: int(s.kvHeads(true)), FullHeadDim: int(s.headDim(true)),
		SlidingLayers: int(kinds.sliding), LinearLayers: int(kinds.linear), LatentDim: int(s.latentDim()), Note: s.unread(),
	}
	if kinds.sliding > 0 {
		m.SlidingWindow = int(s.window())
	}
	if kinds.linear > 0 {
		m.LinearState = int(math.Min(state, maxValue))
	}
	if routed > 0 {
		m.ExpertLayers = int(kinds.expert)
		m.Experts, m.ExpertsPerToken, m.ExpertParamsB = int(experts.count), int(experts.perToken), billions(routed)
		if s.part("quantization_config").text("quant_method") == "mxfp4" {
			m.ExpertBits = 4.25
		}
	}
	return m
}
