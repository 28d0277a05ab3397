package config

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// Resolver matches runs to a catalog. It is safe for concurrent use.
type Resolver struct {
	catalog *catalog.Catalog
	known   sync.Map // stated to *Config
}

// stated is what a run says of its configuration, as it spells it.
type stated struct {
	model, quantization, device, runtime, backend string
	kvCache, flashAttention, speculative          string
	count, gpuLayers                              int // gpuLayers is -1 when not stated
	memoryGB                                      float64
	offload                                       string // "on", "off" or empty
	expertsOnCPU                                  bool
	offloadSettings                               string
	variants                                      string // those of variantFields, a line each
}

var variantFields = run.FieldsWhere(func(f *run.Field) bool { return f.Variant != "" })

// NewResolver returns a resolver for a catalog.
func NewResolver(c *catalog.Catalog) *Resolver { return &Resolver{catalog: c} }

// Resolve returns the run's configuration. Runs share the result, so it must
// not be changed; compare Keys, not pointers.
func (rs *Resolver) Resolve(r *run.Run) *Config {
	s := stated{
		model: r.Model.Name, quantization: r.Model.Quantization, device: r.Hardware.Device,
		runtime: r.Runtime.Name, backend: r.Runtime.Backend, kvCache: r.Runtime.KVCache,
		flashAttention: onOff(r.Runtime.FlashAttention),
		count:          max(r.Hardware.Count, 1), gpuLayers: -1, memoryGB: r.Hardware.MemoryGB, offload: onOff(r.Hardware.CPUOffload),
	}
	if r.Runtime.Speculates() {
		s.speculative = r.Runtime.Speculative
	}
	for _, f := range variantFields {
		if text := f.Text(r); text != "" && text != f.Usual {
			s.variants += fmt.Sprintf(f.Variant, text) + "\n"
		}
	}
	if r.Runtime.GPULayers != nil {
		s.gpuLayers = *r.Runtime.GPULayers
	}
	s.expertsOnCPU = r.Runtime.CPUMoELayers != nil && *r.Runtime.CPUMoELayers > 0
	if s.offload == "on" {
		s.offloadSettings = r.Runtime.SettingsText()
	}
	known, ok := rs.known.Load(s)
	if !ok {
		known, _ = rs.known.LoadOrStore(s, rs.resolve(s))
	}
	return known.(*Config)
}

