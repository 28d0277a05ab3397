package catalog

// ScriptRules is the browser's module "go:names".
func ScriptRules() map[string]any {
	sources := map[string]string{}
	for name, p := range patterns {
		sources[name] = p.String()
	}
	var storage []string
	for _, p := range storagePatterns {
		storage = append(storage, p.String())
	}
	pairs := func(list []rewrite) (pairs [][2]string) {
		for _, r := range list {
			pairs = append(pairs, [2]string{r.pattern.String(), r.with})
		}
		return pairs
	}
	return map[string]any{
		"patterns": sources, "storagePatterns": storage, "widthRules": widthRules,
		"machineTidying": pairs(machineTidying), "deviceSpacing": pairs(deviceSpacing), "modelSpacing": pairs(modelSpacing),
		"brandWords": brandWords, "makerWords": makerWords, "seriesWords": seriesWords, "idleWords": idleWords,
		"usualSpeeds": usualSpeeds, "packaging": packaging, "otherModelWords": otherModelWords,
		"longestName": longestName, "longestStem": longestStem, "mostNear": mostNear, "mostCandidates": mostCandidates,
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
	Processors    []*Processor    `json:"processors"`
	NewestBuild   string          `json:"newest_build"`
}

// Script returns the catalog without its sources and notes.
func (c *Catalog) Script() Script {
	return Script{
		NewestBuild:   c.NewestBuild,
		Devices:       trimmed(c.Devices, func(d *Device) { d.Source, d.Note = "", "" }),
		Models:        trimmed(c.Models, func(m *Model) { m.Source, m.Note, m.ParamsBasis = "", "", "" }),
		Quantizations: trimmed(c.Quantizations, func(q *Quantization) { q.Note = "" }),
		Runtimes:      trimmed(c.Runtimes, func(r *Runtime) { r.Source = "" }),
		Builds:        trimmed(c.Builds, func(b *Build) { b.Source = "" }),
		Processors:    trimmed(c.Processors, func(p *Processor) { p.Note, p.Source, p.AsOf = "", "", "" }),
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
