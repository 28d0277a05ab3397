package estimate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
)

// obstacle says why a setup can't start or can't be estimated, whatever its memory. With the reason
// comes what to leave open so that it can. A run of the very setup shows that its software works.
func (p *Estimator) obstacle(m *corrected) (reason string, reopen func(*Case)) {
	q, limit := m.requests(), modelLimit(m.Model)
	context := func(c *Case) { c.ServerContext, c.Slots = 0, 0 }
	switch {
	case m.refusal != "":
		return m.refusal, func(c *Case) { c.refusal = "" }
	case m.slotContext(q) < q.context():
		return fmt.Sprintf("Each request gets %s tokens of the server's context, and this one needs %s.", numfmt.Count(m.slotContext(q)), numfmt.Count(q.context())), context
	case q.context() > limit && !m.wasRun(q.context()):
		return fmt.Sprintf("The model holds at most %s tokens, and this request needs %s.", numfmt.Count(limit), numfmt.Count(q.context())), func(c *Case) {
			c.PromptTokens, c.OutputTokens, c.ContextDepth = UsualPrompt, UsualOutput, 0
			c.ServerContext, c.Slots = int(limit), 1
		}
	case m.engine == server && m.slotContext(q) > limit && !m.wasRun(m.slotContext(q)):
		return fmt.Sprintf("%s refuses a context past the model's limit of %s tokens.", m.Runtime, numfmt.Count(limit)), func(c *Case) { c.ServerContext = int(limit) }
	case m.engine == ggml && m.Slots > mostSlots:
		return fmt.Sprintf("%s has at most %d slots.", m.Runtime, mostSlots), context
	case m.ownRuns() != nil:
		return "", nil
	}
	if reason, reopen := p.softwareObstacle(m); reason != "" {
		return reason, reopen
	}
	return p.settingObstacle(m)
}

// softwareObstacle finds a runtime, backend, file and device that don't go together.
func (p *Estimator) softwareObstacle(m *corrected) (reason string, reopen func(*Case)) {
	switch {
	case !p.loads(m.Runtime, m.Quantization):
		open := m.Case
		open.Runtime, open.GPULayers, open.CPUMoELayers = "", nil, 0
		return fmt.Sprintf("%s can't load %s weights; use %s, or leave the quantization open.", m.Runtime, m.Quantization.ID, p.runtimesFor(&open)[0]),
			func(c *Case) { c.Quantization, c.SizeGiB = nil, 0 }
	case !p.runsOn(m.Runtime, m.Device) || m.engine == server && m.Backend == "CUDA" && !m.Device.MatrixUnits && m.Device.ID != "":
		return fmt.Sprintf("%s does not run on %s.", m.Runtime, m.deviceName()), func(c *Case) { c.Runtime, c.Backend, c.Quantization, c.SizeGiB = "", "", nil, 0 }
	case !drives(m.Backend, m.Device):
		return fmt.Sprintf("The %s backend does not run on %s.", m.Backend, m.deviceName()), func(c *Case) { c.Backend = "" }
	case p.catalog.Runtime(m.Runtime) == nil && !p.tables.Seen["runtime="+m.Runtime]:
		return fmt.Sprintf("No run uses the runtime %s or one like it; try llama.cpp, Ollama, vLLM, SGLang or MLX.", m.Runtime), func(c *Case) { c.Runtime, c.Backend = "", "" }
	case !slices.Contains(backends, m.Backend) && !p.tables.Seen["engine="+m.engine+" backend="+m.Backend]:
		return fmt.Sprintf("No run uses the backend %s; try CUDA, ROCm, Vulkan, Metal, SYCL or CPU.", m.Backend), func(c *Case) { c.Backend = "" }
	}
	return "", nil
}

// settingObstacle finds a setting that the runtime or the model does not have.
func (p *Estimator) settingObstacle(m *corrected) (reason string, reopen func(*Case)) {
	switch {
	case m.IsOffloaded() && m.engine != ggml:
		return fmt.Sprintf("Offload is estimated only for llama.cpp and its kin, not for %s.", m.Runtime), func(c *Case) { c.Runtime, c.Quantization, c.SizeGiB = "", nil, 0 }
	case m.engine == server && m.Count > 1 && !shards(m.Model, m.TensorParallel):
		return fmt.Sprintf("%s can't deal %d attention heads and %d KV heads out among %d devices.", m.Runtime, m.Model.AttentionHeads, cmp.Or(m.Model.FullKVHeads, 1), m.TensorParallel),
			func(c *Case) { c.TensorParallel, c.PipelineParallel = 0, 0 }
	case m.drafter != nil && m.drafter.Name == mtp && m.Model.ID != "" && p.catalog.Publishes(m.Model).MTP == "" && !p.tables.Seen["MTP model="+m.Model.ID]:
		return m.Model.Name + " is not known to have an MTP head.", func(c *Case) { c.Speculative = "" }
	case m.engine == ggml && m.FlashAttention == "off" && p.catalog.KVBits(m.KVCache[strings.LastIndexByte(m.KVCache, '/')+1:]) < 16:
		return m.Runtime + " needs flash attention for a quantized value cache.", func(c *Case) { c.FlashAttention = "on" }
	case m.KVCache != "f16" && slices.Contains([]string{"kv_cache", "value_cache"}, p.command(m.setup).refused):
		return fmt.Sprintf("%s has no %s KV cache.", m.Runtime, m.KVCache), func(c *Case) { c.KVCache = narrowCache(m.engine) }
	}
	return "", nil
}

// narrowCache is an engine's 8-bit KV cache.
func narrowCache(engine string) string { return cmp.Or(when(engine == server, "fp8"), "q8_0") }
