package plausible

import (
	"cmp"
	"math"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
)

const (
	// margin covers overclocked memory and files narrower than the catalog's.
	margin = 1.1
	// onChipBytes may be served by a processor's caches rather than its memory.
	onChipBytes = 128 << 20
	// mostDrafted is the most tokens that speculation is believed to add per step.
	mostDrafted = 8
	// narrowestKV is supposed of a KV cache whose type is not stated.
	narrowestKV    = 4.5
	mostOverVector = 128
	mostPerByte    = 8000
	// fastestRAMGBs is supposed of a host whose RAM is not stated: twelve channels of DDR5-6400.
	fastestRAMGBs = 614
	// fewestTokens is the shortest output whose timing says anything.
	fewestTokens = 4
)

// atBest describes the run's setup at its most favourable, or is nil if the catalog does not know it.
func (f *findings) atBest() *physics.System {
	c, size := f.run.Config, f.sizeGiB
	if c.DeviceFacts == nil || c.ModelFacts == nil {
		return nil
	}
	// An MoE's shared layers may be as narrow as its experts, and an unknown
	// format as narrow as any.
	format := catalog.Quantization{BitsPerWeight: 1.5}
	if c.QuantizationFacts != nil {
		format.BitsPerWeight = c.QuantizationFacts.BitsPerWeight
	}
	// A real file may be far smaller than its name says, where experts were released narrow.
	named := physics.WeightsOf(c.ModelFacts, &format, 0)
	if real := c.Catalog.FileSize(c.ModelFacts, c.QuantizationFacts); size == 0 && real*physics.GiB < named.FileBytes() {
		size = real
	}
	memory := f.run.Hardware.MemoryGB
	if memory == 0 {
		memory = c.MemoryGB
		for _, other := range c.DeviceFacts.OtherMemoryGB {
			if c.MemoryGB == c.DeviceFacts.MemoryGB {
				memory = max(memory, other)
			}
		}
	}
	s := &physics.System{
		Weights: physics.WeightsOf(c.ModelFacts, &format, size),
		Device:  c.DeviceFacts, Count: float64(max(c.Count, 1)), MemoryGB: memory,
		Bits: format.BitsPerWeight, KVBits: cmp.Or(c.Catalog.KVBits(c.KVCache), narrowestKV),
	}
	if runtime := &f.run.Runtime; c.Offloaded && s.Device.Kind == catalog.GPU {
		s.Offload(runtime.GPULayers, *cmp.Or(runtime.CPUMoELayers, new(0)))
		s.HostGBs = cmp.Or(f.run.Hardware.RAMBandwidthGBs, fastestRAMGBs)
	}
	return s
}

func (f *findings) checkPhysics() {
	s := f.atBest()
	if f.system = s; s == nil {
		return
	}
	f.checkMemory(s)
	for i := range f.run.Results {
		// A tail's fastest requests may have arrived in one buffered burst.
		if result := &f.run.Results[i]; result.IsCentral() {
			f.checkBandwidth(s, i, result)
			f.checkCompute(s, i, result)
		}
	}
}

// checkMemory counts one user's cache only, since the others may have queued.
func (f *findings) checkMemory(s *physics.System) {
	if s.MemoryGB == 0 || f.run.Config.Offloaded {
		return
	}
	memory, weights := s.Count*s.MemoryGB, (s.FileBytes()-s.LookupBytes)/physics.GiB
	const hint = "state hardware.count, hardware.memory_gb, model.size_gib or hardware.cpu_offload"
	if weights > memory*1.02 {
		f.flagAll(problem.Warningf(RuleMemory, "hardware.device",
			"%s GiB of weights can't fit in %v × %v GB of memory", numfmt.Text(weights), s.Count, s.MemoryGB).Hintf(hint))
		return
	}
	for i := range f.run.Results {
		result := &f.run.Results[i]
		context := float64(result.ContextDepth) + result.PromptTokens + result.OutputTokens
		if cache := s.KVBytes(context) / physics.GiB; weights+cache > memory*1.02 {
			f.mark(i)
			f.warnings = append(f.warnings, problem.Warningf(RuleMemory, run.ResultField(i, ""),
				"%s GiB of weights and %s GiB of KV cache for %s tokens can't fit in %v × %v GB of memory",
				numfmt.Text(weights), numfmt.Text(cache), numfmt.Count(context), s.Count, s.MemoryGB).Hintf(hint))
		}
	}
}

