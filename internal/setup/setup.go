// Package setup decides which runs describe the same configuration. It matches
// a run's names to the catalog, so that the gate, the predictor and the tables
// all group runs in one way.
package setup

import (
	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
)

// Run is a run with its configuration resolved.
type Run struct {
	*run.Run
	ID    string
	Setup *Setup

	// Flagged is nil, or says for each result whether it is implausible. A
	// flagged result stays published, and out of the fit and the rankings.
	Flagged []bool
}

// IsFlagged reports whether the result at index is implausible.
func (r *Run) IsFlagged(index int) bool { return index < len(r.Flagged) && r.Flagged[index] }

// Publisher names whose measurement this is: the cited publisher, else the signer.
func (r *Run) Publisher() string {
	if r.Evidence.Kind == run.Cited {
		return r.Evidence.Publisher
	}
	return r.Signer
}

// Name is a thing's one spelling for readers and its one id for addresses.
type Name struct {
	ID    string // the catalog's id, or else a slug that is safe as a file name
	Label string
}

// Setup is a configuration: what must be equal for two runs to be pooled.
type Setup struct {
	// Key is equal for equal configurations, and safe as a file name.
	Key string

	Model, Quantization, Device, Runtime Name
	Backend                              Name // empty when not stated
	Count                                int
	MemoryGB                             float64 // of one device: the run's, else the catalog's, else 0
	KVCache                              string  // lower case; empty when not stated
	FlashAttention                       string  // "on", "off" or empty
	Speculative                          string  // empty when not used or not stated
	Offloaded                            bool

	// The catalog's facts; nil where it lacks the name.
	ModelFacts        *catalog.Model
	DeviceFacts       *catalog.Device
	QuantizationFacts *catalog.Quantization
}
