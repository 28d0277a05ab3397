package estimate

import (
	"cmp"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
	"speedsheet/internal/run"
)

// Case is a question. It needs a model and a device. Each other field has a row in
// Inputs, and is left open by its zero value unless the row gives a default.
type Case struct {
	Model        *catalog.Model        `json:"-"`
	Quantization *catalog.Quantization `json:"-"`
	Device       *catalog.Device       `json:"-"`

	Count                int     `json:"count"`
	MemoryGB             float64 `json:"memory_gb,omitempty"`
	SizeGiB              float64 `json:"size_gib,omitempty"`
	Bits                 int     `json:"bits,omitempty"`
	Runtime              string  `json:"runtime"`
	RuntimeVersion       string  `json:"runtime_version,omitempty"`
	Backend              string  `json:"backend"`
	FlashAttention       string  `json:"flash_attention,omitempty"`
	UBatch               int     `json:"ubatch,omitempty"`
	KVCache              string  `json:"kv_cache"`
	Speculative          string  `json:"speculative,omitempty"`
	PromptKind           string  `json:"prompt_kind,omitempty"`
	AcceptanceRate       float64 `json:"acceptance_rate,omitempty"`
	ServerContext        int     `json:"server_context,omitempty"`
	Slots                int     `json:"slots,omitempty"`
	SharedContext        string  `json:"shared_context,omitempty"`
	GPUMemoryUtilization float64 `json:"gpu_memory_utilization,omitempty"`
	PowerLimitW          float64 `json:"power_limit_w,omitempty"`
	TensorParallel       int     `json:"tensor_parallel,omitempty"`
	PipelineParallel     int     `json:"pipeline_parallel,omitempty"`
	TensorSplit          string  `json:"tensor_split,omitempty"`
	Interconnect         string  `json:"interconnect,omitempty"`
	GPULayers            *int    `json:"gpu_layers,omitempty"`
	CPUMoELayers         int     `json:"cpu_moe_layers,omitempty"`
	RAMGB                float64 `json:"ram_gb,omitempty"`
	RAMBandwidthGBs      float64 `json:"ram_bandwidth_gb_s,omitempty"`
	PromptTokens         float64 `json:"prompt_tokens"`
	OutputTokens         float64 `json:"output_tokens"`
	ContextDepth         float64 `json:"context_depth"`
	Concurrency          int     `json:"concurrency"`
	Load                 string  `json:"load"`
	Statistic            string  `json:"statistic,omitempty"`

	reading
}

// reading is what the wording of a question says beyond its inputs.
type reading struct {
	notes        []string // what was assumed in reading its names
	unknownFlags []string // of a typed command
	machine      string   // the name of all the unlike cards, where some stay idle
	pinned       bool     // every layer is told to be on the card, so none may go to RAM
	fills        bool     // the runtime takes as much context as fits
	refusal      string   // why a typed command won't start, whatever the machine
}

// Input is one thing that a question may state. Its flag, its column, its field on the
// Predict page, its URL parameter, its script type and "the same setup" all come from here.
type Input struct {
	Name    string `json:"name"`  // of its column and in JSON; its flag has - for _
	Param   string `json:"param"` // in addresses; by default the Name
	Aliases string `json:"-"`     // other headings that people give its column
	Label   string `json:"-"`
	Unit    string `json:"-"`
	Help    string `json:"-"`
	Group   string `json:"-"` // the part of the form that shows it
	Slider  int    `json:"-"` // the end of its slider, if it has one
	Kind    Kind   `json:"kind"`

	Low     float64  `json:"low"` // the bounds of a number
	High    float64  `json:"high"`
	Default float64  `json:"default"`
	Choices []string `json:"choices,omitempty"` // the only values, where there are few

	Run   string `json:"-"` // the key under which a run states it
	Apart Apart  `json:"apart,omitempty"`

	field int
}

// Kind is the type of an input's value.
type Kind string

