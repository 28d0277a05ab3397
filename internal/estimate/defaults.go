package estimate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
)

// usual holds what a practitioner would pick, for Go and for the browser.
var usual = struct {
	Prompt int `json:"prompt"` // the lengths of a case that gives none
	Output int `json:"output"`
	// The runtimes for one's own machine, for a team, and for a Mac.
	Local   string `json:"local"`
	Serving string `json:"serving"`
	Mac     string `json:"mac"`
	// Managed places layers by itself and can't part experts from them. In WholeWindows a sliding layer caches the whole context.
	Managed      string `json:"managed"`
	WholeWindows string `json:"wholeWindows"`
	// TooOld are the architectures with matrix units that lack BF16, which a server's kernels now expect.
	TooOld []string `json:"tooOld"`
	// Formats gives the kinds of download that a runtime, or else its engine, takes.
	Formats map[string][]string `json:"formats"`
	// Files gives each engine's quantizations at 4, 8 and 16 bits, the most common first.
	Files map[string]map[int][]string `json:"files"`
	// OwnFiles gives the vendor whose devices alone are advised a file.
	OwnFiles map[string]string `json:"ownFiles"`
	// Native are the files of a model whose experts were released at 4 bits.
	Native []string `json:"native"`
	// Widths gives the bits per weight that count as 4, 8 and 16 bits.
	Widths map[int][2]float64 `json:"widths"`
	// Context is the tokens that a conversation needs, and TeamContext the least for each of a team.
	Context     float64 `json:"context"`
	TeamContext float64 `json:"teamContext"`
	// Pass is each engine's tokens in one pass. Experts in RAM cross the bus once a pass, and so get LargePass.
	Pass      map[string]int `json:"pass"`
	LargePass int            `json:"largePass"`
	// Shares are what a server takes of a card, and what it may if it must. SharedShare leaves the system its part of shared memory.
	Shares      []float64 `json:"shares"`
	SharedShare float64   `json:"sharedShare"`
	// RAMGBs is taken for RAM of unstated speed. It lies between RAMRange: two channels of DDR4-3200 and of DDR5-6000.
	RAMGBs   float64    `json:"ramGBs"`
	RAMRange [2]float64 `json:"ramRange"`
	// SharedSizes are tried in turn, in GB, for an integrated GPU whose computer's RAM is not stated.
	SharedSizes []float64 `json:"sharedSizes"`
}{
	Prompt: UsualPrompt, Output: UsualOutput, Local: "llama.cpp", Serving: "vLLM", Mac: "MLX", Managed: "Ollama", WholeWindows: "ik_llama.cpp",
	TooOld:  []string{"volta", "turing"},
	Formats: map[string][]string{"Ollama": {"ollama", "gguf"}, ggml: {"gguf"}, mlx: {"mlx"}, server: {"safetensors"}},
	Files: map[string]map[int][]string{
		ggml:   {4: {"Q4_K_M", "UD-Q4_K_M", "UD-Q4_K_XL", "Q4_K_S", "IQ4_XS", "UD-IQ4_XS", "Q4_0"}, 8: {"Q8_0"}, 16: {"F16", "BF16"}},
		server: {4: {"AWQ", "GPTQ-Int4", "NVFP4"}, 8: {"FP8"}, 16: {"BF16"}},
		mlx:    {4: {"MLX-4bit"}, 8: {"MLX-8bit"}, 16: {"BF16"}},
	},
	OwnFiles: map[string]string{"NVFP4": "nvidia"},
	Native:   []string{"MXFP4", "MLX-MXFP4-Q8", "MLX-MXFP4"}, Widths: map[int][2]float64{4: {4, 5.3}, 8: {7.5, 9.5}, 16: {16, 16}},
	Context: 8192, TeamContext: 4096, Pass: map[string]int{ggml: 512, mlx: 2048, server: 4096}, LargePass: 2048,
	Shares: []float64{0.9, 0.95}, SharedShare: 0.8, RAMGBs: 70, RAMRange: [2]float64{51.2, 96}, SharedSizes: []float64{32, 64, 96},
}

// runtimesFor lists the runtimes to try, the usual one first. With the file
// stated the load has no say, so that one file's speeds never jump between runtimes.
func (p *Estimator) runtimesFor(c *Case) (names []string) {
	d, vendor := c.Device, strings.ToLower(c.Device.Vendor)
	switch {
	case c.Runtime != "":
		return []string{c.Runtime}
	case d.Kind == catalog.CPU || d.Members != nil || c.IsOffloaded() || slices.Contains(usual.TooOld, d.Family):
	case isForServers(d), c.Quantization == nil && c.Concurrency > 1 && vendor == "nvidia" && d.MatrixUnits:
		names = []string{usual.Serving}
	case vendor == "apple" && c.Quantization == nil && c.Speculative == "":
		names = []string{usual.Mac}
	}
	if names = append(names, usual.Local); c.Quantization == nil {
		return names
	}
	// Any that can load the file: best one that runs here, and for which a quantized file is published.
	names = append(names, usual.Serving, usual.Mac)
	for _, runtime := range p.catalog.Runtimes {
		names = append(names, runtime.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !p.loads(name, c.Quantization) })
	here := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !p.runsOn(name, d) })
	at := slices.IndexFunc(here, func(name string) bool {
		return name != usual.Managed && c.Quantization.BitsPerWeight < 16 && p.isPublished(c.Model, name, c.Quantization)
	})
	return []string{cmp.Or(slices.Concat(here[max(at, 0):], names, []string{usual.Local})...)}
}

