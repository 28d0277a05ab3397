package command

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyValueStaysOneWordAndReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := rapid.SampledFrom(Programs).Draw(t, "program")
		settings := Settings{"model": "a" + rapid.StringMatching(`[a-z0-9 $;&|'"(){}#*<>./:=]{0,12}`).Draw(t, "model") + "z", "slots": "2"}
		line, refused := p.Write(settings)
		read, err := Read(line)
		if refused != "" || err != nil || read.Program != p || !maps.Equal(read.Settings, settings) {
			t.Fatalf("%q (%s) reads as %+v: %v", line, refused, read, err)
		}
	})
}

func TestASettingThatAProgramLacksGivesNoLine(t *testing.T) {
	for setting, value := range map[string]string{"cpu_moe_layers": "20", "kv_cache": "fp8"} {
		if line, refused := Of("Ollama").Write(Settings{"model": "qwen3:8b", setting: value}); line != "" || refused != setting {
			t.Errorf("%s gives %q and %q", setting, line, refused)
		}
	}
}

func TestNoSpellingMeansTwoThings(t *testing.T) {
	for _, p := range Programs {
		var names []string
		for _, f := range p.Flags {
			names = append(names, f.Names...)
		}
		if slices.Sort(names); len(slices.Compact(slices.Clone(names))) != len(names) {
			t.Errorf("%s has a flag twice", p.Runtime)
		}
	}
}
