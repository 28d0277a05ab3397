package physics

import (
	"cmp"
	"math"

	"speedsheet/internal/catalog"
)

// System is a model loaded on one or more equal devices.
type System struct {
	Weights
	Device   *catalog.Device
	Count    float64
	MemoryGB float64 // of one device; 0 if unknown
	Bits     float64 // the quantization's, which decide the fastest number format
	KVBits   float64

	// HostLookup says that the lookup tables stay in the host's memory.
	HostLookup bool
	// HostLayers is the share of the layers that the CPU runs, and HostExperts
	// the share of the routed experts in the host's memory.
	HostLayers, HostExperts float64
	// CacheCopies is how many devices hold each cached value; 0 means one.
	CacheCopies float64
}

// Bandwidth is all the devices' bytes per second.
func (s *System) Bandwidth() float64 { return s.Count * s.Device.BandwidthGBs * 1e9 }

// HostBytes is the weights that are offloaded to the host's memory.
func (s *System) HostBytes() float64 { return s.HostLayers*s.SharedBytes + s.HostExperts*s.ExpertBytes }

// HostStepBytes is the part of StepBytes that lies in the host's memory.
func (s *System) HostStepBytes(tokens float64) float64 {
	return s.HostLayers*s.SharedBytes + s.HostExperts*s.ExpertBytes*s.ExpertShare(tokens)
}

// KVBytes is one user's KV cache.
func (s *System) KVBytes(context float64) float64 { return KVValues(s.Model, context) * s.KVBits / 8 }

// DecodeCeiling is the most tokens per second that each of so many users can
// get without speculation: every step reads the active weights and each user's
// cache. It supposes that all users pick the same experts.
func (s *System) DecodeCeiling(context, users float64) float64 {
	return s.Bandwidth() / (s.StepBytes(1) + users*s.KVBytes(context))
}

// PeakFLOPs is the most operations per second in the fastest number format that
// the weights allow, or 0 if the device has no TFLOPS figure. The figure is for
// FP16 with FP32 accumulation: FP16 accumulation can double it, 8-bit integers
// double that, and 4-bit floats that again.
func (s *System) PeakFLOPs() float64 {
	speedup := 2.0
	if s.Bits < 16 {
		speedup = 4
	}
	if s.Bits <= 5 && s.Device.MatrixUnits {
		speedup = 8
	}
	return s.Count * s.Device.TFLOPS * 1e12 * speedup
}

// PrefillCeiling is the most prompt tokens per second, or 0 if unknown.
func (s *System) PrefillCeiling() float64 { return s.PeakFLOPs() / s.PromptFLOPs() }

// What a runtime needs beside weights and cache: its context on each device,
// and working buffers that grow with the model.
const (
	deviceOverhead = 0.5 * GiB
	bufferShare    = 0.02
)

// Memory is what a workload holds, against what there is, in bytes.
type Memory struct {
	Weights, Cache, Overhead float64
	Usable                   float64 // 0 if the device's memory is unknown

	MostUsers float64 // that fit at this context
}

// Needed is all that the workload holds.
func (m Memory) Needed() float64 { return m.Weights + m.Cache + m.Overhead }

// Exceeded reports whether the workload is known not to fit.
func (m Memory) Exceeded() bool { return m.Usable > 0 && m.Needed() > m.Usable }

// Beyond these, a longer context or more users mean nothing.
const (
	MaxContext = 100_000_000
	MaxUsers   = 100_000
)

// Memory weighs so many users, each with a context, against the memory that
// the devices can really use.
func (s *System) Memory(context, users float64) Memory {
	// Shared memory also holds the operating system.
	share, resident := 0.92, s.FileBytes()-s.HostBytes()
	if s.Device.Kind == catalog.GPU {
		share = 0.98
		if s.HostLookup {
			resident -= s.LookupBytes
		}
	}
	m := Memory{
		Weights:  resident,
		Cache:    users * s.userBytes(context),
		Overhead: s.Count*deviceOverhead + bufferShare*resident,
		Usable:   s.Count * s.MemoryGB * GiB * cmp.Or(s.Device.UsableShare, share),
	}
	if free := m.Usable - m.Weights - m.Overhead; free > 0 {
		m.MostUsers = math.Min(math.Floor(free/math.Max(s.userBytes(context), 1)), MaxUsers)
	}
	return m
}

// userBytes is what the devices hold for one user.
func (s *System) userBytes(context float64) float64 {
	return (s.KVBytes(context)*max(s.CacheCopies, 1) + StateBytes(s.Model)) * (1 - s.HostLayers)
}

// LongestContext is the longest that fits for so many users, up to the model's limit.
func (s *System) LongestContext(users float64) float64 {
	return math.Min(s.FillingContext(users), float64(cmp.Or(s.Model.MaxContext, MaxContext)))
}

// FillingContext is the longest that fits for so many users, whatever the model allows.
func (s *System) FillingContext(users float64) (longest float64) {
	m := s.Memory(0, 0)
	free := m.Usable - m.Needed()
	for beyond := float64(MaxContext) + 1; free > 0 && beyond-longest > 1; {
		if middle := math.Floor((longest + beyond) / 2); users*s.userBytes(middle) <= free {
			longest = middle
		} else {
			beyond = middle
		}
	}
	return longest
}
