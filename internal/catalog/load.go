package catalog

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strings"

	"speedsheet"
	"speedsheet/internal/problem"
)

// The catalog's files in a site folder.
const (
	DevicesFile       = "content/catalog/hardware.csv"
	ModelsFile        = "content/catalog/models.csv"
	QuantizationsFile = "content/catalog/quantizations.csv"
	FilesFile         = "content/catalog/files.csv"
	RuntimesFile      = "content/catalog/runtimes.csv"
	BuildsFile        = "content/catalog/builds.csv"
	KVTypesFile       = "content/catalog/kv_types.csv"
	WeightsFile       = "content/catalog/weights.csv"
	SpeculationFile   = "content/catalog/speculation.csv"
	ProcessorsFile    = "content/catalog/cpus.csv"
)

// An id of a device or a model becomes a page's file name.
var pageID = regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]{0,78}[a-z0-9])?$`)

// Load reads a site's catalog. A missing list of devices, models or
// quantizations is empty, and most others are the built-in ones. The
// error holds a *problem.FileError for each file that has faults.
func Load(site fs.FS) (*Catalog, error) {
	c := &Catalog{Published: map[string]*Published{}, ListedAs: map[string]string{}}
	var errs [11]error
	c.Devices, errs[0] = readFile(c, site, DevicesFile, func(d *Device) []problem.Problem {
		return append(d.complete(), c.devices.register(d, deviceKey, pageID, append([]string{d.ID, d.Name, d.ShortName}, d.Aliases...))...)
	})
	c.Models, errs[1] = readFile(c, site, ModelsFile, func(m *Model) []problem.Problem {
		return append(m.complete(), c.models.register(m, plainKey, pageID, append([]string{m.ID, m.Name}, m.Aliases...))...)
	})
	c.Quantizations, errs[2] = readFile(c, site, QuantizationsFile, func(q *Quantization) []problem.Problem {
		return append(q.check(), c.quantizations.register(q, plainKey, quantizationID, append([]string{q.ID}, q.Aliases...))...)
	})
	c.Runtimes, errs[3] = readFile(c, orBuiltin(site, RuntimesFile), RuntimesFile, c.admitRuntime)
	c.Builds, errs[4] = readFile(c, orBuiltin(site, BuildsFile), BuildsFile, c.admitBuild)
	c.KVTypes, errs[5] = readFile(c, orBuiltin(site, KVTypesFile), KVTypesFile, func(t *KVType) []problem.Problem {
		return append(outside("bits", t.Bits, 1, 64, "bits"), c.kvTypes.register(t, plainKey, quantizationID, append([]string{t.ID}, t.Aliases...))...)
	})
	c.Files, errs[6] = readFile(c, orBuiltin(site, FilesFile), FilesFile, func(f *File) []problem.Problem {
		return outside("size_gib", f.SizeGiB, 0.001, 1e5, "GiB")
	})
	c.Unrated, errs[7] = readFile(c, site, UnratedFile, func(*Unrated) []problem.Problem { return nil })
	c.Processors, errs[8] = readFile(c, orBuiltin(site, ProcessorsFile), ProcessorsFile, (*Processor).check)
	_, errs[9] = readFile(c, orBuiltin(site, WeightsFile), WeightsFile, c.admitDownload)
	_, errs[10] = readFile(c, orBuiltin(site, SpeculationFile), SpeculationFile, c.admitDrafting)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	c.attachFiles()
	c.attachVariants()
	return c, nil
}

// orBuiltin serves the files that a first-release site does not have.
func orBuiltin(site fs.FS, path string) fs.FS {
	if _, err := fs.Stat(site, path); errors.Is(err, fs.ErrNotExist) {
		return speedsheet.Builtin
	}
	return site
}

var quantizationID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,79}$`)

// register files an entry under its names, of which the first is its id.
func (x *index[T]) register(entry *T, key func(string) string, validID *regexp.Regexp, names []string) []problem.Problem {
	id := names[0]
	if !validID.MatchString(id) {
		return []problem.Problem{problem.Errorf("catalog.id", "id", "%q can't be part of an address", id).
			Hintf("use up to 80 lower-case letters, digits, dots and hyphens")}
	}
	for _, name := range names {
		if rival := x.add(key(name), id, entry); rival != "" {
			return []problem.Problem{problem.Errorf("catalog.duplicate", "", "%q also names %s", name, rival).
				Hintf("a name must mean one entry, whatever its case and punctuation; remove or change one")}
		}
	}
	return nil
}

func invalid(field, format string, args ...any) problem.Problem {
	return problem.Errorf("catalog.value", field, format, args...)
}

func outside(field string, value, low, high float64, unit string) []problem.Problem {
	if value == 0 || value >= low && value <= high {
		return nil
	}
	return []problem.Problem{invalid(field, "%v is not between %v and %.0f", value, low, high).Hintf("give it in %s", unit)}
}

