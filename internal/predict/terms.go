package predict

import (
	"cmp"
	"math"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
	"speedsheet/internal/predict/sumfit"
)

// bases holds each term's seconds per token, before any fitted factor.
type bases = [sumfit.MaxTerms]float64

// The terms of a decode step.
const (
	readWeights = iota
	readExperts // those that only the other users pick
	readCache
	unpack
	attend
	multiplyBatch
	launchLayers
	serveUsers
	exchange
	readPrompts // of other users, between this user's tokens
)

// The terms of a prompt token.
const (
	multiply = iota
	padExperts
	attendPrompt
	scanState
	spillScores // to memory, without flash attention
	streamWeights
	moveActivations
	launchBatches
	passLayers
	exchangeBatches
)

// rates are the operations and bytes per second that work on one token.
type rates struct {
	matrix, vector, bandwidth float64
	// kernel is what the runtime's matrix kernels scale with. Those of ggml
	// unpack weights on the vector units, and follow them more than the headline rate.
	kernel float64
}

// ratesOf fills a missing rate from the other, at a typical ratio. Only an
// engine that splits each layer has several devices work on one token.
func ratesOf(c *Case) rates {
	d := c.Device
	ratio := 1.0
	if d.MatrixUnits {
		ratio = 3
	}
	vector := cmp.Or(d.VectorTFLOPS, d.TFLOPS/ratio, d.BandwidthGBs/30)
	together := 1.0
	if engineOf(c.Runtime) == server {
		together = float64(c.Count)
	}
	r := rates{matrix: together * cmp.Or(d.TFLOPS, vector*ratio) * 1e12, vector: together * vector * 1e12, bandwidth: together * d.BandwidthGBs * 1e9}
	if d.Kind == catalog.CPU && d.ComputeUnits > 0 {
		r.bandwidth = math.Min(r.bandwidth, together*float64(d.ComputeUnits)*coreBandwidth)
	}
	switch {
	case engineOf(c.Runtime) == server:
		r.kernel = r.matrix
	case d.MatrixUnits:
		lean := quantizedLean
		if kernelOf(c) == "float" {
			lean = floatLean
		}
		r.kernel = 4 * r.vector * math.Pow(math.Max(r.matrix/(4*r.vector), 1), lean)
	default:
		r.kernel = r.vector
	}
	return r
}

// decodeBases leaves readPrompts to the caller, who knows the prefill time.
func decodeBases(c *Case, s *physics.System) (b bases) {
	r, m := ratesOf(c), c.Model
	users, layers, context := float64(c.Concurrency), float64(m.Layers), c.decodeContext()
	b[readWeights] = s.StepBytes(1) / r.bandwidth
	b[readExperts] = (s.StepBytes(users) - s.StepBytes(1)) / r.bandwidth
	b[readCache] = users * (s.KVBytes(context) + 2*physics.StateBytes(m)) / r.bandwidth
	b[unpack] = s.TokenFLOPs() / r.vector
	b[attend] = users * physics.AttentionFLOPs(m, context, context) / r.vector
	// Small batches run on vector kernels; larger ones fill matrix tiles.
	b[multiplyBatch] = s.TokenFLOPs() * (math.Min(users-1, narrowBatch)/r.vector + (users-1)/r.matrix)
	b[launchLayers] = layers * 1e-6
	b[serveUsers] = (users - 1) * layers * 1e-6
	if c.Count > 1 {
		b[exchange] = math.Log2(float64(c.Count)) * layers * 1e-6
	}
	return b
}

// promptsPerStep is how many of the others' prompt tokens are read for each
// token that a user gets.
func promptsPerStep(c *Case) float64 {
	if c.Load == Batch || c.OutputTokens < 1 {
		return 0
	}
	return float64(c.Concurrency-1) * c.PromptTokens / c.OutputTokens
}

const (
	// narrowBatch is how many more users the vector kernels take.
	narrowBatch = 15
	// How far ggml's kernels follow a matrix rate beyond the usual four times the vector rate.
	quantizedLean, floatLean = 0.2, 0.7
	defaultMicroBatch        = 512
	// expertTile is the tokens' worth of work that an expert costs however few it gets.
	expertTile = 32
	// linkBandwidth is PCIe 4.0 x16, in bytes per second.
	linkBandwidth = 25e9
	// coreBandwidth is what one core of a CPU can draw.
	coreBandwidth = 10e9
)

// microBatch is the most prompt tokens in one pass. Where ggml's is not
// stated it lies between the default, 512, and the 2,048 of most long-prompt runs.
func microBatch(c *Case) float64 {
	switch {
	case c.UBatch > 1:
		return float64(c.UBatch)
	case engineOf(c.Runtime) == ggml:
		return 1024
	}
	return 4096
}

// passTokens is how many of the case's prompt tokens one pass takes.
func passTokens(c *Case) float64 { return math.Min(math.Max(c.PromptTokens, 1), microBatch(c)) }

func prefillBases(c *Case, s *physics.System) (b bases) {
	r, m := ratesOf(c), c.Model
	prompt, layers := math.Max(c.PromptTokens, 1), float64(m.Layers)
	tokens := passTokens(c)
	attention := physics.AttentionFLOPs(m, c.ContextDepth, c.ContextDepth+prompt)
	activations := layers * cmp.Or(float64(m.HiddenSize), 4096)
	b[multiply] = s.PromptFLOPs() / r.kernel
	b[padExperts] = 2 * s.ExpertParams * s.ExpertShare(tokens) * math.Min(expertTile/tokens, 1) / r.kernel
	b[attendPrompt] = attention / r.kernel
	if spillsScores(c) {
		b[spillScores] = attention / (4 * float64(cmp.Or(m.LatentDim, m.FullHeadDim, 128))) / r.bandwidth
	}
	b[scanState] = physics.StateBytes(m) / r.vector
	b[streamWeights] = s.StepBytes(tokens) / r.bandwidth / tokens
	b[moveActivations] = activations / r.bandwidth
	b[launchBatches] = layers * 1e-6 / tokens
	b[passLayers] = layers * 1e-6
	if c.Count > 1 {
		b[exchangeBatches] = activations * (1 - 1/float64(c.Count)) / linkBandwidth
	}
	return b
}

// kernelOf says in which numbers a prompt is multiplied. Old CUDA builds first
// expand quantized weights to floats.
func kernelOf(c *Case) string {
	if isFullWidth(c) || c.Backend == "CUDA" && ageOf(c.Runtime, c.RuntimeVersion) == "old" {
		return "float"
	}
	return "quantized"
}

// spillsScores says whether attention writes its scores out, as old builds did by default.
func spillsScores(c *Case) bool {
	return c.FlashAttention == "off" || c.FlashAttention == "" && ageOf(c.Runtime, c.RuntimeVersion) == "old"
}

func isFullWidth(c *Case) bool { return c.Quantization.BitsPerWeight >= 16 && c.Model.ExpertBits == 0 }
