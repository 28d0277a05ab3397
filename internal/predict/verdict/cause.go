package verdict

import (
	"cmp"
	"fmt"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// Cause is the likeliest reason for a standing, and what to try.
type Cause struct{ Reason, Try string }

// advice has a remedy in each runtime's own flags, by its catalog id or its engine; "" is for any other.
type advice map[string]string

var (
	allOnGPU = advice{
		"ollama":    "'ollama ps' should say 100% GPU; lower OLLAMA_CONTEXT_LENGTH, or set num_gpu to 999",
		"lm-studio": "'lms load --gpu max', with a shorter context",
		"ggml":      "-ngl 999, with a smaller -c, no --n-cpu-moe, and a build with GPU support",
		"vllm":      "--cpu-offload-gb 0, with a smaller --max-model-len",
		"":          "check in the runtime's log that every layer is on the GPU",
	}
	lessMemory = advice{
		"ollama": "OLLAMA_CONTEXT_LENGTH=4096, until 'ollama ps' says 100% GPU", "lm-studio": "a shorter context, or a smaller quantization",
		"ggml": "-c 4096 -ngl 999; if that does not load, a smaller quantization, or --n-cpu-moe for a mixture of experts",
		"":     "a shorter context, or a smaller quantization",
	}
	flashAttention = advice{"ollama": "OLLAMA_FLASH_ATTENTION=1", "lm-studio": "turn flash attention on", "ggml": "-fa on", "": "turn flash attention on"}
	largerBatch    = advice{
		"ollama": "set num_batch to 2048", "lm-studio": "raise the evaluation batch size", "ggml": "-ub 2048 -b 2048 -fa on",
		"vllm": "--max-num-batched-tokens 8192", "sglang": "--chunked-prefill-size 8192", "": "raise the prefill batch size",
	}
	wideCache = advice{
		"ollama": "OLLAMA_KV_CACHE_TYPE=f16", "lm-studio": "turn KV-cache quantization off", "ggml": "-ctk f16 -ctv f16",
		"vllm": "--kv-cache-dtype auto", "sglang": "--kv-cache-dtype auto", "": "a 16-bit KV cache",
	}
	threads = advice{
		"ollama": "set num_thread to the number of physical cores, and check that every memory channel is filled",
		"ggml":   "-t with the number of physical cores, and check that every memory channel is filled",
		"":       "one thread for each physical core, and check that every memory channel is filled",
	}
	oneDevice = advice{
		"ollama": "one device, if the model fits", "lm-studio": "one device, if the model fits", "ggml": "-sm none if the model fits on one, else -sm row",
		"vllm": "--pipeline-parallel-size in place of --tensor-parallel-size", "": "one device if the model fits, or another way to split it",
	}
	kernels = advice{
		"ollama": "update, and set OLLAMA_FLASH_ATTENTION=1", "lm-studio": "update the runtime, and turn flash attention on", "ggml": "update, and add -fa on",
		"vllm": "update, and drop any --enforce-eager", "sglang": "update, and drop any --disable-cuda-graph", "": "update the runtime",
	}
)

func (e *examination) try(a advice) string {
	if runtime := e.catalog.Runtime(e.run.Runtime.Name); runtime != nil {
		return cmp.Or(a[runtime.ID], a[runtime.Engine], a[""])
	}
	return a[""]
}

func (e *examination) cause(v *Verdict, f *Finding) Cause {
	t := &e.run.Runtime
	switch {
	case f.Standing == Slow:
		return e.whySlow(v, f)
	case f.Metric == run.Decode && t.Speculates():
		return Cause{Reason: "speculative decoding (" + t.Speculative + ")"}
	case f.prediction.Offload != nil && e.run.Hardware.RAMBandwidthGBs == 0:
		return Cause{"faster RAM or a faster processor than is usual", "state the RAM's speed with --set hardware.ram_bandwidth_gb_s=N"}
	case f.Metric == run.Decode:
		return Cause{"speculative decoding, or another model or device than the stated one", "check those facts before you share the run"}
	}
	return Cause{"a cached prompt, a larger batch or a newer runtime", "check that the prompt was new to the server"}
}

// whySlow goes from what the run states to what its figures only suggest.
func (e *examination) whySlow(v *Verdict, f *Finding) Cause {
	p, c := f.prediction, v.config
	onCard := c.DeviceFacts.Kind == catalog.GPU
	decodeIsSlow := v.Findings[0].Metric == run.Decode && v.Findings[0].Standing == Slow
	switch {
	case p.Offload != nil:
		return Cause{"the model does not fit on the card, and another split with the CPU should be faster", "with llama.cpp, " + p.Offload.Flag}
	case c.DeviceFacts.Kind != catalog.CPU && (c.Offloaded || c.Backend.Label == "CPU"):
		return Cause{"some or all of the model runs on the CPU, though it should fit on the GPU", e.try(allOnGPU)}
	}
	if stated := e.costliestSetting(f); stated.Reason != "" {
		return stated
	}
	switch knownOnGPU := e.run.Hardware.CPUOffload != nil || e.run.Runtime.GPULayers != nil; {
	case c.DeviceFacts.Kind == catalog.CPU:
		return Cause{"too few or too many threads, or slower memory than the catalog's", e.try(threads)}
	case !decodeIsSlow:
		return Cause{"prefill lacks compute: a small batch, no flash attention, or a power limit", e.try(largerBatch)}
	case !knownOnGPU && onCard && p.Memory.Needed > 0.85*p.Memory.Usable:
		return Cause{fmt.Sprintf("it needs %s of %s GiB, so a long context or another program may have pushed layers to the CPU",
			numfmt.Text(p.Memory.Needed), numfmt.Text(p.Memory.Usable)), e.try(lessMemory)}
	case !knownOnGPU && f.Value < f.Low/2:
		return Cause{"a gap this wide usually means that part of the model runs on the CPU", e.try(allOnGPU)}
	case c.Count > 1:
		return Cause{"the link between the devices", e.try(oneDevice)}
	}
	return Cause{"slow kernels, or else a power limit, heat or another program on the device", e.try(kernels)}
}

// costliestSetting returns the stated setting that lowers the estimate most, if
// one lowers it by enough to matter.
func (e *examination) costliestSetting(f *Finding) (worst Cause) {
	t, lowest := &e.run.Runtime, 0.95*f.Expected.Value
	for _, setting := range []struct {
		Cause
		restore func(*run.Run)
	}{
		{Cause{"flash attention is off", e.try(flashAttention)}, func(r *run.Run) { r.Runtime.FlashAttention = t.FlashAttention }},
		{Cause{fmt.Sprintf("a micro-batch of only %d", t.UBatch), e.try(largerBatch)}, func(r *run.Run) { r.Runtime.UBatch = t.UBatch }},
		{Cause{"the " + t.KVCache + " KV cache", e.try(wideCache)}, func(r *run.Run) { r.Runtime.KVCache = t.KVCache }},
		{Cause{"the " + t.Backend + " backend", "a build for " + f.prediction.Case.Backend}, func(r *run.Run) { r.Runtime.Backend = t.Backend }},
		{Cause{"an old version, " + t.Version, "update " + t.Name}, func(r *run.Run) { r.Runtime.Version = t.Version }},
		{Cause{"the power limit", "raise it"}, func(r *run.Run) { r.Hardware.PowerLimitW = e.run.Hardware.PowerLimitW }},
	} {
		// A setting that accounts for little of the gap is not its cause.
		if with := rangeOf(e.usual(f, setting.restore), f.Metric); with != nil && with.Value < lowest && f.Value > with.Low/2 {
			worst, lowest = setting.Cause, with.Value
		}
	}
	return worst
}