// complete fills the facts that follow from the others, and reports those that
// make no sense.
func (d *Device) complete() []problem.Problem {
	d.ShortName = cmp.Or(d.ShortName, d.Name)
	d.Dies = max(d.Dies, 1)
	d.Kind, d.Family, d.MemoryType = strings.ToLower(d.Kind), strings.ToLower(d.Family), strings.ToLower(d.MemoryType)
	problems := slices.Concat(
		outside("bandwidth_gb_s", d.BandwidthGBs, 0.1, 1e8, "GB/s"),
		outside("memory_gb", d.MemoryGB, 0.1, 1e6, "GB"),
		outside("usable_share", d.UsableShare, 0.1, 1, "parts of one, such as 0.75"),
		outside("fp16_dense_tflops", d.TFLOPS, 0.001, 1e6, "TFLOPS"),
		outside("vector_fp32_tflops", d.VectorTFLOPS, 0.001, 1e6, "TFLOPS"))
	problems = append(problems, checkVendor("vendor", d.Vendor)...)
	if d.Kind != GPU && d.Kind != Unified && d.Kind != CPU {
		problems = append(problems, invalid("kind", "%q is no kind of device", d.Kind).Hintf("write gpu, unified or cpu"))
	}
	return problems
}

// vendors are the known makers. A device's backend and runtimes follow from its maker, so a slip would change its speed.
var vendors = []string{
	"nvidia", "amd", "apple", "intel", "amazon", "ampere", "arm", "broadcom", "cerebras", "google", "groq", "huawei", "ibm",
	"mediatek", "moore threads", "qualcomm", "raspberry pi", "rockchip", "samsung", "tenstorrent",
}

func checkVendor(field, vendor string) []problem.Problem {
	if vendor == "" || slices.Contains(vendors, strings.ToLower(vendor)) {
		return nil
	}
	return []problem.Problem{invalid(field, "%q is no known vendor", vendor).Hintf("write one of %s, or leave it empty", strings.Join(vendors, ", "))}
}

// perLayerEmbedding is the width of the table that Gemma's E models look a token up in at each layer.
const perLayerEmbedding = 256

// checkExperts holds the active parameters to the columns that must explain them.
func (m *Model) checkExperts(refuse func(wrong bool, field, message string)) {
	total := cmp.Or(m.TextParamsB, m.TotalParamsB)
	idle := total - m.ActiveParamsB
	if !m.IsMoE() {
		tables := float64(m.VocabSize) * float64(m.HiddenSize+m.Layers*perLayerEmbedding) / 1e9
		refuse(idle > max(tables, total/20), "experts", "is needed, with experts_per_token, since active_params_b is less than total_params_b")
		refuse(m.ExpertsPerToken > 1 || m.ExpertParamsB > 0 || m.ExpertBits > 0, "experts", "is needed with the other expert columns")
		return
	}
	skipped := 1 - float64(m.ExpertsPerToken)/float64(m.Experts)
	refuse(m.ExpertsPerToken < 1 || m.ExpertsPerToken > m.Experts, "experts_per_token", "must be between 1 and experts")
	refuse(m.ExpertLayers > m.Layers, "expert_layers", "is more than layers")
	refuse(skipped > 0 && idle <= 0 && m.ExpertParamsB == 0, "active_params_b", "must be less than total_params_b in a model with experts")
	refuse(idle > 0 && m.ExpertParamsB > 0 && math.Abs(m.ExpertParamsB*skipped-idle) > total/4, "expert_params_b", "does not account for the gap between active_params_b and total_params_b")
}

// complete fills the facts that follow from the others, and reports those that
// make no sense.
func (m *Model) complete() []problem.Problem {
	m.ActiveParamsB = cmp.Or(m.ActiveParamsB, m.TotalParamsB)
	m.FullKVHeads, m.FullHeadDim = cmp.Or(m.FullKVHeads, m.KVHeads), cmp.Or(m.FullHeadDim, m.HeadDim)
	m.FullLayers = cmp.Or(m.FullLayers, max(m.Layers-m.SlidingLayers-m.LinearLayers, 0))
	if m.IsMoE() {
		m.ExpertLayers = cmp.Or(m.ExpertLayers, m.Layers)
	}
	problems := slices.Concat(
		outside("total_params_b", m.TotalParamsB, 0.001, 1e5, "billions of parameters"),
		outside("active_params_b", m.ActiveParamsB, 0.001, 1e5, "billions of parameters"),
		outside("layers", float64(m.Layers), 1, 1e4, "layers"),
		outside("expert_bits", m.ExpertBits, 1, 32, "bits"))
	refuse := func(wrong bool, field, message string) {
		if wrong {
			problems = append(problems, invalid(field, "%s", message))
		}
	}
	refuse(m.ActiveParamsB > m.TotalParamsB, "active_params_b", "is more than total_params_b")
	refuse(m.TextParamsB > m.TotalParamsB, "text_params_b", "is more than total_params_b")
	refuse(m.ExpertParamsB > 0 && m.ExpertParamsB >= cmp.Or(m.TextParamsB, m.TotalParamsB), "expert_params_b", "must be less than total_params_b")
	refuse(m.FullLayers+m.SlidingLayers+m.LinearLayers > m.Layers, "layers", "is less than the full, sliding and linear layers together")
	refuse(m.SlidingLayers > 0 && m.SlidingWindow == 0, "sliding_window", "is needed with sliding_layers")
	refuse(m.AttentionHeads > 0 && m.KVHeads > m.AttentionHeads, "kv_heads", "is more than attention_heads")
	m.checkExperts(refuse)
	return problems
}

func (q *Quantization) check() []problem.Problem {
	q.Family = strings.ToLower(q.Family)
	return slices.Concat(
		outside("bits_per_weight", q.BitsPerWeight, 1, 64, "bits"),
		outside("output_bits", q.OutputBits, 1, 64, "bits"),
		outside("shared_bits", q.SharedBits, 1, 64, "bits"))
}
