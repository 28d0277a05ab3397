package estimate

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
)

// setup is a case's machine, model and software with nothing left open, ready
// for any requests.
type setup struct {
	Case
	engine   string
	age      float64 // of its software, in years
	replicas float64 // whole copies of the model, which share the users
	stages   float64 // devices of one replica that hold different layers
	system   physics.System
	rates    rates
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

// newSetup fills in what follows from a case's runtime and device.
func newSetup(cat *catalog.Catalog, c Case, age float64) *setup {
	s := &setup{engine: engineOf(cat, c.Runtime), age: age, replicas: 1, stages: 1}
	c.Backend, c.KVCache = cmp.Or(c.Backend, usualBackend(c.Device, s.engine)), cmp.Or(c.KVCache, "f16")
	c.FlashAttention = cmp.Or(c.FlashAttention, "on")
	c.SizeGiB = cmp.Or(c.SizeGiB, cat.FileSize(c.Model, c.Quantization))
	switch {
	case c.Count == 1:
		c.TensorParallel, c.Interconnect = 0, ""
	case s.engine == server:
		c.TensorParallel = cmp.Or(c.TensorParallel, c.Count)
		s.replicas = float64(c.Count / c.TensorParallel)
	default:
		c.TensorParallel = cmp.Or(c.TensorParallel, 1)
		s.stages = float64(c.Count / c.TensorParallel)
	}
	if c.Count > 1 {
		c.Interconnect = cmp.Or(c.Interconnect, usualLink(c.Device))
	}
	// Devices beyond the model's KV heads hold copies of them; a latent one is dealt out by user.
	heads, layers := max(c.Model.FullKVHeads, 1), float64(c.Model.Layers)
	if c.Model.LatentDim > 0 {
		heads = c.Count
	}
	s.Case, s.rates = c, ratesOf(&c, s.engine)
	s.system = physics.System{
		Weights: physics.WeightsOf(c.Model, c.Quantization, c.SizeGiB),
		Device:  c.Device, Count: float64(c.Count) / s.replicas, MemoryGB: c.MemoryGB,
		Bits: c.Quantization.BitsPerWeight, KVBits: cmp.Or(cat.KVBits(c.KVCache), 16), HostLookup: s.engine == ggml,
		HostLayers: float64(c.hostLayers()) / layers, HostExperts: float64(max(c.hostLayers(), c.CPUMoELayers)) / layers,
		CacheCopies: math.Max(float64(c.TensorParallel)/float64(heads), 1),
	}
	return s
}

// usersEach is how many of the users one replica gets.
func (s *setup) usersEach(q Requests) float64 { return math.Ceil(q.Users / s.replicas) }

// memory weighs one replica with all its users.
func (s *setup) memory(q Requests) physics.Memory {
	return s.system.Memory(q.context(), s.usersEach(q))
}

// fits reports whether one user does. More than fit can queue.
func (s *setup) fits(q Requests) bool { return !s.system.Memory(q.context(), 1).Exceeded() }

// admitted is how many of one replica's users have room for their caches at once, on
// average. A server hands out its cache in pages, so a user holds the mean of their context.
func (s *setup) admitted(q Requests) float64 {
	room := s.system.Memory(q.decodeContext(), 1)
	if room.Usable == 0 || room.Exceeded() || room.Cache == 0 || q.Batch {
		return s.usersEach(q)
	}
	return math.Min(s.usersEach(q), (room.Usable-room.Weights-room.Overhead)/room.Cache)
}