func (p *Estimator) loads(name string, q *catalog.Quantization) bool {
	runtime := p.catalog.Runtime(name)
	return runtime == nil || q.Family == unseen || q.Family == "" || runtime.Loads(q)
}

func (p *Estimator) runsOn(name string, d *catalog.Device) bool {
	runtime := p.catalog.Runtime(name)
	return runtime == nil || len(runtime.Vendors) == 0 || d.Vendor == "" || slices.Contains(runtime.Vendors, strings.ToLower(d.Vendor))
}

func suits(q *catalog.Quantization, d *catalog.Device) bool {
	return usual.OwnFiles[q.ID] == "" || strings.EqualFold(usual.OwnFiles[q.ID], d.Vendor)
}

// mostFilled is the share of a server's card that 8-bit weights may take. The rest is for the users' caches.
const mostFilled = 0.75

// mostSqueezed is how far the files that count as 4 bits differ in size.
const mostSqueezed = 1.2

// fileFor chooses the file by the model and one device, so that neither the lengths nor a second card change it.
func (p *Estimator) fileFor(c *Case, runtime string) *catalog.Quantization {
	if c.Quantization != nil {
		return c.Quantization
	}
	common := p.fileOfWidth(c.Model, runtime, cmp.Or(c.Bits, 4))
	if c.Bits != 0 || common == nil || engineOf(p.catalog, runtime) != server || c.Model.ExpertBits > 0 {
		return common
	}
	hasCommon := p.isPublished(c.Model, runtime, common) && suits(common, c.Device)
	for _, bits := range []int{8, 16} {
		wider := p.fileOfWidth(c.Model, runtime, bits)
		if wider == nil || !p.isPublished(c.Model, runtime, wider) {
			continue
		}
		weights := physics.WeightsOf(c.Model, wider, 0)
		if !hasCommon || bits == 8 && isForServers(c.Device) && weights.FileBytes() <= mostFilled*c.MemoryGB*physics.GiB {
			return wider
		}
	}
	return common
}

// choose gives a case its runtime and file: the first that is published and holds one
// conversation, and else the last. It reports whether the catalog has a file to offer.
func (p *Estimator) choose(c Case) (chosen Case, ok bool) {
	var options []Case
	for _, runtime := range p.runtimesFor(&c) {
		option := c
		if option.Runtime, option.Quantization = runtime, p.fileFor(&c, runtime); option.Quantization != nil {
			options = append(options, option)
		}
	}
	if options == nil {
		return c, false
	}
	// A runtime that lacks a narrower file is passed over for the wider ones too, or more bits would look faster.
	exists := func(o Case) bool {
		return p.isPublished(o.Model, o.Runtime, o.Quantization) && suits(o.Quantization, o.Device) && !slices.ContainsFunc([]int{4, 8}, func(bits int) bool {
			return bits < o.Bits && !p.isPublished(o.Model, o.Runtime, cmp.Or(p.fileOfWidth(o.Model, o.Runtime, bits), o.Quantization))
		})
	}
	last := options[len(options)-1]
	for _, o := range options[:len(options)-1] {
		if (exists(o) || p.catalog.Publishes(c.Model).Downloads == nil) && p.conversing(o).fits() {
			return o, true
		}
	}
	if c.Quantization == nil && c.Bits <= 4 && !c.IsOffloaded() && engineOf(p.catalog, last.Runtime) == ggml {
		last.Quantization = p.squeezed(last)
	}
	return last, true
}

// conversing is the memory of a case's runtime and file for one usual conversation, whatever is asked of them.
func (p *Estimator) conversing(c Case) held {
	c.Ask(Requests{Prompt: math.Min(usual.Context, modelLimit(c.Model)) - 2*UsualOutput, Output: UsualOutput, Users: 1})
	c.ServerContext, c.Slots, c.fills = 0, 0, false
	return p.allocated(c, usual.Context).weigh(c.requests())
}

// squeezed returns a slightly narrower published file if that has room on one device, where the usual one just lacks it.
func (p *Estimator) squeezed(c Case) *catalog.Quantization {
	common := c.Quantization
	c.Count, c.TensorParallel, c.TensorSplit = max(len(c.Device.Members), 1), 0, ""
	if h := p.conversing(c); h.fits() || h.needed() > mostSqueezed*h.usable || c.SizeGiB > 0 {
		return common
	}
	for _, id := range usual.Files[ggml][4] {
		if c.Quantization = p.catalog.Quantization(id); c.Quantization != nil && p.isPublished(c.Model, c.Runtime, c.Quantization) && p.conversing(c).isRoomy() {
			return c.Quantization
		}
	}
	return common
}

func penalty(unusual bool) float64 {
	if unusual {
		return 1
	}
	return 0
}
