package catalog

import (
	"slices"
	"strconv"
	"strings"
)

// searchWord parts a name into runs of letters and numbers. A short prefix and a
// unit stay with their number, as in M4 and 27B.
var searchWord = pattern("searchWord", `\b[a-z]{1,2}\d+(?:\.\d+)?(?:[a-z]\b)?|\d+(?:\.\d+)?(?:x\d+)?(?:gb\b|[a-z]\b)?|[a-z\x80-\xff]+|[^\x00-\xff]+`)

const wholeMark = "\x00"

// Whole marks a name that only its full text finds, so that "llama" is not
// llama.cpp. An id of six or more hex digits may be cut short.
func Whole(name string) string { return wholeMark + plainKey(name) }

// Holding returns a test of whether some names hold every word of a text. A word
// may be unfinished, but a number may not: "2" is no "27B".
func Holding(text string) func(names []string) bool {
	known := map[string][]string{}
	split := func(name string) []string {
		if known[name] == nil {
			known[name] = searchWord.FindAllString(strings.ToLower(name), -1)
		}
		return known[name]
	}
	holds := func(names []string, word string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return !strings.HasPrefix(name, wholeMark) && slices.ContainsFunc(split(name), func(own string) bool {
				return own == word || strings.HasPrefix(own, word+".") || len(word) > 1 && !hasDigit(word) && strings.HasPrefix(own, word)
			})
		})
	}
	return func(names []string) bool {
		for typed := range strings.FieldsSeq(text) {
			whole := Whole(typed)
			isID := len(typed) >= 6 && strings.Trim(strings.ToLower(typed), "0123456789abcdef") == ""
			if slices.ContainsFunc(names, func(name string) bool { return name == whole || isID && strings.HasPrefix(name, whole) }) {
				continue
			}
			if parts := split(typed); len(parts) == 0 || slices.ContainsFunc(parts, func(word string) bool { return !holds(names, word) }) {
				return false
			}
		}
		return true
	}
}

// SearchNames returns the texts that find the device, which may be nil.
func (d *Device) SearchNames() []string {
	if d == nil {
		return nil
	}
	names := slices.Concat([]string{d.ID, d.Name, d.Vendor, d.Family, d.Form}, d.SoldIn)
	for _, gb := range d.Sizes() {
		names = append(names, strconv.FormatFloat(gb, 'f', -1, 64)+"gb")
	}
	return names
}

// SearchNames returns the texts that find the model, which may be nil.
func (m *Model) SearchNames() []string {
	if m == nil {
		return nil
	}
	return []string{m.ID, m.Name, m.Use, map[bool]string{true: "moe", false: "dense"}[m.IsMoE()]}
}
