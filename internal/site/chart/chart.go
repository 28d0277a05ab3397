// Package chart builds ECharts options with go-echarts, and is its only
// importer. go-echarts escapes nothing when it renders, so a chart leaves here
// only as JSON, which templates/assets/lib/chart.js parses, colours and draws.
package chart

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"speedsheet/internal/numfmt"
)

// Tone names the colour that a quantity has everywhere on the site.
type Tone string

// The tones.
const (
	Prefill Tone = "prefill"
	Decode  Tone = "decode"
	Neutral Tone = "neutral"
)

// Chart is one picture, ready for a page.
type Chart struct {
	Title  string // with the unit
	Tone   Tone
	Rows   int             // of a bar chart, which sets its height; else 0
	Option json.RawMessage // safe inside a script element
}

// Point is one figure. A bar's value is its Y, and 0 draws no bar.
type Point struct {
	Label string
	X, Y  float64
}

// fixedID replaces the random id that would make builds differ.
var fixedID = charts.WithInitializationOpts(opts.Initialization{ChartID: "chart"})

// Bars draws a horizontal bar for each point, the first at the top.
func Bars(title string, tone Tone, points []Point) (Chart, error) {
	labels, values := make([]string, len(points)), make([]opts.BarData, len(points))
	for i, p := range points {
		labels[i], values[i].Value = p.Label, "-"
		if p.Y > 0 {
			values[i].Value = rounded(p.Y)
		}
	}
	bar := charts.NewBar()
	bar.SetGlobalOptions(fixedID,
		charts.WithXAxisOpts(opts.XAxis{Type: "value", Position: "top"}),
		charts.WithYAxisOpts(opts.YAxis{Type: "category", Inverse: opts.Bool(true)}))
	bar.SetXAxis(labels).AddSeries(title, values).XYReversal()
	bar.Validate()
	option, err := encode(bar.JSON())
	if err != nil {
		return Chart{}, fmt.Errorf("chart %q: %w", title, err)
	}
	return Chart{Title: title, Tone: tone, Rows: len(points), Option: option}, nil
}

func rounded(value float64) float64 {
	if value == math.Trunc(value) {
		return value
	}
	return numfmt.Round(value, 6)
}

func encode(option map[string]any) (json.RawMessage, error) {
	// The script sets these, to suit the colour scheme.
	for _, key := range []string{"color", "title", "legend", "tooltip", "toolbox"} {
		delete(option, key)
	}
	return json.Marshal(option)
}
