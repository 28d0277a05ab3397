package reproduction

import (
	"slices"
	"strings"

	"speedsheet/internal/run"
)

// Difference is a condition under which two runs differ. A side that does not
// state it is empty.
type Difference struct {
	Field, Original, Repeat string
}

func isCondition(key string) bool {
	f := run.FieldOf(key)
	return f.Role != run.Note || f.Explains
}

// Differences names each condition that the two runs state differently, or
// that only one of them states.
func Differences(original, repeat *run.Run) []Difference {
	var all []Difference
	at := map[string]int{}
	for _, field := range original.Stated() {
		at[field.Key] = len(all)
		all = append(all, Difference{Field: field.Key, Original: field.Text})
	}
	for _, field := range repeat.Stated() {
		if i, ok := at[field.Key]; ok {
			all[i].Repeat = field.Text
		} else {
			all = append(all, Difference{Field: field.Key, Repeat: field.Text})
		}
	}
	return slices.DeleteFunc(all, func(d Difference) bool {
		return !isCondition(d.Field) || strings.EqualFold(d.Original, d.Repeat)
	})
}
