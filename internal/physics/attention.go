package physics

import (
	"cmp"
	"math"
	"strings"

	"speedsheet/internal/catalog"
)

// KVTypes gives the bits per cached value of each type of KV cache.
var KVTypes = map[string]float64{
	"f32": 32, "fp32": 32,
	"f16": 16, "fp16": 16, "float16": 16, "bf16": 16, "bfloat16": 16, "auto": 16,
	"q8_0": 8.5, "fp8": 8, "fp8_e4m3": 8, "fp8_e5m2": 8, "int8": 8,
	"q5_1": 6, "q5_0": 5.5, "q4_1": 5, "q4_0": 4.5, "iq4_nl": 4.5, "nvfp4": 4.5,
}

// KVBits returns the bits per cached value of one type, or of "K/V" types, or
// 0 if a type is unknown.
func KVBits(kvCache string) float64 {
	keys, values, differ := strings.Cut(strings.ToLower(kvCache), "/")
	if !differ {
		values = keys
	}
	keyBits, valueBits := KVTypes[strings.TrimSpace(keys)], KVTypes[strings.TrimSpace(values)]
	if keyBits == 0 || valueBits == 0 {
		return 0
	}
	return (keyBits + valueBits) / 2
}

// KVValues counts what one user's attention layers cache for a context.
func KVValues(m *catalog.Model, context float64) float64 {
	full := cmp.Or(float64(m.LatentDim), 2*float64(m.FullKVHeads)*float64(m.FullHeadDim))
	sliding := 2 * float64(m.KVHeads) * float64(m.HeadDim)
	return float64(m.FullLayers)*full*context + float64(m.SlidingLayers)*sliding*math.Min(context, float64(m.SlidingWindow))
}

// StateBytes is what one user's linear layers hold, whatever the context.
func StateBytes(m *catalog.Model) float64 {
	return 4 * float64(m.LinearLayers) * float64(m.LinearState)
}

// AttentionFLOPs is the mean work of attending for one token, over the tokens
// that take the context from one length to another.
func AttentionFLOPs(m *catalog.Model, from, to float64) float64 {
	window := float64(m.SlidingWindow)
	seen := math.Min(from, window)
	if from < window && to > from {
		growing := math.Min(to, window) - from
		seen = (growing*(from+growing/2) + (to-from-growing)*window) / (to - from)
	}
	full := float64(m.FullLayers) * float64(cmp.Or(m.LatentDim, m.FullHeadDim)) * (from + to) / 2
	sliding := float64(m.SlidingLayers) * float64(m.HeadDim) * seen
	return 4 * float64(cmp.Or(m.AttentionHeads, 4*m.KVHeads)) * (full + sliding)
}
