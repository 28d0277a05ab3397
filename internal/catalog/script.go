package catalog

import "strings"

// ScriptRules is the browser's module "go:names".
func ScriptRules() map[string]any {
	return map[string]any{
		"brandWords": brandWords, "packaging": packaging, "longestName": longestName, "mostNear": mostNear,
		"driverSuffix": strings.TrimPrefix(driverSuffix.String(), "(?i)"), "memorySuffix": strings.TrimPrefix(memorySuffix.String(), "(?i)"),
	}
}

// Script is the catalog as the browser gets it.
type Script struct {
	Devices       []*Device       `json:"devices"`
	Models        []*Model        `json:"models"`
	Quantizations []*Quantization `json:"quantizations"`
	Runtimes      []*Runtime      `json:"runtimes"`
	Builds        []*Build        `json:"builds"`
	KVTypes       []*KVType       `json:"kv_types"`
}

// Script returns the catalog without its sources and notes.
func (c *Catalog) Script() Script {
	return Script{
		Devices:       trimmed(c.Devices, func(d *Device) { d.Source, d.Note, d.PriceSource = "", "", "" }),
		Models:        trimmed(c.Models, func(m *Model) { m.Source, m.Note, m.ParamsBasis = "", "", "" }),
		Quantizations: trimmed(c.Quantizations, func(q *Quantization) { q.Note = "" }),
		Runtimes:      trimmed(c.Runtimes, func(r *Runtime) { r.Source = "" }),
		Builds:        trimmed(c.Builds, func(b *Build) { b.Source = "" }),
		KVTypes:       trimmed(c.KVTypes, func(t *KVType) { t.Note = "" }),
	}
}

func trimmed[T any](entries []*T, trim func(*T)) []*T {
	copies := make([]*T, len(entries))
	for i, entry := range entries {
		own := *entry
		trim(&own)
		copies[i] = &own
	}
	return copies
}
