package estimate

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/run"
)

// Offload is how a model is split between the card and the host's memory.
type Offload struct {
	Flag         string  `json:"flag"` // for llama.cpp
	GPULayers    int     `json:"gpu_layers"`
	CPUMoELayers int     `json:"cpu_moe_layers"`
	RAMGiB       float64 `json:"ram_gib"` // the weights and cache in the host's memory
}

// holds reports whether the setup starts. A run that held as much shows that it does, whatever the arithmetic says.
func (m *corrected) holds(q Requests) bool {
	return m.weigh(q).fits() || m.Slots <= 1 && m.wasRun(m.slotContext(q))
}

// wasRun reports whether a run of this setup held about so many tokens.
func (m *corrected) wasRun(context float64) bool {
	return slices.ContainsFunc(m.ownRuns(), func(s *Series) bool {
		return s.Case.MemoryGB <= m.MemoryGB && slices.ContainsFunc(s.Figures, func(f Figure) bool {
			return math.Max(f.context()+limits.ShortContext, float64(s.Case.ServerContext)) >= context
		})
	})
}

func soldSizes(d *catalog.Device) []float64 {
	return slices.Sorted(slices.Values(append([]float64{d.MemoryGB}, d.OtherMemoryGB...)))
}

// withSoldMemory questions a size that the device was never sold with, and does
// not believe one above them all.
func withSoldMemory(c Case) Case {
	d, sizes := c.Device, soldSizes(c.Device)
	largest := sizes[len(sizes)-1]
	isNear := func(size float64) bool { return math.Abs(c.MemoryGB-size) <= 0.1*size }
	if c.MemoryGB == 0 || largest == 0 || d.ID == "" || d.Members != nil || d.Kind == catalog.CPU || slices.ContainsFunc(sizes, isNear) {
		return c
	}
	note := d.ShortName + " was never sold with " + numfmt.Exact(c.MemoryGB) + " GB"
	if c.MemoryGB > largest {
		note += ", so " + numfmt.Exact(largest) + " GB is assumed"
		if c.MemoryGB = largest; d.Kind == catalog.GPU {
			note += "; if that is the computer's RAM, give it as RAM"
		}
	}
	c.notes = append(slices.Clip(c.notes), note+".")
	return c
}

// sizesFor lists the sizes of the device to try, the usual one first.
func sizesFor(c *Case, offersRAM bool) []float64 {
	switch {
	case c.MemoryGB > 0:
		return []float64{c.MemoryGB}
	case c.Device.MemoryGB == 0 && c.Device.Kind == catalog.Unified && c.Device.ID != "":
		return usual.SharedSizes
	}
	return slices.DeleteFunc(soldSizes(c.Device), func(size float64) bool {
		return size < c.Device.MemoryGB || size > c.Device.MemoryGB && (offersRAM || c.IsOffloaded())
	})
}

// place completes a question to one setup. It tries the devices alone, then a split with RAM if that is offered, and
// then, for a file that was asked for by name, a shorter context. It is nil if the catalog has no file to offer.
func (p *Estimator) place(asked Case) *corrected {
	offersRAM, q := (asked.RAMGB > 0 || asked.RAMBandwidthGBs > 0) && !asked.pinned && !asked.IsOffloaded(), asked.requests()
	least := usual.Context
	if q.Users > 1 {
		least = usual.TeamContext * penalty(!q.Batch) // A batch is a benchmark, and no conversation.
	}
	var first *corrected
	var firstChosen Case
	for _, size := range sizesFor(&asked, offersRAM) {
		c := asked
		c.MemoryGB = size
		c, ok := p.choose(c)
		if !ok {
			return nil
		}
		m := p.settled(c, least)
		// Where one user's conversation needs RAM, so does a team's, however short its requests.
		if m.holds(q) && (!offersRAM || q.Users == 1 || m.engine != ggml || p.conversing(c).fits()) {
			return p.onBestCards(&asked, c, m, least)
		}
		if first == nil {
			first, firstChosen = m, c
		}
	}
	if offersRAM {
		if split := p.offloaded(firstChosen, least); split != nil {
			return split
		}
	}
	if asked.Quantization != nil || asked.IsOffloaded() {
		if short := p.settled(firstChosen, 0); short.holds(q) {
			return short
		}
	}
	return first
}

// settled gives a case whose runtime, file and split are known all else that it leaves open.
func (p *Estimator) settled(c Case, leastContext float64) *corrected {
	c.Load, c.Statistic = cmp.Or(c.Load, Steady), cmp.Or(c.Statistic, run.Median)
	if c.IsOffloaded() {
		c.RAMBandwidthGBs = cmp.Or(c.RAMBandwidthGBs, usual.RAMGBs)
	}
	return p.corrected(p.allocated(c, leastContext))
}

