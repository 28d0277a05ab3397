package estimate

import (
	"strings"

	"speedsheet/internal/numfmt"
)

// Range is a figure, and the bounds that should hold four times in five.
type Range struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Text  string  `json:"text"`       // "135 tok/s" if measured, else "~140 tok/s"
	Spans string  `json:"range_text"` // such as "120 to 150"
	Basis string  `json:"basis"`      // Measured, Anchored or Estimated
	// The nearest run of the setup, unless the basis is Estimated.
	Run    string `json:"run,omitempty"`
	Result int    `json:"result,omitempty"` // from 1
	Dated  string `json:"dated,omitempty"`
}

func shown(value float64) float64 { return numfmt.Round(value, 4) }

// roughly words an estimate, which has two significant digits: 8.4, 84, 840.
func roughly(value float64) string {
	text := numfmt.Text(numfmt.Round(value, 2))
	if !strings.Contains(text, ".") {
		return text
	}
	return strings.TrimSuffix(strings.TrimSuffix(text, "0"), ".")
}

func roughDuration(ms float64) string {
	switch rounded := numfmt.Round(ms, 2); {
	case rounded < 1000:
		return roughly(ms) + " ms"
	case rounded < 120_000:
		return roughly(ms/1000) + " s"
	}
	return roughly(ms/60_000) + " min"
}

func rateRange(s Span, basis string) *Range {
	r := &Range{Value: shown(s.Value), Low: shown(s.Low), High: shown(s.High), Basis: basis, Spans: roughly(s.Low) + " to " + roughly(s.High)}
	if r.Text = "~" + roughly(s.Value) + " tok/s"; basis == Measured {
		r.Text = numfmt.Text(s.Value) + " tok/s"
	}
	return r
}

func timeRange(seconds Span, basis string) *Range {
	s := Span{1000 * seconds.Value, 1000 * seconds.Low, 1000 * seconds.High}
	r := &Range{Value: shown(s.Value), Low: shown(s.Low), High: shown(s.High), Basis: basis, Spans: roughDuration(s.Low) + " to " + roughDuration(s.High)}
	if r.Text = "~" + roughDuration(s.Value); basis == Measured {
		r.Text = numfmt.Duration(s.Value)
	}
	return r
}

// Shown gives a timing as a rate, or as a wait.
func (t *Timing) Shown(phase Phase) (r *Range) {
	if phase == Wait {
		r = timeRange(t.Span, t.Basis)
	} else {
		r = rateRange(t.inverse(), t.Basis)
	}
	if t.figure != nil {
		r.Run, r.Result, r.Dated = t.figure.Run, t.figure.Result, t.series.Dated
	}
	return r
}
