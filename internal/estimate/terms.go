package estimate

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
	"speedsheet/internal/run"
)

// Bases holds each term's seconds, before any fitted factor.
type Bases = [MaxTerms]float64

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
	exchangeBytes
	readHost
	multiplyOnHost
	visitHost
	readPrompts // of other users, between this user's tokens
	pickToken
	widenBatch
	readDrafter
	launchDrafts
	checkDraft
	launchCheck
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
	sendWeights // from the host to the card
	promptOnHost
)

// The terms of the wait for a first token under load. The mean and the tail
// add to the median's terms, so that neither is ever below it.
const (
	ownPrompt = iota
	startRequest
	finishStep
	wholeBatch
	awaitRoom
	admitUsers
	awaitFew
	awaitAll
	skewFew
	skewAll
	tailFew
	tailAll
)

// constants are shared with the browser.
var constants = struct {
	// NarrowBatch is how many more users the vector kernels take.
	NarrowBatch float64 `json:"narrowBatch"`
	// DistinctUsers is the power of the users that counts as picking experts at random, since some are popular.
	DistinctUsers float64 `json:"distinctUsers"`
	// How far ggml's kernels follow a matrix rate beyond the usual four times the vector rate.
	QuantizedShare float64 `json:"quantizedShare"`
	FloatShare     float64 `json:"floatShare"`
	// ExpertTile is the tokens' worth of work that an expert costs however few it gets.
	ExpertTile float64 `json:"expertTile"`
	// SentBatch is the smallest batch for which ggml sends offloaded weights to the card.
	SentBatch float64 `json:"sentBatch"`
	// CoreBandwidth is what one core of a CPU can draw, in bytes per second.
	CoreBandwidth float64 `json:"coreBandwidth"`
	// LinkBandwidth gives the bytes per second of each kind of link.
	LinkBandwidth map[string]float64 `json:"linkBandwidth"`
}{
	NarrowBatch: 7, DistinctUsers: 0.85, QuantizedShare: 0.2, FloatShare: 0.7, ExpertTile: 16, SentBatch: 32, CoreBandwidth: 10e9,
	LinkBandwidth: map[string]float64{directLink: 300e9, pcieLink: 20e9, networkLink: 8e9},
}

// rates are the operations and bytes per second that work on one token.
type rates struct {
	matrix, vector, bandwidth float64
	// kernel is what the runtime's matrix kernels scale with. Those of ggml
	// unpack weights on the vector units, and follow them more than the headline rate.
	kernel float64
	// decoding is what one token's arithmetic scales with. A server's kernels use the matrix units even then.
	decoding float64

	link, slot, hostBandwidth, host float64
}

// ratesOf fills a missing rate from the other, at a typical ratio.
func ratesOf(c *Case, engine string) rates {
	d, together := c.Device, float64(max(c.TensorParallel, 1))
	ratio := 1.0
	if d.MatrixUnits {
		ratio = 3
	}
	guess := d.BandwidthGBs / 30
	if d.Kind == catalog.CPU {
		guess = hostFLOPs(d.BandwidthGBs) / 1e12
	}
	vector := cmp.Or(d.VectorTFLOPS, d.TFLOPS/ratio, guess)
	r := rates{
		matrix: together * cmp.Or(d.TFLOPS, vector*ratio) * 1e12, vector: together * vector * 1e12, bandwidth: together * d.BandwidthGBs * 1e9,
		link: constants.LinkBandwidth[cmp.Or(c.Interconnect, pcieLink)], slot: slotBandwidth(d),
		hostBandwidth: cmp.Or(c.RAMBandwidthGBs, unstatedRAMGBs) * 1e9, host: hostFLOPs(cmp.Or(c.RAMBandwidthGBs, unstatedRAMGBs)),
	}
	if d.Kind == catalog.CPU && d.ComputeUnits > 0 {
		r.bandwidth = math.Min(r.bandwidth, together*float64(d.ComputeUnits)*constants.CoreBandwidth)
	}
	r.decoding = r.vector
	switch {
	case engine == server:
		r.kernel, r.decoding = r.matrix, math.Max(r.vector, r.matrix/3)
	case d.MatrixUnits && isFullWidth(c):
		r.kernel = 4 * r.vector * math.Pow(math.Max(r.matrix/(4*r.vector), 1), constants.FloatShare)
	case d.MatrixUnits:
		r.kernel = 4 * r.vector * math.Pow(math.Max(r.matrix/(4*r.vector), 1), constants.QuantizedShare)
	default:
		r.kernel = r.vector
	}
	return r
}

