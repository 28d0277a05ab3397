// Package catalog holds facts about devices, models and quantizations.
package catalog

// Device is one kind of processor with its memory.
type Device struct {
	ID, Name, Vendor, Kind string
	MemoryGB               float64
	BandwidthGBs           float64
	TFLOPS                 float64
}

// Model is one set of weights.
type Model struct {
	ID, Name                    string
	TotalParamsB, ActiveParamsB float64
}

// Quantization is one way to store weights.
type Quantization struct {
	ID            string
	BitsPerWeight float64
}
