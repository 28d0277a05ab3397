package estimate

import (
	"cmp"
	"math"
	"strings"

	"speedsheet/internal/catalog"
)

// traits are what a setup is, in the words by which effects choose it. An empty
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

func (s *setup) traits(voter string) traits {
	d, m := s.Device, s.Model
	t := traits{
		"publisher": voter,
		"engine":    s.engine,
		"runtime":   s.Runtime,
		"backend":   s.Backend,
		"flash":     when(s.FlashAttention == "off", "off"),
		"kv":        when(s.system.KVBits < 16, "quantized"),
		"link":      s.Interconnect,
		"sharded":   when(s.TensorParallel > 1, "yes"),
		"split":     when(s.stages > 1, "layers"),
		"drafts":    when(s.drafter != nil, "yes"),
		"ram":       when(s.RAMBandwidthGBs == 0, "unstated"),

		"device":  cmp.Or(d.ID, unseen),
		"vendor":  cmp.Or(strings.ToLower(d.Vendor), unseen),
		"family":  cmp.Or(d.Family, unseen),
		"kind":    d.Kind,
		"memory":  d.MemoryType,
		"class":   cmp.Or(when(isForServers(d), "server"), "own"),
		"laptop":  when(d.Form == "laptop", "yes"),
		"dies":    when(d.Dies > 1, "several"),
		"matrix":  when(!d.MatrixUnits, "none"),
		"unrated": when(d.TFLOPS == 0, "yes"),

		"model":        cmp.Or(m.ID, unseen),
		"moe":          when(m.IsMoE(), "yes"),
		"hybrid":       when(m.LinearLayers > 0, "yes"),
		"latent":       when(m.LatentDim > 0, "yes"),
		"sliding":      when(m.SlidingLayers > 0, "yes"),
		"quantization": s.Quantization.ID,
		"format":       s.Quantization.Family,
		"width":        "quantized",
	}
	if d.Kind == catalog.CPU { // a vendor's processors share nothing with its GPUs
		t["vendor"] = catalog.CPU
	}
	if m.ExpertBits > 0 { // Its experts, and so its kernels, are the same in every file.
		t["quantization"], t["format"] = usual.Native[0], "block"
	}
	if isFullWidth(&s.Case) {
		t["width"] = "full"
	}
	return t
}

// measures returns a setup's sizes, as logarithms about a typical value.
func (s *setup) measures() map[string]float64 {
	d := s.Device
	measures := map[string]float64{
		"compute":   math.Log(s.rates.vector / float64(max(s.TensorParallel, 1)) / 30e12),
		"bandwidth": math.Log(d.BandwidthGBs / 600),
		"bits":      math.Log(s.Quantization.BitsPerWeight / 5),
		"age":       math.Log((1 + s.age) / (1 + limits.UndatedAge)),
		"shares":    math.Log(float64(max(s.TensorParallel, 1))),
		"old":       math.Max(s.age-1.5, 0),
	}
	if s.Model.HiddenSize > 0 {
		measures["hidden"] = math.Log(float64(s.Model.HiddenSize) / 4096)
	}
	if d.PowerLimitW > 0 && d.VectorTFLOPS > 0 {
		measures["power"] = math.Log(d.PowerLimitW / d.VectorTFLOPS / 7)
	}
	if d.PowerLimitW > 0 && s.PowerLimitW > 0 {
		measures["limit"] = math.Max(math.Log(d.PowerLimitW/s.PowerLimitW), 0)
	}
	if s.RAMBandwidthGBs > 0 {
		measures["ram"] = math.Log(s.RAMBandwidthGBs / unstatedRAMGBs)
	}
	return measures
}
