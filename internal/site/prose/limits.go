package prose

import (
	"bytes"

	"speedsheet/internal/problem"
)

// Limits on one Markdown file. Size alone is not enough: the parser's time grows
// with the square of a line's length, and its memory with a table's columns
// times its rows.
const (
	MaxBytes     = 128 << 10
	MaxLines     = 3000
	MaxLineBytes = 4000
	MaxColumns   = 40
	MaxSlots     = 500 // figures and charts
)

func checkShape(source []byte) []problem.Problem {
	number, slots := 0, 0
	for line := range bytes.Lines(source) {
		number++
		slots += bytes.Count(line, []byte("{{"))
		past := func(limit int, things, remedy string) []problem.Problem {
			return []problem.Problem{problem.Errorf("limit.count", "", "it is over the limit of %d %s", limit, things).At(number).Hintf("%s", remedy)}
		}
		switch {
		case number > MaxLines:
			return past(MaxLines, "lines in a page", "split it into several pages")
		case slots > MaxSlots:
			return past(MaxSlots, "figures and charts in a page", "split it into several pages")
		case len(line) > MaxLineBytes:
			return past(MaxLineBytes, "bytes in a line", "break the line; the paragraph stays whole")
		case bytes.Count(line, []byte("|")) > MaxColumns+1:
			return past(MaxColumns, "columns in a table", "split the table")
		}
	}
	return nil
}
