package bench

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const gibibyte = 1 << 30

// readLlamaServer reports whether the server is llama.cpp's, and takes its facts.
func (f *Facts) readLlamaServer(ctx context.Context, s *Server, listed listedModel) bool {
	type properties struct {
		Role     string
		Build    string `json:"build_info"`
		Path     string `json:"model_path"`
		Slots    int    `json:"total_slots"`
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	props, query := answer[properties](ctx, s, "../props"), ""
	if props.Role == "router" || listed.Status.Value != "" {
		// A router answers for the model that is named, and only once that is loaded.
		query = "?autoload=false&model=" + url.QueryEscape(cmp.Or(listed.ID, s.Model))
		if at := slices.Index(listed.Status.Args, "--model") + 1; at > 0 && at < len(listed.Status.Args) {
			props.Path = listed.Status.Args[at]
		}
		_ = s.ask(ctx, "../props"+query, &props) // the server has been reached
		f.afterLoading = func(ctx context.Context) {
			f.readLlamaServer(ctx, s, answer[modelList](ctx, s, "models").find(s.Model))
		}
	}
	if props.Build == "" && props.Slots == 0 && listed.Owner != "llamacpp" {
		return false
	}
	f.options = []string{optionNoCache}
	f.set("runtime.name", "llama.cpp")
	f.set("runtime.version", props.Build)
	f.setCount("runtime.slots", props.Slots)
	f.setCount("model.context_limit", props.Settings.Context)
	f.setAmount("model.size_gib", listed.Meta.Bytes/gibibyte)
	f.setAmount("model.parameters_b", listed.Meta.Parameters/1e9)
	if strings.HasSuffix(strings.ToLower(props.Path), ".gguf") {
		f.setModel(props.Path)
	} else {
		f.setModel(listed.ID)
	}
	type slot struct{ Speculative *bool }
	if slots := answer[[]slot](ctx, s, "../slots"+query); len(slots) > 0 && slots[0].Speculative != nil && !*slots[0].Speculative {
		f.set("runtime.speculative", "none")
	}
	return true
}

// ollamaModel is an entry of Ollama's lists of installed and of loaded models.
type ollamaModel struct {
	Name, Digest string
	RemoteHost   string  `json:"remote_host"`
	Bytes        float64 `json:"size"`
	BytesOnGPU   float64 `json:"size_vram"`
	Context      int     `json:"context_length"`
	Details      struct {
		Parameters   string `json:"parameter_size"`
		Quantization string `json:"quantization_level"`
	}
}

func findOllamaModel(ctx context.Context, s *Server, path, name string) (ollamaModel, bool) {
	models := answer[struct{ Models []ollamaModel }](ctx, s, path).Models
	at := slices.IndexFunc(models, func(m ollamaModel) bool {
		return strings.EqualFold(m.Name, name) || strings.EqualFold(m.Name, name+":latest")
	})
	if at < 0 {
		return ollamaModel{}, false
	}
	return models[at], true
}

// readOllama reports whether the server is Ollama, and takes its facts.
func (f *Facts) readOllama(ctx context.Context, s *Server, listed listedModel) bool {
	version := answer[struct{ Version string }](ctx, s, "../api/version").Version
	if version == "" {
		return false
	}
	model, ok := findOllamaModel(ctx, s, "../api/tags", cmp.Or(listed.ID, s.Model))
	if !ok {
		return false
	}
	if model.RemoteHost != "" {
		f.machine = nil
		f.Warnings = append(f.Warnings, "Ollama passes this model on to another host, so this machine's hardware is not detected.")
	}
	f.afterLoading = func(ctx context.Context) { f.readLoadedOllama(ctx, s, model.Name) }
	f.set("runtime.name", "Ollama")
	f.set("runtime.version", version)
	f.set("model.name", strings.TrimSuffix(model.Name, ":latest"))
	f.set("model.quantization", model.Details.Quantization)
	f.set("model.digest", model.Digest)
	f.setAmount("model.size_gib", model.Bytes/gibibyte)
	for unit, billions := range map[string]float64{"M": 1e-3, "B": 1, "T": 1e3} {
		if digits, ok := strings.CutSuffix(model.Details.Parameters, unit); ok {
			size, _ := strconv.ParseFloat(digits, 64) // else 0, which is not stated
			f.setAmount("model.parameters_b", size*billions)
		}
	}
	return true
}

// readLoadedOllama takes what Ollama knows only once the model is in memory: its
// context, and whether it fell back on the CPU without a word.
func (f *Facts) readLoadedOllama(ctx context.Context, s *Server, name string) {
	model, ok := findOllamaModel(ctx, s, "../api/ps", name)
	if !ok {
		return
	}
	f.setCount("model.context_limit", model.Context)
	if model.BytesOnGPU > 0 {
		f.set("hardware.cpu_offload", strconv.FormatBool(model.BytesOnGPU < model.Bytes))
		return
	}
	f.set("runtime.backend", "CPU")
	if f.machine != nil && f.machine.CPU != "" {
		f.setCPU()
	}
}

// mlxFingerprint joins the versions of mlx-lm and of MLX, the system and the GPU's architecture.
var mlxFingerprint = regexp.MustCompile(`^(\d+\.\d+\.\d+)-\d+\.\d+[\w.+]*-(?:macOS|Darwin|Linux)-`)

// readMLX knows mlx_lm.server by its first reply, since it has no page about itself.
func (f *Facts) readMLX(fingerprint string) {
	versions := mlxFingerprint.FindStringSubmatch(fingerprint)
	if versions == nil {
		return
	}
	f.set("runtime.name", "MLX")
	f.set("runtime.version", versions[1])
	if strings.Contains(fingerprint, "applegpu") {
		f.set("runtime.backend", "Metal")
	}
	if named := f.Suggestions["model.quantization"]; len(named) == 1 && strings.HasSuffix(named[0], "bit") {
		f.set("model.quantization", "MLX-"+named[0]) // It runs the weights as they are.
	}
}
