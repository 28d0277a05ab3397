// Package chart builds ECharts options with go-echarts, and is its only
// importer. go-echarts escapes nothing when it renders, so a chart leaves here
// only as JSON, which templates/assets/chart.js parses, colours and draws.
package chart

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"speedsheet/internal/figure"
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

// Axis describes a number line.
type Axis struct {
	Name    string
	LogBase int // 0 for a linear axis
}

// Point is one figure. A bar's value is its Y, and 0 draws no bar.
type Point struct {
	Label string
	X, Y  float64
}

// Series is points that belong together.
type Series struct {
	Name   string
	Points []Point
	Dots   bool // not joined by a line
	Guide  bool // a computed line, such as a ceiling, and not a measurement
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
	return encode(Chart{Title: title, Tone: tone, Rows: len(points)}, bar.JSON())
}

// Lines draws series against two number lines.
func Lines(title string, tone Tone, x, y Axis, series []Series) (Chart, error) {
	line := charts.NewLine()
	line.SetGlobalOptions(fixedID,
		charts.WithXAxisOpts(opts.XAxis{Type: x.kind(), Name: x.Name}),
		charts.WithYAxisOpts(opts.YAxis{Type: y.kind(), Name: y.Name}))
	for _, s := range series {
		data := make([]opts.LineData, len(s.Points))
		for i, p := range s.Points {
			data[i] = opts.LineData{Name: p.Label, Value: [2]float64{rounded(p.X), rounded(p.Y)}}
		}
		line.AddSeries(s.Name, data, func(added *charts.SingleSeries) {
			if s.Dots {
				added.Type = "scatter"
			}
			if s.Guide {
				added.ShowSymbol, added.LineStyle = opts.Bool(false), &opts.LineStyle{Type: "dashed"}
			}
		})
	}
	line.Validate()
	option := line.JSON()
	option["logBase"] = [2]int{x.LogBase, y.LogBase} // go-echarts has no field for it
	return encode(Chart{Title: title, Tone: tone}, option)
}

func (a Axis) kind() string {
	if a.LogBase > 0 {
		return "log"
	}
	return "value"
}

func rounded(value float64) float64 {
	if value == math.Trunc(value) {
		return value
	}
	return figure.Round(value, 6)
}

func encode(c Chart, option map[string]any) (Chart, error) {
	// The script sets these, to suit the colour scheme.
	for _, key := range []string{"color", "title", "legend", "tooltip", "toolbox"} {
		delete(option, key)
	}
	var err error
	if c.Option, err = json.Marshal(option); err != nil {
		return c, fmt.Errorf("chart %q: %w", c.Title, err)
	}
	return c, nil
}
