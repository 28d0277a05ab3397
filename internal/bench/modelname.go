package bench

import (
	"regexp"
	"strings"
)

var (
	weightsEnding = regexp.MustCompile(`(?i)(-\d{5}-of-\d{5})?\.gguf$`)
	quantization  = regexp.MustCompile(`(?i)[-_.:]((?:UD-)?(?:[IT]?Q[1-8](?:_[0-9A-Z]{1,3}){1,3}|B?F16|F32|MXFP4))$`)
)

// setModel takes a model's name, and its quantization if the name ends in one.
func (f *Facts) setModel(name string) {
	name = weightsEnding.ReplaceAllString(withoutPath(name), "")
	if match := quantization.FindStringSubmatch(name); match != nil {
		name = strings.TrimSuffix(name, match[0])
		f.set("model.quantization", strings.ToUpper(match[1]))
	}
	if !strings.HasPrefix(name, "sha256") { // a blob's name says nothing
		f.set("model.name", name)
	}
}

// withoutPath keeps a name such as owner/model, and the last part of a file's path.
func withoutPath(name string) string {
	name = strings.TrimRight(name, `/\`)
	if strings.Count(name, "/") > 1 || strings.Contains(name, `\`) || strings.IndexAny(name, "/.~") == 0 || weightsEnding.MatchString(name) {
		return name[strings.LastIndexAny(name, `/\`)+1:]
	}
	return name
}

// ModelName returns the model's name as it may be published.
func (s *Server) ModelName() string { return withoutPath(s.Model) }