func (rs *Resolver) resolve(s stated) *Config {
	machine := rs.catalog.MachineOfRun(s.device)
	mixed, cards := rs.mixedSet(s.device)
	if cards > 0 {
		machine, s.device, s.count = catalog.MachineMatch{}, mixed, max(s.count, cards)
	}
	device := machine.Device
	if s.count == 1 && device != nil {
		s.count = machine.Count // as in "2x RTX 3090"
	}
	c := &Config{
		Model: ownName(s.model), Quantization: ownName(s.quantization), Device: ownName(s.device),
		Runtime: ownName(s.runtime), Count: s.count, MemoryGB: cmp.Or(s.memoryGB, machine.MemoryGB),
		KVCache: strings.ToLower(s.kvCache), FlashAttention: s.flashAttention, Offloaded: s.offload == "on",
		ModelFacts: rs.catalog.Model(s.model), DeviceFacts: device, QuantizationFacts: rs.catalog.QuantizationOrWidth(s.quantization),
		Mixed: cards > 0, Catalog: rs.catalog, RuntimeFacts: rs.catalog.Runtime(s.runtime),
	}
	if s.backend != "" {
		c.Backend = knownName(s.backend, backends)
	}
	c.Speculative = s.speculative
	if facts := c.ModelFacts; facts != nil {
		c.Model = Name{facts.ID, facts.Name}
	}
	if facts := c.RuntimeFacts; facts != nil {
		c.Runtime = Name{facts.ID, facts.Name}
	}
	if facts := rs.catalog.Quantization(s.quantization); facts != nil {
		c.Quantization = Name{strings.ToLower(facts.ID), facts.ID}
	}
	usualMemoryGB := 0.0
	if device != nil {
		c.Device, usualMemoryGB = Name{device.ID, device.ShortName}, device.MemoryGB
		c.MemoryGB = cmp.Or(c.MemoryGB, usualMemoryGB)
		if s.offload == "" && s.gpuLayers >= 0 && device.Kind != catalog.CPU && c.ModelFacts != nil {
			c.Offloaded = s.gpuLayers < c.ModelFacts.Layers
		}
	}

	// Tools report a little less than a card's nominal memory.
	if math.Abs(c.MemoryGB-usualMemoryGB) > 0.1*usualMemoryGB {
		c.Variants = append(c.Variants, numfmt.Count(c.MemoryGB)+" GB")
	}
	if c.Speculative != "" {
		c.Variants = append(c.Variants, "speculative: "+c.Speculative)
	}
	if c.Offloaded && s.gpuLayers >= 0 {
		c.Variants = append(c.Variants, fmt.Sprintf("CPU offload (%d GPU layers)", s.gpuLayers))
	} else if c.Offloaded {
		c.Variants = append(c.Variants, "CPU offload")
	}
	c.Offloaded = c.Offloaded || s.expertsOnCPU
	c.Variants = append(c.Variants, strings.FieldsFunc(s.variants, func(r rune) bool { return r == '\n' })...)
	if !isFullWidth(c.KVCache) {
		c.Variants = append(c.Variants, "KV "+c.KVCache)
	}
	if c.FlashAttention != "" {
		c.Variants = append(c.Variants, "FA "+c.FlashAttention)
	}

	c.title = c.Model.Label + " " + c.Quantization.Label + " on " + c.Hardware()
	c.detail = strings.Join(append([]string{c.Engine()}, c.Variants...), ", ")
	readable := []string{c.Model.ID, c.Quantization.Label, c.Device.ID, c.Runtime.Label}
	identity := []string{c.Model.ID, c.Quantization.ID, c.Device.ID, c.Runtime.ID, c.Backend.ID, strconv.Itoa(c.Count), s.offloadSettings}
	for _, variant := range c.Variants {
		identity = append(identity, fold(variant))
	}
	c.Key = withDigest(fold(strings.Join(readable, " ")), strings.Join(identity, "\n"), 80)
	return c
}

// mixedSet gives unlike cards, as in "2x 3090 + 3060", one name whatever their order and
// spelling, and counts them. The count is 0 for anything else, such as a card and its host.
func (rs *Resolver) mixedSet(device string) (name string, cards int) {
	machine := rs.catalog.FindMachine(device)
	if machine.Device == nil || machine.Device.Members == nil {
		return "", 0
	}
	counts := map[string]int{}
	for _, card := range machine.Device.Members {
		counts[card.ShortName]++
		cards++
	}
	var parts []string
	for _, card := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, counted(counts[card], card))
	}
	return strings.Join(parts, run.DeviceJoint), cards
}

func ownName(name string) Name { return Name{Slug(name), name} }

// backends gives the usual name for each spelling, by its letters and digits.
var backends = spellings("CUDA", "ROCm|HIP", "Vulkan", "Metal|MTL", "SYCL", "CPU", "OpenCL", "OpenVINO")

var unpunctuated = strings.NewReplacer(".", "", "-", "")

func spellings(lists ...string) map[string]Name {
	names := map[string]Name{}
	for _, list := range lists {
		label, _, _ := strings.Cut(list, "|")
		for spelling := range strings.SplitSeq(list, "|") {
			names[unpunctuated.Replace(fold(spelling))] = Name{fold(label), label}
		}
	}
	return names
}

func knownName(name string, known map[string]Name) Name {
	if usual, ok := known[unpunctuated.Replace(fold(name))]; ok {
		return usual
	}
	return ownName(name)
}

func onOff(flag *bool) string {
	switch {
	case flag == nil:
		return ""
	case *flag:
		return "on"
	}
	return "off"
}

// isFullWidth reports whether a KV-cache type says nothing of quantization.
func isFullWidth(kvCache string) bool {
	switch kvCache {
	case "", "auto", "f16", "fp16", "bf16", "f16/f16", "float16", "bfloat16":
		return true
	}
	return false
}
