package site

import (
	"html/template"
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/site/sheet"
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
		m.put(`<div class="scroll" role="region" tabindex="0" aria-label="$"><table class="results"><thead><tr>`, label)
		m.workloadHeads(root)
		for _, metric := range run.Metrics {
			if has[metric] {
				m.metricHead(root, metric)
			}
		}
		m.put(`<th scope="col"><a href="$glossary/index.html#age">Age</a></th></tr></thead><tbody>`+"\n", root)
		rows := 0
		for alike := range sheet.ByWorkload(figures) {
			if rows++; rows <= maxWorkloads {
				m.figureRow(root, alike, has)
			}
		}
		m.put(`</tbody></table></div>`)
		if rows > maxWorkloads {
			m.put(`<p class="muted">$ more are on the runs’ own pages.</p>`, numfmt.Plural(rows-maxWorkloads, "workload"))
		}
	})
}

func (m *markup) figureRow(root string, figures []*sheet.Figure, has [len(run.Metrics)]bool) {
	w := &figures[0].Workload
	m.put(`<tr><td>$</td><td class="load">$ <small>$</small></td>`, w.Lengths(), w.Load(), w.Statistic)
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
	m.put(`<td class="age">$</td></tr>`+"\n", ageNote(sheet.OriginOf(figures...)))
}

func (m *markup) workloadHeads(root string) {
	m.put(`<th scope="col">Lengths <small><a href="$glossary/index.html#token">tokens</a></small></th>`+
		`<th scope="col"><a href="$glossary/index.html#concurrency">Load</a> <small><a href="$glossary/index.html#statistics">statistic</a></small></th>`,
		root, root, root)
}