// The kinds.
const (
	Text     Kind = "text"
	Number   Kind = "number"
	Length   Kind = "length" // tokens, of which a mean may have two decimals
	Whole    Kind = "whole"
	Optional Kind = "optional" // a whole number, of which 0 is a stated value
)

// Apart says whether an input tells one setup from another.
type Apart string

// The ways to tell setups apart.
const (
	Always   Apart = "always"
	IfStated Apart = "stated" // a run that is silent on it may be of either setup
)

// The lengths of a case that gives none are those of llama-bench.
const (
	UsualPrompt = 512
	UsualOutput = 128
)

// MaxCount is the most devices in a case.
const MaxCount = 1024

// Inputs has a row for each field of Case but its names, in the order of the form.
var Inputs = bind([]*Input{
	{Name: "bits", Label: "Bits", Help: "choose the usual quantization of this width", High: 16, Choices: []string{"4", "8", "16"}},

	{Name: "prompt_tokens", Param: "prompt", Group: "lengths", Slider: 262144, Label: "Prompt", Unit: "tokens", Help: "the prompt's length", High: physics.MaxContext, Default: UsualPrompt,
		Aliases: "prompt_length prompt_len input_tokens input_length input_len isl pp n_prompt"},
	{Name: "output_tokens", Param: "output", Group: "lengths", Slider: 32768, Label: "Output", Unit: "tokens", Help: "the output's length", High: physics.MaxContext, Default: UsualOutput,
		Aliases: "output_length output_len osl tg n_gen completion_tokens generated_tokens"},
	{Name: "context_depth", Param: "depth", Group: "lengths", Slider: 262144, Label: "Context depth", Unit: "tokens", Help: "tokens in the context before the prompt", High: physics.MaxContext, Aliases: "n_depth"},
	{Name: "concurrency", Group: "lengths", Slider: 256, Label: "Users at once", Help: "users at once", Low: 1, High: physics.MaxUsers, Default: 1,
		Aliases: "users concurrent_users num_users batch_size streams"},
	{Name: "load", Group: "lengths", Label: "Users arrive", Help: "whether users arrive steadily, as is usual, or all at once", Choices: []string{Steady, Batch}},
	{Name: "statistic", Group: "lengths", Label: "Statistic of the wait", Help: "of TTFT under load: median, as is usual, mean or a percentile"},

	{Name: "size_gib", Group: "settings", Label: "Model file", Unit: "GiB", Help: "the size of the weights' file, if known", High: 1e6, Run: "model.size_gib"},
	{Name: "runtime", Group: "settings", Label: "Runtime", Help: "the runtime's name", Run: "runtime.name", Apart: Always, Aliases: "engine framework"},
	{Name: "runtime_version", Group: "settings", Label: "Version", Help: "such as b2824; if left out, today's", Run: "runtime.version"},
	{Name: "backend", Group: "settings", Label: "Backend", Help: "such as CUDA, ROCm or Vulkan", Run: "runtime.backend", Apart: Always},
	{Name: "kv_cache", Group: "settings", Label: "KV cache", Help: "the KV cache's type, such as f16 or q8_0", Run: "runtime.kv_cache", Apart: Always,
		Aliases: "kv kv_cache_type kv_cache_dtype cache_type"},
	{Name: "flash_attention", Group: "settings", Label: "Flash attention", Help: "flash attention", Choices: []string{"on", "off"}, Run: "runtime.flash_attention", Apart: Always, Aliases: "fa flash_attn"},
	{Name: "ubatch", Group: "settings", Label: "Micro-batch", Unit: "tokens", Help: "prompt tokens in one pass", High: physics.MaxContext, Run: "runtime.ubatch", Apart: IfStated, Aliases: "ub n_ubatch"},
	{Name: "speculative", Group: "settings", Label: "Speculation", Help: "MTP, EAGLE3, DFlash, draft or ngram, with any draft length, as MTP-2", Run: "runtime.speculative", Apart: Always, Aliases: "speculative_decoding"},
	{Name: "prompt_kind", Group: "settings", Label: "Speculation writes", Help: "what is written, of which drafts guess code best", Choices: []string{prose, code}, Run: "method.prompt_type", Apart: IfStated},
	{Name: "acceptance_rate", Group: "settings", Label: "Drafts accepted", Help: "the share of drafted tokens that are accepted, if known", High: 1, Run: "runtime.draft_acceptance"},
	{Name: "server_context", Group: "settings", Label: "Server’s context", Unit: "tokens", Help: "tokens over all slots; for vLLM, of one request", High: physics.MaxContext, Run: "runtime.server_context",
		Aliases: "ctx_size n_ctx num_ctx max_model_len"},
	{Name: "slots", Group: "settings", Label: "Slots", Help: "requests that the server works on at once", High: physics.MaxUsers, Run: "runtime.slots", Aliases: "np n_parallel max_num_seqs"},
	{Name: "shared_context", Group: "settings", Label: "Slots share the context", Help: "whether llama.cpp's slots draw on one cache, as with -kvu", Choices: []string{"on", "off"}},
	{Name: "gpu_memory_utilization", Group: "settings", Label: "Server’s share of memory", Help: "the share of each device that vLLM takes", High: 1, Run: "runtime.gpu_memory_utilization"},

	{Name: "memory_gb", Group: "placement", Label: "Memory of one device", Unit: "GB", Help: "one device's memory, if not the catalog's", High: 1e6, Run: "hardware.memory_gb", Aliases: "memory vram vram_gb"},
	{Name: "ram_gb", Group: "placement", Label: "System RAM", Unit: "GB", Help: "system RAM, which takes what the card can't hold", High: 1e6, Run: "hardware.ram_gb"},
	{Name: "ram_bandwidth_gb_s", Group: "placement", Label: "RAM bandwidth", Unit: "GB/s", Help: "the RAM's peak bandwidth, in place of its kind", High: 1e5, Run: "hardware.ram_bandwidth_gb_s", Apart: IfStated},
	{Name: "gpu_layers", Group: "placement", Label: "Layers on the GPU", Help: "layers on the card, as llama.cpp's -ngl", Low: -1e6, High: 1e6, Run: "runtime.gpu_layers", Apart: Always, Aliases: "ngl n_gpu_layers"},
	{Name: "cpu_moe_layers", Group: "placement", Label: "Expert layers in RAM", Help: "layers whose experts are in RAM, as --n-cpu-moe", High: 1e6, Run: "runtime.cpu_moe_layers", Apart: Always, Aliases: "n_cpu_moe ncmoe"},
	{Name: "count", Group: "placement", Label: "Devices", Help: "how many devices", Low: 1, High: MaxCount, Default: 1, Run: "hardware.count", Apart: Always,
		Aliases: "gpus num_gpus n_gpus gpu_count device_count cards"},
	{Name: "tensor_parallel", Group: "placement", Label: "Tensor parallel", Help: "devices that share each layer; under a server the rest are replicas", High: MaxCount, Run: "runtime.tensor_parallel", Apart: Always,
		Aliases: "tp tp_size tensor_parallel_size tensor_parallelism"},
	{Name: "pipeline_parallel", Group: "placement", Label: "Pipeline parallel", Help: "under a server, groups of devices that hold different layers", High: MaxCount},
	{Name: "tensor_split", Group: "placement", Label: "Split between cards", Help: "each card's part of the layers, as llama.cpp's -ts 2,1"},
	{Name: "interconnect", Group: "placement", Label: "Interconnect", Help: "the link between devices: NVLink, PCIe or network", Run: "hardware.interconnect", Apart: IfStated},
	{Name: "power_limit_w", Group: "placement", Label: "Power limit", Unit: "W", Help: "a limit set on each device's power", High: 1e5, Run: "hardware.power_limit_w", Apart: Always},
})

