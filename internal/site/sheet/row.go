package sheet

import (
	"cmp"
	"slices"

	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// View is a reader's choice of workload on the cheatsheet.
type View int

// The views.
const (
	Short     View = iota // one user, under LongContext tokens
	Long                  // one user, from LongContext tokens
	Many                  // more than one user
	ViewCount = 3
)

// LongContext is the prompt plus depth from which a workload is long.
const LongContext = 8000

// Where a configuration has several workloads in a view, its row shows the one nearest these.
const (
	usualPrompt = 512
	usualLong   = 32768
	usualUsers  = 16
)

// Row is the figures that stand for a configuration in a view. Any may be nil.
// They are chosen by standing and workload, never by value.
type Row struct {
	Prefill, Decode, Aggregate *pool.Figure
	Wait                       *pool.Figure // TTFT, or else derived from Prefill
	Other                      *pool.Figure // only where the view has none of the above
	pool.Origin
}

// Figures returns the row's columns in order.
func (r *Row) Figures() [4]*pool.Figure {
	last := r.Wait
	if r.Other != nil {
		last = r.Other
	}
	return [4]*pool.Figure{r.Prefill, r.Decode, r.Aggregate, last}
}

func (r *Row) counts() bool {
	figures := r.Figures()
	return slices.ContainsFunc(figures[:], func(f *pool.Figure) bool { return f != nil && f.Counts() })
}

// Row returns the configuration's row in the first view that has one, or nil.
func (c *Config) Row() *Row {
	for _, row := range c.Rows {
		if row != nil {
			return row
		}
	}
	return nil
}

func viewOf(w run.Workload) View {
	switch {
	case w.Concurrency > 1:
		return Many
	case w.Context() >= LongContext:
		return Long
	}
	return Short
}

func (c *Config) chooseRows() {
	var best [ViewCount][len(run.Metrics)]*pool.Figure
	for _, f := range c.Figures {
		if held := &best[viewOf(f.Workload)][f.Metric]; *held == nil || isMoreUsualThan(f, *held) {
			*held = f
		}
	}
	for view, of := range best {
		row := Row{Prefill: of[run.Prefill], Decode: of[run.Decode], Aggregate: of[run.Aggregate], Wait: of[run.TTFT]}
		if p := row.Prefill; p != nil && p.Concurrency == 1 && !p.Cached && p.IsCentral() && (row.Wait == nil || outranks(p, row.Wait)) {
			row.Wait = waitFor(p)
		}
		if at := slices.IndexFunc(of[:], func(f *pool.Figure) bool { return f != nil }); at >= 0 {
			if row == (Row{}) {
				row.Other = of[at]
			}
			figures := row.Figures()
			row.Origin = pool.OriginOf(figures[:]...)
			c.Rows[view] = &row
		}
	}
}

// waitFor returns the time that a prefill figure's own prompt took.
func waitFor(prefill *pool.Figure) *pool.Figure {
	wait := *prefill
	ms := func(rate float64) float64 { return 1000 * prefill.Prompt / rate }
	wait.Metric, wait.Derived = run.TTFT, true
	wait.Value, wait.Low, wait.High = ms(prefill.Value), ms(prefill.High), ms(prefill.Low)
	return &wait
}

func outranks(f, other *pool.Figure) bool {
	return f.Counts() && (!other.Counts() || other.Newcomers && !f.Newcomers)
}

func isMoreUsualThan(f, other *pool.Figure) bool {
	a, b := distanceFromUsual(f), distanceFromUsual(other)
	return slices.Compare(a[:], b[:]) < 0
}

// distanceFromUsual orders a view's figures by how far each is from its usual workload.
func distanceFromUsual(f *pool.Figure) [9]float64 {
	apart := func(a, b float64) float64 { return max(a, b, 1) / max(min(a, b), 1) }
	length := apart(f.Context(), usualPrompt)
	switch {
	case viewOf(f.Workload) == Long:
		length = apart(f.Context(), usualLong)
	case viewOf(f.Workload) == Short && f.Metric == run.Decode:
		length = f.Context() + apart(f.Output, 128)
	}
	return [9]float64{
		2*penalty(f.Flagged) + penalty(f.Unconfirmed), penalty(!f.IsCentral()), penalty(f.Cached || f.Rate > 0), penalty(f.Newcomers),
		apart(float64(f.Concurrency), usualUsers), length, penalty(f.Statistic != run.Mean),
		-float64(config.MonthNumber(f.Ages.Newest.Date)), -float64(f.Voices),
	}
}

func penalty(unusual bool) float64 {
	if unusual {
		return 1
	}
	return 0
}

// NewestFirst returns configurations that have a row by its age, the undated last.
// Those whose row is wholly flagged or unconfirmed follow, so that they never lead a page.
func NewestFirst(configs []*Config) []*Config {
	return slices.SortedStableFunc(slices.Values(configs), func(a, b *Config) int {
		return cmp.Or(cmp.Compare(penalty(!a.Row().counts()), penalty(!b.Row().counts())), cmp.Compare(b.Row().Ages.Newest.Date, a.Row().Ages.Newest.Date))
	})
}
