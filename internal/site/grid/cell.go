package grid

import (
	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
)

// Cell is the answer for one model on one machine.
type Cell struct {
	*estimate.Prediction
	Model   *catalog.Model
	Machine Machine
	Work    Work
	Bits    int
	asked   estimate.Case
}

// Ask leaves the runtime and the file to the predictor, so that all cells are alike.
func Ask(p *estimate.Estimator, model *catalog.Model, m Machine, w Work, bits int) Cell {
	c := estimate.Case{
		Model: model, Device: m.Device, Count: m.Count, MemoryGB: m.MemoryGB, RAMGB: m.RAMGB, Bits: bits,
		PromptTokens: w.Prompt, OutputTokens: w.Output, ContextDepth: w.Depth, Concurrency: w.Users,
	}
	answer, _ := p.Figures(c)
	if answer == nil { // the catalog has no file of that width
		answer = &estimate.Prediction{Case: c, Kind: estimate.None}
	}
	return Cell{answer, model, m, w, bits, c}
}

// Address opens Predict on the same question, from the site's top.
func (c Cell) Address() string { return c.asked.Address() }

// Face gives the advice what it needs of a cell: a few fields of its prediction, under their own names.
func (c Cell) Face() map[string]any {
	face := map[string]any{"limit": c.Limit, "offload": c.Offload != nil, "queued": c.Queued}
	for i, r := range []*estimate.Range{c.Decode, c.Prefill, c.TTFT} {
		if r != nil {
			face[Metrics[i].Field] = map[string]any{"value": r.Value, "text": r.Text, "basis": r.Basis, "dated": r.Dated}
		}
	}
	return face
}

// Lack says why a cell has no figure.
func (c Cell) Lack() string {
	if c.Limit == estimate.Capacity {
		return "too big"
	}
	return "no figure"
}

// Setup names the file and the runtime.
func (c Cell) Setup() string {
	if c.Case.Quantization == nil {
		return ""
	}
	return c.Case.Quantization.ID + ", " + c.Case.Runtime
}
