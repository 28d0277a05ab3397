package chart

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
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

// Lines draws series against two number lines.
func Lines(title string, tone Tone, x, y Axis, series []Series) (Chart, error) {
	pieces, err := frameFor(x, y, series)
	if err != nil {
		return Chart{}, fmt.Errorf("chart %q: %w", title, err)
	}
	option := append(make([]byte, 0, 512), pieces[0]...)
	for i, s := range series {
		if option, err = appendPoints(option, s.Points); err != nil {
			return Chart{}, fmt.Errorf("chart %q: %w", title, err)
		}
		option = append(option, pieces[i+1]...)
	}
	return Chart{Title: title, Tone: tone, Option: option}, nil
}

// frames holds go-echarts' options for each shape of chart, cut where the
// points go. A large site has a chart for each configuration and few shapes,
// and go-echarts takes longer over one than the rest of its page does.
var frames sync.Map

// pointsSlot can't occur inside a JSON string, where its quotes would be escaped.
const pointsSlot = `"data":"points"`

func frameFor(x, y Axis, series []Series) ([][]byte, error) {
	type shape struct {
		x, y   Axis
		series string
	}
	key := shape{x: x, y: y}
	for _, s := range series {
		key.series += strconv.Itoa(len(s.Name)) + ":" + s.Name + strconv.FormatBool(s.Dots) + strconv.FormatBool(s.Guide)
	}
	if known, ok := frames.Load(key); ok {
		return known.([][]byte), nil
	}

	line := charts.NewLine()
	line.SetGlobalOptions(fixedID,
		charts.WithXAxisOpts(opts.XAxis{Type: x.kind(), Name: x.Name}),
		charts.WithYAxisOpts(opts.YAxis{Type: y.kind(), Name: y.Name}))
	for _, s := range series {
		line.AddSeries(s.Name, nil, func(added *charts.SingleSeries) {
			if added.Data = "points"; s.Dots {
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
	text, err := encode(option)
	if err != nil {
		return nil, err
	}
	pieces := bytes.Split(text, []byte(pointsSlot))
	frames.Store(key, pieces)
	return pieces, nil
}

func appendPoints(out []byte, points []Point) ([]byte, error) {
	out = append(out, `"data":[`...)
	for i, p := range points {
		if math.IsNaN(p.X+p.Y) || math.IsInf(p.X+p.Y, 0) {
			return nil, fmt.Errorf("the point %v, %v is not finite", p.X, p.Y)
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = strconv.AppendFloat(append(out, `{"value":[`...), rounded(p.X), 'g', -1, 64)
		out = append(strconv.AppendFloat(append(out, ','), rounded(p.Y), 'g', -1, 64), ']')
		if p.Label != "" {
			label, err := json.Marshal(p.Label)
			if err != nil {
				return nil, err
			}
			out = append(append(out, `,"name":`...), label...)
		}
		out = append(out, '}')
	}
	return append(out, ']'), nil
}

func (a Axis) kind() string {
	if a.LogBase > 0 {
		return "log"
	}
	return "value"
}
