package importer

import (
	"regexp"
	"strings"

	"speedsheet/internal/run"
)

// `ollama ps` shows what Ollama's figures don't: the context, and whether the model spilled into RAM.

var loadedRow = regexp.MustCompile(`^\s*(\S+)\s+\S+\s+[\d.]+ [KMGT]B\s+(100% [CG]PU|\d+%/\d+% CPU/GPU)(?:\s+(\d{3,})\s)?`)

type loadedModel struct {
	span
	name, processor string
	context         int
}

func (in *reading) findLoadedModels() (found []loadedModel) {
	if in.rules.skipsServerSettings || !in.holds("% CPU", "% GPU") {
		return nil
	}
	for l := range in.lines(0) {
		if !containsAny(l.text, "% CPU", "% GPU") || len(found) == mostCommands {
			continue
		}
		if m := loadedRow.FindStringSubmatch(l.text); m != nil {
			found = append(found, loadedModel{l.span, strings.TrimSuffix(m[1], ":latest"), m[2], count(numberOr(m[3], 0))})
		}
	}
	return found
}

// takeLoadedModel gives a reply the row of its model that comes next, or else the last before it.
// A reply that names no model gets a row only where just one model is listed.
func (in *reading) takeLoadedModel(r *row, name string, at int) {
	var its *loadedModel
	for _, loaded := range in.loaded() {
		switch {
		case name == "" && its != nil && its.name != loaded.name:
			return
		case name != "" && loaded.name != strings.TrimSuffix(name, ":latest"):
		case its == nil || its.from < at:
			its = &loaded
		}
	}
	if its == nil {
		return
	}
	r.spans, r.Model.ContextLimit = append(r.spans, its.span), its.context
	r.servedModel(its.name)
	switch its.processor {
	case "100% CPU":
		r.Runtime.Backend = "CPU"
	case "100% GPU":
		r.Hardware.CPUOffload = new(false)
	default:
		r.Hardware.CPUOffload = new(true)
		r.doubtResults("hardware.cpu_offload", "ollama ps shows that part of the model ran on the CPU, and the run does not say so", func(stated *run.Run, _ *run.Result) bool {
			return stated.Hardware.CPUOffload == nil || !*stated.Hardware.CPUOffload
		})
	}
}