// unstatedRAMGBs stands for the RAM of a run that does not say; a factor of its own corrects it.
const unstatedRAMGBs = 80

// hostFLOPs guesses a processor's rate from its memory, since the two are sold together.
func hostFLOPs(bandwidthGBs float64) float64 {
	return 1.2e12 * math.Min(bandwidthGBs/80, math.Pow(bandwidthGBs/80, 0.7))
}

// slotBandwidth reads "4.0x16", and supposes a board no newer than PCIe 4.0 when it is not known.
func slotBandwidth(d *catalog.Device) float64 {
	version, width, _ := strings.Cut(d.PCIe, "x")
	generation, _ := strconv.ParseFloat(version, 64)
	lanes, _ := strconv.ParseFloat(width, 64)
	return 0.1e9 * math.Pow(2, cmp.Or(generation, 4)) * cmp.Or(lanes, 8)
}

func isFullWidth(c *Case) bool { return c.Quantization.BitsPerWeight >= 16 && c.Model.ExpertBits == 0 }

// passTokens is how many of a prompt's tokens one pass takes.
func (s *setup) passTokens(prompt float64) float64 {
	most := cmp.Or(usual.Pass[s.engine], usual.Pass[server])
	if s.UBatch > 1 {
		most = s.UBatch
	}
	return math.Min(math.Max(prompt, 1), float64(most))
}

// decodeBases takes the users that one replica decodes at once, and the time of a token of their prompts.
// Under speculation a step takes several tokens of each user, and its time is shared among those that it yields.
func (s *setup) decodeBases(q Requests, users, promptSeconds float64) (b Bases) {
	r, m, w := &s.rates, s.Model, &s.system
	layers, context, onCard, tokens := float64(m.Layers), q.decodeContext(), 1-w.HostLayers, users*(1+s.drafted)
	hostFLOPs := 2 * (w.HostLayers*w.SharedParams + w.HostExperts*w.ExpertParams*w.ExpertShare(1))
	flops, cache := w.TokenFLOPs()-hostFLOPs, users*(w.KVBytes(context)*w.CacheCopies+2*physics.StateBytes(m))
	attention := users * math.Sqrt(1+s.drafted) * physics.AttentionFLOPs(m, context, context)
	b[readWeights] = (w.StepBytes(1) - w.HostStepBytes(1)) / r.bandwidth
	b[readExperts] = (1 - w.HostExperts) * w.ExpertBytes * (w.ExpertShare(math.Pow(tokens, constants.DistinctUsers)) - w.ExpertShare(1)) / r.bandwidth
	b[readCache] = onCard * cache / r.bandwidth
	b[unpack] = flops / r.decoding
	b[attend] = onCard * attention / r.decoding
	// Small batches run on vector kernels; larger ones fill matrix tiles.
	b[widenBatch] = flops * math.Min(users-1, constants.NarrowBatch) / r.decoding
	b[multiplyBatch] = flops * (users - 1 + math.Max(tokens-math.Max(users, constants.NarrowBatch+1), 0)) / r.matrix
	b[launchLayers] = layers * 1e-6
	b[serveUsers] = math.Pow(users-1, 0.7) * layers * 1e-6
	b[pickToken] = 1e-6
	if shares := float64(s.TensorParallel); shares > 1 {
		b[exchange] = math.Log2(shares) * layers * 1e-6
		b[exchangeBytes] = (tokens - 1) * s.activationBytes() * (1 - 1/shares) / r.link
	}
	if s.IsOffloaded() {
		b[readHost] = (w.HostStepBytes(math.Pow(tokens, constants.DistinctUsers)) + w.HostLayers*cache) / r.hostBandwidth
		b[multiplyOnHost] = (tokens*hostFLOPs + 4*w.HostLayers*attention) / r.host
		b[visitHost] = w.HostExperts * layers * 1e-6
	}
	if s.drafter != nil {
		b[readDrafter] = s.draftPasses() * (s.drafterBytes(w.ExpertShare(users)) + w.OutputBytes) / r.bandwidth
		b[launchDrafts] = s.draftPasses() * 1e-6
		b[checkDraft] = flops*math.Min(tokens-1, constants.NarrowBatch)/r.decoding - b[widenBatch]
		b[launchCheck] = math.Pow(users, 0.7) * layers * 1e-6
		for k, yield := 0, s.stepYield(); k < len(b); k++ {
			b[k] /= yield
		}
	}
	if !q.Batch {
		b[readPrompts] = (users - 1) * q.Prompt / math.Max(q.Output, 1) * promptSeconds
	}
	return b
}