// canShard reports whether llama.cpp's -sm tensor is known to work: on CUDA, for a dense model with plain attention or one that a run has split so.
func (p *Estimator) canShard(s *setup) bool {
	m := s.Model
	return s.Runtime == usual.Local && s.stages > 1 && s.Backend == "CUDA" && s.Interconnect != networkLink && s.FlashAttention == "on" && s.KVCache == "f16" &&
		!s.IsOffloaded() && !s.hasIdleCards() && shards(m, s.Count) && (!m.IsMoE() && m.LatentDim == 0 && m.LinearLayers == 0 || p.tables.Seen["sharded model="+m.ID])
}

// onBestCards chooses how several cards are used, if the question leaves the software open. Each layer is split
// across them if that clearly gains. The fastest of unlike cards works alone if it has room, unless all of them clearly gain.
func (p *Estimator) onBestCards(asked *Case, c Case, m *corrected, leastContext float64) *corrected {
	if asked.Runtime != "" || asked.TensorParallel != 0 || asked.TensorSplit != "" {
		return m
	}
	q, chat := c.requests(), Requests{Prompt: UsualPrompt, Output: UsualOutput, Users: 1}
	gains := func(a, over *corrected) bool {
		return a.Time(Decode, chat).Seconds*limits.ClearGain <= over.Time(Decode, chat).Seconds
	}
	best := m
	if p.canShard(m.setup) {
		sharded := c
		sharded.TensorParallel = c.Count
		if split := p.settled(sharded, leastContext); split.holds(q) && gains(split, m) {
			best = split
		}
	}
	if c.Device.Members != nil && c.Runtime == usual.Local {
		alone := p.settled(c.onFastestCard(), leastContext)
		if alone.weigh(q).isRoomy() && alone.ServerContext == m.ServerContext && alone.Slots == m.Slots && !gains(best, alone) {
			return alone
		}
	}
	return best
}

// offloaded returns the fastest split that keeps the margin, or nil. Experts go to the host
// first, since a token reads few of them, and then whole layers.
func (p *Estimator) offloaded(c Case, least float64) *corrected {
	if c.Device.Kind != catalog.GPU || engineOf(p.catalog, c.Runtime) != ggml {
		return nil
	}
	layers, expertSteps, q := c.Model.Layers, 0, c.requests()
	if c.Model.IsMoE() && c.Runtime != usual.Managed {
		expertSteps = layers
	}
	steps := expertSteps + layers - 1
	split := func(step, pass int) Case {
		at := c
		if at.CPUMoELayers, at.GPULayers, at.UBatch = min(step, expertSteps), nil, pass; step > expertSteps {
			at.GPULayers = new(steps + 1 - step)
		}
		return at
	}
	c.fills = false
	hasRoom := func(step, pass int, slots float64) bool {
		s := p.allocated(split(step, pass), least)
		return s.weigh(q).isRoomy() && float64(s.Slots) >= slots
	}
	// The card's share falls with each step, so halving finds the first that has room.
	// Experts make way for every user's slot. Whole layers are too slow in RAM for that, so users queue.
	var step int
	pass := cmp.Or(c.UBatch, usual.LargePass)
	if expertSteps > 0 && hasRoom(expertSteps, pass, 1) {
		step = 1 + sort.Search(expertSteps-1, func(i int) bool { return hasRoom(i+1, pass, float64(cmp.Or(c.Slots, min(c.Concurrency, mostSlots)))) })
	} else {
		pass = c.UBatch
		step = max(1+sort.Search(steps, func(i int) bool { return hasRoom(i+1, pass, 1) }), expertSteps)
	}
	if m := p.settled(split(min(step, steps), pass), least); step <= steps && m.fitsRAM(q) {
		return m
	}
	return nil
}

func (s *setup) fitsRAM(q Requests) bool {
	return s.RAMGB == 0 || !s.IsOffloaded() || s.hostBytes(q)+limits.SystemRAM*physics.GiB <= s.RAMGB*physics.GiB
}

func (s *setup) hostBytes(q Requests) float64 {
	return s.system.HostBytes() + s.system.LookupBytes + s.system.HostLayers*s.slotsBytes(q)
}

func (s *setup) offload(q Requests) *Offload {
	if !s.IsOffloaded() {
		return nil
	}
	o := &Offload{GPULayers: s.Model.Layers, CPUMoELayers: s.CPUMoELayers, RAMGiB: shown(s.hostBytes(q) / physics.GiB)}
	if s.GPULayers != nil {
		o.GPULayers = *s.GPULayers
	}
	o.Flag = strings.TrimSpace(when(s.hostLayers() > 0, "-ngl "+strconv.Itoa(o.GPULayers)) + when(o.CPUMoELayers > 0, " --n-cpu-moe "+strconv.Itoa(o.CPUMoELayers)))
	return o
}
