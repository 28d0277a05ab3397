package correction

import (
	"strings"
	"testing"

	"speedsheet/internal/problem"
	"speedsheet/internal/run"
)

// frozen is a format-1 note. Signed notes never change, so neither may this.
const frozen = `format = 1
signer = "example-lab"
date = 2026-02-01
withdraws = "3f2a9c01b7de3f2a9c01b7de3f2a9c01b7de3f2a9c01b7de3f2a9c01b7de3f2a"
superseded_by = "91c07e55a2b491c07e55a2b491c07e55a2b491c07e55a2b491c07e55a2b491c0"
reason = "The card was power-limited."
`

func TestFrozenNoteReadsAndWritesBack(t *testing.T) {
	for _, text := range []string{frozen, "\ufeff" + strings.NewReplacer("\n", "\r\n", "3f2a9c", "3F2A9C", "2026-02-01", `"2026-02-01"`).Replace(frozen)} {
		note, problems := Parse([]byte(text))
		if note == nil || len(problems) > 0 || string(Encode(note)) != frozen {
			t.Errorf("got %+v, %v", note, problems)
		}
	}
}

func TestNoteFaults(t *testing.T) {
	for _, c := range []struct{ old, new, field string }{
		{"format = 1", "format = 2\nmore = 1", "format"},
		{"The card was power-limited.", "TODO", "reason"},
		{"date = 2026-02-01", "", "date"},
		{`de3f2a"`, `"`, "withdraws"},
		{"superseded_by", "superseded-by", "superseded-by"},
		{strings.Repeat("91c07e55a2b4", 6)[:64], strings.Repeat("3f2a9c01b7de", 6)[:64], "superseded_by"},
	} {
		note, problems := Parse([]byte(strings.Replace(frozen, c.old, c.new, 1)))
		if note != nil || len(problems) != 1 || problems[0].Field != c.field || problems[0].Line == 0 {
			t.Errorf("with %q: got %+v", c.new, problems)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(frozen))
	f.Fuzz(func(t *testing.T, data []byte) {
		note, problems := Parse(data)
		if (note == nil) != problem.Refused(problems) {
			t.Fatalf("note %v with problems %v", note, problems)
		}
		if _, asRun := run.Parse(data); note != nil && !problem.Refused(asRun) {
			t.Error("a note also reads as a run")
		}
	})
}
