package run

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/problem"
)

const clean = `format = 1
signer = "lab"
date = 2026-12-01

[model]
name = "Qwen2.5-Coder-7B"
quantization = "Q4_K_M"

[hardware]
device = "RTX 3090"

[runtime]
name = "llama.cpp"
version = "9222"
flash_attention = true

[evidence]
kind = "reported"

[[result]]
prompt_tokens = 512
output_tokens = 128
concurrency = 1
statistic = "median"
prefill_tps = 3300.0
decode_tps = 135.0
`

func edited(t *testing.T, old, replacement string) []byte {
	t.Helper()
	if !strings.Contains(clean, old) {
		t.Fatalf("the sample has no %q", old)
	}
	return []byte(strings.ReplaceAll(clean, old, replacement))
}

func TestReadsWhatTheFileStates(t *testing.T) {
	got, problems := Parse([]byte(clean))
	want := &Run{
		Format: 1, Signer: "lab", Date: "2026-12-01",
		Model:    Model{Name: "Qwen2.5-Coder-7B", Quantization: "Q4_K_M"},
		Hardware: Hardware{Device: "RTX 3090", Count: 1},
		Runtime:  Runtime{Name: "llama.cpp", Version: "9222", FlashAttention: new(true)},
		Evidence: Evidence{Kind: Reported},
		Results:  []Result{{PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Statistic: Median, PrefillTPS: 3300, DecodeTPS: 135}},
	}
	if len(problems) > 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, problems)
	}
}

func TestTypedFilesReadLikeCleanOnes(t *testing.T) {
	want, _ := Parse([]byte(clean))
	for name, edit := range map[string][2]string{
		"CRLF":                 {"\n", "\r\n"},
		"BOM":                  {"format", "\uFEFFformat"},
		"no last newline":      {"135.0\n", "135.0"},
		"whole numbers":        {".0\n", "\n"},
		"decimal whole number": {"concurrency = 1", "concurrency = 1.0"},
		"quoted number":        {"135.0", `" 135 "`},
		"p50":                  {`"median"`, `" P50 "`},
		"letter case":          {`"reported"`, `"Reported"`},
		"signer's case":        {`"lab"`, `" LAB"`},
		"no-break spaces":      {`"RTX 3090"`, "\"\u00a0RTX\u00a0 3090\u200b\""},
		"quoted date":          {"2026-12-01", `"2026-12-01"`},
		"date in words":        {"2026-12-01", `"1 Dec 2026"`},
		"date with a time":     {"2026-12-01", "2026-12-01T23:30:00-08:00"},
		"unquoted version":     {`"9222"`, "9222"},
		"on for true":          {"true", `"On"`},
		"optional placeholder": {"[evidence]", "backend = \"unknown\"\nthreads = \"n/a\"\n[evidence]"},
	} {
		t.Run(name, func(t *testing.T) {
			if got, problems := Parse(edited(t, edit[0], edit[1])); len(problems) > 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v", got, problems)
			}
		})
	}
}

