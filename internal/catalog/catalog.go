// Package catalog holds facts about devices, models and quantizations, read
// from the CSV files under content/catalog, and matches the names that tools
// print to them. A name that may mean several entries means none of them. A
// fact of 0 is unknown. Every stage after run reads the catalog, none changes
// it, and it is safe for concurrent use.
package catalog

import (
	"sync"

	"speedsheet/internal/problem"
)

// Values of Device.Kind.
const (
	GPU     = "gpu"     // has memory of its own
	Unified = "unified" // a GPU that shares the system's memory
	CPU     = "cpu"
)

// Device is one kind of processor with its memory. A field's JSON name is its
// column in hardware.csv.
type Device struct {
	ID            string    `json:"id" column:"required"`
	Name          string    `json:"name" column:"required"`
	ShortName     string    `json:"short_name"` // for tables; Name where the file gives none
	Aliases       []string  `json:"aliases,omitempty"`
	Vendor        string    `json:"vendor"`
	Kind          string    `json:"kind" column:"required"`
	Family        string    `json:"family"` // the architecture, whose members share kernels
	MemoryGB      float64   `json:"memory_gb"`
	OtherMemoryGB []float64 `json:"other_memory_gb,omitempty"` // sizes also sold, at the same speed
	UsableShare   float64   `json:"usable_share"`              // of memory, where the system keeps an unusual part
	MemoryType    string    `json:"memory_type"`
	BandwidthGBs  float64   `json:"bandwidth_gb_s" column:"required"`
	TFLOPS        float64   `json:"fp16_dense_tflops"`
	VectorTFLOPS  float64   `json:"vector_fp32_tflops"`
	MatrixUnits   bool      `json:"matrix_units"`
	ComputeUnits  int       `json:"compute_units"`
	PowerLimitW   float64   `json:"power_limit_w"` // the maker's rating, not a draw
	Dies          int       `json:"dies"`
	Unverified    []string  `json:"unverified,omitempty"` // columns whose figure no source confirmed
	Source        string    `json:"source,omitempty"`
	Note          string    `json:"note,omitempty"`

	Released string   `json:"released,omitempty"` // a year, month or day
	PCIe     string   `json:"pcie,omitempty"`     // generation and lanes, such as 4.0x16
	SoldIn   []string `json:"sold_in,omitempty"`  // lines of machines, such as Mac mini
	Form     string   `json:"form,omitempty"`     // desktop, laptop, server, soc or cpu

	// Variants holds, for a chip whose cores are not stated, the ids of the rows that state them.
	Variants []string `json:"variants,omitempty" column:"-"`
	// Members holds the cards of a mixed set, which is no row of the catalog.
	Members []*Device `json:"members,omitempty" column:"-"`
}

// Model is one set of weights. A field's JSON name is its column in models.csv.
type Model struct {
	ID            string   `json:"id" column:"required"`
	Name          string   `json:"name" column:"required"`
	Aliases       []string `json:"aliases,omitempty"`
	FineTunes     []string `json:"fine_tunes,omitempty"` // names of other weights of this shape
	TotalParamsB  float64  `json:"total_params_b" column:"required"`
	ActiveParamsB float64  `json:"active_params_b"`          // TotalParamsB where the file gives none
	TextParamsB   float64  `json:"text_params_b"`            // where the total counts parts that text never runs
	TableParamsB  float64  `json:"table_params_b,omitempty"` // beyond those: held in memory, but only looked up
	Layers        int      `json:"layers" column:"required"`
	HiddenSize    int      `json:"hidden_size"`
	VocabSize     int      `json:"vocab_size"`
	Tied          bool     `json:"tied_embeddings"` // one table serves input and output
	MaxContext    int      `json:"max_context"`

	AttentionHeads int `json:"attention_heads"`
	KVHeads        int `json:"kv_heads"`
	HeadDim        int `json:"head_dim"`
	FullLayers     int `json:"full_attention_layers"`
	FullKVHeads    int `json:"full_kv_heads"` // where full layers differ from sliding ones
	FullHeadDim    int `json:"full_head_dim"`
	SlidingLayers  int `json:"sliding_layers"`
	SlidingWindow  int `json:"sliding_window"`
	LatentDim      int `json:"latent_dim"` // MLA: values cached per token and layer
	LinearLayers   int `json:"linear_layers"`
	LinearState    int `json:"linear_state"` // values that a linear layer keeps per user

	ExpertLayers    int     `json:"expert_layers"`
	Experts         int     `json:"experts"`
	ExpertsPerToken int     `json:"experts_per_token"`
	ExpertFFN       int     `json:"expert_ffn"`
	SharedExpertFFN int     `json:"shared_expert_ffn"`
	ExpertParamsB   float64 `json:"expert_params_b"` // all routed experts
	ExpertBits      float64 `json:"expert_bits"`     // where experts keep one width in every file

	Unverified  []string `json:"unverified,omitempty"`
	Source      string   `json:"source,omitempty"`
	ParamsBasis string   `json:"total_params_basis,omitempty"`
	Note        string   `json:"note,omitempty"`

	Released  string `json:"released,omitempty"`
	HFRepo    string `json:"hf_repo,omitempty"`
	Downloads int    `json:"downloads,omitempty"` // of HFRepo, in one month
	Use       string `json:"use,omitempty"`
	OllamaTag string `json:"ollama_tag,omitempty"`

	// Files holds the median size of real files in GiB, by quantization id.
	Files map[string]float64 `json:"files,omitempty" column:"-"`
}

// IsMoE reports whether the model is a mixture of experts.
func (m *Model) IsMoE() bool { return m.Experts > 1 }

// Quantization is one way to store weights. A field's JSON name is its column
// in quantizations.csv.
type Quantization struct {
	ID            string   `json:"id" column:"required"` // also its name, such as Q4_K_M
	Aliases       []string `json:"aliases,omitempty"`
	Family        string   `json:"family"`                            // members share kernels
	BitsPerWeight float64  `json:"bits_per_weight" column:"required"` // averaged over the layers
	OutputBits    float64  `json:"output_bits"`                       // of the output table, where wider
	SharedBits    float64  `json:"shared_bits"`                       // of an MoE's non-expert weights, where wider
	Assumed       bool     `json:"assumed,omitempty"`                 // its width rests on its name
	Note          string   `json:"note,omitempty"`
}

// Catalog is a site's devices, models and quantizations, each in file order.
type Catalog struct {
	Devices       []*Device
	Models        []*Model
	Quantizations []*Quantization
	Runtimes      []*Runtime
	Builds        []*Build
	KVTypes       []*KVType
	Files         []*File
	Unrated       []*Unrated
	Processors    []*Processor
	ListedAs      map[string]string     // the quantization's id for each spelling in a download
	Published     map[string]*Published // by the model's id
	NewestBuild   string                // the latest day among Builds
	Warnings      []problem.FileError   // on files that loaded all the same

	devices                 index[Device]
	models                  index[Model]
	quantizations           index[Quantization]
	runtimes                index[Runtime]
	onceDevices, onceModels sync.Once
	byDeviceWords           deviceNames
	byModelWords            modelNames
	kvTypes                 index[KVType]
	buildDates              sync.Map // by runtime and version, since most runs share theirs
}
