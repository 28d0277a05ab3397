// Package config decides which runs describe the same configuration. It matches
// a run's names to the catalog, so that the gate, the predictor and the tables
// all group runs in one way.
package config

import (
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
)

// Resolved is a run with its configuration resolved.
type Resolved struct {
	*run.Run
	ID     string
	Config *Config

	// Maintainer says that the signer is one of the site's maintainers.
	Maintainer bool
	// Newcomer says that no maintainer vouches for the run's voice, on a site
	// where one vouches for others.
	Newcomer bool
	// FirstID is the first of the signer ids that sign with one key. Only the gate knows it.
	FirstID string

	// Flagged is nil, or says for each result whether it is implausible. A
	// flagged result stays published, and out of the fit and the rankings.
	Flagged []bool
	// Misread marks the results that rest on a mistake in reading their evidence. They are flagged too.
	Misread []bool
	// Unconfirmed is nil, or says for each result why nothing bears it out, or is empty.
	Unconfirmed []string
}

// Setup is Config under the name that sites' own templates use.
func (r *Resolved) Setup() *Config { return r.Config }

// Name is a thing's one spelling for readers and its one id for addresses.
type Name struct {
	ID    string // the catalog's id, or else a slug that is safe as a file name
	Label string
}

// Config is a configuration: what must be equal for two runs to be pooled.
type Config struct {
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
	Mixed                                bool // Device names unlike cards, and so has no facts

	// Variants words what else sets the configuration apart, such as "KV q8_0".
	Variants []string

	Catalog *catalog.Catalog // that the names were matched to

	// The catalog's facts; nil where it lacks the name.
	ModelFacts        *catalog.Model
	DeviceFacts       *catalog.Device
	QuantizationFacts *catalog.Quantization // Assumed where only its name gives its width
	RuntimeFacts      *catalog.Runtime

	title, detail string
}

// Hardware words the device and its count: "2× RTX 3090".
func (s *Config) Hardware() string {
	if s.Mixed {
		return s.Device.Label
	}
	return counted(s.Count, s.Device.Label)
}

func counted(count int, device string) string {
	if count > 1 {
		return strconv.Itoa(count) + "× " + device
	}
	return device
}

// Engine words the runtime and its backend: "llama.cpp CUDA".
func (s *Config) Engine() string { return strings.TrimSpace(s.Runtime.Label + " " + s.Backend.Label) }

// Title words the model and the hardware: "Llama 2 7B Q4_0 on RTX 3090".
func (s *Config) Title() string {
	return s.title
}

// Detail words all that Title leaves out: "llama.cpp CUDA, FA on".
func (s *Config) Detail() string {
	return s.detail
}
