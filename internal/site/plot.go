package site

import (
	"html/template"
	"slices"
	"strconv"

	"speedsheet/internal/chart"
	"speedsheet/internal/run"
	"speedsheet/internal/sheet"
)

// plot is charts beside the table of their figures. A page that shows one loads chartScripts.
type plot struct {
	Title, Note string
	Charts      []chart.Chart
	Table       template.HTML

	drawn map[*sheet.Figure]bool
}

// HTML writes the plot.
func (p *plot) HTML() template.HTML {
	return fragment(func(m *markup) {
		m.put(`<section class="plot">`+"\n"+`<h2>$</h2>`, p.Title)
		if p.Note != "" {
			m.put(`<p class="muted">$</p>`, p.Note)
		}
		m.put(`<div class="plot-body" data-charts="$">`+"\n", strconv.Itoa(len(p.Charts)))
		m.charts(p.Charts, "the table beside it has the figures")
		m.WriteString(string(p.Table))
		m.put("</div></section>")
	})
}

// charts writes each chart, with its options in a JSON script element. A screen
// reader hears its title and where the figures are.
func (m *markup) charts(charts []chart.Chart, figuresAre string) {
	for _, c := range charts {
		m.put(`<figure><figcaption class="$">$</figcaption><div class="chart" role="img" aria-label="Chart of $; $" `+
			`data-tone="$" data-rows="$"><script type="application/json">`, string(c.Tone), c.Title, c.Title, figuresAre, string(c.Tone), strconv.Itoa(c.Rows))
		m.Write(c.Option)
		m.put("</script></div></figure>\n")
	}
}

func toneOf(m run.Metric) chart.Tone {
	switch m {
	case run.Prefill:
		return chart.Prefill
	case run.Decode:
		return chart.Decode
	default:
		return chart.Neutral
	}
}

func chartTitle(m run.Metric) string {
	if m == run.Decode {
		return "Decode per user, tok/s"
	}
	return m.Label() + ", " + m.Unit()
}

// concurrencyPlot shows a configuration under more and more users, or is nil.
func concurrencyPlot(root string, c *sheet.Config) (*plot, error) {
	return sweepPlot(root, c, "One user and many", chart.Axis{Name: "users", LogBase: 2},
		[]run.Metric{run.Decode, run.Aggregate, run.TTFT}, c.ByConcurrency, func(f *sheet.Figure) float64 { return float64(f.Concurrency) })
}

// depthPlot shows one user's speeds as the context fills, or is nil.
func depthPlot(root string, c *sheet.Config) (*plot, error) {
	return sweepPlot(root, c, "Speed against context depth", chart.Axis{Name: "depth + prompt, tokens"},
		[]run.Metric{run.Prefill, run.Decode}, c.ByContext, (*sheet.Figure).Context)
}

func sweepPlot(root string, c *sheet.Config, title string, axis chart.Axis, metrics []run.Metric,
	sweeps func(run.Metric) []sheet.Series, x func(*sheet.Figure) float64,
) (*plot, error) {
	drawn := map[*sheet.Figure]bool{}
	p := &plot{Title: title, drawn: drawn}
	for _, metric := range metrics {
		var lines []chart.Series
		for _, sweep := range sweeps(metric) {
			line := chart.Series{Name: sweep.Name}
			for _, f := range sweep.Figures {
				line.Points, drawn[f] = append(line.Points, chart.Point{X: x(f), Y: f.Value}), true
				if f.Derived {
					line.Name = sweep.Name + ", derived"
				}
			}
			lines = append(lines, line)
		}
		if len(lines) == 0 {
			continue
		}
		picture, err := chart.Lines(chartTitle(metric), toneOf(metric), axis, chart.Axis{}, lines)
		if err != nil {
			return nil, err
		}
		p.Charts = append(p.Charts, picture)
	}
	if len(p.Charts) == 0 {
		return nil, nil
	}
	p.Table = figureTable(root, title, slices.DeleteFunc(slices.Clone(c.Figures), func(f *sheet.Figure) bool { return !drawn[f] }))
	return p, nil
}

// plots drops the nil ones.
func plots(all ...*plot) []*plot {
	return slices.DeleteFunc(all, func(p *plot) bool { return p == nil })
}

func scriptsFor(shown []*plot) []string {
	if len(shown) == 0 {
		return nil
	}
	return chartScripts
}
