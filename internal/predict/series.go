package predict

import (
	"cmp"
	"regexp"
	"slices"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/parallel"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// shortestTimedPrompt is the shortest prompt whose wait is mostly prefill.
const shortestTimedPrompt = 256

// Series is one publisher's figures on one configuration and version. It is all
// that an estimate knows of their runs, in Go and in the browser.
type Series struct {
	Title     string   `json:"title"`
	Publisher string   `json:"publisher"`
	Voter     string   `json:"voter"`
	Newcomer  bool     `json:"newcomer,omitempty"`
	Dated     string   `json:"dated"` // its age in words
	Age       float64  `json:"age"`   // of its software, in years
	Case      Case     `json:"case"`  // with no requests
	Figures   []Figure `json:"figures"`

	setup *setup
}

// Figure is a publisher's median for some requests.
type Figure struct {
	requests
	Phase  Phase   `json:"phase"`
	Value  float64 `json:"value"` // tok/s, or ms for a wait
	Run    string  `json:"run"`
	Result int     `json:"result"` // from 1
	// FromWait marks a prefill rate worked out from the time to first token.
	FromWait bool `json:"from_wait,omitempty"`
}

// seconds is the time that the form describes: of a token, or of the wait.
func (f *Figure) seconds() float64 {
	if f.Phase == Wait {
		return f.Value / 1000
	}
	return 1 / f.Value
}

// prepare works out what a series needs beside its JSON.
func (s *Series) prepare(cat *catalog.Catalog) {
	s.setup = newSetup(cat, s.Case, s.Age)
	s.Case = s.setup.Case
}

// appendFigures adds what the form describes of one result.
func appendFigures(figures []Figure, r *config.Resolved, index int) []Figure {
	result := &r.Results[index]
	// Under arrivals at a set rate, nothing says how many users overlapped.
	if result.RequestRate > 0 && result.Concurrency > 1 {
		return figures
	}
	q, cold, alone := requestsOf(r.Run, result), !r.IsCached(result), result.Concurrency == 1
	add := func(wanted bool, phase Phase, value float64, fromWait bool) {
		if !wanted || !(value > 1e-6 && value < 1e9) {
			return
		}
		asked := q
		if phase != Wait || alone || q.Batch {
			asked.Statistic = ""
		}
		if phase == Prefill || phase == Wait && alone {
			asked.Output = 0
		}
		figures = append(figures, Figure{asked, phase, numfmt.Round(value, 6), r.ID, index + 1, fromWait})
	}
	central := result.IsCentral()
	add(central, Decode, cmp.Or(result.DecodeTPS, 1000/result.TPOTMs), false)
	add(central && alone && cold, Prefill, result.PrefillTPS, false)
	add(central && alone && cold && result.PrefillTPS == 0 && q.Prompt >= shortestTimedPrompt, Prefill, 1000*q.Prompt/result.TTFTMs, true)
	rank, _ := run.Percentile(result.Statistic)
	add(cold && q.Prompt >= 1 && (central || !alone && rank > 50), Wait, result.TTFTMs, false)
	return figures
}

// gather pools every result that counts into series: the established first, and then the newest software.
func gather(cat *catalog.Catalog, runs []*config.Resolved) []*Series {
	type seriesKey struct {
		signer, publisher, config, version, link string
		ubatch                                   int
		ram                                      float64
	}
	byKey, newest := map[seriesKey]*Series{}, newestBuild(cat)
	var all []*Series
	for _, r := range slices.SortedFunc(slices.Values(runs), newestFirst) {
		key := seriesKey{r.Signer, r.Publisher(), r.Config.Key, r.Runtime.Version, r.Hardware.Interconnect, r.Runtime.UBatch, r.Hardware.RAMBandwidthGBs}
		s, seen := byKey[key]
		if !seen {
			s = newSeries(cat, r, newest)
			if byKey[key] = s; s != nil {
				all = append(all, s)
			}
		}
		for index := 0; s != nil && index < len(r.Results); index++ {
			if r.Counts(index) {
				s.Figures = appendFigures(s.Figures, r, index)
			}
		}
	}
	all = slices.DeleteFunc(all, func(s *Series) bool { return s.Figures == nil })
	parallel.Times(len(all), func(i int) {
		all[i].Figures = medians(all[i].Figures)
		all[i].prepare(cat)
	})
	slices.SortStableFunc(all, func(a, b *Series) int {
		return cmp.Or(cmp.Compare(penalty(a.Newcomer), penalty(b.Newcomer)), cmp.Compare(a.Age, b.Age), compareVersions(b.Case.RuntimeVersion, a.Case.RuntimeVersion))
	})
	return all
}

// newestFirst keeps a configuration's runs together, so that their file compresses well.
func newestFirst(a, b *config.Resolved) int {
	return cmp.Or(cmp.Compare(b.Date, a.Date), cmp.Compare(a.Config.Key, b.Config.Key), cmp.Compare(a.ID, b.ID))
}

// newSeries returns nil for a run that the predictor can't describe.
func newSeries(cat *catalog.Catalog, r *config.Resolved, newest string) *Series {
	c, ok := caseOf(cat, r)
	if c.Concurrency, c.OutputTokens = 1, 1; !ok || c.check(cat) != nil {
		return nil
	}
	c.Concurrency, c.OutputTokens = 0, 0
	day := cmp.Or(cat.BuildDate(c.Runtime, c.RuntimeVersion), string(r.Date), string(r.Evidence.Published))
	return &Series{
		Title: r.Config.Title() + ", " + r.Config.Detail(), Publisher: r.Publisher(), Voter: r.Voter(), Newcomer: r.Newcomer,
		Dated: r.Age().String(), Age: ageOn(day, newest), Case: c,
	}
}

var digitRuns = regexp.MustCompile(`\d+`)

// compareVersions orders by the numbers in them, so that 0.10 follows 0.9.
func compareVersions(a, b string) int {
	if a == b {
		return 0
	}
	return slices.CompareFunc(digitRuns.FindAllString(a, 6), digitRuns.FindAllString(b, 6), func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
}

func (q requests) compare(o requests) int {
	return cmp.Or(cmp.Compare(q.Users, o.Users), cmp.Compare(q.Depth, o.Depth), cmp.Compare(q.Prompt, o.Prompt), cmp.Compare(q.Output, o.Output),
		cmp.Compare(when(q.Batch, Batch), when(o.Batch, Batch)), cmp.Compare(q.Statistic, o.Statistic))
}

// medians keeps one figure for each phase and requests. A stated prefill rate
// stands before one worked out from a wait.
func medians(figures []Figure) (kept []Figure) {
	slices.SortStableFunc(figures, func(a, b Figure) int {
		return cmp.Or(cmp.Compare(a.Phase, b.Phase), a.compare(b.requests), cmp.Compare(when(a.FromWait, "later"), when(b.FromWait, "later")), cmp.Compare(b.seconds(), a.seconds()))
	})
	for start, end := 0, 0; start < len(figures); start = end {
		first, alike := &figures[start], 0
		for ; end < len(figures) && figures[end].Phase == first.Phase && figures[end].requests == first.requests; end++ {
			if figures[end].FromWait == first.FromWait {
				alike++
			}
		}
		middle := figures[start+(alike-1)/2]
		middle.Value = numfmt.Round((middle.Value+figures[start+alike/2].Value)/2, 6)
		kept = append(kept, middle)
	}
	return slices.Clone(kept)
}
