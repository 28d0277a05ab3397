package run

import (
	"slices"
	"strings"

	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

// requirement is a field that a run or result must state.
type requirement[T any] struct {
	key     string
	missing func(*T) bool
	example string
}

func blank(text string) bool {
	return tomlfile.IsPlaceholder(text) || strings.EqualFold(strings.TrimSpace(text), "none")
}

var disclosureRequirements = []requirement[Run]{
	{"model.name", func(r *Run) bool { return blank(r.Model.Name) }, `name = "Llama 3.1 8B" under [model]`},
	{"model.quantization", func(r *Run) bool { return blank(r.Model.Quantization) }, `quantization = "Q4_K_M" under [model], or "BF16" or "F16" for unquantized weights`},
	{"hardware.device", func(r *Run) bool { return blank(r.Hardware.Device) }, `device = "RTX 3090" under [hardware]`},
	{"runtime.name", func(r *Run) bool { return blank(r.Runtime.Name) }, `name = "llama.cpp" under [runtime]`},
}

var citationRequirements = []requirement[Run]{
	{"evidence.url", func(r *Run) bool { return r.Evidence.Kind == Cited && blank(r.Evidence.URL) }, `url = "https://…", where the cited figures were published`},
	{"evidence.publisher", func(r *Run) bool { return r.Evidence.Kind == Cited && blank(r.Evidence.Publisher) }, `publisher = "…", who published the cited figures`},
}

// fileRequirements are the ones that the program writing a run fills in.
var fileRequirements = []requirement[Run]{
	{"format", func(r *Run) bool { return r.Format == 0 }, `format = 1 on the first line`},
	{"signer", func(r *Run) bool { return r.Signer == "" }, `signer = "my-lab", the name of the run's folder`},
	{"evidence.kind", func(r *Run) bool { return blank(r.Evidence.Kind) }, `kind = "reported" under [evidence]; the kinds are measured, reported and cited`},
	{"evidence.tool", func(r *Run) bool { return r.Evidence.Kind == Measured && blank(r.Evidence.Tool) }, `tool = "llama-bench"; a run with no raw output is "reported", not "measured"`},
	{"evidence.file", func(r *Run) bool { return r.Evidence.Kind == Measured && blank(r.Evidence.File) }, `file = "evidence/NAME"; 'speedsheet import' stores it for you`},
	{"evidence.sha256", func(r *Run) bool { return r.Evidence.Kind == Measured && blank(r.Evidence.SHA256) }, `sha256 = "…", the digest of the evidence file`},
	{"result", func(r *Run) bool { return len(r.Results) == 0 }, `a [[result]] table with lengths, concurrency, statistic and a metric`},
}

var resultRequirements = []requirement[Result]{
	{"prompt_tokens", func(r *Result) bool { return r.PromptTokens < 0 }, `prompt_tokens = 512; write 0 if there was no prompt`},
	{"output_tokens", func(r *Result) bool { return r.OutputTokens < 0 }, `output_tokens = 128; write 0 if nothing was generated`},
	{"concurrency", func(r *Result) bool { return r.Concurrency < 1 }, `concurrency = 1 for one request at a time`},
	{"statistic", func(r *Result) bool { return blank(r.Statistic) }, `statistic = "mean"; the others are median, pNN and single`},
}

// Missing lists the required facts that a draft lacks and a contributor must
// supply, as keys for Set.
func (r *Run) Missing() []string {
	var keys []string
	for _, need := range slices.Concat(disclosureRequirements, citationRequirements) {
		if need.missing(r) {
			keys = append(keys, need.key)
		}
	}
	for _, need := range resultRequirements {
		if slices.ContainsFunc(r.Results, func(result Result) bool { return need.missing(&result) }) {
			keys = append(keys, "result."+need.key)
		}
	}
	return keys
}

func (need requirement[T]) problem(field string) problem.Problem {
	return problem.Errorf("disclosure.missing", field, "required, but missing, blank or a placeholder").Hintf("state it, as in %s", need.example)
}