// activationBytes is what the devices that share a token's layers send each other.
func (s *setup) activationBytes() float64 {
	return 8 * float64(s.Model.Layers) * cmp.Or(float64(s.Model.HiddenSize), 4096)
}

// prefillBases takes the tokens that go through the model together.
func (s *setup) prefillBases(q Requests, tokens float64) (b Bases) {
	r, m, w := &s.rates, s.Model, &s.system
	layers := float64(m.Layers)
	attention := physics.AttentionFLOPs(m, q.Depth, q.Depth+math.Max(q.Prompt, 1))
	b[multiply] = w.PromptFLOPs() / r.kernel
	b[padExperts] = 2 * w.ExpertParams * w.ExpertShare(tokens) * math.Min(constants.ExpertTile/tokens, 1) / r.kernel
	b[attendPrompt] = attention / r.kernel
	if s.FlashAttention == "off" {
		b[spillScores] = attention / (4 * float64(cmp.Or(m.LatentDim, m.FullHeadDim, 128))) / r.bandwidth
	}
	b[scanState] = physics.StateBytes(m) / r.vector
	b[streamWeights] = w.StepBytes(tokens) / r.bandwidth / tokens
	b[moveActivations] = s.activationBytes() / 8 / r.bandwidth
	b[launchBatches] = layers * 1e-6 / tokens
	b[passLayers] = layers * 1e-6
	if shares := float64(s.TensorParallel); shares > 1 {
		b[exchangeBatches] = s.activationBytes() * (1 - 1/shares) / r.link
	}
	if s.IsOffloaded() && tokens >= constants.SentBatch {
		b[sendWeights] = w.HostStepBytes(tokens/4) / r.slot / tokens
	} else if s.IsOffloaded() {
		b[promptOnHost] = w.HostStepBytes(tokens) / r.hostBandwidth / tokens
	}
	if s.stages > 1 && !s.IsOffloaded() {
		// Cards that hold different layers work on successive passes at once, at half the ideal gain.
		passes := math.Max(q.Prompt/tokens, 1)
		overlap := math.Sqrt(passes * s.stages / (passes + s.stages - 1))
		for k := range b {
			b[k] /= overlap
		}
	}
	return b
}

// load is how one replica spends its time under some requests.
type load struct {
	users, admitted float64 // those sent to it, and those whose caches fit at once
	prompt, shared  float64 // seconds to read one prompt alone, and among others
	step            float64 // seconds between one user's tokens
}

// waitBases builds the wait from what a prompt and a step take.
func waitBases(q Requests, l load) (b Bases) {
	if q.Batch {
		b[wholeBatch] = l.admitted * l.shared
	} else {
		// Requests that have spread out meet a few others, and those in a wave meet a share of them all.
		few, all := (math.Pow(l.admitted, 0.3)-1)*l.shared, (l.admitted-1)*l.shared
		b[ownPrompt], b[startRequest], b[finishStep], b[admitUsers] = l.prompt, 1e-3, l.step, (l.admitted-1)*1e-3
		b[awaitFew], b[awaitAll] = few, all
		rank, _ := run.Percentile(q.Statistic)
		if rank > 50 || q.Statistic == run.Mean {
			b[skewFew], b[skewAll] = few, all
		}
		if rank > 50 {
			reach := math.Log(50/(100-rank)) / math.Log(10) // 1 at p95
			b[tailFew], b[tailAll] = reach*few, reach*all
		}
	}
	b[awaitRoom] = (l.users/l.admitted - 1) * (l.prompt + q.Output*l.step)
	return b
}
