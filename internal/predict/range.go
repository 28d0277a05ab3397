package predict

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

// normal says how far a figure may lie from an estimate and still be usual, here and in the browser.
var normal = struct {
	Slack  float64 `json:"slack"`  // widens the 80% range, which one normal figure in five falls outside
	Margin float64 `json:"margin"` // how far another machine's run of one setup may fall
}{Slack: 0.1, Margin: 0.15}

// Normal returns the bounds within which a measurement is neither slow nor fast.
func (r *Range) Normal() (low, high float64) {
	return min((1-normal.Slack)*r.Low, (1-normal.Margin)*r.Value), max((1+normal.Slack)*r.High, (1+normal.Margin)*r.Value)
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

func rateRange(s span, basis string) *Range {
	r := &Range{Value: shown(s.value), Low: shown(s.low), High: shown(s.high), Basis: basis, Spans: roughly(s.low) + " to " + roughly(s.high)}
	if r.Text = "~" + roughly(s.value) + " tok/s"; basis == Measured {
		r.Text = numfmt.Text(s.value) + " tok/s"
	}
	return r
}

func timeRange(seconds span, basis string) *Range {
	s := span{1000 * seconds.value, 1000 * seconds.low, 1000 * seconds.high}
	r := &Range{Value: shown(s.value), Low: shown(s.low), High: shown(s.high), Basis: basis, Spans: roughDuration(s.low) + " to " + roughDuration(s.high)}
	if r.Text = "~" + roughDuration(s.value); basis == Measured {
		r.Text = numfmt.Duration(s.value)
	}
	return r
}

// shown gives a timing as a rate, or as a wait.
func (t *timing) shown(phase Phase) (r *Range) {
	if phase == Wait {
		r = timeRange(t.span, t.basis)
	} else {
		r = rateRange(t.inverse(), t.basis)
	}
	if a := t.anchor; a != nil {
		r.Run, r.Result, r.Dated = a.figure.Run, a.figure.Result, a.series.Dated
	}
	return r
}
