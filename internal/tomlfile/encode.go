package tomlfile

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Encode writes the struct that source points to, in its fields' order,
// leaving out what is absent. The parser's own encoder can't tell absent from
// zero in the way that Decode does.
func Encode(source any) []byte {
	return appendTable(nil, "", reflect.ValueOf(source).Elem())
}

func appendTable(out []byte, name string, table reflect.Value) []byte {
	var nested []member
	for _, m := range schemaOf(table.Type()).members {
		switch value := table.Field(m.index); {
		case m.isAbsent(value):
		case value.Kind() == reflect.Struct || value.Kind() == reflect.Map || isTableList(value.Type()):
			nested = append(nested, m)
		default:
			out = append(appendValue(append(out, m.key+" = "...), value, false), '\n')
		}
	}
	for _, m := range nested {
		switch value, name := table.Field(m.index), child(name, m.key); value.Kind() {
		case reflect.Struct:
			out = appendTable(append(out, "\n["+name+"]\n"...), name, value)
		case reflect.Map:
			out = append(out, "\n["+name+"]\n"...)
			texts := value.Interface().(map[string]string)
			for _, key := range slices.Sorted(maps.Keys(texts)) {
				out = append(AppendQuoted(append(appendKey(out, key), " = "...), texts[key]), '\n')
			}
		default:
			for i := range value.Len() {
				out = appendTable(append(out, "\n[["+name+"]]\n"...), name, value.Index(i))
			}
		}
	}
	return out
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func appendKey(out []byte, key string) []byte {
	if bareKey.MatchString(key) {
		return append(out, key...)
	}
	return AppendQuoted(out, key)
}

// AppendJSON appends the struct that source points to as a JSON object under
// its TOML names. A table with nothing stated is an empty object.
func AppendJSON(out []byte, source any) []byte {
	return appendValue(out, reflect.ValueOf(source), true)
}

func appendObject(out []byte, table reflect.Value) []byte {
	out = append(out, '{')
	for _, m := range schemaOf(table.Type()).members {
		if value := table.Field(m.index); value.Kind() == reflect.Struct || !m.isAbsent(value) {
			out = append(append(append(separate(out), '"'), m.key...), '"', ':')
			out = appendValue(out, value, true)
		}
	}
	return append(out, '}')
}

// separate adds a comma unless an object or array has just opened.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

func appendValue(out []byte, value reflect.Value, asJSON bool) []byte {
	switch value.Kind() {
	case reflect.Pointer:
		return appendValue(out, value.Elem(), asJSON)
	case reflect.Struct:
		return appendObject(out, value)
	case reflect.Map:
		out = append(out, '{')
		texts := value.Interface().(map[string]string)
		for _, key := range slices.Sorted(maps.Keys(texts)) {
			out = AppendQuoted(append(AppendQuoted(separate(out), key), ':'), texts[key])
		}
		return append(out, '}')
	case reflect.Slice:
		out = append(out, '[')
		for i := range value.Len() {
			if out = separate(out); i > 0 && !asJSON {
				out = append(out, ' ')
			}
			out = appendValue(out, value.Index(i), asJSON)
		}
		return append(out, ']')
	case reflect.String:
		if value.Type() == dateType && !asJSON {
			return append(out, value.String()...)
		}
		return AppendQuoted(out, value.String())
	case reflect.Bool:
		return strconv.AppendBool(out, value.Bool())
	case reflect.Float64:
		return appendFloat(out, value.Float(), asJSON)
	default:
		return strconv.AppendInt(out, value.Int(), 10)
	}
}

func appendFloat(out []byte, number float64, asJSON bool) []byte {
	switch finite := !math.IsNaN(number) && !math.IsInf(number, 0); {
	case !finite && asJSON:
		return append(out, "null"...)
	case !finite || math.Abs(number) > MaxNumber:
		return append(out, strings.ToLower(strconv.FormatFloat(number, 'e', -1, 64))...)
	}
	return strconv.AppendFloat(out, number, 'f', -1, 64)
}

// AppendQuoted appends text as a string that TOML and JSON read alike.
func AppendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r < ' ' || (r >= 0x7f && r < 0xa0):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
