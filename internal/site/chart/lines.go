package chart

import (
	"fmt"
	"sync"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Axis describes a number line.
type Axis struct {
	Name    string
	LogBase int // 0 for a linear axis
}

// Series is points that belong together.
type Series struct {
	Name   string
	Points []Point
	Dots   bool // not joined by a line
	Guide  bool // a computed line, such as a ceiling, and not a measurement
}

// emptyLines is copied for each chart, since go-echarts fills in a new one slowly, by reflection.
var emptyLines = sync.OnceValue(charts.NewLine)

// Lines draws series against two number lines.
func Lines(title string, tone Tone, x, y Axis, series []Series) (Chart, error) {
	line := *emptyLines()
	line.XAxisList, line.YAxisList = []opts.XAxis{{Type: x.kind(), Name: x.Name}}, []opts.YAxis{{Type: y.kind(), Name: y.Name}}
	for _, s := range series {
		points := make([]opts.LineData, len(s.Points))
		for i, p := range s.Points {
			points[i] = opts.LineData{Name: p.Label, Value: [2]float64{rounded(p.X), rounded(p.Y)}}
		}
		line.AddSeries(s.Name, points, func(added *charts.SingleSeries) {
			if s.Dots {
				added.Type = "scatter"
			}
			if s.Guide {
				added.ShowSymbol, added.LineStyle = opts.Bool(false), &opts.LineStyle{Type: "dashed"}
			}
		})
	}
	option := line.JSON()
	option["logBase"] = [2]int{x.LogBase, y.LogBase} // go-echarts has no field for it
	encoded, err := encode(option)
	if err != nil {
		return Chart{}, fmt.Errorf("chart %q: %w", title, err)
	}
	return Chart{Title: title, Tone: tone, Option: encoded}, nil
}

func (a Axis) kind() string {
	if a.LogBase > 0 {
		return "log"
	}
	return "value"
}
