package site

import (
	"cmp"
	"slices"
	"strings"

	"speedsheet/internal/run"
	"speedsheet/internal/site/chart"
	"speedsheet/internal/site/sheet"
)

// versionPlot shows each runtime version's own figures, the oldest first, or is nil.
func versionPlot(root string, c *sheet.Config) (*plot, error) {
	if c.Versions == nil {
		return nil, nil
	}
	p := &plot{Title: "By version"}
	var metrics []run.Metric
	var notes []string
	for _, f := range c.Row().Figures() {
		if f == nil || !slices.ContainsFunc(c.Versions, func(v sheet.Version) bool { return v.Figure(f.Metric) != nil }) {
			continue
		}
		var bars []chart.Point
		for _, v := range c.Versions {
			bar := chart.Point{Label: cmp.Or(v.Name, notStated) + " · " + v.Ages.String()}
			if own := v.Figure(f.Metric); own != nil {
				bar.Y = own.Value
			}
			bars = append(bars, bar)
		}
		picture, err := chart.Bars(chartTitle(f.Metric), toneOf(f.Metric), bars)
		if err != nil {
			return nil, err
		}
		p.Charts, metrics, notes = append(p.Charts, picture), append(metrics, f.Metric), append(notes, f.Metric.Label()+": "+f.Band().String()+".")
	}
	p.Note = strings.Join(notes, " ")
	p.Table = fragment(func(m *markup) {
		m.put(`<div class="scroll" role="region" tabindex="0" aria-label="By version"><table class="results versions"><thead><tr><th scope="col">Version</th>`)
		for _, metric := range metrics {
			m.metricHead(root, metric)
		}
		m.put(`</tr></thead><tbody>`)
		for _, v := range c.Versions {
			m.put(`<tr><th scope="row">$ <small>$</small></th>`, cmp.Or(v.Name, notStated), ageNote(v.Origin))
			for _, metric := range metrics {
				if f := v.Figure(metric); f != nil {
					m.put(`<td class="num $">`, metricClasses[metric])
					m.pooledFigure(root, f)
				} else {
					m.put(`<td class="num muted"><small>not measured</small>`)
				}
				m.put(`</td>`)
			}
			m.put("</tr>\n")
		}
		m.put(`</tbody></table></div>`)
	})
	return p, nil
}
