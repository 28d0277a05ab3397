package estimate

import (
	"cmp"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
)

// usual holds what a practitioner would pick, for Go and for the browser.
var usual = struct {
	Prompt int `json:"prompt"` // the lengths of a case that gives none
	Output int `json:"output"`
	// The runtimes for one's own machine, for serving, and for a Mac.
	Local   string `json:"local"`
	Serving string `json:"serving"`
	Mac     string `json:"mac"`
	// ServingUsers is the load from which a card that can run a server does.
	ServingUsers int `json:"servingUsers"`
	// Files gives each engine's quantization at 4, 8 and 16 bits.
	Files map[string]map[int]string `json:"files"`
	// Native is the file of a model whose experts were released at 4 bits.
	Native string `json:"native"`
	// Widths gives the bits per weight that count as 4, 8 and 16 bits.
	Widths map[int][2]float64 `json:"widths"`
	// The host's memory, where a question does not state its speed.
	RAMName string  `json:"ramName"`
	RAMGBs  float64 `json:"ramGBs"`
}{
	Prompt: UsualPrompt, Output: UsualOutput, Local: "llama.cpp", Serving: "vLLM", Mac: "MLX", ServingUsers: 4,
	Files: map[string]map[int]string{
		ggml: {4: "Q4_K_M", 8: "Q8_0", 16: "F16"}, server: {4: "AWQ", 8: "FP8", 16: "BF16"}, "mlx": {4: "MLX-4bit", 8: "MLX-8bit", 16: "BF16"},
	},
	Native: "MXFP4", Widths: map[int][2]float64{4: {4, 5.3}, 8: {7.5, 9.5}, 16: {16, 16}},
	RAMName: "dual-channel DDR5-6000", RAMGBs: 96,
}

// runtimesFor lists the runtimes to try, the usual one first. With the file
// stated the load has no say, so that one file's speeds never jump between runtimes.
func (p *Estimator) runtimesFor(c *Case) (names []string) {
	d, vendor := c.Device, strings.ToLower(c.Device.Vendor)
	switch {
	case c.Runtime != "":
		return []string{c.Runtime}
	case d.Kind == catalog.CPU || c.IsOffloaded():
	case isForServers(d), c.Quantization == nil && c.Concurrency >= usual.ServingUsers && vendor == "nvidia" && d.MatrixUnits:
		names = []string{usual.Serving}
	case vendor == "apple" && c.Quantization == nil:
		names = []string{usual.Mac}
	}
	if names = append(names, usual.Local); c.Quantization == nil {
		return names
	}
	// For a file that these can't load: any that can, best one that runs here.
	names = append(names, usual.Serving, usual.Mac)
	for _, runtime := range p.catalog.Runtimes {
		names = append(names, runtime.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !p.loads(name, c.Quantization) })
	at := slices.IndexFunc(names, func(name string) bool { return p.runsOn(name, d) })
	return []string{cmp.Or(append(names[max(at, 0):], usual.Local)...)}
}

func (p *Estimator) loads(name string, q *catalog.Quantization) bool {
	runtime := p.catalog.Runtime(name)
	return runtime == nil || q.Family == unseen || q.Family == "" || runtime.Loads(q)
}

func (p *Estimator) runsOn(name string, d *catalog.Device) bool {
	runtime := p.catalog.Runtime(name)
	return runtime == nil || len(runtime.Vendors) == 0 || d.Vendor == "" || slices.Contains(runtime.Vendors, strings.ToLower(d.Vendor))
}

func hasWidth(q *catalog.Quantization, bits int) bool {
	return q.BitsPerWeight >= usual.Widths[bits][0] && q.BitsPerWeight <= usual.Widths[bits][1]
}

// filesFor lists the quantizations to try in a runtime.
func (p *Estimator) filesFor(c *Case, runtime string) (files []*catalog.Quantization) {
	if c.Quantization != nil {
		return []*catalog.Quantization{c.Quantization}
	}
	engine, widths := engineOf(p.catalog, runtime), []int{cmp.Or(c.Bits, 4)}
	if c.Bits == 0 && engine == server && isForServers(c.Device) && c.Model.ExpertBits == 0 {
		widths = []int{8, 4}
	}
	for _, bits := range widths {
		common := p.catalog.Quantization(usual.Files[engine][bits])
		if native := p.catalog.Quantization(usual.Native); bits == 4 && c.Model.ExpertBits > 0 && native != nil && p.loads(runtime, native) {
			common = native
		}
		for _, q := range p.catalog.Quantizations {
			if common == nil && hasWidth(q, bits) && p.loads(runtime, q) {
				common = q
			}
		}
		files = append(files, common)
	}
	return slices.Compact(slices.DeleteFunc(files, func(q *catalog.Quantization) bool { return q == nil }))
}

// choose returns the first runtime and file that serve every user at once, else
// those that serve the most, else the last and smallest. It is nil if the catalog has no file to offer.
func (p *Estimator) choose(c Case) (best *corrected) {
	most := -1.0
	for _, runtime := range p.runtimesFor(&c) {
		for _, file := range p.filesFor(&c, runtime) {
			option := c
			option.Runtime, option.Quantization = runtime, file
			m, served := p.settled(option), 0.0
			if q := m.requests(); m.holds(q) {
				served = m.admitted(q) / m.usersEach(q)
			}
			if served == 1 {
				return m
			}
			if served > most || most == 0 {
				best, most = m, served
			}
		}
	}
	return best
}

// settled gives what a case still leaves open its usual value.
func (p *Estimator) settled(c Case) *corrected {
	c.Load, c.Statistic = cmp.Or(c.Load, Steady), cmp.Or(c.Statistic, run.Median)
	if c.IsOffloaded() {
		c.RAMBandwidthGBs = cmp.Or(c.RAMBandwidthGBs, usual.RAMGBs)
	}
	return p.correctedFor(c)
}

func penalty(unusual bool) float64 {
	if unusual {
		return 1
	}
	return 0
}
