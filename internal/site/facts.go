package site

import (
	"fmt"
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

// source lists the addresses in a catalog's source cell, or else its text.
func (l *factList) source(text string) {
	links := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return !strings.HasPrefix(word, "https://") })
	if len(links) == 0 {
		l.text("Source of these facts", "", "", text)
		return
	}
	l.facts = append(l.facts, fact{Label: "Source of these facts", Links: links})
}

func deviceFacts(d *catalog.Device) []fact {
	if d == nil {
		return nil
	}
	l := factList{unverified: d.Unverified}
	l.text("Full name", "", "", strings.TrimSpace(d.Vendor+" "+strings.TrimPrefix(d.Name, d.Vendor)))
	l.number("Memory", "memory-headroom", "memory_gb", d.MemoryGB, "GB")
	l.number("Memory bandwidth", "memory-bandwidth", "bandwidth_gb_s", d.BandwidthGBs, "GB/s")
	l.number("Compute", "compute", "fp16_dense_tflops", d.TFLOPS, "TFLOPS, dense FP16")
	l.text("Note", "", "", d.Note)
	l.source(d.Source)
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
	l.text("Note", "", "", m.Note)
	l.source(m.Source)
	return l.facts
}
