package estimate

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
)

// How several users' requests arrive.
const (
	// Steady users each send a request as soon as their last one ends, so
	// prompts keep interrupting the others' output.
	Steady = "steady"
	// Batch users all start together, and decode after every prompt is read.
	Batch = "batch"
)

// Requests is the part of a case that changes within one run.
type Requests struct {
	Prompt    float64 `json:"prompt,omitempty"`
	Output    float64 `json:"output,omitempty"`
	Depth     float64 `json:"depth,omitempty"`
	Users     float64 `json:"users"`
	Batch     bool    `json:"batch,omitempty"`
	Statistic string  `json:"statistic,omitempty"` // matters only to a wait under load
}

func (c *Case) requests() Requests {
	return Requests{c.PromptTokens, c.OutputTokens, c.ContextDepth, float64(c.Concurrency), c.Load == Batch && c.Concurrency > 1, c.Statistic}
}

// context is the most tokens that one user holds.
func (r Requests) context() float64 { return r.Depth + r.Prompt + r.Output }

// decodeContext is the context half way through the output.
func (r Requests) decodeContext() float64 { return r.context() - r.Output/2 }

// Ask states the requests.
func (c *Case) Ask(r Requests) {
	c.PromptTokens, c.OutputTokens, c.ContextDepth, c.Concurrency, c.Statistic = r.Prompt, r.Output, r.Depth, int(r.Users), r.Statistic
	if c.Load = Steady; r.Batch {
		c.Load = Batch
	}
}

// noSpeculation are the ways to say that it is off.
var noSpeculation = []string{"none", "off", "no", "false", "disabled", "0"}

// mixedKinds are prompts that are neither prose nor code.
var mixedKinds = []string{"random", "mixed"}

// switchWords are the other ways to say on and off.
var switchWords = map[string]string{"yes": "on", "y": "on", "true": "on", "1": "on", "no": "off", "n": "off", "false": "off", "0": "off"}

// spelt returns the case with each word in its one spelling.
func (c Case) spelt(cat *catalog.Catalog) Case {
	c.FlashAttention, c.KVCache, c.Load = strings.ToLower(c.FlashAttention), strings.ToLower(c.KVCache), strings.ToLower(c.Load)
	c.FlashAttention = cmp.Or(switchWords[c.FlashAttention], strings.TrimPrefix(c.FlashAttention, "auto"))
	if c.KVCache = cat.KVSpelling(c.KVCache); cat.KVBits(c.KVCache) == 16 {
		c.KVCache = "f16"
	}
	c.SharedContext, c.PromptKind = strings.ToLower(c.SharedContext), strings.ToLower(c.PromptKind)
	c.SharedContext = cmp.Or(switchWords[c.SharedContext], c.SharedContext)
	if c.Speculative = strings.ToLower(c.Speculative); slices.Contains(noSpeculation, c.Speculative) {
		c.Speculative = ""
	}
	if method, tokens := draftOf(c.Speculative); method != nil {
		c.Speculative = method.Name + "-" + numfmt.Exact(tokens)
	}
	if slices.Contains(mixedKinds, c.PromptKind) {
		c.PromptKind = ""
	}
	if c.Speculative == "" {
		c.PromptKind, c.AcceptanceRate = "", 0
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
		c.GPULayers, c.pinned = nil, true
	}
	if c.CPUMoELayers = min(c.CPUMoELayers, c.Model.Layers); !c.Model.IsMoE() {
		c.CPUMoELayers = min(c.CPUMoELayers, 0)
	}
	if c.Device.Kind != catalog.GPU { // its memory is the host's already
		c.GPULayers, c.CPUMoELayers, c.MemoryGB = nil, 0, cmp.Or(c.MemoryGB, c.RAMGB)
		return c
	}
	if cards := len(c.Device.Members); cards > 0 {
		c.Count, c.MemoryGB = cards, c.Device.MemoryGB/float64(cards)
	}
	return c.withoutIdleCards()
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
			problems = append(problems, problem.Errorf("predict.Value", field, format, args...))
		}
	}
	for _, in := range Inputs {
		if value := in.number(c); !(value >= in.Low && value <= in.High) {
			refuse(true, in.Name, "must be between %s and %s", numfmt.Count(in.Low), numfmt.Count(in.High))
		} else if in.Choices != nil && in.Text(c) != "" {
			refuse(!slices.Contains(in.Choices, in.Text(c)), in.Name, "must be %s", strings.Join(in.Choices, " or "))
		}
	}
	if problems != nil {
		return problems
	}
	refuse(math.Max(c.PromptTokens, c.OutputTokens) < 1, "prompt_tokens", "a prompt or an output of at least one token is needed")
	if bits := 8 * c.SizeGiB * physics.GiB / (c.Model.TotalParamsB * 1e9); c.SizeGiB > 0 && (bits < 0.8 || bits > 48) {
		refuse(true, "size_gib", "would be %s bits per weight; give the file's size in GiB", numfmt.Text(bits))
	}
	refuse(c.TensorParallel > 0 && c.Count%c.TensorParallel != 0, "tensor_parallel", "must divide the number of devices")
	refuse(c.Count%(max(c.TensorParallel, 1)*max(c.PipelineParallel, 1)) != 0 && c.PipelineParallel > 0, "pipeline_parallel", "times the tensor parallelism must divide the number of devices")
	refuse(c.TensorSplit != "" && (!splitPattern.MatchString(c.TensorSplit) || c.statedShares() == nil),
		"tensor_split", "must give a number for each device, as 2,1")
	method, _ := draftOf(c.Speculative)
	refuse(c.Speculative != "" && method == nil, "speculative", "is no known method; try MTP, EAGLE3, DFlash, draft or ngram, with any length as in MTP-2")
	refuse(c.KVCache != "" && cat.KVBits(c.KVCache) == 0, "kv_cache", "is no known type; try f16, fp8, q8_0 or q4_0")
	return problems
}

// IsOffloaded reports whether part of the model lies in the host's memory.
func (c *Case) IsOffloaded() bool { return c.CPUMoELayers > 0 || c.hostLayers() > 0 }

func (c *Case) hostLayers() int { return physics.HostLayers(c.Model, c.GPULayers) }