// bind finds each row's field in Case, whose type gives its kind.
func bind(rows []*Input) []*Input {
	for field := range reflect.TypeFor[Case]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if at := slices.IndexFunc(rows, func(in *Input) bool { return in.Name == name }); at >= 0 {
			in := rows[at]
			in.field, in.Param = field.Index[0], cmp.Or(in.Param, name)
			in.Kind = map[reflect.Kind]Kind{reflect.String: Text, reflect.Float64: Number, reflect.Int: Whole, reflect.Pointer: Optional}[field.Type.Kind()]
			if in.Kind == Number && in.Unit == "tokens" {
				in.Kind = Length
			}
		}
	}
	return rows
}

// NewCase returns a case with the inputs' defaults.
func NewCase() (c Case) {
	for _, in := range Inputs {
		if in.Default != 0 {
			in.SetNumber(&c, in.Default)
		}
	}
	return c
}

func (in *Input) of(c *Case) reflect.Value { return reflect.ValueOf(c).Elem().Field(in.field) }

// SetNumber states an input of any kind but Text.
func (in *Input) SetNumber(c *Case, value float64) {
	switch in.Kind {
	case Optional:
		in.of(c).Set(reflect.ValueOf(new(int(value))))
	case Whole:
		in.of(c).SetInt(int64(value))
	default:
		in.of(c).SetFloat(value)
	}
}

