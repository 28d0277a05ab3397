// Package tomlfile reads and writes the project's TOML files by their structs'
// toml tags. It is the only importer of the TOML parser. Keys are exact, values
// are read as people type them, nothing ambiguous is guessed, and every problem
// of a file is reported with its line.
//
// A field is a string, Date, int, float64, a pointer to a bool or number, a
// []string, a map[string]string, a struct or a slice of structs. Numbers are
// positive; 0 is allowed behind a pointer or with the tag option "zero" or
// "unset". The option "long" allows text of several lines.
package tomlfile

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"speedsheet/internal/problem"
)

var byteOrderMark = []byte("\uFEFF")

// Decode fills the struct that target points to, as far as it can.
func Decode(data []byte, target any) (Lines, []problem.Problem) {
	lines := LinesOf(data)
	table, unreadable := parse(lines.data)
	if unreadable != nil {
		return lines, []problem.Problem{*unreadable}
	}
	var d decoder
	d.table("", table, reflect.ValueOf(target).Elem())
	return lines, Sorted(lines.Place(d.problems))
}

// Unreadable reports whether Decode's problems mean that nothing was read.
func Unreadable(problems []problem.Problem) bool {
	return len(problems) == 1 && problems[0].Field == "" && problems[0].Severity == problem.Error
}

// Sorted puts problems in the order of their lines, and returns them.
func Sorted(problems []problem.Problem) []problem.Problem {
	slices.SortStableFunc(problems, func(a, b problem.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}

func parse(data []byte) (map[string]any, *problem.Problem) {
	if len(data) > MaxBytes {
		return nil, new(problem.Errorf("limit.size", "", "the file is larger than %d KiB, which is the limit", MaxBytes>>10).Hintf("split it"))
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, new(encodingProblem(data))
	}
	// The parser skips a byte order mark itself, and the scan must see what it sees.
	data = bytes.TrimLeft(data, string(byteOrderMark))
	if p := scan(data, nil); p != nil {
		return nil, p
	}
	// Decoding into a struct would match keys without regard to case.
	var document any
	if _, err := toml.Decode(string(data), &document); err != nil {
		return nil, new(syntaxProblem(data, err))
	}
	table, _ := document.(map[string]any)
	return table, nil
}

// maxUnknownKeys bounds the report on a file that is something else entirely.
const maxUnknownKeys = 100

type decoder struct {
	problems    []problem.Problem
	unknownKeys int
}

func (d *decoder) table(field string, table map[string]any, target reflect.Value) {
	s, known := schemaOf(target.Type()), 0
	for _, m := range s.members {
		value := target.Field(m.index)
		if m.unset {
			value.SetFloat(-1)
		}
		if raw, ok := table[m.key]; ok {
			known++
			d.member(field, m, raw, value)
		}
	}
	if known == len(table) {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(s.keys, key) && d.unknownKeys < maxUnknownKeys {
			d.unknownKeys++
			d.problems = append(d.problems, unknownKey(field, key, s))
		}
	}
}

func (d *decoder) member(parent string, m member, raw any, target reflect.Value) {
	switch {
	case target.Kind() == reflect.Struct:
		if table, ok := raw.(map[string]any); ok {
			d.table(child(parent, m.key), table, target)
		} else {
			d.wrongShape(parent, m.key, "one table", "[%s]")
		}
	case isTableList(target.Type()):
		d.tableList(parent, m.key, raw, target)
	case target.Kind() == reflect.Map:
		d.textMap(parent, m.key, raw, target)
	default:
		if p := setValue(m, raw, target); p != nil {
			p.Field = child(parent, m.key)
			d.problems = append(d.problems, *p)
		}
	}
}

func (d *decoder) tableList(parent, key string, raw any, target reflect.Value) {
	tables, ok := raw.([]map[string]any)
	if inline, isArray := raw.([]any); isArray {
		ok = true
		for _, item := range inline {
			table, isTable := item.(map[string]any)
			tables, ok = append(tables, table), ok && isTable
		}
	}
	if !ok {
		d.wrongShape(parent, key, "a list of tables", "[[%s]]")
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(tables), len(tables)))
	for i, table := range tables {
		d.table(indexed(child(parent, key), i+1), table, target.Index(i))
	}
}

func (d *decoder) textMap(parent, key string, raw any, target reflect.Value) {
	table, ok := raw.(map[string]any)
	if !ok {
		d.wrongShape(parent, key, "one table", "[%s]")
		return
	}
	if len(table) > MaxEntries {
		d.problems = append(d.problems, problem.Errorf("limit.count", child(parent, key), "the table has more than %d keys, which is the limit", MaxEntries).Hintf("keep the ones that matter"))
		return
	}
	texts := make(map[string]string, len(table))
	for _, name := range slices.Sorted(maps.Keys(table)) {
		text, p := toText(looseText(table[name]), false)
		if p != nil {
			p.Field = child(child(parent, key), name)
			d.problems = append(d.problems, *p)
		} else if text != "" {
			texts[Clean(name, false)] = text
		}
	}
	target.Set(reflect.ValueOf(texts))
}

func (d *decoder) wrongShape(parent, key, shape, header string) {
	field := child(parent, key)
	d.problems = append(d.problems, problem.Errorf("value.type", field, "must be %s", shape).
		Hintf("start it with the line "+header, field))
}

func unknownKey(parent, key string, s *schema) problem.Problem {
	p := problem.Errorf("key.unknown", child(parent, key), "unknown key %q", key)
	if near := problem.Near(key, s.keys, 1); len(near) > 0 {
		return p.Hintf("did you mean %q? Keys are exact, and lower case", near[0])
	}
	return p.Hintf("remove it, or move it to its own table; the keys here are %s", strings.Join(s.keys, ", "))
}
