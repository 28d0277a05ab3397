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

// Fields that say nothing about how fast a run should be, or that are outcomes.
var notConditions = []string{
	"hardware.price", "hardware.price_per_hour", "hardware.currency", "hardware.power_watts", "hardware.peak_memory_gb",
	"method.seed", "method.command", "method.detected", "method.warmup", "method.suite",
}

func isCondition(field string) bool {
	table, _, _ := strings.Cut(field, ".")
	return field == "evidence.tool" ||
		slices.Contains([]string{"model", "hardware", "runtime", "method"}, table) && !slices.Contains(notConditions, field)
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
