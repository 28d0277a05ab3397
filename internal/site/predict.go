package site

import "speedsheet/internal/estimate"

// factField asks for one fact of a model, under its catalog column's name.
type factField struct {
	Name, Label string
	Least, Most float64
	Decimal     bool
	Usual       string
}

func countField(name, label, usual string) factField {
	return factField{Name: name, Label: label, Most: 1e9, Usual: usual}
}

func billionsField(name, label, usual string) factField {
	return factField{Name: name, Label: label, Least: 0.001, Most: 1e5, Decimal: true, Usual: usual}
}

// inputGroup is a part of the form that can be folded away.
type inputGroup struct{ ID, Title string }

var predictForm = struct {
	Groups           []inputGroup
	Inputs           []*estimate.Input
	Facts, RareFacts []factField
}{
	Groups: []inputGroup{{"lengths", "Lengths and users"}, {"settings", "File and runtime"}, {"placement", "Memory, offload and several devices"}},
	Inputs: estimate.Inputs,
	Facts: []factField{
		billionsField("total_params_b", "Parameters, billions", "8"),
		billionsField("active_params_b", "Active, billions", ""),
		{Name: "layers", Label: "Layers", Least: 1, Most: 1e4, Usual: "32"},
		countField("hidden_size", "Hidden size", "4096"),
		countField("attention_heads", "Attention heads", "32"),
		countField("kv_heads", "KV heads", "8"),
		countField("head_dim", "Head size", "128"),
		countField("vocab_size", "Vocabulary", "128000"),
		countField("max_context", "Context limit", ""),
	},
	RareFacts: []factField{
		countField("experts", "Experts", ""),
		countField("experts_per_token", "Experts per token", ""),
		countField("expert_layers", "Layers with experts", ""),
		billionsField("expert_params_b", "In experts, billions", ""),
		{Name: "expert_bits", Label: "Experts’ fixed bits", Least: 1, Most: 32, Decimal: true},
		countField("sliding_layers", "Sliding-window layers", ""),
		countField("sliding_window", "Window, tokens", ""),
		countField("linear_layers", "Linear layers", ""),
		countField("linear_state", "Values in one’s state", ""),
		countField("full_attention_layers", "Full-attention layers", ""),
		countField("latent_dim", "Latent size (MLA)", ""),
		countField("full_kv_heads", "Full layers’ KV heads", ""),
		countField("full_head_dim", "Full layers’ head size", ""),
	},
}

func (b *builder) writePredict() error {
	return b.page(page{
		Path: "predict/index.html", Template: "prediction", Title: "Predict speed and fit", Data: predictForm,
		Description: "Prefill, decode, first-token wait and memory fit for any model on any device, with honest ranges.",
		Styles:      []string{checkStyles, "assets/predict.css"},
		Scripts:     []string{predictorDataPath, gridChoicePath, scriptOf("predict")},
	})
}
