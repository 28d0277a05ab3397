package estimate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/command"
	"speedsheet/internal/problem"
)

// unstated holds what the runtimes do where a command is silent.
var unstated = struct {
	// GGMLSlots share one context. GGMLBatch caps the micro-batch.
	GGMLSlots int `json:"ggmlSlots"`
	GGMLBatch int `json:"ggmlBatch"`
	// ManagedContexts and ServerSlots depend on the memory in GB: each pair has the least memory, and the value from there on.
	ManagedContexts [][2]float64 `json:"managedContexts"`
	ServerSlots     [][2]float64 `json:"serverSlots"`
	ServerShare     float64      `json:"serverShare"`
}{
	GGMLSlots: 4, GGMLBatch: 2048, ServerShare: 0.92,
	ManagedContexts: [][2]float64{{0, 4096}, {24, 32768}, {48, 262144}}, ServerSlots: [][2]float64{{0, 256}, {70, 1024}},
}

func byMemory(steps [][2]float64, gb float64) (value float64) {
	for _, step := range steps {
		if gb >= step[0] {
			value = step[1]
		}
	}
	return value
}

// namesIn returns the model and the quantization that a command names. A published name stands for its own.
func namesIn(cat *catalog.Catalog, line *command.Line) (model, quantization string) {
	name := strings.TrimPrefix(cmp.Or(line.Settings["repository"], line.Settings["model"]), "hf.co/")
	repository, tag, _ := strings.Cut(name, ":")
	if line.Settings["repository"] != "" && line.Settings["model"] != "" {
		return line.Settings["model"], ""
	}
	for _, m := range cat.Models {
		for _, d := range cat.Publishes(m).Downloads {
			switch {
			case d.Format == "gguf" && strings.EqualFold(d.Name, repository):
				return m.ID, cmp.Or(tag, bareFile(m))
			case strings.EqualFold(d.Name, name):
				return m.ID, cmp.Or(append(slices.Clone(d.Quantizations), bareFile(m))...)
			}
		}
		if name != "" && strings.EqualFold(m.HFRepo, name) {
			return m.ID, releasedFile(m)
		}
		if file, ok := strings.CutPrefix(strings.TrimSuffix(name[strings.LastIndexByte(name, '/')+1:], ".gguf"), m.ID+"-"); ok && cat.Quantization(file) != nil {
			return m.ID, file
		}
	}
	return name, ""
}

var (
	typedNumber = regexp.MustCompile(`^(-?\d+(?:\.\d+)?)([kK]?)$`)
	// nestedRepeat is the kind of pattern that can keep a browser busy for minutes.
	nestedRepeat = regexp.MustCompile(`\)[*+{]`)
)

