package estimate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
)

// Offload is how a model is split between the card and the host's memory.
type Offload struct {
	Flag         string  `json:"flag"` // for llama.cpp
	GPULayers    int     `json:"gpu_layers"`
	CPUMoELayers int     `json:"cpu_moe_layers"`
	RAMGiB       float64 `json:"ram_gib"` // the weights and cache in the host's memory
}

// holds reports whether the devices have room for one user. A run that held as
// much shows that they do, whatever the arithmetic says.
func (m *corrected) holds(q Requests) bool {
	return m.fits(q) || slices.ContainsFunc(m.ownRuns(), func(s *Series) bool {
		return s.Case.MemoryGB <= m.MemoryGB && slices.ContainsFunc(s.Figures, func(f Figure) bool { return f.context()+limits.ShortContext >= q.context() })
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
	if c.MemoryGB == 0 || largest == 0 || d.ID == "" || d.Kind == catalog.CPU || slices.ContainsFunc(sizes, isNear) {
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

// place chooses the software and puts the model on the devices: in the size
// that holds it if the size is open, and with the best split if RAM is offered.
func (p *Estimator) place(c Case) *corrected {
	sizes, offersRAM := []float64{c.MemoryGB}, c.RAMGB > 0 || c.RAMBandwidthGBs > 0
	if c.MemoryGB == 0 {
		sizes = slices.DeleteFunc(soldSizes(c.Device), func(size float64) bool {
			return size < c.Device.MemoryGB || size > c.Device.MemoryGB && (offersRAM || c.IsOffloaded())
		})
	}
	var first *corrected
	for _, c.MemoryGB = range sizes {
		m := p.choose(c)
		if m == nil || m.holds(m.requests()) {
			return m
		}
		first = cmp.Or(first, m)
	}
	if offersRAM && !c.IsOffloaded() {
		c.MemoryGB = sizes[0]
		return cmp.Or(p.offloaded(c), first)
	}
	return first
}

// offloaded returns the fastest split that fits, or nil. Experts go to the host
// first, since a token reads few of them, and then whole layers.
func (p *Estimator) offloaded(c Case) *corrected {
	c.Runtime = cmp.Or(c.Runtime, usual.Local)
	files := p.filesFor(&c, c.Runtime)
	if c.Device.Kind != catalog.GPU || engineOf(p.catalog, c.Runtime) != ggml || len(files) == 0 || !p.loads(c.Runtime, files[0]) {
		return nil
	}
	c.Quantization, c.RAMBandwidthGBs = files[len(files)-1], cmp.Or(c.RAMBandwidthGBs, usual.RAMGBs)
	layers, expertSteps := c.Model.Layers, 0
	if c.Model.IsMoE() {
		expertSteps = layers
	}
	split := func(step int) Case {
		at := c
		if at.CPUMoELayers, at.GPULayers = min(step, expertSteps), nil; step > expertSteps {
			at.GPULayers = new(layers + expertSteps - step)
		}
		return at
	}
	// The card's share falls with each step, so halving finds the first that fits.
	step := 1 + sort.Search(layers+expertSteps, func(i int) bool { return !p.setupOf(split(i + 1)).memory(c.requests()).Exceeded() })
	if step > layers+expertSteps {
		return nil
	}
	if m := p.settled(split(step)); c.RAMGB == 0 || m.hostBytes(m.requests())+limits.SystemRAM*physics.GiB <= c.RAMGB*physics.GiB {
		return m
	}
	return nil
}

func (s *setup) hostBytes(q Requests) float64 {
	return s.system.HostBytes() + s.system.LookupBytes + s.system.HostLayers*q.Users*s.system.KVBytes(q.context())
}

func (s *setup) offload(q Requests) *Offload {
	if !s.IsOffloaded() {
		return nil
	}
	o := &Offload{GPULayers: s.Model.Layers - s.hostLayers(), CPUMoELayers: s.CPUMoELayers, RAMGiB: shown(s.hostBytes(q) / physics.GiB)}
	o.Flag = strings.TrimSpace(when(s.hostLayers() > 0, "-ngl "+strconv.Itoa(o.GPULayers)) + when(o.CPUMoELayers > 0, " --n-cpu-moe "+strconv.Itoa(o.CPUMoELayers)))
	return o
}

// Thresholds of good advice: a speed that is pleasant to read, and a file that is not much worse.
const (
	readableTPS = 10
	decentBits  = 3.3
)

// remedies lists single changes that would make a case fit, the best advice first.
func (p *Estimator) remedies(m *corrected) (best []string) {
	c, q := m.Case, m.requests()
	fits := func(change func(*Case)) bool {
		changed := c
		change(&changed)
		return p.setupOf(changed).fits(q)
	}
	var others []string
	add := func(good bool, text string) {
		if good {
			best = append(best, text)
		} else {
			others = append(others, text)
		}
	}
	if longest := m.system.LongestContext(1); longest >= 256 {
		add(longest >= q.context()/2, "a context of at most "+numfmt.Count(longest)+" tokens")
	}
	if fits(func(c *Case) { c.KVCache = "q8_0" }) {
		add(true, "an 8-bit KV cache")
	}
	anyRAM := c
	anyRAM.RAMGB = 0
	if split := p.offloaded(anyRAM); split != nil {
		o, speed := split.offload(q), 1/split.time(Decode, Requests{Prompt: q.Prompt, Output: math.Max(q.Output, 1), Depth: q.Depth, Users: 1}).Value
		add(speed >= readableTPS && o.RAMGiB < 128, fmt.Sprintf("%s GB of system RAM and %s, at about %s tok/s", numfmt.Count(math.Ceil(o.RAMGiB+limits.SystemRAM)), o.Flag, roughly(speed)))
	}
	var widest *catalog.Quantization
	for _, file := range p.catalog.Quantizations {
		// Formats with wider shared layers are mixes made for chosen models.
		if p.loads(c.Runtime, file) && file.SharedBits == 0 && file.BitsPerWeight < c.Quantization.BitsPerWeight && c.Model.ExpertBits == 0 &&
			(widest == nil || file.BitsPerWeight > widest.BitsPerWeight) && fits(func(c *Case) { c.Quantization, c.SizeGiB = file, 0 }) {
			widest = file
		}
	}
	if widest != nil {
		add(widest.BitsPerWeight >= decentBits, "the "+widest.ID+" quantization")
	}
	for _, size := range soldSizes(c.Device) {
		if size > c.MemoryGB && fits(func(c *Case) { c.MemoryGB = size }) {
			add(true, "the "+numfmt.Count(size)+" GB version")
			break
		}
	}
	memory := m.system.Memory(q.context(), 1)
	add(true, "a device with "+numfmt.Count(math.Ceil(c.MemoryGB*memory.Needed()/memory.Usable))+" GB")
	for count := c.Count + 1; count <= limits.MostDevices && c.Device.Kind == catalog.GPU; count++ {
		if fits(func(c *Case) { c.Count, c.TensorParallel = count, 0 }) {
			add(true, numfmt.Count(float64(count))+" of these devices")
			break
		}
	}
	return append(best, others...)
}
