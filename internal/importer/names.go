package importer

import (
	"regexp"
	"slices"
	"strings"
)

var (
	localPath   = regexp.MustCompile(`^([/~.]|[A-Za-z]:[\\/])|\\|/.*/.`)
	cachedModel = regexp.MustCompile(`models--([^/\\]+?)--([^/\\]+)`)
	// anyModel lists what servers are often told to call whichever model they hold.
	anyModel = []string{"model", "default", "default_model", "local", "local-model", "llm", "test", "ensemble", "tensorrt_llm", "tensorrt_llm_bls", "unknown", "none"}

	quantizationWord = regexp.MustCompile(`(?i)(?:^|[-_.:/ ])((?:UD-)?(?:[ITP]?Q\d(?:_(?:X+[SL]|KSS|[A-UW-Z][A-Z]?\d{0,3}|\d))*|BF16|FP?16|FP?32|(?:NV|MX)?FP[48]|INT[48]|AWQ|GPTQ|W\dA\d+|\d-?bit))(?:$|[-_.: ])`)
)

func baseName(path string) string {
	path = strings.TrimRight(path, `/\`)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

// servedModel takes the name by which a client addressed the model. A folder or
// an alias that names no particular model stays a suggestion, as does a
// quantization that the name mentions: the server may have loaded it otherwise.
func (r *row) servedModel(name string) {
	isPath := localPath.MatchString(name) || strings.HasSuffix(name, ".gguf")
	if m := cachedModel.FindStringSubmatch(name); m != nil && !strings.HasSuffix(name, ".gguf") {
		name = m[1] + "/" + m[2]
	} else if isPath {
		name = strings.TrimSuffix(baseName(name), ".gguf")
	}
	switch {
	case slices.Contains(anyModel, strings.ToLower(name)), strings.Contains(name, placeholder), strings.HasPrefix(name, "sha256"):
	case isPath && !strings.ContainsAny(name, "0123456789"):
		r.suggest("model.name", name)
	case r.Model.Name == "":
		r.Model.Name = name
	}
	r.suggest("model.quantization", quantizationIn(name))
}

// quantizationIn returns the last word of a name that is a quantization.
func quantizationIn(name string) string {
	found := ""
	for at := 0; ; {
		m := quantizationWord.FindStringSubmatchIndex(name[at:])
		if m == nil {
			return found
		}
		found, at = name[at+m[2]:at+m[3]], at+m[3]
	}
}
