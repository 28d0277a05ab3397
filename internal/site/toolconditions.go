package site

import (
	"cmp"
	"hash/crc32"
	"strconv"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// conditions are the fields that Compare sets side by side.
var conditions = run.FieldsWhere(func(f *run.Field) bool { return f.Role != run.Note && f.PartOf == "" })

// configNames are equal throughout a configuration, however its runs spell them.
var configNames = map[string]func(*config.Config) string{
	"model":        func(c *config.Config) string { return c.Model.Label },
	"quantization": func(c *config.Config) string { return c.Quantization.Label },
	"hardware":     (*config.Config).Hardware,
	"runtime":      func(c *config.Config) string { return c.Runtime.Label },
	"backend":      func(c *config.Config) string { return c.Backend.Label },
}

// conditionText words a field so that equal conditions read the same, or is empty.
func conditionText(f *run.Field, e *audit.Entry) string {
	switch f.Name {
	case "revision":
		return cmp.Or(e.Model.Digest, e.Model.Revision)
	case "memory":
		return memoryCondition(e)
	case "flash":
		return e.Config.FlashAttention
	case "kv":
		return e.Config.KVCache
	case "offload":
		return cmp.Or(offloadCondition(e), f.Text(e.Run))
	case "speculative":
		return speculativeCondition(e)
	}
	return f.Text(e.Run)
}

// memoryCondition is whole, since tools report a little less than a card's nominal size.
func memoryCondition(e *audit.Entry) string {
	if e.Config.MemoryGB == 0 {
		return ""
	}
	return numfmt.Count(e.Config.MemoryGB)
}

func offloadCondition(e *audit.Entry) string {
	switch {
	case e.Config.Offloaded && e.Runtime.GPULayers != nil:
		return "yes, " + strconv.Itoa(*e.Runtime.GPULayers) + " GPU layers"
	case e.Config.Offloaded:
		return "yes"
	}
	return ""
}

func speculativeCondition(e *audit.Entry) string {
	if e.Runtime.Speculative == "" {
		return ""
	}
	return cmp.Or(e.Config.Speculative, "none")
}

// across returns what the runs state, or that they don't all state the same.
func across(f *run.Field, entries []*audit.Entry) (text string, varies bool) {
	if name := configNames[f.Name]; name != nil {
		return shortened(name(entries[0].Config)), false
	}
	text = conditionText(f, entries[0])
	for _, e := range entries[1:] {
		if !strings.EqualFold(conditionText(f, e), text) {
			return "", true
		}
	}
	return shortened(text), false
}

// shortened bounds a text, and keeps texts that differ only past the cut apart.
func shortened(text string) string {
	const most = 160
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "… #" + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))), 36)
}
