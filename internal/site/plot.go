package site

import (
	"html/template"
	"slices"

	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/site/chart"
	"speedsheet/internal/site/sheet"
)

// plot is charts beside the table of their figures. A page that shows one loads chartScripts.
type plot struct {
	Title, Note string
	Charts      []chart.Chart
	Table       template.HTML
	Contest     *contestTable // in place of Table

	HTML template.HTML // the whole, set by builder.render

	drawn map[run.Workload]bool // by their requests
}

// lists reports whether a sweep's table has the figure. The plot may be nil.
func (p *plot) lists(f *pool.Figure) bool { return p != nil && p.drawn[f.Requests()] }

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
		sheet.UnderLoad, c.ByConcurrency, func(f *pool.Figure) float64 { return float64(f.Concurrency) })
}

// depthPlot shows one user's speeds as the context fills, or is nil.
func depthPlot(root string, c *sheet.Config) (*plot, error) {
	return sweepPlot(root, c, "Speed against context depth", chart.Axis{Name: "depth + prompt, tokens"},
		sheet.AtDepth, c.ByContext, (*pool.Figure).Context)
}

func sweepPlot(root string, c *sheet.Config, title string, axis chart.Axis, metrics []run.Metric,
	sweeps func(run.Metric) []sheet.Series, x func(*pool.Figure) float64,
) (*plot, error) {
	drawn := map[run.Workload]bool{}
	p := &plot{Title: title, drawn: drawn}
	for _, metric := range metrics {
		var lines []chart.Series
		for _, sweep := range sweeps(metric) {
			line := chart.Series{Name: sweep.Name}
			for _, f := range sweep.Figures {
				line.Points, drawn[f.Requests()] = append(line.Points, chart.Point{X: x(f), Y: f.Value}), true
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
	p.Table = figureTable(root, title, slices.DeleteFunc(slices.Clone(c.Figures), func(f *pool.Figure) bool { return !p.lists(f) }))
	return p, nil
}

// render fills in each plot's HTML from the "plot" part, and drops the nil ones.
func (b *builder) render(all ...*plot) (shown []*plot, err error) {
	for _, p := range all {
		if p != nil && err == nil {
			p.HTML, err = b.part("plot", p)
			shown = append(shown, p)
		}
	}
	return shown, err
}

func scriptsFor(shown []*plot) []string {
	if len(shown) == 0 {
		return nil
	}
	return chartScripts
}
