package tomlfile

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"speedsheet/internal/problem"
)

// Field is one stated value, as text.
type Field struct {
	Key  string // dotted, such as model.name
	Text string
}

// Stated lists the values that the struct at source states, in its fields'
// order. Lists of tables are left out.
func Stated(source any) []Field {
	return appendStated(nil, "", reflect.ValueOf(source).Elem())
}

func appendStated(fields []Field, parent string, table reflect.Value) []Field {
	for _, m := range schemaOf(table.Type()).members {
		value := table.Field(m.index)
		if m.isAbsent(value) || isTableList(value.Type()) {
			continue
		}
		switch key := child(parent, m.key); value.Kind() {
		case reflect.Struct:
			fields = appendStated(fields, key, value)
		case reflect.Map:
			texts := value.Interface().(map[string]string)
			for _, name := range slices.Sorted(maps.Keys(texts)) {
				fields = append(fields, Field{child(key, name), texts[name]})
			}
		case reflect.Slice:
			fields = append(fields, Field{key, strings.Join(value.Interface().([]string), ", ")})
		case reflect.String:
			fields = append(fields, Field{key, value.String()})
		default:
			fields = append(fields, Field{key, string(appendValue(nil, value, false))})
		}
	}
	return fields
}

// Keys lists every dotted key that the struct at source can hold.
func Keys(source any) []string { return appendKeys(nil, "", reflect.TypeOf(source).Elem()) }

func appendKeys(keys []string, parent string, table reflect.Type) []string {
	for _, m := range schemaOf(table).members {
		switch t, key := table.Field(m.index).Type, child(parent, m.key); {
		case t.Kind() == reflect.Struct:
			keys = appendKeys(keys, key, t)
		case isTableList(t):
			keys = appendKeys(keys, key, t.Elem())
		default:
			keys = append(keys, key)
		}
	}
	return keys
}

// Set reads text as the value of a dotted key, as Decode would. A key inside a
// list of tables is set in each of them.
func Set(target any, key, text string) *problem.Problem {
	found, invalid := set(reflect.ValueOf(target).Elem(), key, text)
	if invalid != nil {
		invalid.Field = key
	}
	if found {
		return invalid
	}
	keys := Keys(target)
	unknown := problem.Errorf("key.unknown", key, "unknown key")
	if near := problem.Near(key, keys, 1); len(near) > 0 {
		return new(unknown.Hintf("did you mean %s?", near[0]))
	}
	return new(unknown.Hintf("the keys are %s", strings.Join(keys, ", ")))
}

func set(table reflect.Value, key, text string) (found bool, p *problem.Problem) {
	first, rest, dotted := strings.Cut(key, ".")
	s := schemaOf(table.Type())
	at := slices.Index(s.keys, first)
	if at < 0 {
		return false, nil
	}
	switch m, value := s.members[at], table.Field(s.members[at].index); {
	case value.Kind() == reflect.Struct:
		return set(value, rest, text)
	case isTableList(value.Type()):
		found, p = set(reflect.New(value.Type().Elem()).Elem(), rest, text)
		for i := range value.Len() {
			set(value.Index(i), rest, text)
		}
		return found, p
	case value.Kind() == reflect.Map && rest != "":
		// A copy, since drafts made from one another may share the map.
		texts := map[string]string{}
		maps.Copy(texts, value.Interface().(map[string]string))
		texts[rest], p = toText(text, false)
		value.Set(reflect.ValueOf(texts))
		return true, p
	case dotted || value.Kind() == reflect.Map:
		return false, nil
	default:
		return true, setValue(m, text, value)
	}
}

// Locate returns the index of a dotted key in a struct, for FieldByIndex, and
// whether 0 is a value there. It panics on a key that the struct lacks.
func Locate(table reflect.Type, key string) (index []int, zero bool) {
	for part := range strings.SplitSeq(key, ".") {
		s := schemaOf(table)
		at := slices.Index(s.keys, part)
		if at < 0 {
			panic("no such key: " + key)
		}
		m := s.members[at]
		index, zero, table = append(index, m.index), m.zero, table.Field(m.index).Type
	}
	return index, zero
}
