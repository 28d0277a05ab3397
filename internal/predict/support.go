package predict

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
)

// seenIn lists what the fitted runs cover.
func seenIn(t *training) map[string]bool {
	seen := map[string]bool{}
	for phase, d := range t.designs {
		for _, o := range d.observations {
			c, engine := &o.c, engineOf(o.c.Runtime)
			for _, key := range []string{
				"runs", Phase(phase).String() + " device=" + c.Device.ID, "family=" + c.Device.Family, "kind=" + c.Device.Kind,
				"model=" + c.Model.ID, "runtime=" + c.Runtime, "engine=" + engine + " backend=" + c.Backend,
				when(c.Count > 1, "devices engine="+engine), when(c.Concurrency > 1, "users device="+c.Device.ID+" engine="+engine),
			} {
				seen[key] = true
			}
		}
	}
	delete(seen, "")
	return seen
}

func deviceName(c *Case) string { return cmp.Or(c.Device.ShortName, "this device") }

// declined says why nothing supports a prediction, or nothing if something does.
func (p *Predictor) declined(c *Case) string {
	engine := engineOf(c.Runtime)
	switch {
	case !drives(c.Backend, c.Device):
		return fmt.Sprintf("The %s backend does not run on %s.", c.Backend, deviceName(c))
	case engines[c.Runtime] == "" && !p.tables.Seen["runtime="+c.Runtime]:
		return fmt.Sprintf("No run uses the runtime %s or one like it; try llama.cpp, Ollama, vLLM, SGLang or MLX.", c.Runtime)
	case !slices.Contains(backends, c.Backend) && !p.tables.Seen["engine="+engine+" backend="+c.Backend]:
		return fmt.Sprintf("No run uses the backend %s; try CUDA, ROCm, Vulkan, Metal, SYCL or CPU.", c.Backend)
	case c.Count > 1 && c.Device.Kind != catalog.GPU && !p.tables.Seen["devices engine="+engine]:
		return fmt.Sprintf("No run joins several machines under %s.", c.Runtime)
	}
	return ""
}

func (p *Predictor) knowsPrefill(c *Case) bool {
	return c.Device.TFLOPS > 0 || p.tables.Seen["prefill device="+c.Device.ID]
}

// caveats says where the evidence is thin, which is where the range is wider.
func (p *Predictor) caveats(c *Case) []string {
	seen, engine, d := p.tables.Seen, engineOf(c.Runtime), c.Device
	caveats := []string{}
	add := func(applies bool, format string, args ...any) {
		if applies {
			caveats = append(caveats, fmt.Sprintf(format, args...))
		}
	}
	switch {
	case !seen["runs"]:
		add(true, "This site has no usable runs, so these figures rest on the stated priors alone.")
	case seen["prefill device="+d.ID] || seen["decode device="+d.ID]:
	case d.Family != "" && seen["family="+d.Family]:
		add(true, "No run uses %s; it is judged by others of its architecture.", deviceName(c))
	default:
		add(true, "No run uses %s or its architecture, so the range is wide.", deviceName(c))
	}
	if seen["runs"] {
		add(!seen["model="+c.Model.ID], "No run uses this model; it is judged by its shape.")
		add(!seen["runtime="+c.Runtime], "No run uses %s; it is judged by runtimes like it.", c.Runtime)
		add(!seen["engine="+engine+" backend="+c.Backend], "No run uses %s with a runtime like this one.", c.Backend)
	}
	add(c.Count > 1 && engine == server, "Several devices: each layer is split across them, the link between them is unknown, and the range is wider.")
	add(c.Count > 1 && engine != server, "Several devices: they take the layers in turn, which adds memory but no speed, and the range is wider.")
	add(c.Concurrency > 1 && !seen["users device="+d.ID+" engine="+engine], "Batching is not measured on this device with a runtime like this one, so the range is wider.")
	add(c.MemoryGB == 0, "The device's memory is not known, so the fit was not checked.")
	add(c.Model.MaxContext > 0 && c.context() > float64(c.Model.MaxContext), "The context is longer than the model's limit of %s tokens.", numfmt.Count(float64(c.Model.MaxContext)))
	add(len(d.Unverified)+len(c.Model.Unverified) > 0, "Some of the catalog's facts for this setup are unverified.")
	return caveats
}

// remedies lists single changes that would make a case fit.
func (p *Predictor) remedies(c *Case, memory physics.Memory) []string {
	fits := func(change func(*Case)) bool {
		changed := *c
		change(&changed)
		s := changed.system()
		return !s.Memory(changed.context(), float64(changed.Concurrency)).Exceeded()
	}
	remedies := []string{}
	if memory.LongestContext >= 256 {
		remedies = append(remedies, "a context of at most "+numfmt.Count(memory.LongestContext)+" tokens")
	}
	if memory.MostUsers >= 1 {
		remedies = append(remedies, "a concurrency of at most "+numfmt.Count(memory.MostUsers))
	}
	if fits(func(c *Case) { c.KVCache = "q8_0" }) {
		remedies = append(remedies, "an 8-bit KV cache")
	}
	var widest *catalog.Quantization
	for _, q := range p.catalog.Quantizations {
		// Formats with wider shared layers are mixes made for chosen models.
		if usualRuntime(q) == usualRuntime(c.Quantization) && q.SharedBits == 0 && q.BitsPerWeight < c.Quantization.BitsPerWeight &&
			(widest == nil || q.BitsPerWeight > widest.BitsPerWeight) && fits(func(c *Case) { c.Quantization, c.SizeGiB = q, 0 }) {
			widest = q
		}
	}
	if widest != nil {
		remedies = append(remedies, "the "+widest.ID+" quantization")
	}
	for _, size := range append(slices.Clone(c.Device.OtherMemoryGB), c.Device.MemoryGB) {
		if size > c.MemoryGB && fits(func(c *Case) { c.MemoryGB = size }) {
			remedies = append(remedies, "the "+numfmt.Count(size)+" GB version")
			break
		}
	}
	const mostSuggested = 16
	for count := c.Count + 1; count <= mostSuggested && c.Device.Kind == catalog.GPU; count++ {
		if fits(func(c *Case) { c.Count = count }) {
			return append(remedies, numfmt.Count(float64(count))+" of these devices")
		}
	}
	needed := math.Ceil(c.MemoryGB * memory.Needed() / memory.Usable)
	return append(remedies, "a device with "+numfmt.Count(needed)+" GB")
}
