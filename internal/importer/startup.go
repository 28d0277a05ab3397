package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/command"
)

// What llama-server prints as it starts, alone or within Ollama's log. That is what it
// really set, so it goes before what its command asked for.

// startupLines finds a setting, under its name in the table of flags where it has one.
var startupLines = map[string]*regexp.Regexp{
	"slots":           regexp.MustCompile(`\bn_(?:slots|seq_max) *= (\d+)`),
	"server_context":  regexp.MustCompile(`llama_context: n_ctx *= (\d+)`),
	"slot_context":    regexp.MustCompile(`\bn_ctx_(?:seq|per_seq|slot) *= (\d+)`),
	"batch":           regexp.MustCompile(`llama_context: n_batch *= (\d+)`),
	"ubatch":          regexp.MustCompile(`llama_context: n_ubatch *= (\d+)`),
	"threads":         regexp.MustCompile(`system_info: n_threads = (\d+)`),
	"flash_attention": regexp.MustCompile(`(?:llama_context: flash_attn *=|Flash Attention was auto, set to) (\w+)`),
	"kv_cache":        regexp.MustCompile(`\bK \((\w+)\):`),
	"value_cache":     regexp.MustCompile(`\bV \((\w+)\):`),
	"file_type":       regexp.MustCompile(`print_info: file type *= (.+)`),
	"model_name":      regexp.MustCompile(`print_info: general\.name *= (.+)`),
	"build":           regexp.MustCompile(`print_info: build (\d+) \(`),
	"ollama_version":  regexp.MustCompile(`msg="Listening on .*\(version (\d[\w.-]*)\)`),
}

// startupHints are in every such line, and spare the others the patterns.
var startupHints = []string{"llama_context: ", "n_slots", "n_ctx_slot", "system_info: ", "Flash Attention was", " K (", "print_info: ", "Listening on"}

var (
	usedDevice   = regexp.MustCompile(`using device ((CUDA|ROCm|Vulkan|MTL|Metal|SYCL)\d*) \((.+?)\)(?: \([^()]*\))? - \d+ MiB free`)
	ollamaDevice = regexp.MustCompile(`msg="inference compute".* library=(CUDA|ROCm|Vulkan|Metal) .*\bname=(\S+) description="([^"]+)"`)
	// ollamaMark is the system log's name for Ollama, or the form of its own lines.
	ollamaMark = regexp.MustCompile(`\bollama\[\d+\]: |level=[A-Z]+ source=\w+\.go:\d+ msg=`)
)

type startedDevice struct{ id, backend, name string }

// startup follows a server's start-up lines through a log.
type startup struct {
	settings    command.Settings
	used, found []startedDevice // the devices that hold the model; all that Ollama saw
	isOllama    bool
	ofDraft     bool // the lines are now about a draft model
}

// follow reads a further part of the text, and marks the lines that it used.
func (s *startup) follow(in *reading, within span) {
	if in.rules.skipsServerSettings {
		return
	}
	for l := range in.lines(within.from) {
		if l.from >= within.to {
			break
		}
		if s.read(l.text) {
			in.spans = append(in.spans, l.span)
		}
	}
}

func (s *startup) read(text string) (used bool) {
	if !s.isOllama && containsAny(text, "ollama[", " source=") && ollamaMark.MatchString(text) {
		s.isOllama, used = true, true
	}
	switch {
	case containsAny(text, "loading draft model", "draft context"):
		s.ofDraft = true
		return true
	case s.ofDraft:
		s.ofDraft = !containsAny(text, "listening", "eval time")
		return !s.ofDraft
	case containsAny(text, "loading model '", "starting llama-server", "starting runner"):
		// Another model has its own settings, though the program is the same.
		s.settings = command.Settings{"build": s.settings["build"], "threads": s.settings["threads"], "ollama_version": s.settings["ollama_version"]}
		s.used = nil
		return true
	case strings.Contains(text, "using device"):
		if m := usedDevice.FindStringSubmatch(text); m != nil {
			s.used, used = withDevice(s.used, startedDevice{m[1], m[2], m[3]}), true
		}
	case strings.Contains(text, "inference compute"):
		if m := ollamaDevice.FindStringSubmatch(text); m != nil {
			s.found, used = withDevice(s.found, startedDevice{m[2], m[1], m[3]}), true
		}
	case containsAny(text, startupHints...):
		for setting, pattern := range startupLines {
			if m := pattern.FindStringSubmatch(text); m != nil && s.settings[setting] != m[1] {
				s.settings[setting], used = m[1], true
			}
		}
	}
	return used
}

const mostDevices = 100

func withDevice(devices []startedDevice, d startedDevice) []startedDevice {
	if len(devices) == mostDevices || slices.Contains(devices, d) {
		return devices
	}
	return append(devices, d)
}

// describeDevices names the devices that hold the model. Of several that Ollama found, it may have used any.
func (s *startup) describeDevices(r *row) {
	devices := s.used
	if devices == nil && len(s.found) == 1 {
		devices = s.found
	}
	if devices == nil {
		return
	}
	var names []string
	for _, d := range devices {
		names = append(names, d.name)
	}
	r.Hardware.Device, r.Hardware.Count, r.Runtime.Backend = "", 0, mainBackend(devices[0].backend)
	r.useDevices(names)
}

// describe adds the rest to a row that has its runtime and its file.
func (s *startup) describe(r *row) {
	if s.isOllama {
		r.Runtime.Name, r.Runtime.Version, r.Model.Revision = "Ollama", s.settings["ollama_version"], ""
		r.doubtFact("runtime.name", "llama.cpp", "the log is Ollama's, but the run is filed under llama.cpp")
	} else if r.Runtime.Name == "llama.cpp" {
		r.Runtime.Version = cmp.Or(r.Runtime.Version, buildVersion("", count(numberOr(s.settings["build"], 0)), false))
	}
	if label := s.settings["file_type"]; !strings.Contains(label, "guessed") {
		r.Model.Quantization = cmp.Or(r.Model.Quantization, quantizationIn(typeSize.Replace(label)))
	}
	r.suggest("model.name", s.settings["model_name"])
	r.configured(s.settings, "llama.cpp")
}
