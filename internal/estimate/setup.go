package estimate

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
)

// setup is a case's machine, model and software with nothing left open, ready
// for any requests.
type setup struct {
	Case
	engine      string
	age         float64 // of its software, in years
	replicas    float64 // whole copies of the model, which share the users
	stages      float64 // devices of one replica that hold different layers
	system      physics.System
	rates       rates
	holdsLogits bool     // its build is from before allocation.LogitsUntil
	isRun       bool     // and not a question
	drafter     *drafter // nil without speculation
	drafted     float64  // tokens in a draft
}

// AgeOn returns how old software of a day or a month is, in years. A build has no clock, so it counts back from the catalog's newest build.
func AgeOn(cat *catalog.Catalog, day string) float64 {
	newest := cat.NewestBuild
	if day == "" || newest == "" {
		return limits.UndatedAge
	}
	years := func(date string) float64 {
		parts := [3]int{0, 6, 15} // a month has no day
		for i, part := range strings.SplitN(date, "-", len(parts)) {
			parts[i], _ = strconv.Atoi(part)
		}
		return float64(parts[0]) + (float64(parts[1])+float64(parts[2])/31)/12
	}
	return RoundTo(math.Min(math.Max(years(newest)-years(day), 0), limits.OldestAge), 100)
}

// shards reports whether a server can deal a model's heads out among so many devices.
func shards(m *catalog.Model, devices int) bool {
	return m.AttentionHeads%devices == 0 && (m.FullKVHeads == 0 || m.FullKVHeads%devices == 0 || devices%m.FullKVHeads == 0)
}

// usualShards is the largest power of two that divides the devices and suits the model.
func usualShards(c *Case) int {
	devices, left := 1, c.Count/max(c.PipelineParallel, 1)
	for left%(2*devices) == 0 && shards(c.Model, 2*devices) {
		devices *= 2
	}
	return devices
}

// newSetup fills in what follows from a case's runtime and device.
func newSetup(cat *catalog.Catalog, c Case, age float64) *setup {
	s := &setup{engine: engineOf(cat, c.Runtime), age: age, replicas: 1, stages: 1}
	c.Backend, c.KVCache = cmp.Or(c.Backend, usualBackend(c.Device, s.engine)), cmp.Or(c.KVCache, "f16")
	c.FlashAttention = cmp.Or(c.FlashAttention, "on")
	c.SizeGiB = cmp.Or(c.SizeGiB, cat.FileSize(c.Model, c.Quantization))
	memory := c.MemoryGB
	switch {
	case c.Count == 1:
		c.TensorParallel, c.Interconnect = 0, ""
	case s.engine == server:
		c.TensorParallel = cmp.Or(c.TensorParallel, usualShards(&c))
		s.stages = float64(max(c.PipelineParallel, 1))
		if s.replicas = float64(c.Count/c.TensorParallel) / s.stages; c.Device.Members != nil { // Each card gets an equal part.
			memory = slices.Min(c.cardSizes())
		}
	default:
		c.TensorParallel = cmp.Or(c.TensorParallel, 1)
		s.stages = float64(c.Count / c.TensorParallel)
	}
	if c.Count > 1 {
		c.Interconnect = cmp.Or(c.Interconnect, usualLink(c.Device))
	}
	// Devices beyond the model's KV heads hold copies of them; a latent one is dealt out by user.
	heads := max(c.Model.FullKVHeads, 1)
	if c.Model.LatentDim > 0 {
		heads = c.Count
	}
	s.Case, s.rates = c, ratesOf(&c, s.engine)
	s.holdsLogits = cmp.Or(cat.BuildDate(c.Runtime, c.RuntimeVersion), allocation.LogitsUntil) < allocation.LogitsUntil
	s.drafter, s.drafted = draftOf(c.Speculative)
	s.system = physics.System{
		Weights: physics.WeightsOf(c.Model, c.Quantization, c.SizeGiB),
		Device:  c.Device, Count: float64(c.Count) / s.replicas, MemoryGB: memory,
		Bits: c.Quantization.BitsPerWeight, KVBits: cmp.Or(cat.KVBits(c.KVCache), 16), HostGBs: c.RAMBandwidthGBs,
		CacheCopies: math.Max(float64(c.TensorParallel)/float64(heads), 1),
	}
	s.system.Offload(c.GPULayers, c.CPUMoELayers)
	s.pace()
	return s
}

// with returns a copy that differs only in what the server allocates.
func (s *setup) with(change func(*setup)) *setup {
	changed := *s
	change(&changed)
	return &changed
}

// usersEach is how many of the users one replica gets.
func (s *setup) usersEach(q Requests) float64 { return math.Ceil(q.Users / s.replicas) }
