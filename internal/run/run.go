// Package run is the run file format: its types, strict reading, writing and
// disclosure rules. Signed files can never be rewritten, so a key declared
// here is never renamed or removed and its meaning never changes. An absent
// optional field is its zero value (nil where zero means something) and is
// shown as "not stated", never as a default.
package run

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"speedsheet/internal/tomlfile"
)

// Format is the newest format version that this program reads and writes.
const Format = 1

// Run is one configuration with one or more results.
type Run struct {
	Format     int           `toml:"format"`
	Signer     string        `toml:"signer"`
	Date       tomlfile.Date `toml:"date"`
	Reproduces string        `toml:"reproduces"` // id of the run that this one repeats
	Notes      string        `toml:"notes,long"`
	Model      Model         `toml:"model"`
	Hardware   Hardware      `toml:"hardware"`
	Runtime    Runtime       `toml:"runtime"`
	Method     Method        `toml:"method"`
	ColdStart  ColdStart     `toml:"cold_start"`
	Evidence   Evidence      `toml:"evidence"`
	Results    []Result      `toml:"result"`
}

// Model says which weights ran.
type Model struct {
	Name         string  `toml:"name"`
	Quantization string  `toml:"quantization"`
	Revision     string  `toml:"revision"` // repository, commit or file name
	Digest       string  `toml:"digest"`
	SizeGiB      float64 `toml:"size_gib"`
	ParametersB  float64 `toml:"parameters_b"`
	ContextLimit int     `toml:"context_limit"`
}

// Hardware says where inference ran.
type Hardware struct {
	Device          string  `toml:"device"`
	Count           int     `toml:"count"`     // 1 when the file omits it
	MemoryGB        float64 `toml:"memory_gb"` // of one device
	PeakMemoryGB    float64 `toml:"peak_memory_gb"`
	MemoryUsedGiB   float64 `toml:"memory_used_gib"` // one reading over all devices, which may include a desktop's share
	Host            string  `toml:"host"`            // CPU, RAM and operating system; not a host name
	Hosted          *bool   `toml:"hosted"`          // the device is an API provider
	CPUOffload      *bool   `toml:"cpu_offload"`
	Shared          *bool   `toml:"shared"`
	RAMGB           float64 `toml:"ram_gb"` // of the host
	RAMBandwidthGBs float64 `toml:"ram_bandwidth_gb_s"`
	Interconnect    string  `toml:"interconnect"`
	PowerWatts      float64 `toml:"power_watts"`   // all devices, under load
	PowerLimitW     float64 `toml:"power_limit_w"` // set on each device
	Price           float64 `toml:"price"`
	PricePerHour    float64 `toml:"price_per_hour"`
	Currency        string  `toml:"currency"`
}

// DeviceJoint stands between the unlike cards of a mixed set: "RTX 3090 + RTX 3060".
const DeviceJoint = " + "

// Runtime says which engine served the model, and how it was set.
type Runtime struct {
	Name                 string            `toml:"name"`
	Version              string            `toml:"version"`
	Backend              string            `toml:"backend"`
	KVCache              string            `toml:"kv_cache"` // one type, or "K/V" where they differ
	FlashAttention       *bool             `toml:"flash_attention"`
	Speculative          string            `toml:"speculative"` // the method, or "none"
	DraftAcceptance      float64           `toml:"draft_acceptance"`
	Batching             string            `toml:"batching"`
	Batch                int               `toml:"batch"`
	UBatch               int               `toml:"ubatch"`
	Slots                int               `toml:"slots"`
	ServerContext        int               `toml:"server_context"`         // tokens over all slots; for vLLM, of one request
	GPUMemoryUtilization float64           `toml:"gpu_memory_utilization"` // the share of each device that the server may take
	Threads              int               `toml:"threads"`
	GPULayers            *int              `toml:"gpu_layers"`
	CPUMoELayers         *int              `toml:"cpu_moe_layers"`  // layers whose experts stay in the host's RAM
	TensorParallel       int               `toml:"tensor_parallel"` // devices that share each layer
	Command              string            `toml:"command,long"`    // the server's command line
	Settings             map[string]string `toml:"settings"`        // any other setting, under the engine's name for it
}

// Speculates reports whether the run states a method of speculative decoding.
func (t *Runtime) Speculates() bool {
	return !slices.Contains([]string{"", "none", "off", "no", "false", "disabled", "0"}, strings.ToLower(t.Speculative))
}

// Method says how the measurement was taken.
type Method struct {
	Clock       string   `toml:"clock"`        // ClockEngine or ClockClient
	PromptCache string   `toml:"prompt_cache"` // CacheCold, CacheWarm or CacheMixed
	PromptType  string   `toml:"prompt_type"`
	Sampling    string   `toml:"sampling"`
	Warmup      string   `toml:"warmup"`
	Load        string   `toml:"load"`         // such as closed loop, one burst or Poisson arrivals
	TokenCounts string   `toml:"token_counts"` // who counted the tokens
	Suite       string   `toml:"suite"`
	Seed        *int     `toml:"seed"`
	Command     string   `toml:"command,long"` // the benchmark's command line
	Detected    []string `toml:"detected"`     // fields that a program detected; the signer declared the rest
}

// ColdStart holds the stages before a server is warm. They are in no result.
type ColdStart struct {
	DownloadMs float64 `toml:"download_ms"`
	LoadMs     float64 `toml:"load_ms"`
	InitMs     float64 `toml:"init_ms"`
	TTFTMs     float64 `toml:"ttft_ms"` // of the first request
}

// Evidence says what the signer vouches for, and what backs it.
type Evidence struct {
	Kind        string        `toml:"kind"`
	Tool        string        `toml:"tool"`
	ToolVersion string        `toml:"tool_version"`
	File        string        `toml:"file"` // relative to the signer's folder, as evidence/NAME
	SHA256      string        `toml:"sha256"`
	Part        int           `toml:"part"` // which of the runs in that file, from 1
	URL         string        `toml:"url,long"`
	Publisher   string        `toml:"publisher"`
	Published   tomlfile.Date `toml:"published"`      // a bound on the date, not the date
	Source      string        `toml:"source"`         // short name of the cited document
	ReadFrom    string        `toml:"read_from,long"` // the copy that was read, when url was not opened
	Extraction  string        `toml:"extraction"`
	Licence     string        `toml:"licence"`
}

// Values of Evidence.Kind, Method.Clock and Method.PromptCache.
const (
	Measured = "measured"
	Reported = "reported"
	Cited    = "cited"

	ClockEngine = "engine"
	ClockClient = "client"

	CacheCold  = "cold"
	CacheWarm  = "warm"
	CacheMixed = "mixed"
)

// BundleSuffix turns a run's file name into its bundle's.
const BundleSuffix = ".sigstore.json"

// ID returns the id of the run whose file holds data.
func ID(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}
