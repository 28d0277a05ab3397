// Package correction is the format of the signed note that withdraws a run. As
// with runs, a signed note can never be rewritten, so its keys never change.
// No note reads as a run and no run as a note, so one's signature can't be
// passed off as the other's. The withdraw command writes notes; audit judges them.
package correction

import (
	"slices"
	"strings"

	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

// Format is the newest note format that this program reads and writes.
const Format = 1

// Dir is the folder, inside a signer's own, that holds the signer's notes.
const Dir = "corrections"

// Note withdraws one run. It names runs by the whole SHA-256 of their files,
// since an id is short enough for somebody to make a second file that has it.
type Note struct {
	Format       int           `toml:"format"`
	Signer       string        `toml:"signer"`
	Date         tomlfile.Date `toml:"date"`
	Withdraws    string        `toml:"withdraws"`
	SupersededBy string        `toml:"superseded_by"` // optional
	Reason       string        `toml:"reason,long"`
}

// Encode writes a note.
func Encode(n *Note) []byte { return tomlfile.Encode(n) }

// Parse reads a note. It returns nil if the problems refuse it.
func Parse(data []byte) (*Note, []problem.Problem) {
	n := &Note{}
	lines, problems := tomlfile.Decode(data, n)
	if tomlfile.Unreadable(problems) {
		return nil, problems
	}
	if n.Format > Format {
		return nil, lines.Place([]problem.Problem{problem.Errorf("format.version", "format",
			"the note has format %d, and this program reads formats up to %d", n.Format, Format).Hintf("upgrade speedsheet")})
	}
	n.Signer, n.Withdraws, n.SupersededBy = strings.ToLower(n.Signer), strings.ToLower(n.Withdraws), strings.ToLower(n.SupersededBy)

	refuse := func(wrong bool, field, message string) {
		if wrong && !slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.Field == field }) {
			problems = append(problems, problem.Errorf("correction.format", field, "%s", message).Hintf("'speedsheet withdraw' writes a whole note"))
		}
	}
	const missing, notDigest = "required, but missing, blank or a placeholder", "must be the SHA-256 of a run's file, all 64 hex digits"
	refuse(n.Format == 0, "format", missing)
	refuse(n.Signer == "", "signer", missing)
	refuse(n.Date == "", "date", missing)
	refuse(tomlfile.IsPlaceholder(n.Reason), "reason", missing)
	refuse(!isDigest(n.Withdraws), "withdraws", notDigest)
	refuse(n.SupersededBy != "" && !isDigest(n.SupersededBy), "superseded_by", notDigest)
	refuse(n.SupersededBy != "" && n.SupersededBy == n.Withdraws, "superseded_by", "a run cannot supersede itself")
	if problems = tomlfile.Sorted(lines.Place(problems)); problem.Refused(problems) {
		return nil, problems
	}
	return n, problems
}

func isDigest(text string) bool {
	return len(text) == 64 && strings.Trim(text, "0123456789abcdef") == ""
}
