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
	MaxDepth     = 8 // arrays and inline tables inside each other
	MaxKeyParts  = 8
	MaxKeyLength = 128 // bytes of a whole dotted key
	MaxItems     = 50_000
)

// scanner walks a document's structure without building it. It needs to agree
// with the parser only up to the parser's first error.
type scanner struct {
	data   []byte
	at     int
	line   int
	items  int
	open   []container
	table  string         // the current [table], as a field name
	arrays map[string]int // [[array]] to its length so far
	lines  map[string]int // nil unless lines are wanted
}

type container struct {
	isTable bool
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
	s.open = append(s.open, container{isTable: isTable, field: field})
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
	s.items++
	if s.at < len(s.data) && s.data[s.at] != '\n' {
		switch {
		case parts > MaxKeyParts:
			return "", s.limit("limit.key", "a key has more than %d dotted parts", MaxKeyParts)
		case len(key) > MaxKeyLength:
			return "", s.limit("limit.key", "a key is longer than %d bytes", MaxKeyLength)
		}
	} else if parts > MaxKeyParts || len(key) > MaxKeyLength {
		p := problem.Errorf("toml.syntax", "", "this line is not a key with a value, and passes the limit of %d bytes and %d dotted parts for a key", MaxKeyLength, MaxKeyParts).
			Hintf("write key = value, or start a comment with #").At(s.line)
		return "", &p
	}
	if s.lines != nil {
		field = s.record(string(key), brackets)
	}
	return field, nil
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
