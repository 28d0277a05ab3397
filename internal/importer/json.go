package importer

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"time"

	"speedsheet/internal/tomlfile"
)

// The tools' JSON is read here, not by encoding/json: it stands among log
// lines, holds Python's bare Infinity and NaN, may stop anywhere, and may be
// tens of megabytes of which a few values are wanted.

const (
	maxDepth   = 64
	maxMembers = 20_000
)

// value is the text of a JSON value. An absent one is empty.
type value struct {
	raw string
	at  int
}

type member struct {
	key string
	value
}

// object is a JSON object, split one level deep.
type object struct {
	value
	members []member
	cut     bool // it does not close; its last member may be a part of a list
}

// object splits the object at the start of v. Any other value has no members.
func (v value) object() object {
	if !strings.HasPrefix(v.raw, "{") {
		return object{}
	}
	likely, _, _ := strings.Cut(v.raw[:min(len(v.raw), 1500)], "}")
	o := object{value: v, members: make([]member, 0, min(64, 1+strings.Count(likely, ",")))}
	end, whole := walk(v.raw, 0, 0, func(key string, from, to int, whole bool) bool {
		if len(o.members) < maxMembers && (whole || v.raw[from] == '[') {
			o.members = append(o.members, member{value{raw: key}.text(), value{v.raw[from:to], v.at + from}})
		}
		return true
	})
	o.raw, o.cut = v.raw[:end], !whole
	return o
}

// items yields the whole items of a list.
func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		if strings.HasPrefix(v.raw, "[") {
			walk(v.raw, 0, 0, func(_ string, from, to int, whole bool) bool {
				return whole && yield(value{v.raw[from:to], v.at + from})
			})
		}
	}
}

// walk passes the object or list that starts at text[at], and shows each of
// its values to visit, if that is not nil.
func walk(text string, at, depth int, visit func(key string, from, to int, whole bool) bool) (end int, whole bool) {
	closer := text[at] + 2 // in ASCII, } and ] stand two after { and [
	for at = skipSpace(text, at+1); at < len(text) && text[at] != closer; {
		key := ""
		if closer == '}' {
			if text[at] != '"' {
				return at, false
			}
			end, whole := skipString(text, at)
			key, at = text[at:end], skipSpace(text, end)
			if !whole || !strings.HasPrefix(text[at:], ":") {
				return end, false
			}
			at = skipSpace(text, at+1)
		}
		end, whole := skipValue(text, at, depth+1)
		if visit != nil && end > at && !visit(key, at, end, whole) || !whole {
			return end, false
		}
		if at = skipSpace(text, end); strings.HasPrefix(text[at:], ",") {
			at = skipSpace(text, at+1)
		} else if at < len(text) && text[at] != closer {
			return at, false
		}
	}
	return min(at+1, len(text)), at < len(text)
}

func skipValue(text string, at, depth int) (end int, whole bool) {
	switch {
	case at == len(text) || depth > maxDepth:
		return at, false
	case text[at] == '{' || text[at] == '[':
		return walk(text, at, depth, nil)
	case text[at] == '"':
		return skipString(text, at)
	}
	for end = at; end < len(text) && isWordByte(text[end]); {
		end++
	}
	return end, end > at && end < len(text)
}

func isWordByte(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' || b == '.' || b == '-' || b == '+'
}

func skipString(text string, at int) (end int, whole bool) {
	for at++; at < len(text) && text[at] != '\n'; at++ {
		switch text[at] {
		case '"':
			return at + 1, true
		case '\\':
			at++
		}
	}
	return min(at, len(text)), false
}

func skipSpace(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t') {
		at++
	}
	return at
}

// get returns the value under a path of keys.
func (o object) get(key string, deeper ...string) value {
	for i := range o.members {
		switch m := &o.members[len(o.members)-1-i]; { // of two equal keys the last holds, as in Python
		case m.key != key:
		case len(deeper) > 0:
			return m.object().get(deeper[0], deeper[1:]...)
		default:
			return m.value
		}
	}
	return value{}
}

// first returns the first of the keys' values that is stated.
func (o object) first(keys ...string) value {
	for _, key := range keys {
		if v := o.get(key); v.isStated() {
			return v
		}
	}
	return value{}
}

// has reports whether the object has all the keys.
func (o object) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return o.get(key).raw == "" })
}

func (v value) spans() []span { return []span{{v.at, v.at + len(v.raw)}} }

func (v value) isStated() bool { return v.raw != "" && v.raw != "null" }

// text returns a string's content, or a number or truth value as written.
func (v value) text() string {
	switch {
	case !v.isStated() || v.raw[0] == '{' || v.raw[0] == '[':
		return ""
	case v.raw[0] != '"':
		return v.raw
	}
	text := strings.TrimSuffix(v.raw[1:], `"`)
	if strings.Contains(text, `\`) {
		_ = json.Unmarshal([]byte(v.raw), &text) // llama-bench has printed Windows paths unescaped; they stay as written
	}
	return text
}

// or returns a finite number, quoted or not, or else absent.
func (v value) or(absent float64) float64 { return numberOr(v.text(), absent) }

func (v value) number() float64 { return v.or(0) }

func (v value) count() int { return count(v.number()) }

func (v value) isTrue() bool { return strings.EqualFold(v.text(), "true") }

// length counts a list's items.
func (v value) length() (n int) {
	for range v.items() {
		n++
	}
	return n
}

// head returns a list's first item, or else v itself.
func (v value) head() value {
	for item := range v.items() {
		return item
	}
	return v
}

// date reads a timestamp, or seconds since 1970 as a day in UTC.
func (v value) date() tomlfile.Date {
	if seconds := v.number(); 1e9 < seconds && seconds < 4e9 {
		return tomlfile.DateOf(time.Unix(int64(seconds), 0).UTC())
	}
	return dateIn(v.text())
}
