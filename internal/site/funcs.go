package site

import (
	"encoding/json"
	"html/template"
	"reflect"
	"slices"
	"strings"

	"speedsheet/internal/advice"
	"speedsheet/internal/numfmt"
)

// templateFuncs are what templates can call. Sites' own templates rely on them.
var templateFuncs = template.FuncMap{
	"figure":   numfmt.Text,
	"exact":    numfmt.Exact,
	"duration": numfmt.Duration,
	"count":    countText,
	"plural":   numfmt.Plural,
	"join":     strings.Join,
	"has":      slices.Contains[[]string],
	"first":    first,
	"short":    shortAddress,
	"script":   script,

	"planQuestions":  func() any { return advice.Questions },
	"planParameters": func() any { return advice.Parameters },
}

func countText(number any) string {
	if whole, ok := number.(int); ok {
		return numfmt.Count(float64(whole))
	}
	decimal, _ := number.(float64)
	return numfmt.Count(decimal)
}

// first returns at most n items of a list.
func first(n int, list any) any {
	items := reflect.ValueOf(list)
	return items.Slice(0, min(n, items.Len())).Interface()
}

// shortAddress keeps a web address's host and first two folders.
func shortAddress(address string) string {
	parts := strings.Split(strings.TrimPrefix(address, "https://"), "/")
	return strings.Join(parts[:min(len(parts), 3)], "/")
}

// script places JSON in a script element without encoding it again.
func script(encoded json.RawMessage) template.JS {
	return template.JS(strings.ReplaceAll(string(encoded), "<", `\u003c`)) //nolint:gosec // with no <, it can't leave the element
}
