package predict

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// How several users' requests arrive.
const (
	// Steady users each send a request as soon as their last one ends, so
	// prompts keep interrupting the others' output.
	Steady = "steady"
	// Batch users all start together, and decode after every prompt is read.
	Batch = "batch"
)

// Case is a question for the predictor. It needs a model, a device, a count, a
// concurrency and a length; the rest has defaults. Its JSON names are also the
// columns of a table of cases.
type Case struct {
	Model        *catalog.Model        `json:"-"`
	Quantization *catalog.Quantization `json:"-"`
	Device       *catalog.Device       `json:"-"`

	Count          int     `json:"count"`
	MemoryGB       float64 `json:"memory_gb,omitempty"` // of one device
	SizeGiB        float64 `json:"size_gib,omitempty"`
	Bits           int     `json:"bits,omitempty"` // the width at which to choose a quantization: 4, 8 or 16
	Runtime        string  `json:"runtime"`
	RuntimeVersion string  `json:"runtime_version,omitempty"` // empty means the current one
	Backend        string  `json:"backend"`
	FlashAttention string  `json:"flash_attention,omitempty"` // "on", "off" or empty
	UBatch         int     `json:"ubatch,omitempty"`
	KVCache        string  `json:"kv_cache"`
	Speculative    string  `json:"speculative,omitempty"` // the method
	PowerLimitW    float64 `json:"power_limit_w,omitempty"`

	TensorParallel int    `json:"tensor_parallel,omitempty"` // devices that share each layer
	Interconnect   string `json:"interconnect,omitempty"`

	GPULayers       *int    `json:"gpu_layers,omitempty"`
	CPUMoELayers    int     `json:"cpu_moe_layers,omitempty"`
	RAMGB           float64 `json:"ram_gb,omitempty"`
	RAMBandwidthGBs float64 `json:"ram_bandwidth_gb_s,omitempty"`

	PromptTokens float64 `json:"prompt_tokens"`
	OutputTokens float64 `json:"output_tokens"`
	ContextDepth float64 `json:"context_depth"`
	Concurrency  int     `json:"concurrency"`
	Load         string  `json:"load"`                // Steady or Batch
	Statistic    string  `json:"statistic,omitempty"` // of the first-token wait

	notes []string // what reading its names assumed
}

// requests is the part of a case that changes within one run.
type requests struct {
	Prompt    float64 `json:"prompt,omitempty"`
	Output    float64 `json:"output,omitempty"`
	Depth     float64 `json:"depth,omitempty"`
	Users     float64 `json:"users"`
	Batch     bool    `json:"batch,omitempty"`
	Statistic string  `json:"statistic,omitempty"` // matters only to a wait under load
}

func (c *Case) requests() requests {
	return requests{c.PromptTokens, c.OutputTokens, c.ContextDepth, float64(c.Concurrency), c.Load == Batch && c.Concurrency > 1, c.Statistic}
}

// context is the most tokens that one user holds.
func (r requests) context() float64 { return r.Depth + r.Prompt + r.Output }

// decodeContext is the context half way through the output.
func (r requests) decodeContext() float64 { return r.context() - r.Output/2 }

func (c *Case) ask(r requests) {
	c.PromptTokens, c.OutputTokens, c.ContextDepth, c.Concurrency, c.Statistic = r.Prompt, r.Output, r.Depth, int(r.Users), r.Statistic
	if c.Load = Steady; r.Batch {
		c.Load = Batch
	}
}

// MaxCount is the most devices in a case.
const MaxCount = 1024

