package predict

import (
	"cmp"
	"math"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
)

// traits are what a case is, in the words by which effects choose it. An empty
// trait is absent.
type traits map[string]string

// unseen stands for a trait that the case has but can't name. No run shares it,
// so its factors stay at their priors and widen the range.
const unseen = "?"

func when(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}

func traitsOf(c *Case) traits {
	d, m, engine := c.Device, c.Model, engineOf(c.Runtime)
	t := traits{
		"publisher": unseen,
		"engine":    engine,
		"runtime":   when(engines[c.Runtime] != "" && c.Runtime != "llama.cpp", c.Runtime),
		"backend":   c.Backend,
		"age":       ageOf(c.Runtime, c.RuntimeVersion),
		"flash":     when(c.FlashAttention == "off", "off"),
		"kv":        when(physics.KVBits(c.KVCache) < 16, "quantized"),
		"load":      when(c.Concurrency > 1, c.Load),

		"device":  cmp.Or(d.ID, unseen),
		"vendor":  cmp.Or(strings.ToLower(d.Vendor), unseen),
		"family":  cmp.Or(d.Family, unseen),
		"kind":    d.Kind,
		"memory":  d.MemoryType,
		"dies":    when(d.Dies > 1, "several"),
		"matrix":  when(!d.MatrixUnits, "none"),
		"unrated": when(d.TFLOPS == 0, "yes"),

		"model":        cmp.Or(m.ID, unseen),
		"moe":          when(m.IsMoE(), "yes"),
		"hybrid":       when(m.LinearLayers > 0, "yes"),
		"latent":       when(m.LatentDim > 0, "yes"),
		"sliding":      when(m.SlidingLayers > 0, "yes"),
		"quantization": c.Quantization.ID,
		"format":       c.Quantization.Family,
		"kernel":       kernelOf(c),
		"width":        "quantized",
	}
	if d.Kind == catalog.CPU { // a vendor's processors share nothing with its GPUs
		t["vendor"] = catalog.CPU
	}
	if isFullWidth(c) {
		t["width"] = "full"
	}
	return t
}

// measuresOf returns a case's sizes, as logarithms about a typical value.
func measuresOf(c *Case) map[string]float64 {
	measures := map[string]float64{"compute": math.Log(ratesOf(c).vector / 30e12)}
	if c.Model.HiddenSize > 0 {
		measures["hidden"] = math.Log(float64(c.Model.HiddenSize) / 4096)
	}
	if d := c.Device; d.PowerLimitW > 0 && d.VectorTFLOPS > 0 {
		measures["power"] = math.Log(d.PowerLimitW / d.VectorTFLOPS / 7)
	}
	return measures
}
