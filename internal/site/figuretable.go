package site

import (
	"html/template"
	"maps"
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
)

// maxWorkloads bounds the tables of one configuration's figures.
const maxWorkloads = 200

// workloadRow is the figures of the same requests, under every statistic.
type workloadRow []*pool.Figure

type metricSet [len(run.Metrics)]bool

func (r workloadRow) metrics() (has metricSet) {
	for _, f := range r {
		has[f.Metric] = true
	}
	return has
}

// workloadRows joins a test of prefill alone to the test of decode alone at its depth and load, where there is just one of each.
func workloadRows(figures []*pool.Figure) (rows []workloadRow) {
	phases := map[run.Workload]map[run.Workload]bool{}
	setting := func(w run.Workload) run.Workload {
		w.Prompt, w.Output = 0, 0
		return w
	}
	for _, f := range figures {
		if w := f.Requests(); w.Prompt == 0 || w.Output == 0 {
			if phases[setting(w)] == nil {
				phases[setting(w)] = map[run.Workload]bool{}
			}
			phases[setting(w)][w] = w.Prompt == 0
		}
	}
	places := map[run.Workload]int{}
	for _, f := range figures {
		key := f.Requests()
		if alone := slices.Collect(maps.Values(phases[setting(key)])); (key.Prompt == 0 || key.Output == 0) && len(alone) == 2 && alone[0] != alone[1] {
			key = setting(key)
		}
		if _, ok := places[key]; !ok {
			places[key], rows = len(rows), append(rows, nil)
		}
		rows[places[key]] = append(rows[places[key]], f)
	}
	return rows
}

// figureTable writes a row for each workload among a configuration's figures.
// Rows with other metrics go in a table of their own, so that no cell is blank.
func figureTable(root, label string, figures []*pool.Figure) template.HTML {
	rows := workloadRows(figures)
	var sets []metricSet
	bySet := map[metricSet][]workloadRow{}
	for _, row := range rows[:min(len(rows), maxWorkloads)] {
		has := row.metrics()
		if bySet[has] == nil {
			sets = append(sets, has)
		}
		bySet[has] = append(bySet[has], row)
	}
	return fragment(func(m *markup) {
		m.put(`<div class="scroll" role="region" tabindex="0" aria-label="$">`, label)
		for _, has := range sets {
			m.put(`<table class="results"><thead><tr>`)
			m.workloadHeads(root)
			for _, metric := range run.Metrics {
				if has[metric] {
					m.metricHead(root, metric)
				}
			}
			m.put(`<th scope="col"><a href="$glossary/index.html#age">Age</a></th></tr></thead><tbody>`+"\n", root)
			for _, row := range bySet[has] {
				m.figureRow(root, row)
			}
			m.put(`</tbody></table>`)
		}
		m.put(`</div>`)
		if len(rows) > maxWorkloads {
			m.put(`<p class="muted">$ more are on the runs’ own pages.</p>`, numfmt.Plural(len(rows)-maxWorkloads, "workload"))
		}
	})
}

// figureRow leads each cell with the row's central statistic. Any other follows, under its own name.
func (m *markup) figureRow(root string, row workloadRow) {
	lead := row[max(0, slices.IndexFunc(row, func(f *pool.Figure) bool { return f.IsCentral() }))].Workload
	m.put(`<tr><td>`)
	if at := slices.IndexFunc(row, func(f *pool.Figure) bool { return f.Requests() != lead.Requests() }); at >= 0 {
		both := lead
		both.Prompt, both.Output = max(lead.Prompt, row[at].Prompt), max(lead.Output, row[at].Output)
		m.put(`$ <small>each timed alone</small>`, both.Lengths())
	} else {
		m.text(lead.Lengths())
	}
	m.put(`</td><td class="load">$ <small>$</small></td>`, lead.Load(), lead.Statistic)
	for _, metric := range run.Metrics {
		own := slices.DeleteFunc(slices.Clone(row), func(f *pool.Figure) bool { return f.Metric != metric })
		if len(own) == 0 {
			continue
		}
		m.put(`<td class="num $">`, metricClasses[metric])
		at := slices.IndexFunc(own, func(f *pool.Figure) bool { return f.Statistic == lead.Statistic })
		if at < 0 {
			at = max(0, slices.IndexFunc(own, func(f *pool.Figure) bool { return f.IsCentral() }))
			m.put(`<span class="muted">$</span> `, own[at].Statistic)
		}
		m.pooledFigure(root, own[at])
		for _, f := range slices.Delete(own, at, at+1) {
			m.put(` <small>$ `, f.Statistic)
			m.pooledFigure(root, f)
			m.put(`</small>`)
		}
		m.put(`</td>`)
	}
	m.put(`<td class="age">$</td></tr>`+"\n", ageNote(pool.OriginOf(row...)))
}

func (m *markup) pooledFigure(root string, f *pool.Figure) {
	m.figureLink(root, f)
	if spread := spreadText(f); spread != "" {
		m.put(` <small>$</small>`, spread)
	}
}

func (m *markup) workloadHeads(root string) {
	m.put(`<th scope="col">Lengths <small><a href="$glossary/index.html#token">tokens</a></small></th>`+
		`<th scope="col"><a href="$glossary/index.html#concurrency">Load</a> <small><a href="$glossary/index.html#statistics">statistic</a></small></th>`,
		root, root, root)
}
