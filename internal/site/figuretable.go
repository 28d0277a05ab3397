package site

import (
	"html/template"
	"slices"

	"speedsheet/internal/figure"
	"speedsheet/internal/run"
	"speedsheet/internal/sheet"
)

// maxWorkloads bounds a table of one configuration's figures.
const maxWorkloads = 200

// figureTable writes a row for each workload among a configuration's figures,
// and a column for each metric that any of them has.
func figureTable(root, label string, figures []*sheet.Figure) template.HTML {
	var has [len(run.Metrics)]bool
	for _, f := range figures {
		has[f.Metric] = true
	}
	return fragment(func(m *markup) {
		m.put(`<div class="scroll" role="region" tabindex="0" aria-label="$"><table><thead><tr>`, label)
		m.workloadHeads(root)
		for _, metric := range run.Metrics {
			if has[metric] {
				m.metricHead(root, metric)
			}
		}
		m.put("</tr></thead><tbody>\n")
		rows := 0
		for alike := range sheet.ByWorkload(figures) {
			if rows++; rows <= maxWorkloads {
				m.figureRow(root, alike, has)
			}
		}
		m.put(`</tbody></table></div>`)
		if rows > maxWorkloads {
			m.put(`<p class="muted">$ more are on the runs’ own pages.</p>`, plural(rows-maxWorkloads, "workload"))
		}
	})
}

func (m *markup) figureRow(root string, figures []*sheet.Figure, has [len(run.Metrics)]bool) {
	m.put(`<tr>`)
	m.workloadCells(figures[0].Workload)
	for _, metric := range run.Metrics {
		if !has[metric] {
			continue
		}
		m.put(`<td class="num $">`, metricClasses[metric])
		if at := slices.IndexFunc(figures, func(f *sheet.Figure) bool { return f.Metric == metric }); at >= 0 {
			m.figureLink(root, figures[at])
			if spread := spreadText(figures[at]); spread != "" {
				m.put(` <small>$</small>`, spread)
			}
		}
		m.put(`</td>`)
	}
	m.put("</tr>\n")
}

func (m *markup) workloadHeads(root string) {
	m.put(`<th scope="col" class="num">Prompt <small>tokens</small></th><th scope="col" class="num">Output <small>tokens</small></th>`+
		`<th scope="col" class="num"><a href="$glossary/index.html#context-depth">Depth</a> <small>tokens</small></th>`+
		`<th scope="col"><a href="$glossary/index.html#concurrency">Load</a></th><th scope="col"><a href="$glossary/index.html#statistics">Statistic</a></th>`,
		root, root, root)
}

func (m *markup) workloadCells(w sheet.Workload) {
	m.put(`<td class="num">$</td><td class="num">$</td><td class="num">$</td><td>$</td><td>$</td>`,
		figure.Count(w.Prompt), figure.Count(w.Output), figure.Count(float64(w.Depth)), w.Load(), w.Statistic)
}
