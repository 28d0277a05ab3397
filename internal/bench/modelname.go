package bench

import (
	"regexp"
	"strings"

	"speedsheet/internal/importer"
)

var shardNumber = regexp.MustCompile(`-\d{5}-of-\d{5}`)

// setModel takes what a model's name says. A weights file is named for its own
// quantization; any other name only suggests one, since a server may convert it.
func (f *Facts) setModel(name string) {
	model, quantization := importer.ServedModel(shardNumber.ReplaceAllString(name, ""))
	switch {
	case quantization == "":
	case strings.HasSuffix(name, ".gguf"):
		model = strings.TrimRight(strings.TrimSuffix(model, quantization), "-_.")
		f.set("model.quantization", strings.ToUpper(quantization))
	default:
		f.Suggestions["model.quantization"] = []string{quantization}
	}
	f.set("model.name", model)
}

// ModelName returns the requested name as it may be published: owner/model
// stays whole, and a path loses its folders.
func (s *Server) ModelName() string {
	name := strings.TrimRight(s.Model, `/\`)
	if strings.Count(name, "/") > 1 || strings.Contains(name, `\`) || strings.IndexAny(name, "/.~") == 0 {
		return name[strings.LastIndexAny(name, `/\`)+1:]
	}
	return name
}
