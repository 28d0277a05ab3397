package site

import (
	"html/template"
	"slices"
	"strings"

	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/site/chart"
)

const worstMissesShown = 20

type accuracyView struct {
	*fit.Accuracy
	Charts     []chart.Chart
	ChartsHTML template.HTML
	Misses     []miss
}

type miss struct {
	fit.Point
	Address, Workload string
	Ratio             float64
}

func (b *builder) writeAccuracy() error {
	view := accuracyView{Accuracy: b.fit().Accuracy()}
	listed := map[*estimate.Series]bool{}
	for _, p := range view.Points {
		// One miss a setup, or a single sweep would fill the list.
		if len(view.Misses) < worstMissesShown && !listed[p.Series] {
			listed[p.Series] = true
			view.Misses = append(view.Misses, miss{p, "../" + runPath(p.Run) + "#" + resultAnchor(p.Result-1), p.Workload(), p.Estimated.Value / p.Value})
		}
	}
	for _, phase := range []estimate.Phase{estimate.Prefill, estimate.Decode} {
		series := scatter(view.Points, phase)
		if series == nil {
			continue
		}
		picture, err := chart.Lines("Predicted "+phase.String()+", tok/s", chart.Tone(phase.String()),
			chart.Axis{Name: "measured, tok/s", LogBase: 10}, chart.Axis{LogBase: 10}, series)
		if err != nil {
			return err
		}
		view.Charts = append(view.Charts, picture)
	}
	var err error
	if view.ChartsHTML, err = b.part("charts", view.Charts); err != nil {
		return err
	}
	return b.page(page{
		Path: "accuracy/index.html", Template: "accuracy", Title: "Predictor accuracy", Data: view,
		Description: "How far the predictor is off on publishers and workloads that it never saw, computed at every build.",
		Styles:      []string{"assets/predict.css"}, Scripts: chartScripts,
	})
}

// mostDots bounds a chart. The points are in order of their error, so an even sample keeps its shape and its worst.
const mostDots = 600

// scatter sets one phase's estimates against its measurements, or is nil.
func scatter(points []fit.Point, phase estimate.Phase) (all []chart.Series) {
	points = slices.DeleteFunc(slices.Clone(points), func(p fit.Point) bool { return p.Phase != phase })
	var rates []float64
	for i := 0; i < len(points); i += 1 + len(points)/mostDots {
		p := points[i]
		name, _, _ := strings.Cut(p.Kind, ", ")
		at := slices.IndexFunc(all, func(s chart.Series) bool { return s.Name == name })
		if at < 0 {
			at, all = len(all), append(all, chart.Series{Name: name, Dots: true})
		}
		rates = append(rates, numfmt.Round(p.Value, 4))
		all[at].Points = append(all[at].Points, chart.Point{Label: p.Case.Title(), X: numfmt.Round(p.Value, 4), Y: p.Estimated.Value})
	}
	if all == nil {
		return nil
	}
	least, most := slices.Min(rates), slices.Max(rates)
	return append(all, chart.Series{Name: "exactly right", Guide: true, Points: []chart.Point{{X: least, Y: least}, {X: most, Y: most}}})
}