func TestEachFaultGetsOneLocatedError(t *testing.T) {
	for _, c := range []struct {
		old, new, rule, field string
		line                  int
		says                  string
	}{
		{"quantization = \"Q4_K_M\"\n", "", "disclosure.missing", "model.quantization", 5, "Q4_K_M"},
		{`"Q4_K_M"`, `" TODO "`, "disclosure.missing", "model.quantization", 7, "placeholder"},
		{`"RTX 3090"`, `"N/A"`, "disclosure.missing", "hardware.device", 10, ""},
		{`"llama.cpp"`, `""`, "disclosure.missing", "runtime.name", 13, ""},
		{"prompt_tokens = 512\n", "", "disclosure.missing", "result[1].prompt_tokens", 20, "write 0"},
		{`"median"`, `"unknown"`, "disclosure.missing", "result[1].statistic", 24, ""},
		{`"median"`, `"best"`, "value.choice", "result[1].statistic", 24, "p95"},
		{`"median"`, `"p100"`, "value.choice", "result[1].statistic", 24, ""},
		{`"reported"`, `"guessed"`, "value.choice", "evidence.kind", 18, "cited"},
		{"decode_tps", "decode_tsp", "key.unknown", "result[1].decode_tsp", 26, `"decode_tps"`},
		{"135.0", "135.0\nDECODE_TPS = 999", "key.unknown", "result[1].DECODE_TPS", 27, `"decode_tps"`},
		{"135.0", "0", "value.range", "result[1].decode_tps", 26, "greater than zero"},
		{"135.0", "-3.5", "value.range", "result[1].decode_tps", 26, ""},
		{"135.0", "nan", "value.range", "result[1].decode_tps", 26, "finite"},
		{"135.0", "inf", "value.range", "result[1].decode_tps", 26, "finite"},
		{"135.0", `"135 tok/s"`, "value.type", "result[1].decode_tps", 26, "unit"},
		{"concurrency = 1", "concurrency = 0", "value.range", "result[1].concurrency", 23, ""},
		{"concurrency = 1", "concurrency = 1.5", "value.type", "result[1].concurrency", 23, "whole"},
		{"= 512", "= -1", "value.range", "result[1].prompt_tokens", 21, "negative"},
		{"= 512", "= 0", "metric.impossible", "result[1].prefill_tps", 25, "prompt_tokens is 0"},
		{"= 128", "= 1", "metric.impossible", "result[1].decode_tps", 26, "output_tokens is 1"},
		{"prefill_tps = 3300.0\ndecode_tps = 135.0\n", "", "metric.missing", "result[1]", 20, ""},
		{"= 512", `= "1,024"`, "value.ambiguous", "result[1].prompt_tokens", 21, "thousands"},
		{"= 512", `= 1.024`, "value.ambiguous", "result[1].prompt_tokens", 21, "thousands"},
		{"= 512", `= 1,024`, "toml.syntax", "", 21, "comma"},
		{"2026-12-01", `"12/03/2026"`, "value.ambiguous", "date", 3, "day and month"},
		{"2026-12-01", `12/03/2026`, "toml.syntax", "", 3, "day and month"},
		{`"RTX 3090"`, `“RTX 3090”`, "toml.syntax", "", 10, "curly"},
		{`"RTX 3090"`, `RTX 3090`, "toml.syntax", "", 10, "double quotes"},
		{`"RTX 3090"`, "\"caf\xe9\"", "toml.encoding", "", 10, "UTF-8"},
		{"\n", "\r", "toml.syntax", "", 1, "carriage return"},
		{"format = 1", "```toml\nformat = 1", "toml.syntax", "", 1, "fence"},
		{`"9222"`, "0.10", "value.type", "runtime.version", 14, "quotes"},
		{"[[result]]", "[result]", "value.type", "result", 20, "[[result]]"},
		{"format = 1", "format = 2\nnovelty = true", "format.version", "format", 1, "upgrade"},
		{`"reported"`, "\"cited\"\npublisher = \"x\"", "disclosure.missing", "evidence.url", 17, ""},
		{`"reported"`, "\"cited\"\npublisher = \"x\"\nurl = \"javascript:alert(1)\"", "value.url", "evidence.url", 20, "https://"},
		{`"reported"`, "\"measured\"\ntool = \"x\"\nfile = \"evidence/x\"", "disclosure.missing", "evidence.sha256", 17, ""},
	} {
		t.Run(c.rule+" "+c.new, func(t *testing.T) {
			_, problems := Parse(edited(t, c.old, c.new))
			if len(problems) != 1 {
				t.Fatalf("got %v", problems)
			}
			p := problems[0]
			if p.Severity != problem.Error || p.Rule != c.rule || p.Field != c.field || p.Line != c.line || p.Hint == "" || !strings.Contains(p.Message+p.Hint, c.says) {
				t.Errorf("got %+v", p)
			}
		})
	}
}

