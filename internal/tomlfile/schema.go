package tomlfile

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// member is one tagged field of a struct.
type member struct {
	key   string
	index int
	long  bool // text that may have several lines
	zero  bool // a number for which 0 is a value
	unset bool // like zero, and -1 when the file omits it
}

type schema struct {
	members []member
	keys    []string
}

var schemas sync.Map // reflect.Type to *schema

func schemaOf(t reflect.Type) *schema {
	if known, ok := schemas.Load(t); ok {
		return known.(*schema)
	}
	s := &schema{}
	for i := range t.NumField() {
		options := strings.Split(t.Field(i).Tag.Get("toml"), ",")
		if options[0] == "" || options[0] == "-" {
			continue
		}
		unset := slices.Contains(options[1:], "unset")
		s.members = append(s.members, member{
			key: options[0], index: i, unset: unset,
			long: slices.Contains(options[1:], "long"),
			zero: unset || slices.Contains(options[1:], "zero"),
		})
		s.keys = append(s.keys, options[0])
	}
	schemas.Store(t, s)
	return s
}

// isAbsent reports whether a file would leave the member out.
func (m member) isAbsent(value reflect.Value) bool {
	switch {
	case m.unset:
		return value.Float() < 0
	case m.zero:
		return false
	case value.Kind() == reflect.Slice || value.Kind() == reflect.Map:
		return value.Len() == 0
	}
	return value.IsZero()
}

func isTableList(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct
}
