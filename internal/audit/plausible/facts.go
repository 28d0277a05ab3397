package plausible

import (
	"cmp"
	"slices"

	"speedsheet/internal/audit/standing"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
)

const (
	// sizeFactor and parametersFactor are how far a stated fact may lie from the catalog's.
	// Files of one format differ in which tensors they keep wide.
	sizeFactor       = 1.5
	parametersFactor = 1.3
	// No format stores a weight in fewer or more bits.
	fewestBits, mostBits = 1, 40
	// mostStretch is how far RoPE scaling, or a benchmark that ignores the text, takes a model beyond its context.
	mostStretch = 32
)

// checkFacts sets the stated size, parameters, card count and lengths against the catalog and each other.
func (f *findings) checkFacts() {
	r, c := f.run, f.run.Config
	size, parameters := r.Model.SizeGiB, r.Model.ParametersB
	if m := c.ModelFacts; m != nil && parameters > 0 && !slices.ContainsFunc([]float64{m.TotalParamsB, m.TextParamsB, m.ActiveParamsB},
		func(known float64) bool { return !standing.Apart(parameters, known, parametersFactor) }) {
		f.flagAll(problem.Warningf(RuleFacts, "model.parameters_b", "%s has %s billion parameters, not %s", m.Name, numfmt.Text(m.TotalParamsB), numfmt.Text(parameters)).
			Hintf("check model.name; parameters_b is in billions"))
	}
	f.sizeGiB = size
	if expected, doubted := f.doubtSize(); doubted {
		f.sizeGiB = 0
		f.flagAll(problem.Warningf(RuleFacts, "model.size_gib", "the weights can't be %s GiB: %s", numfmt.Text(size), expected).
			Hintf("check model.name and model.quantization; size_gib is all the weight files, in GiB"))
	}
	if sharing := r.Runtime.TensorParallel; sharing > c.Count {
		f.flagAll(problem.Warningf(RuleFacts, "runtime.tensor_parallel", "%d devices can't share each layer when the run has %d", sharing, c.Count).
			Hintf("hardware.count is all the devices that ran the model"))
	}
	for i := range r.Results {
		f.checkLengths(i)
	}
}

// doubtSize reports whether the stated size is impossible, and words what to expect.
func (f *findings) doubtSize() (expected string, doubted bool) {
	c, size, parameters := f.run.Config, f.run.Model.SizeGiB, f.run.Model.ParametersB
	if size == 0 {
		return "", false
	}
	if c.ModelFacts != nil {
		parameters = c.ModelFacts.TotalParamsB
	}
	if c.ModelFacts != nil && c.QuantizationFacts != nil {
		weights := physics.WeightsOf(c.ModelFacts, c.QuantizationFacts, 0)
		text := weights.FileBytes() / physics.GiB
		usual := cmp.Or(c.Catalog.FileSize(c.ModelFacts, c.QuantizationFacts), text)
		// A file may also hold the parts that text never runs.
		whole := text + 2e9*(parameters-cmp.Or(c.ModelFacts.TextParamsB, parameters))/physics.GiB
		if size*sizeFactor >= min(usual, text) && size <= sizeFactor*max(usual, whole) {
			return "", false
		}
		return c.Model.Label + " in " + c.Quantization.Label + " is about " + numfmt.Text(usual) + " GiB", true
	}
	if bits := 8 * size * physics.GiB / (parameters * 1e9); parameters > 0 && (bits < fewestBits || bits > mostBits) {
		return "that is " + numfmt.Text(bits) + " bits for each of " + numfmt.Text(parameters) + " billion parameters", true
	}
	return "", false
}

func (f *findings) checkLengths(index int) {
	result, m := &f.run.Results[index], f.run.Config.ModelFacts
	// The output is left out, since some runtimes shift the context while they generate.
	context, limit := float64(result.ContextDepth)+result.PromptTokens, float64(f.run.Model.ContextLimit)
	switch {
	case limit > 0 && context > rounding*limit:
		f.warnings = append(f.warnings, problem.Warningf(RuleFacts, run.ResultField(index, ""), "%s tokens of prompt and depth don't fit in the stated context limit of %s",
			numfmt.Count(context), numfmt.Count(limit)).Hintf("a server may have cut the prompt short; check model.context_limit"))
	case m != nil && m.MaxContext > 0 && context+result.OutputTokens > mostStretch*float64(m.MaxContext):
		f.warnings = append(f.warnings, problem.Warningf(RuleFacts, run.ResultField(index, ""), "%s tokens are more than %d times the context of %s, which is %s",
			numfmt.Count(context+result.OutputTokens), mostStretch, m.Name, numfmt.Count(float64(m.MaxContext))).Hintf("lengths are those of one request, in tokens"))
	default:
		return
	}
	f.mark(index)
}
