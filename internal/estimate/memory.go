package estimate

import (
	"cmp"
	"math"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
)

// allocation says where the runtimes' memory goes, beside weights and cache. Sizes are in bytes, and follow published readings.
var allocation = struct {
	// DriverContext is what each card's driver takes, and Margin what should stay free for a desktop.
	DriverContext float64 `json:"driverContext"`
	Margin        float64 `json:"margin"`
	// Activations is a pass's working memory for each of its tokens and hidden values, by engine.
	Activations map[string]float64 `json:"activations"`
	// CellStep is the multiple to which llama.cpp rounds a cache's tokens up.
	CellStep float64 `json:"cellStep"`
	// Convolution scales a recurrent state for the short convolution that is kept with it.
	Convolution float64 `json:"convolution"`
	// Sampler is what a server sets aside for each slot and word of the vocabulary, and Links for each device that shares a layer.
	Sampler float64 `json:"sampler"`
	Links   float64 `json:"links"`
	// ExpertPadding is how a server's kernels widen experts that were released at 4 bits.
	ExpertPadding float64 `json:"expertPadding"`
	// LogitsUntil is when llama-server stopped setting memory aside for the logits of every token in a pass.
	LogitsUntil string `json:"logitsUntil"`
	// FusedHead is the widest attention head for which MLX does not hold every score of a pass.
	FusedHead float64 `json:"fusedHead"`
}{
	DriverContext: 0.4 * physics.GiB, Margin: 0.75 * physics.GiB, Activations: map[string]float64{ggml: 64, server: 24, mlx: 140},
	CellStep: 256, Convolution: 1.04, Sampler: 28, Links: 0.6 * physics.GiB, ExpertPadding: 1.07, FusedHead: 128, LogitsUntil: "2026-06-01",
}

// held is what one replica keeps on its devices, in bytes.
type held struct {
	weights, cache, overhead float64
	eachCard                 float64 // the part of the overhead that every card has
	usable                   float64 // 0 if unknown
	spare                    float64 // below 0 if it can't start
	margin                   float64 // with less to spare, it is tight
}

func (h held) needed() float64 { return h.weights + h.cache + h.overhead }
func (h held) fits() bool      { return h.usable == 0 || h.spare >= 0 }
func (h held) isRoomy() bool   { return h.usable == 0 || h.spare >= h.margin }

func roundUp(value, step float64) float64 { return step * math.Ceil(value/step) }

// dividesContext reports whether ServerContext is shared out among the slots.
func (s *setup) dividesContext() bool { return s.engine == ggml && s.SharedContext != "on" }

// slotContext is the most tokens that one request may hold.
func (s *setup) slotContext(q Requests) float64 {
	switch {
	case s.ServerContext == 0:
		return q.context()
	case s.dividesContext():
		return roundUp(float64(s.ServerContext/max(s.Slots, 1)), allocation.CellStep)
	}
	return float64(s.ServerContext)
}

// cacheBytes is the cache and state of some sequences that share one context. A sliding layer holds each one's window and a pass.
func (s *setup) cacheBytes(context, sequences float64) float64 {
	window := sequences*float64(s.Model.SlidingWindow) + s.passTokens(physics.MaxContext)
	if s.engine == ggml {
		context, window = roundUp(context, allocation.CellStep), roundUp(window, allocation.CellStep)
	}
	if s.Runtime == usual.WholeWindows {
		window = context
	}
	values := physics.CachedValues(s.Model, context, math.Min(context, window))
	return values*s.system.KVBits/8*s.system.CacheCopies + sequences*s.stateBytes()
}

// slotsBytes is the cache that is set aside for all the slots, wherever their layers lie.
func (s *setup) slotsBytes(q Requests) float64 {
	slots := float64(max(s.Slots, 1))
	if s.engine == ggml && !s.dividesContext() {
		return s.cacheBytes(s.slotContext(q), slots)
	}
	return slots * s.cacheBytes(s.slotContext(q), 1)
}

func (s *setup) stateBytes() float64 { return allocation.Convolution * physics.StateBytes(s.Model) }

// userBytes is what a server hands one request as it goes.
func (s *setup) userBytes(context float64) float64 {
	return s.system.KVBytes(context)*s.system.CacheCopies + s.stateBytes()*(1+s.drafted)
}

