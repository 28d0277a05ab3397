package problem

import (
	"slices"
	"testing"
)

func TestInNamesFileLineFieldCauseAndRemedy(t *testing.T) {
	got := Errorf("a.rule", "model.name", "is %s", "blank").Hintf("state it").At(5).In("a.toml")
	if want := "a.toml:5: error: model.name: is blank [a.rule]\n    hint: state it"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestPlainDisarmsTerminalsAndWorkflows(t *testing.T) {
	for text, want := range map[string]string{
		"通义 ±":            "通义 ±",
		"\x1b[2J\u009b":   `\x1b[2J\u009b`,
		"a\n::error::b":   `a\n::error::b`,
		" ::add-mask::x":  ` \x3a:add-mask::x`,
		"a ##[error]":     `a #\x23[error]`,
		"evil\u202egpj.x": `evil\u202egpj.x`,
	} {
		if got := Plain(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestNear(t *testing.T) {
	keys := []string{"name", "quantization", "decode_tps", "prefill_tps"}
	for word, want := range map[string][]string{"naem": {"name"}, "quant": {"quantization"}, "Decode_TPS": {"decode_tps"}, "colour": nil} {
		if got := Near(word, keys, 1); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", word, got)
		}
	}
}
