package site

import (
	"strconv"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
)

// metricClasses give prefill and decode their colours.
var metricClasses = [...]string{"prefill", "decode", "aggregate", "time", "time", "time", "time", "aggregate"}

// metricHead writes a column head that leads to the glossary.
func (m *markup) metricHead(root string, metric run.Metric) {
	m.put(`<th scope="col" class="num $"><a href="$glossary/index.html#$">$</a> <small>$</small></th>`,
		metricClasses[metric], root, metric.Field().Term, metric.Label(), metric.Unit())
}

// figureLink writes a figure, marked if derived, flagged or unconfirmed, as a link to its run.
func (m *markup) figureLink(root string, f *pool.Figure) {
	m.put(`<a href="$$"`, root, figureAddress(f))
	if f.Derived {
		m.put(` class="derived" title="Derived from other figures">≈$</a>`, numfmt.Text(f.Value))
	} else {
		m.put(`>$</a>`, numfmt.Text(f.Value))
	}
	if !f.Counts() {
		m.put(` <span class="tag warn">$</span>`, f.Mark())
	}
}

// spreadText words how far a figure's runs, or a lone run's samples, lie apart.
func spreadText(f *pool.Figure) string {
	if f.Runs > 1 {
		text := "median of " + strconv.Itoa(f.Runs) + " runs, " + numfmt.Text(f.Low) + "–" + numfmt.Text(f.High)
		if own := f.Entry.Results[f.Result].Shown(f.Metric); own > 0 && numfmt.Text(own) != numfmt.Text(f.Value) {
			text += "; opens the run at " + numfmt.Text(own)
		}
		return text
	}
	if stddev := f.Stddev(); stddev != nil && *stddev > 0 {
		return "± " + numfmt.Exact(numfmt.Round(*stddev, 2))
	}
	return ""
}

// conditionsText words a figure's workload for a cheatsheet cell. It names a
// metric that stands in the wait's column for want of any other.
func conditionsText(f *pool.Figure) string {
	if f.Metric > run.TTFT {
		return f.Metric.Label() + ", not TTFT · " + f.String()
	}
	return f.String()
}