// weightBytes is the weights on the devices. llama.cpp leaves the lookup tables on the host.
func (s *setup) weightBytes() float64 {
	w := &s.system
	if s.engine == server && s.Model.ExpertBits > 0 && s.Quantization.ID == usual.Native[0] {
		return allocation.ExpertPadding*w.ExpertBytes + 2*(w.SharedParams+(1+penalty(!s.Model.Tied))*w.OutputParams)
	}
	return w.FileBytes() - w.HostBytes() - penalty(s.engine == ggml && s.Device.Kind == catalog.GPU)*w.LookupBytes
}

// weigh gives the memory of one replica, as its runtime allocates it. With no slots or context stated, it is that of one request.
func (s *setup) weigh(q Requests) held {
	m, cards := s.Model, s.system.Count
	context, slots, pass := s.slotContext(q), float64(max(s.Slots, 1)), s.passTokens(physics.MaxContext)
	h := held{weights: s.weightBytes(), cache: (1 - s.system.HostLayers) * s.slotsBytes(q), usable: s.system.UsableBytes()}
	h.margin = cards*allocation.Margin + s.system.WithheldBytes()
	activations := pass * float64(cmp.Or(m.HiddenSize, 4096)) * cmp.Or(allocation.Activations[s.engine], allocation.Activations[ggml])
	scores, oneLayer := pass*context*float64(m.AttentionHeads), 2*physics.LayerValues(m)*context
	driver := penalty(s.Device.Kind != catalog.CPU) * allocation.DriverContext
	if s.drafter != nil && s.drafter.Layers > 0 { // It has a cache of its own, and a state to go back to for each drafted token.
		h.overhead = s.drafterBytes(1-s.system.HostExperts) + penalty(s.engine != server)*slots*oneLayer + slots*s.drafted*s.stateBytes()
	}
	switch s.engine {
	case server:
		working := activations + slots*float64(m.VocabSize)*allocation.Sampler + penalty(s.TensorParallel > 1)*allocation.Links
		budget := math.Min(cmp.Or(s.GPUMemoryUtilization, usual.Shares[0])*h.usable, h.usable-cards*driver)
		// It must hold one whole request, and takes the rest of its share as a pool.
		h.cache, h.overhead = s.cacheBytes(context, 1)+(slots-1)*s.stateBytes(), h.overhead+cards*(working+driver)
		h.spare = budget + cards*driver - h.needed()
		h.cache += math.Max(h.spare, 0)
		return h
	case ggml:
		// Each card has a mask and, for a quantized cache, one layer of it unpacked.
		each := activations + 2*pass*context + penalty(s.system.KVBits < 16)*oneLayer + penalty(s.FlashAttention == "off")*4*scores
		// Older builds also hold a whole pass's logits on one card. The margin leaves room for those.
		logits := math.Max(4*pass*float64(m.VocabSize)-each, 0)
		h.eachCard, h.overhead, h.margin = driver+each, h.overhead+cards*(driver+each)+penalty(s.holdsLogits)*logits, math.Max(h.margin, cards*penalty(!s.holdsLogits)*logits)
		if s.stages > 1 && s.TensorParallel == 1 {
			h.spare = s.leastSpare(h)
			return h
		}
	case mlx:
		h.cache = slots * s.userBytes(context)
		h.overhead += math.Min(math.Max(q.Prompt, float64(s.ServerContext))/pass, 1) * (activations + penalty(float64(m.FullHeadDim) > allocation.FusedHead)*2*scores)
	default:
		h.overhead += cards * (driver + activations)
	}
	h.spare = h.usable - h.needed()
	return h
}

// admitted is how many of one replica's users are served at once, on average. A server
// hands out its cache in pages, so a user holds the mean of their context.
func (s *setup) admitted(q Requests) float64 {
	users := math.Min(s.usersEach(q), float64(cmp.Or(s.Slots, physics.MaxUsers)))
	if users == 1 || q.Batch || s.Slots > 0 && s.engine != server {
		return users
	}
	h := s.weigh(q)
	if h.usable == 0 || !h.fits() {
		return users
	}
	pool := h.cache + penalty(s.engine != server)*h.spare
	return math.Max(1, math.Min(users, pool/math.Max(s.userBytes(q.decodeContext()), 1)))
}

// sharing is how many users a decode step is shared among. Those who queue for memory
// count too. Otherwise a wider file, with room for fewer, would look faster. A run shows the speed of those who were served.
func (s *setup) sharing(q Requests) float64 {
	users, slots := s.usersEach(q), float64(s.Slots)
	if s.isRun {
		return s.admitted(q)
	}
	if slots == 0 || slots >= users {
		return users
	}
	if s.with(func(more *setup) { more.resize(s.slotContext(q), s.Slots+1) }).weigh(q).isRoomy() {
		return slots
	}
	return users
}