// applyCommand states what a command sets and the case leaves open, and what its runtime does by itself.
func (c *Case) applyCommand(line *command.Line) (problems []problem.Problem) {
	s, typed := line.Settings, Case{}
	number := func(setting string) float64 {
		found := typedNumber.FindStringSubmatch(s[setting])
		if found == nil {
			if !slices.Contains([]string{"", "auto", "all"}, s[setting]) {
				problems = append(problems, problem.Errorf("predict.value", "command", "gives %s as %.40q, which is no number", strings.ReplaceAll(setting, "_", " "), s[setting]))
			}
			return 0
		}
		value, _ := strconv.ParseFloat(found[1], 64)
		return math.Min(math.Max(value, 0)*map[string]float64{"": 1, "k": 1000, "K": 1024}[found[2]], 1e9)
	}
	whole := func(setting string) int { return int(number(setting)) }
	typed.Runtime, typed.FlashAttention, typed.SharedContext = line.Runtime, s["flash_attention"], s["shared_context"]
	typed.ServerContext, typed.Slots, typed.UBatch = whole("server_context"), whole("slots"), whole("ubatch")
	typed.KVCache = cmp.Or(s["kv_cache"], s["kv_bits"])
	for _, id := range slices.Sorted(maps.Keys(cacheNames[line.Runtime])) {
		typed.KVCache = cmp.Or(when(cacheNames[line.Runtime][id] == typed.KVCache, id), typed.KVCache)
	}
	if method := cmp.Or(s["speculative"], when(s["draft_model"] != "", "draft")); method != "none" {
		typed.Speculative = method + when(method != "" && whole("draft_tokens") > 0, "-"+s["draft_tokens"])
	}
	memory := cmp.Or(c.MemoryGB, c.Device.MemoryGB)
	switch line.Runtime {
	case usual.Local:
		c.applyLayers(&typed, s, whole)
		if typed.KVCache+s["value_cache"] != "" {
			typed.KVCache = cmp.Or(typed.KVCache, "f16") + "/" + cmp.Or(s["value_cache"], "f16")
		}
		if typed.Slots == 0 {
			typed.Slots, typed.SharedContext = unstated.GGMLSlots, cmp.Or(typed.SharedContext, "on")
		}
		typed.UBatch = min(cmp.Or(typed.UBatch, usual.Pass[ggml]), cmp.Or(whole("batch"), unstated.GGMLBatch))
		c.fills = typed.ServerContext == 0
	case usual.Managed:
		typed.Slots, typed.RAMBandwidthGBs = max(typed.Slots, 1), usual.RAMGBs
		typed.ServerContext = typed.Slots * int(math.Min(cmp.Or(number("slot_context"), byMemory(unstated.ManagedContexts, memory*float64(c.Count))), modelLimit(c.Model)))
	case usual.Mac:
	default:
		typed.ServerContext, typed.Slots = cmp.Or(typed.ServerContext, c.Model.MaxContext), cmp.Or(typed.Slots, int(byMemory(unstated.ServerSlots, memory)))
		typed.TensorParallel, typed.PipelineParallel = max(whole("tensor_parallel"), 1), max(whole("pipeline_parallel"), 1)
		if line.Runtime == usual.Serving {
			typed.GPUMemoryUtilization = cmp.Or(number("gpu_memory_utilization"), unstated.ServerShare)
		}
		c.Count = typed.TensorParallel * typed.PipelineParallel * max(whole("data_parallel"), 1)
	}
	for _, in := range Inputs {
		if in.Text(c) == "" {
			in.of(c).Set(in.of(&typed))
		}
	}
	c.unknownFlags = line.Unknown
	return problems
}

// applyLayers reads where llama.cpp is told to put the layers. Told nothing, it moves to RAM what does not fit.
func (c *Case) applyLayers(typed *Case, s command.Settings, whole func(string) int) {
	typed.CPUMoELayers = max(whole("cpu_moe_layers"), expertsOnHost(c.Model, s["tensors_on_host"]))
	switch s["gpu_layers"] {
	case "", "auto", "-1":
		typed.RAMBandwidthGBs = usual.RAMGBs
	case "all":
		typed.GPULayers = new(c.Model.Layers)
	default:
		typed.GPULayers = new(whole("gpu_layers"))
	}
	if c.Count == 1 && c.Device.Members == nil {
		c.Count = max(len(partsOf(s["tensor_split"])), 1)
	}
	c.Count = max(c.Count, len(c.Device.Members))
	switch typed.TensorSplit = s["tensor_split"]; s["split_mode"] {
	case "none":
		typed.TensorSplit = when(c.Count > 1, onlyCard(min(max(whole("main_gpu"), 0), c.Count-1), c.Count))
	case "tensor":
		typed.TensorParallel = c.Count
	case "row":
		c.refusal = "Recent builds of llama.cpp no longer load with -sm row."
	default:
		if typed.TensorSplit == "" && c.Count > 1 && typed.GPULayers != nil {
			typed.TensorSplit = splitText(c.cardSizes())
		}
	}
}

// expertsOnHost counts the layers' worth of experts that -ot rules, such as "exps=CPU", send to RAM.
func expertsOnHost(m *catalog.Model, rules string) (layers int) {
	var patterns []string
	for rule := range strings.SplitSeq(rules, ",") {
		if pattern, ok := strings.CutSuffix(rule, "=CPU"); ok && !nestedRepeat.MatchString(pattern) {
			patterns = append(patterns, strings.ReplaceAll(pattern, "/d", `\d`)) // Reading a line turns a Windows path's backslashes.
		}
	}
	matcher, err := regexp.Compile(strings.Join(patterns, "|"))
	if patterns == nil || err != nil {
		return 0
	}
	parts := []string{"up", "gate", "down"}
	for i := range m.Layers * len(parts) {
		layers += int(penalty(matcher.MatchString(fmt.Sprintf("blk.%d.ffn_%s_exps.weight", i/len(parts), parts[i%len(parts)]))))
	}
	return layers / len(parts)
}
