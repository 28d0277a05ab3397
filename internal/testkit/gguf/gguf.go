// Package gguf writes model files that hold a header alone, which is all that llama-fit-params reads.
package gguf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"speedsheet/internal/catalog"
)

// The vocabulary and the feed-forward width don't bear on the cache, so they are small.
const narrow, alignment = 256, 32

type header struct {
	keys, tensors   bytes.Buffer
	keyCount, count uint64
	size            uint64
}

func put(to *bytes.Buffer, values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			put(to, uint64(len(text)), []byte(text))
		} else {
			_ = binary.Write(to, binary.LittleEndian, value)
		}
	}
}

func (h *header) key(name string, value any) {
	h.keyCount++
	switch value := value.(type) {
	case int:
		put(&h.keys, name, uint32(4), uint32(value))
	case float32:
		put(&h.keys, name, uint32(6), value)
	case string:
		put(&h.keys, name, uint32(8), value)
	case []int32:
		put(&h.keys, name, uint32(9), uint32(5), uint64(len(value)), value)
	}
}

// tensor lists one of 32-bit floats.
func (h *header) tensor(name string, shape ...int) {
	put(&h.tensors, name, uint32(len(shape)))
	size := uint64(4)
	for _, side := range shape {
		put(&h.tensors, uint64(side))
		size *= uint64(side)
	}
	put(&h.tensors, uint32(0), h.size)
	h.count, h.size = h.count+1, h.size+(size+alignment-1)/alignment*alignment
}

// Write returns the path of a sparse file with a model's shape, as llama, gemma3, qwen3moe or qwen35.
func Write(t testing.TB, architecture string, m *catalog.Model) string {
	t.Helper()
	h := &header{}
	h.key("general.architecture", architecture)
	h.key("tokenizer.ggml.model", "none")
	const stateSide, keyHeads = 128, 16
	valueHeads := m.LinearState / (stateSide * stateSide)
	for name, value := range map[string]any{
		"vocab_size": narrow, "context_length": m.MaxContext, "embedding_length": m.HiddenSize, "block_count": m.Layers, "feed_forward_length": narrow,
		"attention.head_count": m.AttentionHeads, "attention.head_count_kv": m.KVHeads, "attention.key_length": m.HeadDim, "attention.value_length": m.HeadDim,
		"attention.layer_norm_rms_epsilon": float32(1e-6), "attention.sliding_window": m.SlidingWindow, "rope.dimension_sections": []int32{11, 11, 10, 0},
		"expert_count": m.Experts, "expert_used_count": m.ExpertsPerToken, "expert_feed_forward_length": narrow,
		"ssm.conv_kernel": 4, "ssm.state_size": stateSide, "ssm.group_count": keyHeads, "ssm.time_step_rank": valueHeads, "ssm.inner_size": valueHeads * stateSide,
	} {
		h.key(architecture+"."+name, value)
	}
	hidden, queries, cached := m.HiddenSize, m.AttentionHeads*m.HeadDim, m.KVHeads*m.HeadDim
	h.tensor("token_embd.weight", hidden, narrow)
	h.tensor("output_norm.weight", hidden)
	for layer := range m.Layers {
		add := func(name string, shape ...int) { h.tensor(fmt.Sprintf("blk.%d.%s", layer, name), shape...) }
		norms := map[string][]string{"gemma3": {"ffn_norm", "post_attention_norm", "post_ffw_norm"}, "qwen35": {"post_attention_norm"}}[architecture]
		if norms == nil {
			norms = []string{"ffn_norm"}
		}
		for _, name := range append(norms, "attn_norm") {
			add(name+".weight", hidden)
		}
		if values, mixed := valueHeads*stateSide, (2*keyHeads+valueHeads)*stateSide; valueHeads > 0 && layer%4 < 3 {
			add("attn_qkv.weight", hidden, mixed)
			add("attn_gate.weight", hidden, values)
			add("ssm_conv1d.weight", 4, mixed)
			add("ssm_dt.bias", valueHeads)
			add("ssm_a", valueHeads)
			add("ssm_beta.weight", hidden, valueHeads)
			add("ssm_alpha.weight", hidden, valueHeads)
			add("ssm_norm.weight", stateSide)
			add("ssm_out.weight", values, hidden)
		} else {
			add("attn_q.weight", hidden, queries*(1+min(valueHeads, 1))) // The hybrid's also holds a gate.
			add("attn_k.weight", hidden, cached)
			add("attn_v.weight", hidden, cached)
			add("attn_output.weight", queries, hidden)
			if architecture != "llama" {
				add("attn_q_norm.weight", m.HeadDim)
				add("attn_k_norm.weight", m.HeadDim)
			}
		}
		suffix, experts := ".weight", []int{}
		if m.IsMoE() {
			add("ffn_gate_inp.weight", hidden, m.Experts)
			suffix, experts = "_exps.weight", []int{m.Experts}
		}
		add("ffn_gate"+suffix, append([]int{hidden, narrow}, experts...)...)
		add("ffn_up"+suffix, append([]int{hidden, narrow}, experts...)...)
		add("ffn_down"+suffix, append([]int{narrow, hidden}, experts...)...)
	}

	var file bytes.Buffer
	put(&file, []byte("GGUF"), uint32(3), h.count, h.keyCount, h.keys.Bytes(), h.tensors.Bytes())
	path := filepath.Join(t.TempDir(), m.ID+".gguf")
	if err := errors.Join(os.WriteFile(path, file.Bytes(), 0o600), os.Truncate(path, int64(file.Len())+alignment+int64(h.size))); err != nil {
		t.Fatal(err)
	}
	return path
}
