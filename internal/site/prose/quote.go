package prose

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// errNoData means that a well-formed slot asks for what this site's runs lack.
var errNoData = errors.New("no run gives this")

var metrics = map[string]run.Metric{
	"prefill": run.Prefill, "decode": run.Decode, "aggregate": run.Aggregate,
	"ttft": run.TTFT, "tpot": run.TPOT, "itl": run.ITL, "e2e": run.E2E,
}

// quote is one figure of one run.
type quote struct {
	run       *config.Resolved
	index     int
	metric    run.Metric
	withdrawn bool
}

func (q quote) result() *run.Result { return &q.run.Results[q.index] }
func (q quote) value() float64      { return q.result().Value(q.metric) }

// conditions words what the figure holds for. Equal words mean like figures.
func (q quote) conditions() string {
	r, s := q.result(), q.run.Config
	return fmt.Sprintf("%s %s on %s, %s: %s in, %s out, depth %s, concurrency %d, %s",
		s.Model.Label, s.Quantization.Label, s.Device.Label, s.Runtime.Label,
		numfmt.Count(r.PromptTokens), numfmt.Count(r.OutputTokens), numfmt.Count(float64(r.ContextDepth)), r.Concurrency, r.Statistic)
}

// pick returns the runs that a selector names. An id that no run has is always an error.
func (d Data) pick(s selector) (runs []*config.Resolved, withdrawn bool, err error) {
	runs = d.Runs
	if id := s["run"]; id != "" {
		byID := selector{"run": id}
		if runs = byID.runs(d.Runs); len(runs) == 0 {
			runs, withdrawn = byID.runs(d.Withdrawn), true
		}
		if len(runs) == 0 {
			return nil, false, fmt.Errorf("no run has the id %.40q", id)
		}
	}
	return s.runs(runs), withdrawn, nil
}

// quote finds the figure that words such as "decode concurrency=8" ask for. Of
// several like figures it takes the middle one, never the best.
func (d Data) quote(words string, outer selector) (quote, error) {
	name, conditions, _ := strings.Cut(strings.TrimSpace(words), " ")
	metric, known := metrics[name]
	if !known {
		return quote{}, fmt.Errorf("%.40q is not one of prefill, decode, aggregate, ttft, tpot, itl, e2e and chart, closed by }} on the same line", name)
	}
	s, err := parseSelector(conditions, outer)
	if err != nil {
		return quote{}, err
	}
	runs, withdrawn, err := d.pick(s)
	if err != nil {
		return quote{}, err
	}
	var found []quote
	for _, r := range runs {
		for index := range r.Results {
			if r.Results[index].Value(metric) > 0 && s.admits(r, index) {
				found = append(found, quote{r, index, metric, withdrawn})
			}
		}
	}
	if len(found) == 0 {
		return quote{}, errNoData
	}
	first := found[0]
	for _, q := range found[1:] {
		if q.run.Config.Key != first.run.Config.Key || q.conditions() != first.conditions() {
			return quote{}, fmt.Errorf("%w alone, as unlike results match (%s; %s)", errNoData, first.conditions(), q.conditions())
		}
	}
	slices.SortStableFunc(found, func(a, b quote) int { return cmp.Compare(a.value(), b.value()) })
	if metric.IsRate() {
		return found[(len(found)-1)/2], nil
	}
	return found[len(found)/2], nil
}

// figure fills a slot with a linked figure, or with the ratio of two.
func (d Data) figure(words string, outer selector, root string) (string, error) {
	above, below, isRatio := strings.Cut(words, " / ")
	q, err := d.quote(above, outer)
	if !isRatio {
		if err != nil {
			return "", err
		}
		shown := numfmt.Duration(q.value())
		if q.metric.IsRate() {
			shown = numfmt.Text(q.value()) + " tok/s"
		}
		return q.link(root, shown, q.conditions()+"; "+q.run.Age().String(), q.result().IsDerived(q.metric)) + q.caveat(), nil
	}
	divisor, divisorErr := d.quote(below, outer)
	if err == nil || divisorErr != nil && !errors.Is(divisorErr, errNoData) {
		err = divisorErr
	}
	if err != nil {
		return "", err
	}
	if q.metric.Unit() != divisor.metric.Unit() {
		return "", errors.New("a ratio needs two speeds or two times")
	}
	shown := numfmt.Exact(numfmt.Round(q.value()/divisor.value(), 2)) + " times"
	title := numfmt.Text(q.value()) + " ÷ " + numfmt.Text(divisor.value()) + " " + q.metric.Unit()
	return q.link(root, shown, title, true) + cmp.Or(q.caveat(), divisor.caveat()), nil
}

func (q quote) link(root, shown, title string, derived bool) string {
	class := "quoted"
	if derived {
		class, title = "quoted derived", "Derived. "+title
	}
	return fmt.Sprintf(`<a class="%s" href="%sruns/%s.html#r%d" title="%s">%s</a>`, class, root, q.run.ID, q.index+1, html.EscapeString(title), shown)
}

func (q quote) caveat() string {
	switch {
	case q.withdrawn:
		return " (withdrawn)"
	case !q.run.Counts(q.index):
		return " (" + q.run.Mark(q.index) + ")"
	}
	return ""
}
