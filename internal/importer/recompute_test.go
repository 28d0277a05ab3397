package importer

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/rogpeppe/go-internal/txtar"

	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

var freeze = flag.Bool("freeze", false, "write testdata/frozen for the fixtures that have no runs there yet")

// completed returns the run as it would be stored, with every missing fact supplied.
func completed(t *testing.T, draft *Draft) *run.Run {
	t.Helper()
	r := draft.Run
	r.Results = slices.Clone(r.Results)
	r.Signer, r.Evidence.File, r.Evidence.SHA256 = "lab", "evidence/output.txt", strings.Repeat("0", 64)
	for _, key := range r.Missing() {
		if err := r.Set(key, "64"); err != nil {
			t.Fatal(err)
		}
	}
	stored, problems := run.Parse(run.Encode(&r))
	for _, p := range problems {
		if p.Rule != "disclosure.date" {
			t.Fatal(p)
		}
	}
	return stored
}

func TestFrozenRunsStillVerify(t *testing.T) {
	for _, path := range fixtures(t) {
		frozen := filepath.Join("testdata", "frozen", filepath.Base(path)+".txtar")
		if _, err := os.Stat(frozen); err != nil && *freeze {
			var archive txtar.Archive
			for i, draft := range mustRead(t, string(readFile(t, path))).Drafts {
				archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprint(i+1, ".toml"), Data: run.Encode(completed(t, draft))})
			}
			if err := os.WriteFile(frozen, txtar.Format(&archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		for _, file := range txtar.Parse(readFile(t, frozen)).Files {
			r, _ := run.Parse(file.Data)
			if problems := ReadEvidence(readFile(t, path)).Judge(r).Problems; problems != nil {
				t.Errorf("%s, %s: a signed run would now be refused: %v", frozen, file.Name, problems)
			}
		}
	}
}

func TestEveryEditedFigureIsRefused(t *testing.T) {
	eachOutput(t, func(t *testing.T, _ []byte, imported *Import) {
		evidence := ReadEvidence(imported.Evidence)
		for _, draft := range imported.Drafts {
			if problems := evidence.Recompute(completed(t, draft)); problems != nil {
				t.Fatalf("as imported: %v", problems)
			}
		}
		draft := imported.Drafts[0]
		for _, f := range tomlfile.Stated(&draft.Run.Results[0]) {
			value, isNumber := number(f.Text)
			if !isNumber {
				continue
			}
			edited := completed(t, draft)
			one := run.Run{Results: edited.Results[:1]}
			if err := one.Set("result."+f.Key, statedText(value+3)); err != nil {
				t.Fatal(err)
			}
			if problems := evidence.Recompute(edited); len(problems) != 1 || problems[0].Field != "result[1]."+f.Key {
				t.Errorf("with %s edited: %v", f.Key, problems)
			}
		}
	})
}

func TestWhatARunMayAndMayNotChange(t *testing.T) {
	for _, c := range []struct {
		file, refused string
		edit          func(*run.Run)
	}{
		{"written/vllm.json", "", func(r *run.Run) { r.Model.Name, r.Hardware.Count, r.Evidence.Part = "its real name", 2, 0 }},
		{"written/vllm.json", "", func(r *run.Run) { r.Results = r.Results[1:]; r.Results[0].ITLMs = 0 }},
		{"written/vllm.json", "result[1].failed", func(r *run.Run) { r.Results[0].Failed = nil }},
		{"written/vllm.json", "result[1].failed", func(r *run.Run) { r.Results[0].Failed = new(0) }},
		{"written/vllm.json", "result[2].statistic", func(r *run.Run) { r.Results[1].Statistic = "p95" }},
		{"written/vllm.json", "result[1].prefill_tps", func(r *run.Run) { r.Results[0].PrefillTPS = 5000 }},
		{"written/vllm.json", "result[1].decode_stddev", func(r *run.Run) { r.Results[0].DecodeStddev = new(0.1) }},
		{"written/vllm.json", "result[1].derived", func(r *run.Run) { r.Results[0].Derived = nil }},
		{"written/vllm.json", "result[1].ttft_ms", func(r *run.Run) { r.Results[0].TTFTMs = 210.49 }},
		{"written/vllm.json", "result[4]", func(r *run.Run) { r.Results = append(r.Results, r.Results[0]) }},
		{"written/vllm.json", "evidence.tool", func(r *run.Run) { r.Evidence.Tool = "llama-bench" }},
		{"written/vllm-console.txt", "result[1].request_rate", func(r *run.Run) { r.Results[0].RequestRate = 0 }},
		{"real/ollama-verbose.txt", "cold_start.load_ms", func(r *run.Run) { r.ColdStart.LoadMs = 1 }},
		{"real/llama-bench.md", "", func(r *run.Run) { r.Results[0].Samples = 2 }},
		{"real/llama-bench.json", "runtime.flash_attention", func(r *run.Run) { r.Runtime.FlashAttention = new(true) }},
	} {
		imported := mustRead(t, fixture(t, c.file))
		r := completed(t, imported.Drafts[0])
		c.edit(r)
		got := ""
		for _, p := range ReadEvidence(imported.Evidence).Judge(r).Problems {
			got += p.Field
		}
		if got != c.refused {
			t.Errorf("%s: refused %q, want %q", c.file, got, c.refused)
		}
	}
}

func TestOnlyRawOutputIsEvidence(t *testing.T) {
	const sheet = "model,prompt_tokens,output_tokens,concurrency,statistic,decode_tps\na,0,128,1,mean,50\n"
	imported := mustRead(t, sheet)
	r := completed(t, imported.Drafts[0])
	for _, evidence := range []string{sheet, "decode_tps = 50", ""} {
		if problems := ReadEvidence([]byte(evidence)).Judge(r).Problems; len(problems) != 1 || problems[0].Rule != ruleUnreadable || imported.Evidence != nil {
			t.Errorf("%q: %v", evidence, problems)
		}
	}
}

// BenchmarkReadEvidence is what an audit pays for each small evidence file.
func BenchmarkReadEvidence(b *testing.B) {
	data := readFile(b, "testdata/real/llama-bench.json")
	b.ReportAllocs()
	for b.Loop() {
		ReadEvidence(data)
	}
}

func TestSpeculationCannotBeHidden(t *testing.T) {
	imported := mustRead(t, strings.Replace(fixture(t, "written/sglang-console.txt"), "Concurrency:", "Accept length: 2.88\nConcurrency:", 1))
	for method, refused := range map[string]bool{"EAGLE-3": false, "none": true, "": true} {
		r := completed(t, imported.Drafts[0])
		r.Runtime.Speculative = method
		if problems := ReadEvidence(imported.Evidence).Judge(r).Problems; (problems != nil) != refused {
			t.Errorf("%q: %v", method, problems)
		}
	}
}

func TestEvidenceStoredInAnotherEncodingStillRecomputes(t *testing.T) {
	text := strings.ReplaceAll(fixture(t, "real/llama-bench.md"), " ± ", "\u00a0± ")
	imported, err := Read([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []encoding.Encoding{charmap.Windows1252, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		evidence, _ := saved.NewEncoder().Bytes([]byte(text))
		if problems := ReadEvidence(evidence).Judge(&imported.Drafts[0].Run).Problems; problems != nil {
			t.Errorf("%v: %v", saved, problems)
		}
	}
	unnamed, _ := charmap.Windows1252.NewEncoder().String(fixture(t, "real/llama-bench.md"))
	if got, err := Read([]byte(unnamed)); err != nil || !slices.EqualFunc(got.Drafts, imported.Drafts, sameFigures) {
		t.Errorf("a damaged ± changed the figures: %v", err)
	}
}
