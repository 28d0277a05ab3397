package site

import (
	"html/template"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/predict"
	"speedsheet/internal/site/chart"
)

const worstMissesShown = 20

type accuracyView struct {
	*predict.Accuracy
	Charts     []chart.Chart
	ChartsHTML template.HTML
	Misses     []miss
}

type miss struct {
	predict.Point
	Address, Workload string
	Ratio             float64
}

func (b *builder) writeAccuracy() error {
	view := accuracyView{Accuracy: b.predictor().Accuracy()}
	for _, p := range view.Points[:min(len(view.Points), worstMissesShown)] {
		view.Misses = append(view.Misses, miss{p, "../" + runPath(p.Run.ID) + "#" + resultAnchor(p.Result), p.Workload(), p.Predicted.Value / p.Rate})
	}
	for _, phase := range []predict.Phase{predict.Prefill, predict.Decode} {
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
		Description: "How far the predictor is off on publishers and devices that it never saw, computed at every build.",
		Styles:      []string{"assets/predict.css"}, Scripts: chartScripts,
	})
}

// scatter sets one phase's predictions against its measurements, or is nil.
func scatter(points []predict.Point, phase predict.Phase) (all []chart.Series) {
	var rates []float64
	for _, kind := range predict.Kinds {
		_, name, _ := strings.Cut(kind, ", ")
		series := chart.Series{Name: name, Dots: true}
		for _, p := range points {
			if p.Phase == phase && p.Kind == kind {
				rates = append(rates, numfmt.Round(p.Rate, 4))
				series.Points = append(series.Points, chart.Point{Label: p.Run.Config.Title(), X: numfmt.Round(p.Rate, 4), Y: p.Predicted.Value})
			}
		}
		if series.Points != nil {
			all = append(all, series)
		}
	}
	if all == nil {
		return nil
	}
	least, most := slices.Min(rates), slices.Max(rates)
	return append(all, chart.Series{Name: "exactly right", Guide: true, Points: []chart.Point{{X: least, Y: least}, {X: most, Y: most}}})
}
