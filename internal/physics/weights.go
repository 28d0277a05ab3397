// Package physics counts what inference must do whatever the software: bytes
// read, operations, memory held, and the speed ceilings that follow. It is pure
// arithmetic on the catalog's facts, with nothing fitted. The plausibility
// rules and the predictor both build on it, and templates/assets/estimate/physics.js
// mirrors it.
package physics

import (
	"cmp"
	"math"

	"speedsheet/internal/catalog"
)

// GiB is the unit of file sizes, and of the "GB" in which memory is sold.
const GiB = 1 << 30

// Weights is a model as stored, split by how a token uses each part.
type Weights struct {
	Model *catalog.Model

	// Every token passes through the layers' shared weights and through some of
	// the routed experts. Only a sampled token passes through the output table.
	// The lookup tables are indexed, not read.
	SharedParams, ExpertParams, OutputParams           float64
	SharedBytes, ExpertBytes, OutputBytes, LookupBytes float64
}

// WeightsOf splits a model. It scales the parts to sizeGiB, if that is not 0.
func WeightsOf(m *catalog.Model, q *catalog.Quantization, sizeGiB float64) Weights {
	w := Weights{Model: m}
	total := cmp.Or(m.TextParamsB, m.TotalParamsB) * 1e9
	unused := math.Max(total-m.ActiveParamsB*1e9, 0)
	lookup := unused
	if m.IsMoE() {
		lookup = 0
		w.ExpertParams = cmp.Or(m.ExpertParamsB*1e9, math.Min(unused/math.Max(1-w.ExpertShare(1), 0.01), 0.99*total))
	}
	rest := total - lookup - w.ExpertParams
	w.OutputParams = math.Min(float64(m.VocabSize)*float64(m.HiddenSize), 0.45*rest)
	w.SharedParams = rest - w.OutputParams
	if !m.Tied {
		lookup += w.OutputParams
		w.SharedParams -= w.OutputParams
	}

	sharedBits, lookupBits := q.BitsPerWeight, q.BitsPerWeight
	if m.IsMoE() {
		sharedBits = math.Max(sharedBits, q.SharedBits)
	}
	if q.OutputBits >= 16 { // formats that leave one table unquantized leave both
		lookupBits = q.OutputBits
	}
	w.SharedBytes = w.SharedParams * sharedBits / 8
	w.ExpertBytes = w.ExpertParams * cmp.Or(m.ExpertBits, q.BitsPerWeight) / 8
	w.OutputBytes = w.OutputParams * math.Max(sharedBits, q.OutputBits) / 8
	w.LookupBytes = (lookup + m.TableParamsB*1e9) * lookupBits / 8
	if sizeGiB > 0 {
		w.scaleTo(sizeGiB * GiB)
	}
	return w
}

// scaleTo spreads the difference over every part whose width can vary.
func (w *Weights) scaleTo(bytes float64) {
	scale := bytes / w.FileBytes()
	rest := (bytes - w.ExpertBytes) / (w.FileBytes() - w.ExpertBytes)
	if w.Model.ExpertBits > 0 && rest > 0.4 && rest < 2.5 {
		scale = rest
	} else {
		w.ExpertBytes *= scale
	}
	w.SharedBytes *= scale
	w.OutputBytes *= scale
	w.LookupBytes *= scale
}

// FileBytes is the size of all the weights.
func (w *Weights) FileBytes() float64 {
	return w.SharedBytes + w.ExpertBytes + w.OutputBytes + w.LookupBytes
}

// ExpertShare is the part of the experts that so many tokens touch between
// them, if each picks its own at random.
func (w *Weights) ExpertShare(tokens float64) float64 {
	if !w.Model.IsMoE() {
		return 0
	}
	return 1 - math.Pow(1-float64(w.Model.ExpertsPerToken)/float64(w.Model.Experts), tokens)
}

// StepBytes is the weights read by one pass over so many tokens.
func (w *Weights) StepBytes(tokens float64) float64 {
	return w.SharedBytes + w.OutputBytes + w.ExpertBytes*w.ExpertShare(tokens)
}

// PromptFLOPs is the matrix work for one prompt token, which skips the output table.
func (w *Weights) PromptFLOPs() float64 {
	return 2 * (w.SharedParams + w.ExpertParams*w.ExpertShare(1))
}

// TokenFLOPs is the matrix work for one generated token.
func (w *Weights) TokenFLOPs() float64 { return w.PromptFLOPs() + 2*w.OutputParams }
