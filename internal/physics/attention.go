package physics

import (
	"cmp"
	"math"

	"speedsheet/internal/catalog"
)

// LayerValues counts what a full attention layer caches of one token.
func LayerValues(m *catalog.Model) float64 {
	return cmp.Or(float64(m.LatentDim), 2*float64(m.FullKVHeads)*float64(m.FullHeadDim))
}

// CachedValues counts a cache that holds so many tokens in each full layer, and so many in each sliding one.
func CachedValues(m *catalog.Model, full, sliding float64) float64 {
	return float64(m.FullLayers)*LayerValues(m)*full + float64(m.SlidingLayers)*2*float64(m.KVHeads)*float64(m.HeadDim)*sliding
}

// KVValues counts what one user's attention layers need for a context.
func KVValues(m *catalog.Model, context float64) float64 {
	return CachedValues(m, context, math.Min(context, float64(m.SlidingWindow)))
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
