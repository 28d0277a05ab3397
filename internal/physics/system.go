package physics

import (
	"math"
	"strings"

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

	// HostLayers is the share of the layers that the CPU runs, and HostExperts
	// the share of the routed experts in the host's memory.
	HostLayers, HostExperts float64
	HostGBs                 float64 // the bandwidth of that memory; 0 if unknown
	// CacheCopies is how many devices hold each cached value; 0 means one.
	CacheCopies float64
}

// HostLayers is how many layers llama.cpp's -ngl leaves to the CPU. It counts the output table as a layer, and places that first.
func HostLayers(m *catalog.Model, gpuLayers *int) int {
	if gpuLayers == nil || *gpuLayers < 0 || *gpuLayers >= m.Layers {
		return 0
	}
	return min(m.Layers+1-*gpuLayers, m.Layers)
}

// Offload moves layers and experts to the host, as -ngl and --n-cpu-moe do. Both begin at the
// first layer, where a model whose layers all attend has those that lack experts.
func (s *System) Offload(gpuLayers *int, expertLayers int) {
	m, dense := s.Model, 0
	if m.IsMoE() && m.LinearLayers == 0 {
		dense = m.Layers - m.ExpertLayers
	}
	layers := HostLayers(m, gpuLayers)
	s.HostLayers = float64(layers) / float64(m.Layers)
	s.HostExperts = float64(max(min(max(layers, expertLayers), m.Layers)-dense, 0)) / float64(m.Layers-dense)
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
	return 1 / s.ReadSeconds(s.StepBytes(1)+users*s.KVBytes(context))
}

// ReadSeconds is the least time in which one token's bytes are read, of which the offloaded ones come from the host.
func (s *System) ReadSeconds(bytes float64) float64 {
	if s.HostGBs == 0 {
		return bytes / s.Bandwidth()
	}
	return (bytes-s.HostStepBytes(1))/s.Bandwidth() + s.HostStepBytes(1)/(s.HostGBs*1e9)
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

// Beyond these, a longer context or more users mean nothing.
const (
	MaxContext = 100_000_000
	MaxUsers   = 100_000
)

// shares are the parts of its memory that a device offers a runtime, where the catalog states none.
var shares = struct {
	Card float64 `json:"card"`
	// Checked is for a server's GDDR, part of which holds its error correction.
	Checked float64 `json:"checked"`
	// Shared memory also holds the operating system.
	Shared float64 `json:"shared"`
	// A Mac's share is the catalog's at 16 GB, and grows by MacStep with each doubling: 25.0 GiB of 32, and 51.9 of 64.
	MacStep float64 `json:"macStep"`
	// Older versions of macOS offer OldSmallMac up to 32 GB, and OldMac of more.
	OldSmallMac float64 `json:"oldSmallMac"`
	OldMac      float64 `json:"oldMac"`
}{Card: 0.98, Checked: 0.92, Shared: 0.92, MacStep: 0.03, OldSmallMac: 2.0 / 3, OldMac: 0.75}

func (s *System) isMac() bool {
	return s.Device.UsableShare > 0 && s.Device.Kind == catalog.Unified && strings.EqualFold(s.Device.Vendor, "apple")
}

// UsableBytes is what the devices offer a runtime, or 0 if their memory is unknown.
func (s *System) UsableBytes() float64 {
	d, share := s.Device, shares.Card
	switch {
	case s.isMac():
		share = math.Min(d.UsableShare+shares.MacStep*math.Log2(math.Max(s.MemoryGB, 16)/16), 1)
	case d.UsableShare > 0:
		share = d.UsableShare
	case d.Kind != catalog.GPU:
		share = shares.Shared
	case d.Form == "server" && d.MemoryType == "gddr":
		share = shares.Checked
	}
	return s.Count * s.MemoryGB * GiB * share
}

// WithheldBytes is the part of UsableBytes that an older version of the operating system does not offer.
func (s *System) WithheldBytes() float64 {
	if !s.isMac() {
		return 0
	}
	share := shares.OldMac
	if s.MemoryGB <= 32 {
		share = shares.OldSmallMac
	}
	return math.Max(s.UsableBytes()-s.Count*s.MemoryGB*GiB*share, 0)
}

// Holds reports whether the weights and one user's cache fit, before anything that a runtime adds.
func (s *System) Holds(context float64) bool {
	return s.MemoryGB == 0 || s.FileBytes()-s.HostBytes()+s.KVBytes(context)+StateBytes(s.Model) <= s.UsableBytes()
}
