package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/command"
	"speedsheet/internal/run"
)

// A server's command that is pasted above the figures states the settings that they leave out.

// mostCommands bounds the lines that are parsed as commands, since a log may repeat a program's name.
const mostCommands = 1000

// serverNames are in a command that starts a server, or generates text. A benchmark's own flags are no settings.
var serverNames = []string{
	"llama-server", "llama-cli", "llama-completion", "llama.cpp:server", "ollama serve", "mlx_lm",
	"vllm serve", "vllm.entrypoints.openai", "vllm-openai", "sglang serve", "sglang.launch_server",
}

// shellPrompt is what a terminal shows before a command, as far as a shell would refuse it.
var shellPrompt = regexp.MustCompile(`^\s*(?:\([^()]*\)|\[[^\[\]]*\])[^$%#>]*[$%#>] `)

type pastedCommand struct {
	*command.Line
	line
}

func (in *reading) findCommands() (found []pastedCommand) {
	if in.rules.skipsServerSettings || !in.holds(serverNames...) {
		return nil
	}
	tried := 0
	for l := range in.lines(0) {
		if !containsAny(l.text, serverNames...) {
			continue
		}
		whole := in.command(l)
		// Prose may name a program too, but with no flag or model it states nothing.
		if read, err := command.Read(shellPrompt.ReplaceAllString(whole.text, "")); err == nil && len(read.Settings) > 0 {
			found = append(found, pastedCommand{read, whole})
		}
		if tried++; tried == mostCommands {
			break
		}
	}
	return found
}

// takeCommand gives a row what the last command above it states, if that started what was timed.
func (in *reading) takeCommand(r *row) {
	isClient := r.Method.Clock == run.ClockClient
	if len(r.spans) == 0 || !isClient && !in.format.timesAServer {
		return
	}
	commands := in.commands()
	below, _ := slices.BinarySearchFunc(commands, r.spans[0].from, func(c pastedCommand, at int) int { return cmp.Compare(c.from, at) })
	if below == 0 {
		return
	}
	c := commands[below-1]
	runtime := c.Runtime
	if isIK(c.text) {
		runtime = ikRuntime
	}
	if isClient {
		r.Runtime.Name = cmp.Or(r.Runtime.Name, runtime)
	}
	if r.Runtime.Name != runtime && (r.Runtime.Name != "" || c.Runtime != "llama.cpp") {
		return
	}
	r.spans = append(slices.Clip(r.spans), c.span)
	if name := cmp.Or(c.Settings["model"], c.Settings["repository"]); r.Model.Name == "" && !strings.Contains(name, "$") {
		if c.Runtime == "llama.cpp" {
			r.weights(strings.Replace(name, "-GGUF:", "-", 1), "", 0, 0)
		} else {
			r.servedModel(name)
		}
	}
	r.configured(c.Settings, c.Runtime)
}

// configured fills in the settings that the row lacks. They go by their names in the table of flags.
func (r *row) configured(given command.Settings, program string) {
	whole := func(name string) int { return count(numberOr(given[name], 0)) }
	t := &r.Runtime
	for name, field := range map[string]*int{
		"server_context": &t.ServerContext, "slots": &t.Slots, "batch": &t.Batch, "ubatch": &t.UBatch, "threads": &t.Threads, "tensor_parallel": &t.TensorParallel,
	} {
		*field = cmp.Or(*field, whole(name))
	}
	if layers, ok := number(given["gpu_layers"]); ok && layers >= 0 && t.GPULayers == nil {
		t.GPULayers = new(count(layers))
	}
	if experts := whole("cpu_moe_layers"); r.Hardware.CPUOffload == nil && (experts > 0 || keptOnTheHost.MatchString(given["tensors_on_host"])) {
		if r.Hardware.CPUOffload = new(true); experts > 0 {
			t.CPUMoELayers = &experts
		}
	}
	if share := numberOr(given["gpu_memory_utilization"], 0); share > 0 && share <= 1 {
		t.GPUMemoryUtilization = share
	}
	if devices := max(t.TensorParallel, 1) * max(whole("pipeline_parallel"), 1) * max(whole("data_parallel"), 1); devices > 1 {
		r.Hardware.Count = cmp.Or(r.Hardware.Count, devices)
	} else if given["split_mode"] == "tensor" && r.Hardware.Count > 1 {
		t.TensorParallel = r.Hardware.Count
	}
	t.FlashAttention, t.KVCache = cmp.Or(t.FlashAttention, onOrOff(given["flash_attention"])), cmp.Or(t.KVCache, cacheType(given, program))
	if method := speculation(given); method != "" && (t.Speculative == "" || t.Speculative == unnamedSpeculation) {
		t.Speculative = method
	}
	// llama.cpp divides its context among the slots, unless they share it.
	perRequest := t.ServerContext
	if program == "llama.cpp" && given["shared_context"] != "on" {
		perRequest /= max(whole("slots"), 1)
	}
	r.Model.ContextLimit = cmp.Or(r.Model.ContextLimit, whole("slot_context"), perRequest)

}

var cacheName = regexp.MustCompile(`^(?:b?fp?\d+|i?q\d|int\d|nvfp4|\dbit)\w*$`)

// cacheType words one type, or "K/V" where they differ. llama.cpp sets the two apart.
func cacheType(given command.Settings, program string) string {
	keys, values := given["kv_cache"], given["kv_cache"]
	if given["kv_bits"] != "" {
		keys, values = given["kv_bits"]+"bit", given["kv_bits"]+"bit"
	} else if program == "llama.cpp" && keys+given["value_cache"] != "" {
		keys, values = cmp.Or(keys, "f16"), cmp.Or(given["value_cache"], "f16")
	}
	if !cacheName.MatchString(keys) || !cacheName.MatchString(values) {
		return ""
	}
	return strings.Join(slices.Compact([]string{keys, values}), "/")
}

// unnamedSpeculation is the method of a run whose figures show only that tokens were drafted.
const unnamedSpeculation = "yes"

// speculation words the method with its draft length, as in "MTP-2", or is empty.
func speculation(given command.Settings) (method string) {
	switch named := strings.ToLower(given["speculative"]); {
	case named == "none":
		return ""
	case strings.Contains(named, "mtp"):
		method = "MTP"
	case strings.Contains(named, "eagle3"):
		method = "EAGLE3"
	case strings.Contains(named, "dflash"):
		method = "DFlash"
	case strings.Contains(named, "ngram"):
		method = "ngram"
	case given["draft_model"] != "":
		method = "draft"
	case named != "":
		return unnamedSpeculation
	default:
		return ""
	}
	if length := count(numberOr(given["draft_tokens"], 0)); length > 0 {
		return method + "-" + statedText(float64(length))
	}
	return method
}
