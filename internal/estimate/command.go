package estimate

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// commands start each runtime's server. A part is left out if it has a {value} that is empty.
var commands = map[string][]string{
	"llama.cpp": {"llama-server -m {file}.gguf", "-c {context}", "-np {users}", "{offload}", "-ctk {kv} -ctv {kv}", "-ub {ubatch}"},
	"vLLM":      {"vllm serve {checkpoint}", "--max-model-len {length}", "--tensor-parallel-size {shards}", "--data-parallel-size {copies}", "--kv-cache-dtype {kv}"},
	"SGLang":    {"python -m sglang.launch_server --model-path {checkpoint}", "--context-length {length}", "--tp-size {shards}", "--dp-size {copies}"},
	"MLX":       {"mlx_lm.server --model {checkpoint}"},
}

// roomyContext is what a command gives each user where memory allows, since a conversation outgrows its first prompt.
const roomyContext = 8192

var (
	placeholder = regexp.MustCompile(`\{\w+\}`)
	unsafeWord  = regexp.MustCompile(`[^\w./-]+`)
)

// commandFor returns the line that serves a prediction's case, as templates/assets/lib/command.js
// does. It is empty if the case does not run, or its runtime is not among commands.
func commandFor(p *Prediction) string {
	c := &p.Case
	if p.Kind == None {
		return ""
	}
	word := func(text string) string { return unsafeWord.ReplaceAllString(text, "-") }
	above := func(least, n int) string {
		if n <= least {
			return ""
		}
		return strconv.Itoa(n)
	}
	length := int(math.Ceil(max(c.ContextDepth+c.PromptTokens+c.OutputTokens, min(roomyContext, 256*math.Floor(p.Memory.LongestContext/256)))))
	file, shards := word(c.Model.ID+"-"+c.Quantization.ID), max(c.TensorParallel, 1)
	values := map[string]string{
		"file": file, "checkpoint": "./" + file, "length": above(0, length), "context": above(0, length*c.Concurrency),
		"users": above(1, c.Concurrency), "shards": above(1, shards), "copies": above(1, c.Count/shards), "ubatch": above(512, c.UBatch),
	}
	asReleased := c.Quantization.BitsPerWeight == 16 || c.Model.ExpertBits > 0 && c.Quantization.SharedBits > 0
	if asReleased && c.Model.HFRepo != "" {
		values["checkpoint"] = word(c.Model.HFRepo)
	}
	if !strings.HasSuffix(c.KVCache, "f16") && c.KVCache != "auto" {
		values["kv"] = word(c.KVCache)
	}
	if p.Offload != nil {
		values["offload"] = p.Offload.Flag
	}
	var parts []string
	for _, part := range commands[c.Runtime] {
		complete := true
		part = placeholder.ReplaceAllStringFunc(part, func(name string) string {
			value := values[strings.Trim(name, "{}")]
			complete = complete && value != ""
			return value
		})
		if complete {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}
