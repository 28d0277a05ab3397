package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"speedsheet/internal/problem"
)

const (
	mostNear    = 5
	longestName = 300
)

// Words that tools put around a name without changing what it names.
var (
	brandWords = []string{"nvidia", "geforce", "tesla", "amd", "radeon", "instinct", "intel", "apple", "graphics", "gpu", "tm", "r"}
	packaging  = []string{"gguf", "mlx", "hf", "instruct", "it", "chat", "qat", "4bit", "5bit", "6bit", "8bit"}

	driverSuffix = regexp.MustCompile(`(?i)\((radv|nvk|bmg|gfx)[^()]*\)\s*$`)
	memorySuffix = regexp.MustCompile(`(?i)^(.*[^\d.])(\d+) ?gi?b\)?\s*$`)
)

// Device returns the device with that id, name or alias, or nil.
func (c *Catalog) Device(name string) *Device {
	device, _ := c.DeviceWithMemory(name)
	return device
}

// DeviceWithMemory is Device, and also returns the size that a name such as
// "RTX 4060 Ti 16GB" states, or 0. A size that the catalog does not list for
// the device may be another chip, so that name stays unknown.
func (c *Catalog) DeviceWithMemory(name string) (device *Device, memoryGB float64) {
	if device := c.devices.find(deviceKey(name)); device != nil {
		return device, 0
	}
	if parts := memorySuffix.FindStringSubmatch(name); parts != nil {
		size, _ := strconv.ParseFloat(parts[2], 64)
		device := c.devices.find(deviceKey(parts[1]))
		if device != nil && size > 0 && (size == device.MemoryGB || slices.Contains(device.OtherMemoryGB, size)) {
			return device, size
		}
	}
	return nil, 0
}

// Model returns the model with that id, name or alias, or nil. It sees through
// a repository's owner and through endings that name only the packaging, as in
// "unsloth/Qwen3-8B-GGUF" and "llama3.1:8b-instruct-q4_K_M".
func (c *Catalog) Model(name string) *Model {
	if model := c.models.find(plainKey(name)); model != nil || len(name) > longestName {
		return model
	}
	parts := words(baseName(name))
	for len(parts) > 0 {
		if model := c.models.find(join(parts)); model != nil {
			return model
		}
		parts = c.withoutPackaging(parts)
	}
	return nil
}

// withoutPackaging drops one ending, or everything if there is none to drop.
func (c *Catalog) withoutPackaging(parts []string) []string {
	for start := 1; start < len(parts); start++ {
		if c.quantizations.find(join(parts[start:])) != nil {
			return parts[:start]
		}
	}
	if last := len(parts) - 1; slices.Contains(packaging, parts[last]) {
		return parts[:last]
	}
	return nil
}

// NearDevices returns the ids of the devices that an unknown name may mean.
func (c *Catalog) NearDevices(name string) []string { return c.devices.near(deviceKey(name)) }

// NearModels returns the ids of the models that an unknown name may mean.
func (c *Catalog) NearModels(name string) []string { return c.models.near(plainKey(baseName(name))) }

// NearQuantizations returns the ids of the quantizations that an unknown name may mean.
func (c *Catalog) NearQuantizations(name string) []string {
	return c.quantizations.near(plainKey(name))
}

func baseName(name string) string { return name[strings.LastIndexAny(name, `/\`)+1:] }

func plainKey(name string) string { return join(words(name)) }

func deviceKey(name string) string {
	if strings.Contains(name, "(") {
		name = driverSuffix.ReplaceAllString(name, "")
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
