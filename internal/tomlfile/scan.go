package tomlfile

import (
	"bytes"
	"strconv"
	"strings"

	"speedsheet/internal/problem"
)

// Limits on any TOML file. Size alone is not enough: a few kilobytes of dotted
// keys or nested tables exhaust the parser's memory, which Go cannot recover from.
const (
	MaxBytes     = 512 << 10
	MaxDepth     = 8      // arrays and inline tables inside each other
	MaxKeyParts  = 8      // of a key, with those of the tables around it
	MaxKeyLength = 200    // bytes, likewise
	MaxItems     = 50_000 // key parts and array values
)

// scanner walks a document's structure without building it. It needs to agree
// with the parser only up to the parser's first error.
type scanner struct {
	data   []byte
	at     int
	line   int
	items  int
	open   []container
	header span           // of the current [table]
	last   span           // of the latest key
	table  string         // the current [table], as a field name
	arrays map[string]int // [[array]] to its length so far
	lines  map[string]int // nil unless lines are wanted
}

// span is the size of a key's whole path, which is what the parser stores for each key.
type span struct{ parts, bytes int }

type container struct {
	isTable bool
	path    span
	field   string
	length  int
}

// scan returns the first limit that the document passes, if any, and fills lines.
func scan(data []byte, lines map[string]int) *problem.Problem {
	s := scanner{data: data, line: 1, lines: lines}
	if lines != nil {
		s.arrays = map[string]int{}
	}
	wantKey, field := true, ""
	for s.at < len(data) {
		c := data[s.at]
		switch {
		case c == '\n':
			s.line++
			s.at++
			wantKey = wantKey || len(s.open) == 0
		case c == ' ' || c == '\t' || c == '\r':
			s.at++
		case c == '#':
			s.skipComment()
		case wantKey && c != '}':
			var p *problem.Problem
			if field, p = s.key(); p != nil {
				return p
			}
			wantKey = false
		case c == '"' || c == '\'':
			s.skipString()
		case c == '[' || c == '{':
			if s.enter(c == '{', field); len(s.open) > MaxDepth {
				return s.limit("limit.nesting", "arrays and tables nest more than %d deep", MaxDepth)
			}
			wantKey = c == '{'
		case c == ']' || c == '}':
			s.open = s.open[:max(0, len(s.open)-1)]
			s.at++
			wantKey = false
		case c == ',':
			s.items++
			s.at++
			wantKey = len(s.open) > 0 && s.open[len(s.open)-1].isTable
		default:
			s.at++
		}
		if s.items > MaxItems {
			return s.limit("limit.count", "the file holds more than %d keys and values", MaxItems)
		}
	}
	return nil
}

func (s *scanner) enter(isTable bool, field string) {
	if n := len(s.open); n > 0 && !s.open[n-1].isTable && s.lines != nil {
		parent := &s.open[n-1]
		parent.length++
		field = indexed(parent.field, parent.length)
		s.lines[field] = s.line
	}
	path := s.last
	if n := len(s.open); n > 0 && !s.open[n-1].isTable {
		path = s.open[n-1].path
	}
	s.open = append(s.open, container{isTable: isTable, path: path, field: field})
	s.at++
}

// key reads a table header, or a key up to its equals sign.
func (s *scanner) key() (field string, _ *problem.Problem) {
	brackets := 0
	for len(s.open) == 0 && brackets < 2 && s.at < len(s.data) && s.data[s.at] == '[' {
		brackets++
		s.at++
	}
	start, parts := s.at, 1
	for s.at < len(s.data) && !endsKey(s.data[s.at]) {
		switch s.data[s.at] {
		case '"', '\'':
			s.skipString()
		case '.':
			parts++
			// The parser lets a dotted key go on after a line break.
			for s.at++; s.at < len(s.data) && isSpace(s.data[s.at]); s.at++ {
				if s.data[s.at] == '\n' {
					s.line++
				}
			}
		default:
			s.at++
		}
	}
	key := bytes.TrimSpace(s.data[start:s.at])
	if p := s.measure(span{parts, len(key)}, brackets > 0); p != nil {
		return "", p
	}
	if s.lines != nil {
		field = s.record(string(key), brackets)
	}
	return field, nil
}

// measure adds a key to the path of the tables around it, and checks the whole.
func (s *scanner) measure(key span, isHeader bool) *problem.Problem {
	around := s.header
	if len(s.open) > 0 {
		around = s.open[len(s.open)-1].path
	} else if isHeader {
		around, s.header = span{}, key
	}
	s.items += key.parts
	s.last = span{around.parts + key.parts, around.bytes + key.bytes}
	var p *problem.Problem
	switch {
	case s.last.parts > MaxKeyParts:
		p = s.limit("limit.key", "a key is nested more than %d dotted parts or tables deep", MaxKeyParts)
	case s.last.bytes > MaxKeyLength:
		p = s.limit("limit.key", "a key, with its tables' names, is longer than %d bytes", MaxKeyLength)
	default:
		return nil
	}
	if s.at == len(s.data) || s.data[s.at] == '\n' {
		p.Hint = "this line has no equals sign; write key = value, or start a comment with #"
	}
	return p
}

func endsKey(c byte) bool { return c == '=' || c == ']' || c == '\n' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// record notes the line of a key or header and returns its field name.
func (s *scanner) record(key string, brackets int) (field string) {
	switch {
	case len(s.open) > 0:
		field = s.open[len(s.open)-1].field
	case brackets == 0:
		field = s.table
	}
	parts := strings.Split(key, ".")
	for i, part := range parts {
		field = child(field, strings.Trim(part, " \t\"'"))
		if brackets == 2 && i == len(parts)-1 {
			s.arrays[field]++
		}
		if _, seen := s.lines[field]; !seen {
			s.lines[field] = s.line
		}
		if n := s.arrays[field]; n > 0 {
			field = indexed(field, n)
		}
	}
	if _, seen := s.lines[field]; !seen {
		s.lines[field] = s.line
	}
	if brackets > 0 {
		s.table = field
	}
	return field
}

func (s *scanner) skipComment() {
	for s.at < len(s.data) && s.data[s.at] != '\n' && s.data[s.at] != '\r' {
		s.at++
	}
}

func (s *scanner) skipString() {
	quote := s.data[s.at]
	triple := []byte{quote, quote, quote}
	multiline := bytes.HasPrefix(s.data[s.at:], triple)
	if s.at++; multiline {
		s.at += 2
	}
	for ; s.at < len(s.data); s.at++ {
		switch c := s.data[s.at]; {
		case c == '\n' && !multiline:
			return
		case c == '\n':
			s.line++
		case c == '\\' && quote == '"' && s.at+1 < len(s.data) && s.data[s.at+1] != '\n':
			s.at++
		case c == quote && !multiline:
			s.at++
			return
		case c == quote && bytes.HasPrefix(s.data[s.at:], triple):
			for s.at < len(s.data) && s.data[s.at] == quote {
				s.at++
			}
			return
		}
	}
}

func (s *scanner) limit(rule, format string, limit int) *problem.Problem {
	p := problem.Errorf(rule, "", format+", which is the limit", limit).
		Hintf("simplify or split the file; ordinary files are far below the limit").At(s.line)
	return &p
}

func child(parent, key string) string {
	if parent == "" {
		return key
	}
	return parent + "." + key
}

func indexed(field string, position int) string {
	return field + "[" + strconv.Itoa(position) + "]"
}