func (f *findings) checkBandwidth(s *physics.System, index int, result *run.Result) {
	if result.OutputTokens < fewestTokens {
		return
	}
	bytes := s.StepBytes(1) + s.KVBytes(float64(result.ContextDepth)+result.PromptTokens)
	ceiling := 1 / s.ReadSeconds(bytes)
	allowed := margin * ceiling * bytes / math.Max(bytes-onChipBytes, bytes/10)
	drafted, allowance := 1.0, ""
	if f.run.Config.Speculative != "" {
		drafted, allowance = mostDrafted, ", even at 8 drafted tokens a step"
	}
	// The first token comes from prefill, and some tools count it.
	allowed *= drafted * result.OutputTokens / (result.OutputTokens - 1)

	users := float64(result.Concurrency)
	for _, rate := range [...]struct {
		metric       run.Metric
		value, users float64
	}{
		{run.Decode, result.DecodeTPS, 1},
		{run.TPOT, perSecond(1, result.TPOTMs), 1},
		{run.E2E, perSecond(result.OutputTokens, result.E2EMs), 1},
		{run.Aggregate, result.AggregateTPS, users},
	} {
		if rate.value <= allowed*rate.users {
			continue
		}
		each := ""
		if rate.users > 1 {
			each = " for each of " + numfmt.Count(users) + " users"
		}
		f.flag(index, rate.metric, warning(RuleBandwidth,
			"%s tok/s passes the bandwidth ceiling%s: %s GB/s ÷ %s GB read per token = %s tok/s%s",
			numfmt.Text(rate.value), allowance, numfmt.Count(ceiling*bytes/1e9), numfmt.Text(bytes/1e9), numfmt.Text(ceiling), each).
			Hintf("check that this is not prefill or all users' total; state runtime.speculative, hardware.count or model.size_gib if they explain it"))
		return
	}
}

func (f *findings) checkCompute(s *physics.System, index int, result *run.Result) {
	peak := peakFLOPs(s)
	uncached := result.PromptTokens
	if result.CachedTokens != nil {
		uncached -= *result.CachedTokens
	}
	prefill, waited := result.PrefillTPS, perSecond(uncached, result.TTFTMs)
	if f.run.IsCached(result) {
		prefill, waited = 0, 0
	}
	for _, rate := range [...]struct {
		metric run.Metric
		value  float64
	}{{run.Prefill, prefill}, {run.TTFT, waited}, {run.Aggregate, result.AggregateTPS}} {
		if ceiling := peak / s.PromptFLOPs(); rate.value > margin*ceiling {
			f.flag(index, rate.metric, warning(RuleCompute,
				"%s tok/s passes the compute ceiling: %s TFLOPS in the fastest number format ÷ %s GFLOPs per token = %s tok/s",
				numfmt.Text(rate.value), numfmt.Text(peak/1e12), numfmt.Text(s.PromptFLOPs()/1e9), numfmt.Text(ceiling)).
				Hintf("if a cache served the prompt, state method.prompt_cache or cached_tokens; times are in milliseconds"))
			return
		}
	}
}

// peakFLOPs allows a device with no TFLOPS figure the widest ratio that any device has to
// its vector rate, or else to its bandwidth.
func peakFLOPs(s *physics.System) float64 {
	return cmp.Or(s.PeakFLOPs(), s.Count*s.Device.VectorTFLOPS*1e12*mostOverVector, s.Bandwidth()*mostPerByte)
}

// perSecond is the rate of so many tokens in so many milliseconds, or 0 if the time is absent.
func perSecond(tokens, ms float64) float64 {
	if ms == 0 {
		return 0
	}
	return 1000 * tokens / ms
}