func TestReportsEveryProblemInLineOrder(t *testing.T) {
	text := strings.NewReplacer(`"Q4_K_M"`, `"?"`, "version", "vresion", "135.0", "0").Replace(clean) + "\n[[result]]\nprompt_tokens = 0\n"
	_, problems := Parse([]byte(text))
	var fields []string
	for _, p := range problems {
		fields = append(fields, p.Field)
	}
	want := "model.quantization runtime.vresion result[1].decode_tps result[2].output_tokens result[2].concurrency result[2].statistic result[2]"
	if got := strings.Join(fields, " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestDoubtsAreWarnings(t *testing.T) {
	for rule, edit := range map[string][2]string{"disclosure.date": {"date = 2026-12-01", ""}, "metric.statistic": {"decode_tps", "aggregate_tps"}} {
		if _, problems := Parse(edited(t, edit[0], edit[1])); len(problems) != 1 || problems[0].Rule != rule || problem.Refused(problems) {
			t.Errorf("%s: got %v", rule, problems)
		}
	}
}

func TestTextLosesControlCharactersAndKeepsAnyScript(t *testing.T) {
	r, _ := Parse(edited(t, "Qwen2.5-Coder-7B", `通义千问 מודל \u001b[31m\u202e`))
	if want := "通义千问 מודל \uFFFD[31m\uFFFD"; r.Model.Name != want {
		t.Errorf("got %q", r.Model.Name)
	}
}

func TestDraftsListAndTakeMissingFacts(t *testing.T) {
	r := &Run{Results: []Result{{PromptTokens: Unstated, OutputTokens: 32, Statistic: Single, DecodeTPS: 9}}}
	if got := strings.Join(r.Missing(), " "); got != "model.name model.quantization hardware.device runtime.name result.prompt_tokens result.concurrency" {
		t.Errorf("missing: %s", got)
	}
	for key, value := range map[string]string{"model.name": " m ", "result.prompt_tokens": "0", "runtime.settings.top_k": "40", "hardware.shared": "no"} {
		if err := r.Set(key, value); err != nil {
			t.Error(err)
		}
	}
	text, err := json.Marshal(r)
	want := `{"model":{"name":"m"},"hardware":{"shared":false},"runtime":{"settings":{"top_k":"40"}},"method":{},"cold_start":{},"evidence":{},` +
		`"result":[{"prompt_tokens":0,"output_tokens":32,"context_depth":0,"statistic":"single","decode_tps":9}]}`
	if err != nil || string(text) != want {
		t.Errorf("got %s, %v", text, err)
	}
	for key, says := range map[string]string{"model.quantisation": "model.quantization", "hardware.count": "not a number", "model": "unknown key"} {
		if err := r.Set(key, "x"); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestWritingThenReadingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, _ := Parse([]byte(clean))
		r.Notes, r.Model.Name = rapid.StringN(0, 80, -1).Draw(t, "notes"), "model "+rapid.StringN(0, 80, -1).Draw(t, "name")+" name of some length"
		r.Runtime.Settings = map[string]string{"key" + rapid.StringN(0, 10, -1).Draw(t, "key"): "v"}
		decode := rapid.Float64Range(1e-6, 1e12).Draw(t, "decode")
		r.Results[0].DecodeTPS, r.Results[0].PromptTokens = decode, float64(rapid.IntRange(1, 1e8).Draw(t, "hundredths"))/100
		first, problems := Parse(Encode(r))
		if len(problems) > 0 || first.Results[0].DecodeTPS != decode || first.Results[0].PromptTokens != r.Results[0].PromptTokens {
			t.Fatalf("got %+v, %v", first, problems)
		}
		if second, _ := Parse(Encode(first)); !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v became %+v", first, second)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("result = [{prompt_tokens = 1, derived = ['a']}]\n[runtime.settings]\n'a.b' = 1.5\nx = \"\"\"\n\"\"\"\""))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, problems := Parse(data)
		for _, p := range problems {
			if p.Message == "" || p.Hint == "" {
				t.Fatalf("no cause or remedy: %+v", p)
			}
		}
		if problem.Refused(problems) {
			return
		}
		if text, err := json.Marshal(r); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if again, problems := Parse(Encode(r)); problem.Refused(problems) || !reflect.DeepEqual(again.Results, r.Results) {
			t.Fatalf("%+v became %+v: %v", r, again, problems)
		}
	})
}
