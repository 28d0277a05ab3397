package site

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/figure"
	"speedsheet/internal/run"
)

// condition is something that can change a run's speed, as Compare lists it.
type condition struct {
	Key   string `json:"key"`
	Label string `json:"label"`
	Term  string `json:"term"` // its anchor in the glossary, if any

	// Follows names the conditions whose change brings this one's with it.
	Follows []string `json:"follows"`

	of func(*audit.Entry) string // empty when not stated
}

var conditions = []condition{
	{"model", "Model", "", nil, func(e *audit.Entry) string { return e.Setup.Model.Label }},
	{"quantization", "Quantization", "quantization", nil, func(e *audit.Entry) string { return e.Setup.Quantization.Label }},
	{"revision", "Model revision", "", []string{"model", "quantization"}, func(e *audit.Entry) string { return cmp.Or(e.Model.Digest, e.Model.Revision) }},
	{"hardware", "Hardware", "", nil, func(e *audit.Entry) string { return e.Setup.Hardware() }},
	{"memory", "Memory, GB", "memory-headroom", []string{"hardware"}, memoryCondition},
	{"host", "Host", "", []string{"hardware"}, func(e *audit.Entry) string { return e.Hardware.Host }},
	{"interconnect", "Interconnect", "interconnect", []string{"hardware"}, func(e *audit.Entry) string { return e.Hardware.Interconnect }},
	{"shared", "Shared machine", "", nil, func(e *audit.Entry) string { return run.YesNo(e.Hardware.Shared) }},
	{"offload", "CPU offload", "cpu-offload", nil, offloadCondition},
	{"runtime", "Runtime", "runtime", nil, func(e *audit.Entry) string { return e.Setup.Runtime.Label }},
	{"version", "Runtime version", "", []string{"runtime"}, func(e *audit.Entry) string { return e.Runtime.Version }},
	{"backend", "Backend", "", nil, func(e *audit.Entry) string { return e.Setup.Backend.Label }},
	{"flash", "Flash attention", "flash-attention", nil, func(e *audit.Entry) string { return e.Setup.FlashAttention }},
	{"kv", "KV cache", "kv-cache", nil, func(e *audit.Entry) string { return e.Setup.KVCache }},
	{"speculative", "Speculative decoding", "speculative-decoding", nil, speculativeCondition},
	{"batching", "Batching", "continuous-batching", []string{"runtime"}, func(e *audit.Entry) string { return e.Runtime.Batching }},
	{"batch", "Batch", "", []string{"runtime"}, func(e *audit.Entry) string { return numberCell(e.Runtime.Batch) }},
	{"ubatch", "Micro-batch", "", []string{"runtime"}, func(e *audit.Entry) string { return numberCell(e.Runtime.UBatch) }},
	{"slots", "Slots", "", []string{"runtime"}, func(e *audit.Entry) string { return numberCell(e.Runtime.Slots) }},
	{"threads", "Threads", "", []string{"hardware"}, func(e *audit.Entry) string { return numberCell(e.Runtime.Threads) }},
	{"settings", "Other settings", "", []string{"runtime"}, func(e *audit.Entry) string { return e.Runtime.SettingsText() }},
	{"cache", "Prompt cache", "prompt-cache", nil, func(e *audit.Entry) string { return e.Method.PromptCache }},
	{"prompts", "Prompt type", "", nil, func(e *audit.Entry) string { return e.Method.PromptType }},
	{"sampling", "Sampling", "sampling", nil, func(e *audit.Entry) string { return e.Method.Sampling }},
	{"warmup", "Warm-up", "warm-up", nil, func(e *audit.Entry) string { return e.Method.Warmup }},
	{"load", "Load pattern", "concurrency", nil, func(e *audit.Entry) string { return e.Method.Load }},
	{"clock", "Clock", "", nil, func(e *audit.Entry) string { return e.Method.Clock }},
}

// namingConditions are equal throughout a configuration, however its runs spell them.
var namingConditions = []string{"model", "quantization", "hardware", "runtime", "backend"}

// memoryCondition is whole, since tools report a little less than a card's nominal size.
func memoryCondition(e *audit.Entry) string {
	if e.Setup.MemoryGB == 0 {
		return ""
	}
	return figure.Count(e.Setup.MemoryGB)
}

func offloadCondition(e *audit.Entry) string {
	switch {
	case e.Setup.Offloaded && e.Runtime.GPULayers != nil:
		return "yes, " + strconv.Itoa(*e.Runtime.GPULayers) + " GPU layers"
	case e.Setup.Offloaded:
		return "yes"
	}
	return run.YesNo(e.Hardware.CPUOffload)
}

func speculativeCondition(e *audit.Entry) string {
	if e.Runtime.Speculative == "" {
		return ""
	}
	return cmp.Or(e.Setup.Speculative, "none")
}

// across returns what the runs state, or that they don't all state the same.
func (c *condition) across(entries []*audit.Entry) (text string, varies bool) {
	text = c.of(entries[0])
	if slices.Contains(namingConditions, c.Key) {
		return shortened(text), false
	}
	for _, e := range entries[1:] {
		if !strings.EqualFold(c.of(e), text) {
			return "", true
		}
	}
	return shortened(text), false
}

// shortened bounds a text, and keeps texts that differ only past the cut apart.
func shortened(text string) string {
	const most = 160
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "… #" + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))), 36)
}
