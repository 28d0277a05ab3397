package site

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
)

// fact is one line of the "facts" part: something that the catalog says.
type fact struct {
	Label, Text string
	Term        string // its anchor in the glossary, if any
	Unverified  bool
	Links       []string
}

// factList collects the facts that are known.
type factList struct {
	facts      []fact
	unverified []string // the catalog's columns
}

func (l *factList) text(label, term, column, text string) {
	if text != "" {
		l.facts = append(l.facts, fact{Label: label, Term: term, Text: text, Unverified: slices.Contains(l.unverified, column)})
	}
}

func (l *factList) number(label, term, column string, value float64, unit string) {
	if value >= 1000 {
		l.text(label, term, column, numfmt.Count(value)+" "+unit)
	} else if value > 0 {
		l.text(label, term, column, numfmt.Exact(value)+" "+unit)
	}
}

// source lists the addresses in a catalog's source cell, after its other parts.
func (l *factList) source(label, text string) {
	var named, links []string
	for part := range strings.SplitSeq(text, " ; ") {
		addresses := slices.DeleteFunc(strings.Fields(part), func(word string) bool { return !strings.HasPrefix(word, "https://") })
		if links = append(links, addresses...); len(addresses) == 0 && part != "" {
			named = append(named, part+". ")
		}
	}
	if named != nil || links != nil {
		l.facts = append(l.facts, fact{Label: label, Text: strings.Join(named, ""), Links: links})
	}
}

func memoryText(d *catalog.Device) string {
	var sizes []string
	for _, gb := range slices.Sorted(slices.Values(d.Sizes())) {
		if gb > 0 {
			sizes = append(sizes, numfmt.Exact(gb))
		}
	}
	switch last := len(sizes) - 1; last {
	case -1:
		return ""
	case 0:
		return sizes[0] + " GB"
	default:
		return strings.Join(sizes[:last], ", ") + " or " + sizes[last] + " GB"
	}
}

// filesText lists real files from small to large.
func filesText(m *catalog.Model) string {
	ids := slices.SortedFunc(maps.Keys(m.Files), func(a, b string) int {
		return cmp.Or(cmp.Compare(m.Files[a], m.Files[b]), cmp.Compare(a, b))
	})
	var sizes []string
	for _, id := range ids {
		sizes = append(sizes, id+"\u00a0"+numfmt.Text(m.Files[id]))
	}
	if sizes == nil {
		return ""
	}
	return strings.Join(sizes, ", ") + " GiB"
}

func deviceFacts(d *catalog.Device) []fact {
	if d == nil {
		return nil
	}
	l := factList{unverified: d.Unverified}
	l.text("Full name", "", "", strings.TrimSpace(d.Vendor+" "+strings.TrimPrefix(d.Name, d.Vendor)))
	l.text("Memory", "memory-headroom", "memory_gb", memoryText(d))
	l.number("Memory bandwidth", "memory-bandwidth", "bandwidth_gb_s", d.BandwidthGBs, "GB/s")
	l.number("Compute", "compute", "fp16_dense_tflops", d.TFLOPS, "TFLOPS, dense FP16")
	if d.TFLOPS == 0 {
		l.number("Compute", "compute", "vector_fp32_tflops", d.VectorTFLOPS, "TFLOPS, FP32")
	}
	l.number("Rated power", "", "power_limit_w", d.PowerLimitW, "W")
	l.text("PCIe", "", "pcie", strings.Replace(d.PCIe, "x", " ×", 1))
	l.text("Sold in", "", "sold_in", strings.Join(d.SoldIn, ", "))
	l.text("Released", "", "released", d.Released)
	l.text("Note", "", "", d.Note)
	l.source("Source of these facts", d.Source)
	return l.facts
}

func modelFacts(m *catalog.Model) []fact {
	if m == nil {
		return nil
	}
	l := factList{unverified: m.Unverified}
	l.number("Parameters", "", "total_params_b", m.TotalParamsB, "billion")
	if m.ActiveParamsB != m.TotalParamsB {
		l.number("Active per token", "active-parameters", "active_params_b", m.ActiveParamsB, "billion")
	}
	if m.IsMoE() {
		l.text("Experts", "mixture-of-experts", "experts", fmt.Sprintf("%d of %d per token", m.ExpertsPerToken, m.Experts))
	}
	l.number("Layers", "", "layers", float64(m.Layers), "")
	l.number("Longest context", "context-depth", "max_context", float64(m.MaxContext), "tokens")
	l.text("Real files", "quantization", "", filesText(m))
	l.text("Released", "", "released", m.Released)
	l.text("Hugging Face", "", "hf_repo", m.HFRepo)
	l.text("Ollama", "", "ollama_tag", m.OllamaTag)
	l.text("Note", "", "", m.Note)
	l.source("Source of these facts", m.Source)
	return l.facts
}