// bounds are the limits of a case's numbers, in Go and in the browser.
var bounds = []struct {
	Field string  `json:"field"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	of    func(*Case) float64
}{
	{"count", 1, MaxCount, func(c *Case) float64 { return float64(c.Count) }},
	{"memory_gb", 0, 1e6, func(c *Case) float64 { return c.MemoryGB }},
	{"size_gib", 0, 1e6, func(c *Case) float64 { return c.SizeGiB }},
	{"ubatch", 0, physics.MaxContext, func(c *Case) float64 { return float64(c.UBatch) }},
	{"power_limit_w", 0, 1e5, func(c *Case) float64 { return c.PowerLimitW }},
	{"tensor_parallel", 0, MaxCount, func(c *Case) float64 { return float64(c.TensorParallel) }},
	{"cpu_moe_layers", 0, 1e6, func(c *Case) float64 { return float64(c.CPUMoELayers) }},
	{"ram_gb", 0, 1e6, func(c *Case) float64 { return c.RAMGB }},
	{"ram_bandwidth_gb_s", 0, 1e5, func(c *Case) float64 { return c.RAMBandwidthGBs }},
	{"prompt_tokens", 0, physics.MaxContext, func(c *Case) float64 { return c.PromptTokens }},
	{"output_tokens", 0, physics.MaxContext, func(c *Case) float64 { return c.OutputTokens }},
	{"context_depth", 0, physics.MaxContext, func(c *Case) float64 { return c.ContextDepth }},
	{"concurrency", 1, physics.MaxUsers, func(c *Case) float64 { return float64(c.Concurrency) }},
}

// noSpeculation are the ways to say that it is off.
var noSpeculation = []string{"none", "off", "no", "false", "disabled", "0"}

// spelt returns the case with each word in its one spelling.
func (c Case) spelt(cat *catalog.Catalog) Case {
	c.FlashAttention, c.KVCache, c.Load = strings.ToLower(c.FlashAttention), strings.ToLower(c.KVCache), strings.ToLower(c.Load)
	if c.Speculative = strings.ToLower(c.Speculative); slices.Contains(noSpeculation, c.Speculative) {
		c.Speculative = ""
	}
	statistic, known := run.CanonicalStatistic(c.Statistic)
	if c.Statistic = when(known, statistic); c.Statistic == run.Single {
		c.Load, c.Statistic = cmp.Or(c.Load, Batch), ""
	} else if c.Statistic != "" {
		c.Load = cmp.Or(c.Load, Steady)
	}
	if runtime := cat.Runtime(c.Runtime); runtime != nil {
		c.Runtime = runtime.Name
	}
	if q := c.Quantization; q != nil && q.Assumed && isMLX(cat, &c) {
		c.Quantization = cmp.Or(cat.Quantization("MLX-"+q.ID), q)
	}
	c.Backend, c.Interconnect = backendNamed(c.Backend), linkNamed(c.Interconnect)
	if c.GPULayers != nil && (*c.GPULayers < 0 || *c.GPULayers >= c.Model.Layers) {
		c.GPULayers = new(c.Model.Layers)
	}
	if c.CPUMoELayers = min(c.CPUMoELayers, c.Model.Layers); !c.Model.IsMoE() {
		c.CPUMoELayers = min(c.CPUMoELayers, 0)
	}
	if c.Device.Kind != catalog.GPU { // its memory is the host's already
		c.GPULayers, c.CPUMoELayers = nil, 0
	}
	return c
}

// isMLX reports whether a bare width, such as 4bit, names one of MLX's files.
func isMLX(cat *catalog.Catalog, c *Case) bool {
	if runtime := cat.Runtime(c.Runtime); runtime != nil {
		return slices.Contains(runtime.Formats, "mlx")
	}
	return strings.EqualFold(c.Device.Vendor, "apple")
}

// check reports the numbers and settings that make no sense.
func (c *Case) check(cat *catalog.Catalog) (problems []problem.Problem) {
	refuse := func(wrong bool, field, format string, args ...any) {
		if wrong {
			problems = append(problems, problem.Errorf("predict.value", field, format, args...))
		}
	}
	for _, b := range bounds {
		if value := b.of(c); !(value >= b.Low && value <= b.High) {
			refuse(true, b.Field, "must be between %s and %s", numfmt.Count(b.Low), numfmt.Count(b.High))
		}
	}
	if problems != nil {
		return problems
	}
	refuse(math.Max(c.PromptTokens, c.OutputTokens) < 1, "prompt_tokens", "a prompt or an output of at least one token is needed")
	if bits := 8 * c.SizeGiB * physics.GiB / (c.Model.TotalParamsB * 1e9); c.SizeGiB > 0 && (bits < 0.8 || bits > 48) {
		refuse(true, "size_gib", "would be %s bits per weight; give the file's size in GiB", numfmt.Text(bits))
	}
	refuse(!slices.Contains([]int{0, 4, 8, 16}, c.Bits), "bits", "must be 4, 8 or 16")
	refuse(c.TensorParallel > 0 && c.Count%c.TensorParallel != 0, "tensor_parallel", "must divide the number of devices")
	refuse(c.KVCache != "" && cat.KVBits(c.KVCache) == 0, "kv_cache", "is no known type; try f16, fp8, q8_0 or q4_0")
	refuse(!slices.Contains([]string{"", "on", "off"}, c.FlashAttention), "flash_attention", "must be on or off")
	refuse(!slices.Contains([]string{"", Steady, Batch}, c.Load), "load", "must be steady or batch")
	return problems
}

// isOffloaded reports whether part of the model lies in the host's memory.
func (c *Case) isOffloaded() bool { return c.CPUMoELayers > 0 || c.hostLayers() > 0 }

func (c *Case) hostLayers() int {
	if c.GPULayers == nil {
		return 0
	}
	return c.Model.Layers - *c.GPULayers
}

// caseOf returns the case that a run describes, still without its requests. There
// is none if the catalog lacks a name, or the run does not say what it offloaded.
func caseOf(cat *catalog.Catalog, r *config.Resolved) (c Case, ok bool) {
	s := r.Config
	if s.ModelFacts == nil || s.DeviceFacts == nil || s.QuantizationFacts == nil {
		return c, false
	}
	c = Case{
		Model: s.ModelFacts, Quantization: s.QuantizationFacts, Device: s.DeviceFacts,
		Count: s.Count, MemoryGB: s.MemoryGB, SizeGiB: r.Model.SizeGiB,
		Runtime: s.Runtime.Label, RuntimeVersion: r.Runtime.Version, Backend: s.Backend.Label,
		FlashAttention: s.FlashAttention, UBatch: r.Runtime.UBatch, Speculative: s.Speculative, PowerLimitW: r.Hardware.PowerLimitW,
		TensorParallel: r.Runtime.TensorParallel, Interconnect: r.Hardware.Interconnect, GPULayers: r.Runtime.GPULayers,
	}
	if r.Runtime.CPUMoELayers != nil {
		c.CPUMoELayers = *r.Runtime.CPUMoELayers
	}
	if cat.KVBits(s.KVCache) > 0 {
		c.KVCache = s.KVCache
	}
	if c = c.spelt(cat); c.isOffloaded() {
		c.RAMGB, c.RAMBandwidthGBs = r.Hardware.RAMGB, r.Hardware.RAMBandwidthGBs
	}
	return c, c.isOffloaded() || !s.Offloaded || c.Device.Kind == catalog.CPU
}

// requestsOf counts a result's cached tokens as depth. A single pass with
// several users is one batch.
func requestsOf(r *run.Run, result *run.Result) requests {
	w := r.Workload(result)
	asked := requests{Prompt: w.Prompt, Output: w.Output, Depth: float64(w.Depth), Users: float64(w.Concurrency)}
	if result.CachedTokens != nil && w.Cached {
		cached := math.Min(*result.CachedTokens, w.Prompt)
		asked.Prompt, asked.Depth = w.Prompt-cached, asked.Depth+cached
	}
	if asked.Batch = w.Statistic == run.Single && w.Concurrency > 1; w.Statistic != run.Single {
		asked.Statistic = w.Statistic
	}
	return asked
}
