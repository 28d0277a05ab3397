package run

import (
	"slices"
	"strings"
)

// Item is one of the ten items of a full disclosure.
type Item struct {
	Name   string
	Stated bool // its first fact, the essential one, is stated
	Facts  []Fact
}

// Fact is one detail of an item.
type Fact struct {
	Key   string // as in the run file
	Label string
	Text  string // empty when not stated
}

// The names of the ten items.
const (
	itemModel        = "Model"
	itemHardware     = "Hardware"
	itemQuantization = "Quantization"
	itemEngine       = "Serving engine"
	itemPrompt       = "Prompt length and cache"
	itemOutput       = "Output length"
	itemSampling     = "Sampling"
	itemConcurrency  = "Concurrency"
	itemWarmup       = "Warm-up"
	itemStatistic    = "Statistic, samples and window"
)

var disclosed = FieldsWhere(func(f *Field) bool { return f.Item != "" })

// Disclosure sorts what the run states, and doesn't, into the ten items.
func (r *Run) Disclosure() []Item {
	items, facts := make([]Item, 0, 10), make([]Fact, len(disclosed))
	start := 0
	for i, f := range disclosed {
		facts[i] = Fact{f.Key, f.Brief, r.worded(f)}
		if i+1 == len(disclosed) || disclosed[i+1].Item != f.Item {
			items, start = append(items, Item{f.Item, facts[start].Text != "", facts[start : i+1]}), i+1
		}
	}
	return items
}

// worded gives a field's value with its unit, or the distinct values of the results.
func (r *Run) worded(f *Field) string {
	withUnit := func(text string) string {
		unit := f.Unit
		if unit == inCurrency {
			unit = r.Hardware.Currency
		}
		if text == "" || unit == "" {
			return text
		}
		return text + " " + unit
	}
	if !f.OfResult {
		return withUnit(f.Text(r))
	}
	const most = 12
	values := make([]string, 0, most+1)
	for i := range r.Results {
		if value := withUnit(f.ResultText(&r.Results[i])); value != "" && !slices.Contains(values, value) {
			if len(values) == most {
				return strings.Join(append(values, "…"), ", ")
			}
			values = append(values, value)
		}
	}
	return strings.Join(values, ", ")
}

// SettingsText words the settings that have no key of their own, as name=value.
func (t *Runtime) SettingsText() string { return settingsText(t.Settings) }