// SetText states an input as a program would write it. A number that can't be read is 0.
func (in *Input) SetText(c *Case, text string) {
	if in.Kind == Text {
		in.of(c).SetString(text)
	} else {
		value, _ := strconv.ParseFloat(text, 64)
		in.SetNumber(c, value)
	}
}

// Text returns what a case states of the input, or "" if that is left open.
func (in *Input) Text(c *Case) string {
	switch value := in.of(c); {
	case value.IsZero():
		return ""
	case in.Kind == Text:
		return value.String()
	}
	return strconv.FormatFloat(in.number(c), 'f', -1, 64)
}

func (in *Input) number(c *Case) float64 {
	switch value := reflect.Indirect(in.of(c)); {
	case !value.IsValid() || in.Kind == Text:
		return 0
	case value.CanInt():
		return float64(value.Int())
	default:
		return value.Float()
	}
}

// differences counts the inputs that tell a run's setup from a case's.
func differences(c, ofRun *Case) (count float64) {
	for _, in := range Inputs {
		if in.Apart == "" {
			continue
		}
		ours, theirs := reflect.Indirect(in.of(c)), reflect.Indirect(in.of(ofRun))
		if !ours.Equal(theirs) && (in.Apart == Always || !theirs.IsZero()) {
			count++
		}
	}
	return count
}

// SameSetup reports whether two runs of one configuration agree in what else tells setups apart.
func SameSetup(a, b *run.Run) bool {
	return !slices.ContainsFunc(Inputs, func(in *Input) bool {
		if in.Apart != IfStated {
			return false
		}
		ours, theirs := run.FieldOf(in.Run).Text(a), run.FieldOf(in.Run).Text(b)
		return ours != "" && theirs != "" && !strings.EqualFold(ours, theirs)
	})
}

// Whole returns a case for a script: with every input, where its JSON leaves out those that are open.
func (c *Case) Whole() map[string]any {
	all := map[string]any{"model": c.Model.ID, "device": c.Device.ID}
	if c.notes != nil {
		all["notes"] = c.notes
	}
	if c.machine != "" {
		all["machine"] = c.machine
	}
	if c.Quantization != nil {
		all["quantization"] = c.Quantization.ID
	}
	for _, in := range Inputs {
		if in.Kind != Optional || !in.of(c).IsNil() {
			all[in.Name] = in.of(c).Interface()
		}
	}
	return all
}

// Address opens Predict on a question, from the site's top.
func (c *Case) Address() string {
	address, open := "predict/index.html?model="+url.QueryEscape(c.Model.ID)+"&device="+url.QueryEscape(c.Device.ID), NewCase()
	if c.Quantization != nil {
		address += "&quantization=" + url.QueryEscape(c.Quantization.ID)
	}
	for _, in := range Inputs {
		if text := in.Text(c); text != in.Text(&open) {
			address += "&" + in.Param + "=" + url.QueryEscape(cmp.Or(text, "0"))
		}
	}
	return address
}
