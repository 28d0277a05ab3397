package predict

import (
	"cmp"
	"math"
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

// Case is a question for the predictor. It needs the facts, a count, a
// concurrency and a length; the rest has defaults.
type Case struct {
	Model        *catalog.Model        `json:"-"`
	Quantization *catalog.Quantization `json:"-"`
	Device       *catalog.Device       `json:"-"`

	Count          int     `json:"count"`
	MemoryGB       float64 `json:"memory_gb,omitempty"` // of one device, where not the catalog's
	SizeGiB        float64 `json:"size_gib,omitempty"`
	Runtime        string  `json:"runtime"`
	RuntimeVersion string  `json:"runtime_version,omitempty"` // empty means a current one
	Backend        string  `json:"backend"`
	FlashAttention string  `json:"flash_attention,omitempty"` // "on", "off" or empty
	UBatch         int     `json:"ubatch,omitempty"`
	KVCache        string  `json:"kv_cache"`

	PromptTokens float64 `json:"prompt_tokens"`
	OutputTokens float64 `json:"output_tokens"`
	ContextDepth float64 `json:"context_depth"`
	Concurrency  int     `json:"concurrency"`
	Load         string  `json:"load"` // Steady or Batch
}

// withDefaults fills in what the case leaves open, and spells names as runs do.
func (c Case) withDefaults() Case {
	c.MemoryGB, c.FlashAttention = cmp.Or(c.MemoryGB, c.Device.MemoryGB), strings.ToLower(c.FlashAttention)
	c.Runtime = runtimeNamed(cmp.Or(c.Runtime, usualRuntime(c.Quantization)))
	c.Backend = backendNamed(cmp.Or(c.Backend, usualBackend(c.Device, c.Runtime)))
	c.KVCache, c.Load = strings.ToLower(cmp.Or(c.KVCache, "f16")), strings.ToLower(cmp.Or(c.Load, Steady))
	return c
}

// context is the most tokens that one user holds.
func (c *Case) context() float64 { return c.ContextDepth + c.PromptTokens + c.OutputTokens }

// decodeContext is the context half way through the output.
func (c *Case) decodeContext() float64 { return c.context() - c.OutputTokens/2 }

func (c *Case) system() physics.System {
	return physics.System{
		Weights: physics.WeightsOf(c.Model, c.Quantization, c.SizeGiB),
		Device:  c.Device, Count: float64(c.Count), MemoryGB: c.MemoryGB,
		Bits: c.Quantization.BitsPerWeight, KVBits: cmp.Or(physics.KVBits(c.KVCache), 16),
		HostLookup: engineOf(c.Runtime) == ggml,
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
	{"prompt_tokens", 0, physics.MaxContext, func(c *Case) float64 { return c.PromptTokens }},
	{"output_tokens", 0, physics.MaxContext, func(c *Case) float64 { return c.OutputTokens }},
	{"context_depth", 0, physics.MaxContext, func(c *Case) float64 { return c.ContextDepth }},
	{"concurrency", 1, physics.MaxUsers, func(c *Case) float64 { return float64(c.Concurrency) }},
}

// check reports the numbers and settings that make no sense.
func (c *Case) check() (problems []problem.Problem) {
	refuse := func(field, format string, args ...any) {
		problems = append(problems, problem.Errorf("predict.value", field, format, args...))
	}
	for _, b := range bounds {
		if value := b.of(c); !(value >= b.Low && value <= b.High) {
			refuse(b.Field, "must be between %s and %s", numfmt.Count(b.Low), numfmt.Count(b.High))
		}
	}
	if problems != nil {
		return problems
	}
	if math.Max(c.PromptTokens, c.OutputTokens) < 1 {
		refuse("prompt_tokens", "a prompt or an output of at least one token is needed")
	}
	if bits := 8 * c.SizeGiB * physics.GiB / (c.Model.TotalParamsB * 1e9); c.SizeGiB > 0 && (bits < 0.8 || bits > 48) {
		refuse("size_gib", "would be %s bits per weight; give the file's size in GiB", numfmt.Text(bits))
	}
	if physics.KVBits(c.KVCache) == 0 {
		refuse("kv_cache", "is no known type; try f16, fp8, q8_0 or q4_0")
	}
	if c.FlashAttention != "" && c.FlashAttention != "on" && c.FlashAttention != "off" {
		refuse("flash_attention", "must be on or off")
	}
	if c.Load != Steady && c.Load != Batch {
		refuse("load", "must be steady or batch")
	}
	return problems
}

// caseOf returns the case that a run describes, still without a workload. There
// is none if the catalog lacks a name or the form does not cover the setup.
func caseOf(r *config.Resolved) (c Case, ok bool) {
	s := r.Config
	if s.ModelFacts == nil || s.DeviceFacts == nil || s.QuantizationFacts == nil || s.Offloaded || s.Speculative != "" {
		return c, false
	}
	c = Case{
		Model: s.ModelFacts, Quantization: s.QuantizationFacts, Device: s.DeviceFacts,
		Count: s.Count, MemoryGB: s.MemoryGB, SizeGiB: r.Model.SizeGiB,
		Runtime: s.Runtime.Label, RuntimeVersion: r.Runtime.Version, Backend: s.Backend.Label,
		FlashAttention: s.FlashAttention, UBatch: r.Runtime.UBatch,
	}
	if c.UBatch == 0 && engineOf(c.Runtime) == ggml {
		c.UBatch = defaultMicroBatch
	}
	if physics.KVBits(s.KVCache) > 0 {
		c.KVCache = s.KVCache
	}
	return c, true
}

// withWorkload returns the case at a result's lengths. A single pass with
// several users is one batch.
func (c Case) withWorkload(r *run.Result) Case {
	c.PromptTokens, c.OutputTokens, c.ContextDepth = r.PromptTokens, r.OutputTokens, float64(r.ContextDepth)
	if r.CachedTokens != nil {
		cached := math.Min(*r.CachedTokens, r.PromptTokens)
		c.PromptTokens, c.ContextDepth = c.PromptTokens-cached, c.ContextDepth+cached
	}
	c.Concurrency, c.Load = r.Concurrency, Steady
	if r.Statistic == run.Single && r.Concurrency > 1 {
		c.Load = Batch
	}
	return c
}
