package importer

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"speedsheet/internal/files"
	"speedsheet/internal/run"
)

func TestMessAroundTheFiguresChangesNothing(t *testing.T) {
	eachLine := func(before, after string) func(string) string {
		return func(text string) string {
			return before + strings.ReplaceAll(text, "\n", after+"\n"+before) + after + "\n"
		}
	}
	messes := map[string]func(string) string{
		"PowerShell": func(text string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.NewReplacer("\n", "\r\n", "±", "┬▒").Replace(text))
			return saved
		},
		"a forum post": func(text string) string {
			return "Here {are} my | numbers, \"as\": promised\n\n```\n" + text + "\n```\n\n| a | b |\n|--|--|\n| 1 | 2 |\n\nThanks, all"
		},
		"quoted":         eachLine("> > ", ""),
		"indented":       eachLine("    ", "  "),
		"coloured":       eachLine("\x1b]0;title\a\x1b[1;32m", "\x1b(B\x1b[m"),
		"a CI log":       eachLine("2026-03-01T10:15:00.1234567Z ", ""),
		"Docker Compose": eachLine("bench-1  | ", ""),
		"twice":          func(text string) string { return text + "\n" + text },
	}
	eachOutput(t, func(t *testing.T, data []byte, want *Import) {
		text, _, _ := files.Decode(data, nil)
		for name, mess := range messes {
			got, err := read([]byte(mess(string(text))))
			if err != nil {
				t.Errorf("%s: %.200v", name, err)
			} else if !slices.EqualFunc(got.drafts, want.Drafts, sameFigures) {
				t.Errorf("%s: %d runs with other figures than the %d of the clean file", name, len(got.drafts), len(want.Drafts))
			}
		}
	})
}

// statedFigures lists what the tool itself stated, with what qualifies it.
func statedFigures(imported *Import) (figures []string) {
	for _, draft := range imported.Drafts {
		for _, r := range draft.Run.Results {
			for _, m := range run.Metrics {
				if r.Value(m) > 0 && !r.IsDerived(m) {
					figures = append(figures, fmt.Sprint(m.Key(), " ", r.Statistic, " ", r.Value(m), " failed ", max(0, pointed(r.Failed))))
				}
			}
		}
	}
	return figures
}

func TestACutFileNeverGivesAWrongFigure(t *testing.T) {
	eachOutput(t, func(t *testing.T, data []byte, whole *Import) {
		all := statedFigures(whole)
		for end := len(data) - 1; end > 0; end -= 1 + len(data)/25 {
			cut, err := read(data[:end])
			if err != nil {
				continue
			}
			for _, figure := range statedFigures(&Import{Drafts: cut.drafts}) {
				if !slices.Contains(all, figure) {
					t.Fatalf("cut after %q: %s is not in the whole file", data[max(0, end-40):end], figure)
				}
			}
		}
	})
}

func TestACutFileSaysSo(t *testing.T) {
	for name, last := range map[string]string{
		"real/llama-bench.md": "9.1", "real/llama-bench.json": `"n_depth": 16`, "real/llama-bench.jsonl": `"n_depth": 16`, "real/llama-bench.csv": `"8","4"`,
		"real/llama-benchy.json": `"context_size": 64`, "real/llama-benchy.md": "tg8 @ d64", "real/guidellm.json": `"run_index":1`, "real/ollama-verbose.txt": "38.4",
		"real/ollama-chat.jsonl": `"done":false}`, "real/aiperf.csv": "Metric,Value", "real/llm-speed.json": `"ey`, "real/llama-batched-bench.txt": "207.2",
		"written/vllm-console.txt": "12.2", "written/mlx-lm.txt": "Averages", "written/sglang.jsonl": `"sharegpt", "request_rate"`,
	} {
		text := fixture(t, name)
		imported, err := Read([]byte(text[:strings.Index(text, last)+len(last)]))
		said := fmt.Sprint(err)
		if err == nil {
			said = strings.Join(imported.Warnings, " ")
		}
		if !strings.Contains(said, "cut off") {
			t.Errorf("%s: %.200s", name, said)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range fixtures(f) {
		if data := readFile(f, path); len(data) < 8<<10 {
			f.Add(data)
		}
	}
	f.Add([]byte("model;prompt_tokens;decode_tps;stddev\na;1.024;12,5;1\n"))
	unwritable := regexp.MustCompile(`^(value\.(range|type|ambiguous)|toml\.)`)
	f.Fuzz(func(t *testing.T, data []byte) {
		imported, err := Read(data)
		if err != nil {
			return
		}
		for _, draft := range imported.Drafts {
			if draft.Run.Evidence.Kind != run.Measured {
				continue
			}
			if problems := ReadEvidence(imported.Evidence).Judge(&draft.Run).Problems; problems != nil {
				t.Errorf("a run does not agree with its own evidence: %v", problems)
			}
			_, problems := run.Parse(run.Encode(&draft.Run))
			for _, p := range problems {
				if unwritable.MatchString(p.Rule) && regexp.MustCompile(`NaN|Inf`).MatchString(p.Message) {
					t.Errorf("a figure is not finite: %v", p)
				}
			}
		}
	})
}

// BenchmarkFiftyMegabytes reads the kinds of file that grow large.
func BenchmarkFiftyMegabytes(b *testing.B) {
	const size = 50 << 20
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	file := func(name string) string { return string(readFile(b, "testdata/"+name)) }
	for _, kind := range []struct {
		name string
		text func() string
	}{
		{"log", func() string {
			return fill("INFO 03-01 10:15:00 [loggers.py:118] Engine 000: Avg prompt throughput: 12.5 tokens/s | Running: 4 reqs | \x1b[32m{\"queued\": 0}\x1b[0m\r\n") + file("written/vllm-console.txt")
		}},
		{"tables", func() string { return fill(file("written/llama-bench-gpus.md")) }},
		{"blocks", func() string { return fill(file("written/vllm-console.txt")) }},
		{"stream", func() string {
			return fill(`{"model":"m","created_at":"2026-03-01T10:15:00Z","response":" word","done":false}`+"\n") + file("real/ollama-chat.jsonl")
		}},
		{"detailed", func() string {
			return `{"itls": [` + fill("[0.0123456789, 0.0234567891], ") + "[]], " + file("written/vllm.json")[1:]
		}},
	} {
		b.Run(kind.name, func(b *testing.B) {
			data := []byte(kind.text())
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func sameFigures(a, b *Draft) bool {
	return a.Run.Evidence.Kind == b.Run.Evidence.Kind && reflect.DeepEqual(a.Run.Results, b.Run.Results)
}
