package predict

import (
	"cmp"
	"math"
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

// The lengths of a case that gives none: those of llama-bench.
const (
	UsualPrompt = 512
	UsualOutput = 128
)

// runtimesFor lists the runtimes to try, the usual one first. With the file
// stated the load has no say, so that one file's speeds never jump between runtimes.
func (p *Predictor) runtimesFor(c *Case) (names []string) {
	d, vendor := c.Device, strings.ToLower(c.Device.Vendor)
	switch {
	case c.Runtime != "":
		return []string{c.Runtime}
	case d.Kind == catalog.CPU || c.isOffloaded():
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

func (p *Predictor) loads(name string, q *catalog.Quantization) bool {
	runtime := p.catalog.Runtime(name)
	return runtime == nil || q.Family == unseen || q.Family == "" || runtime.Loads(q)
}

func (p *Predictor) runsOn(name string, d *catalog.Device) bool {
	runtime := p.catalog.Runtime(name)
	return runtime == nil || len(runtime.Vendors) == 0 || d.Vendor == "" || slices.Contains(runtime.Vendors, strings.ToLower(d.Vendor))
}

func hasWidth(q *catalog.Quantization, bits int) bool {
	return q.BitsPerWeight >= usual.Widths[bits][0] && q.BitsPerWeight <= usual.Widths[bits][1]
}

// filesFor lists the quantizations to try in a runtime. At each width, one that was
// measured lately comes before the usual one, unless that was measured too.
func (p *Predictor) filesFor(c *Case, runtime string) (files []*catalog.Quantization) {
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
		var measured *catalog.Quantization
		for _, s := range leadersOf(p.pairOf(c)) {
			o := &s.Case
			plain := o.Speculative == "" && o.PowerLimitW == 0 && !o.isOffloaded() && o.Count == c.Count && o.Runtime == runtime
			if plain && s.Age <= 1 && hasWidth(o.Quantization, bits) && (measured == nil || o.Quantization == common) {
				measured = o.Quantization
			}
		}
		files = append(files, measured, common)
	}
	return slices.Compact(slices.DeleteFunc(files, func(q *catalog.Quantization) bool { return q == nil }))
}

func (p *Predictor) pairOf(c *Case) []*Series { return p.byPair[pair{c.Model.ID, c.Device.ID}] }

// choose returns the first runtime and file that serve every user at once, else
// those that serve the most, else the last and smallest. It is nil if the catalog has no file to offer.
func (p *Predictor) choose(c Case) (best *machine) {
	most := -1.0
	for _, runtime := range p.runtimesFor(&c) {
		for _, file := range p.filesFor(&c, runtime) {
			option := c
			option.Runtime, option.Quantization = runtime, file
			m, served := p.likeItsRuns(option), 0.0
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

// likeItsRuns takes the settings that a case leaves open from its newest runs, so
// that asking for a measured setup gives the measurement.
func (p *Predictor) likeItsRuns(c Case) *machine {
	open := c
	agrees := func(o *Case) bool {
		return o.Quantization.ID == open.Quantization.ID && o.Runtime == open.Runtime && o.Count == open.Count && o.Speculative == open.Speculative &&
			o.PowerLimitW == open.PowerLimitW && o.hostLayers() == open.hostLayers() && o.CPUMoELayers == open.CPUMoELayers &&
			o.Backend == cmp.Or(open.Backend, o.Backend) && o.TensorParallel == cmp.Or(open.TensorParallel, o.TensorParallel) &&
			(o.FlashAttention == "off") == (open.FlashAttention == "off") && (open.KVCache == "" || p.catalog.KVBits(o.KVCache) == p.catalog.KVBits(open.KVCache))
	}
	var lead *Series
	rank := func(s *Series) []float64 {
		return []float64{
			penalty(s.Case.RuntimeVersion != open.RuntimeVersion && open.RuntimeVersion != ""), penalty(s.Newcomer),
			math.Floor(s.Age / (2 * sameAge)), penalty(s.setup.system.KVBits < 16),
			penalty(s.Case.Backend != usualBackend(c.Device, s.setup.engine)),
		}
	}
	for _, s := range p.pairOf(&c) {
		if agrees(&s.Case) && (lead == nil || slices.Compare(rank(s), rank(lead)) < 0) {
			lead = s
		}
	}
	if lead != nil {
		o := &lead.Case
		c.Backend, c.KVCache, c.TensorParallel, c.Interconnect = o.Backend, cmp.Or(c.KVCache, o.KVCache), o.TensorParallel, cmp.Or(c.Interconnect, o.Interconnect)
		c.SizeGiB, c.UBatch, c.RAMBandwidthGBs = cmp.Or(c.SizeGiB, o.SizeGiB), cmp.Or(c.UBatch, o.UBatch), cmp.Or(c.RAMBandwidthGBs, o.RAMBandwidthGBs)
	} else if c.isOffloaded() {
		c.RAMBandwidthGBs = cmp.Or(c.RAMBandwidthGBs, usual.RAMGBs)
	}
	m := p.machineFor(c)
	if lead == nil && c.TensorParallel == 0 && m.engine == server && c.Count > 1 {
		// Where sharing each layer would only slow one user, each device gets a copy of the model.
		c.TensorParallel = 1
		alone := requests{Output: UsualOutput, Users: 1}
		if copies := p.machineFor(c); copies.fits(c.requests()) && copies.time(Decode, alone).value < m.time(Decode, alone).value {
			m = copies
		}
	}
	m.settleLoad()
	return m
}

func penalty(unusual bool) float64 {
	if unusual {
		return 1
	}
	return 0
}

func (p *Predictor) machineFor(c Case) *machine {
	return p.machine(p.setupOf(c), &p.tables.Coefficients, p.pairOf(&c))
}

// settleLoad takes an unstated kind of load, and statistic, from the runs under load if they have only one.
func (m *machine) settleLoad() {
	loaded := leadersOf(slices.DeleteFunc(slices.Clone(m.own.exact), func(s *Series) bool {
		return !slices.ContainsFunc(s.Figures, func(f Figure) bool { return f.Users > 1 })
	}))
	has := func(test func(*Figure) bool) bool {
		return slices.ContainsFunc(loaded, func(s *Series) bool {
			return slices.ContainsFunc(s.Figures, func(f Figure) bool { return f.Users > 1 && test(&f) })
		})
	}
	if m.Load == "" && m.Concurrency > 1 && has(func(f *Figure) bool { return f.Batch }) && !has(func(f *Figure) bool { return !f.Batch }) {
		m.Load = Batch
	}
	if m.Statistic == "" && has(func(f *Figure) bool { return f.Statistic == run.Mean }) && !has(func(f *Figure) bool { return f.Statistic == run.Median }) {
		m.Statistic = run.Mean
	}
	m.Load, m.Statistic = cmp.Or(m.Load, Steady), cmp.Or(m.Statistic, run.Median)
}
