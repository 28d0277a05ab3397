package tomlfile

import (
	"bytes"
	"strings"

	"speedsheet/internal/problem"
)

// Lines finds the line of a field. It scans on first use, since most files
// have nothing to report. It is not safe for concurrent use.
type Lines struct {
	data  []byte
	index *map[string]int
}

// LinesOf returns the lines of a document.
func LinesOf(data []byte) Lines {
	return Lines{data: bytes.TrimPrefix(data, byteOrderMark), index: new(map[string]int)}
}

// Of returns the line of a field such as result[2].decode_tps, or of the
// nearest table around it that the file has, or 1.
func (l Lines) Of(field string) int {
	if l.index == nil {
		return 0
	}
	if *l.index == nil {
		*l.index = map[string]int{}
		scan(l.data, *l.index)
	}
	for field != "" {
		if line, ok := (*l.index)[field]; ok {
			return line
		}
		field = field[:max(0, strings.LastIndexAny(field, ".["))]
	}
	return 1
}

// Place gives a line to each problem that has a field and no line, and returns them.
func (l Lines) Place(problems []problem.Problem) []problem.Problem {
	for i, p := range problems {
		if p.Line == 0 && p.Field != "" {
			problems[i].Line = l.Of(p.Field)
		}
	}
	return problems
}
