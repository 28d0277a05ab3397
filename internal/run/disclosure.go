package run

import (
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/figure"
)

// Item is one of the ten items of a full disclosure.
type Item struct {
	Name   string
	Stated bool // its first fact, the essential one, is stated
	Facts  []Fact
}

// Fact is one detail of an item.
type Fact struct {
	Key   string // as in the run file
	Label string
	Text  string // empty when not stated
}

// Disclosure sorts what the run states, and doesn't, into the ten items.
func (r *Run) Disclosure() []Item {
	m, h, t, method := &r.Model, &r.Hardware, &r.Runtime, &r.Method
	item := func(name string, facts ...Fact) Item { return Item{name, facts[0].Text != "", facts} }
	return []Item{
		item("Model",
			Fact{"model.name", "name", m.Name},
			Fact{"model.revision", "revision", m.Revision},
			Fact{"model.digest", "digest", m.Digest},
			Fact{"model.parameters_b", "parameters", amount(m.ParametersB, "B")},
			Fact{"model.context_limit", "context limit", amount(m.ContextLimit, "tokens")}),
		item("Hardware",
			Fact{"hardware.device", "device", h.Device},
			Fact{"hardware.count", "count", amount(h.Count, "")},
			Fact{"hardware.memory_gb", "memory", amount(h.MemoryGB, "GB")},
			Fact{"hardware.peak_memory_gb", "peak memory use", amount(h.PeakMemoryGB, "GB")},
			Fact{"hardware.host", "host", h.Host},
			Fact{"hardware.hosted", "hosted API", YesNo(h.Hosted)},
			Fact{"hardware.cpu_offload", "CPU offload", YesNo(h.CPUOffload)},
			Fact{"hardware.shared", "shared machine", YesNo(h.Shared)},
			Fact{"hardware.interconnect", "interconnect", h.Interconnect},
			Fact{"hardware.power_watts", "power", amount(h.PowerWatts, "W")},
			Fact{"hardware.price", "price", amount(h.Price, h.Currency)},
			Fact{"hardware.price_per_hour", "price per hour", amount(h.PricePerHour, h.Currency)}),
		item("Quantization",
			Fact{"model.quantization", "weights", m.Quantization},
			Fact{"model.size_gib", "size", amount(m.SizeGiB, "GiB")},
			Fact{"runtime.kv_cache", "KV cache", t.KVCache}),
		item("Serving engine",
			Fact{"runtime.name", "name", t.Name},
			Fact{"runtime.version", "version", t.Version},
			Fact{"runtime.backend", "backend", t.Backend},
			Fact{"runtime.flash_attention", "flash attention", YesNo(t.FlashAttention)},
			Fact{"runtime.speculative", "speculative decoding", t.Speculative},
			Fact{"runtime.draft_acceptance", "draft acceptance", amount(t.DraftAcceptance, "")},
			Fact{"runtime.batching", "batching", t.Batching},
			Fact{"runtime.batch", "batch", amount(t.Batch, "")},
			Fact{"runtime.ubatch", "micro-batch", amount(t.UBatch, "")},
			Fact{"runtime.slots", "slots", amount(t.Slots, "")},
			Fact{"runtime.threads", "threads", amount(t.Threads, "")},
			Fact{"runtime.gpu_layers", "GPU layers", optional(t.GPULayers)},
			Fact{"runtime.settings", "other settings", t.SettingsText()},
			Fact{"runtime.command", "command", t.Command}),
		item("Prompt length and cache",
			Fact{"method.prompt_cache", "prompt cache", method.PromptCache},
			Fact{"result.prompt_tokens", "prompt tokens", r.across(func(x *Result) string { return figure.Exact(x.PromptTokens) })},
			Fact{"result.context_depth", "context depth", r.across(func(x *Result) string { return strconv.Itoa(x.ContextDepth) })},
			Fact{"result.cached_tokens", "cached tokens", r.across(func(x *Result) string { return optional(x.CachedTokens) })},
			Fact{"method.prompt_type", "prompt type", method.PromptType},
			Fact{"method.token_counts", "tokens counted by", method.TokenCounts}),
		item("Output length",
			Fact{"result.output_tokens", "actual", r.across(func(x *Result) string { return figure.Exact(x.OutputTokens) })},
			Fact{"result.requested_output_tokens", "requested", r.across(func(x *Result) string { return amount(x.RequestedOutputTokens, "") })}),
		item("Sampling",
			Fact{"method.sampling", "settings", method.Sampling},
			Fact{"method.seed", "seed", optional(method.Seed)}),
		item("Concurrency",
			Fact{"result.concurrency", "users", r.across(func(x *Result) string { return amount(x.Concurrency, "") })},
			Fact{"method.load", "load pattern", method.Load},
			Fact{"result.request_rate", "request rate", r.across(func(x *Result) string { return amount(x.RequestRate, "per s") })}),
		item("Warm-up",
			Fact{"method.warmup", "warm-up", method.Warmup},
			Fact{"cold_start.download_ms", "download", amount(r.ColdStart.DownloadMs, "ms")},
			Fact{"cold_start.load_ms", "model load", amount(r.ColdStart.LoadMs, "ms")},
			Fact{"cold_start.init_ms", "initialisation", amount(r.ColdStart.InitMs, "ms")},
			Fact{"cold_start.ttft_ms", "cold first token", amount(r.ColdStart.TTFTMs, "ms")}),
		item("Statistic, samples and window",
			Fact{"result.samples", "samples", r.across(func(x *Result) string { return amount(x.Samples, "") })},
			Fact{"result.statistic", "statistic", r.across(func(x *Result) string { return x.Statistic })},
			Fact{"result.window_s", "window", r.across(func(x *Result) string { return amount(x.WindowS, "s") })},
			Fact{"result.failed", "failed requests", r.across(func(x *Result) string { return optional(x.Failed) })},
			Fact{"method.clock", "clock", method.Clock},
			Fact{"method.suite", "suite", method.Suite},
			Fact{"method.command", "command", method.Command}),
	}
}

// SettingsText words the settings that have no key of their own, as name=value.
func (t *Runtime) SettingsText() string {
	var pairs []string
	for name, value := range t.Settings {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ", ")
}

// across lists the distinct values that the results state.
func (r *Run) across(text func(*Result) string) string {
	const most = 12
	values := make([]string, 0, most+1)
	for i := range r.Results {
		if value := text(&r.Results[i]); value != "" && !slices.Contains(values, value) {
			if len(values) == most {
				return strings.Join(append(values, "…"), ", ")
			}
			values = append(values, value)
		}
	}
	return strings.Join(values, ", ")
}

func amount[N int | float64](value N, unit string) string {
	if value == 0 {
		return ""
	}
	return strings.TrimSpace(figure.Exact(float64(value)) + " " + unit)
}

func optional[N int | float64](value *N) string {
	if value == nil {
		return ""
	}
	return figure.Exact(float64(*value))
}

// YesNo words a flag, and is empty when it is not stated.
func YesNo(flag *bool) string {
	switch {
	case flag == nil:
		return ""
	case *flag:
		return "yes"
	}
	return "no"
}
