package catalog

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"speedsheet/internal/problem"
)

const (
	mostNear       = 5
	mostCandidates = 12
	longestName    = 300
	longestStem    = 10 // words
)

// NearDevices returns the ids of the devices that an unknown name may mean.
func (c *Catalog) NearDevices(name string) (ids []string) {
	for _, d := range c.MachineOfRun(name).Candidates {
		ids = append(ids, d.ID)
	}
	return ids
}

// NearModels returns the ids of the models that an unknown name may mean.
func (c *Catalog) NearModels(name string) (ids []string) {
	found := c.FindModel(name)
	for _, m := range found.Candidates[:min(len(found.Candidates), mostNear)] {
		ids = append(ids, m.ID)
	}
	return ids
}

// NearQuantizations returns the ids of the quantizations that an unknown name may mean.
func (c *Catalog) NearQuantizations(name string) []string {
	return c.quantizations.near(plainKey(name))
}

func baseName(name string) string { return name[strings.LastIndexAny(name, `/\`)+1:] }

func plainKey(name string) string { return join(words(name)) }

func deviceKey(name string) string {
	if strings.Contains(name, "(") {
		name = driverSuffix.ReplaceAllString(strings.ToLower(name), "")
	}
	return join(slices.DeleteFunc(words(name), func(word string) bool { return slices.Contains(brandWords, word) }))
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// join drops the breaks between words, except between two digits, where one
// tells Qwen3-1.7B from Qwen3-17B.
func join(words []string) string {
	isDigit := func(b byte) bool { return b >= '0' && b <= '9' }
	var key []byte
	for _, word := range words {
		if len(key) > 0 && isDigit(key[len(key)-1]) && isDigit(word[0]) {
			key = append(key, '.')
		}
		key = append(key, word...)
	}
	return string(key)
}

// index finds entries by the keys of their names.
type index[T any] struct {
	entries map[string]*T
	ids     map[string]string
	keys    []string // in file order
}

func (x *index[T]) find(key string) *T { return x.entries[key] }

// add returns the id of another entry that already has the key, if one does.
func (x *index[T]) add(key, id string, entry *T) (rival string) {
	if x.entries == nil {
		x.entries, x.ids = map[string]*T{}, map[string]string{}
	}
	switch holder := x.entries[key]; {
	case key == "" || holder == entry:
	case holder != nil:
		return x.ids[key]
	default:
		x.entries[key], x.ids[key], x.keys = entry, id, append(x.keys, key)
	}
	return ""
}

// near prefers the entries whose names go on from key, as the two M4 Max
// chips do from "M4 Max", to those a few slips away.
func (x *index[T]) near(key string) []string {
	var keys, ids []string
	for _, longer := range x.keys {
		if len(key) >= 2 && strings.HasPrefix(longer, key) {
			keys = append(keys, longer)
		}
	}
	if keys == nil {
		keys = problem.Near(key, x.keys, 3*mostNear)
	}
	for _, near := range keys {
		if id := x.ids[near]; len(ids) < mostNear && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// slips returns the entries that key is the start of, or one slip away from.
func (x *index[T]) slips(key string) (entries []*T) {
	for _, known := range x.keys {
		if len(key) >= 3 && (strings.HasPrefix(known, key) || problem.Slip(key, []string{known}) != "") {
			entries = append(entries, x.entries[known])
		}
	}
	entries = distinct(entries)
	return entries[:min(len(entries), mostNear)]
}

func hasDigit(word string) bool { return strings.ContainsAny(word, "0123456789") }

// leadingNumber returns the number that a word starts with, or 0.
func leadingNumber(word string) float64 {
	number, _ := strconv.ParseFloat(word[:len(word)-len(strings.TrimLeft(word, "0123456789."))], 64)
	return number
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}

func distinct[T comparable](list []T) (kept []T) {
	seen := map[T]bool{}
	for _, item := range list {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}

// narrowed applies each test in turn, unless it would leave nothing.
func narrowed[T any](list []T, tests ...func(T) bool) []T {
	for _, test := range tests {
		if slices.ContainsFunc(list, test) {
			list = slices.DeleteFunc(list, func(item T) bool { return !test(item) })
		}
	}
	return list
}
