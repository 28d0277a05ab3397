package site

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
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
		return offloadCondition(e)
	case "speculative":
		return speculativeCondition(e)
	}
	return f.Text(e.Run)
}

// memoryCondition is whole, since tools report a little less than a card's nominal size. Where
// the run states none, it lists the sizes that were sold.
func memoryCondition(e *audit.Entry) string {
	sizes, device := []float64{e.Config.MemoryGB}, e.Config.DeviceFacts
	if _, named := e.Config.Catalog.DeviceWithMemory(e.Hardware.Device); device != nil && e.Hardware.MemoryGB == 0 && named == 0 {
		if sizes = device.Sizes(); device.Kind != catalog.GPU && e.Hardware.RAMGB > 0 {
			sizes = []float64{e.Hardware.RAMGB} // Its memory is the host's.
		}
	}
	var words []string
	for _, size := range slices.Sorted(slices.Values(sizes)) {
		if size > 0 {
			words = append(words, numfmt.Count(size))
		}
	}
	return strings.Join(words, " or ")
}

// offloadCondition words all that says where the layers ran, since any other split is another speed.
func offloadCondition(e *audit.Entry) string {
	layers, experts := e.Runtime.GPULayers, e.Runtime.CPUMoELayers
	if !e.Config.Offloaded {
		if e.Hardware.CPUOffload != nil || layers != nil && e.Config.ModelFacts != nil {
			return "no"
		}
		return ""
	}
	text := "yes"
	if layers != nil && (e.Config.ModelFacts == nil || *layers < e.Config.ModelFacts.Layers) {
		text += ", " + strconv.Itoa(*layers) + " GPU layers"
	}
	if experts != nil && *experts > 0 {
		text += ", experts of " + strconv.Itoa(*experts) + " layers"
	}
	return text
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
