package pool

import (
	"cmp"
	"slices"

	"speedsheet/internal/audit"
	"speedsheet/internal/estimate"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/parallel"
	"speedsheet/internal/run"
)

// shortestTimedPrompt is the shortest prompt whose wait is mostly prefill.
const shortestTimedPrompt = 256

// Series gives the figures that count, for each publisher, setup and version: the established first, and then the newest.
// The fit needs them apart, to tell a publisher's habits from a device's.
func Series(configs []*Config) []*estimate.Series {
	byConfig := make([][]*estimate.Series, len(configs))
	parallel.Times(len(configs), func(i int) { byConfig[i] = configs[i].series() })
	all := slices.Concat(byConfig...)
	slices.SortStableFunc(all, func(a, b *estimate.Series) int {
		return cmp.Or(compareFlags(a.Newcomer, b.Newcomer), cmp.Compare(a.Age, b.Age), cmp.Compare(a.Title, b.Title), cmp.Compare(a.Figures[0].Run, b.Figures[0].Run))
	})
	return all
}

func (c *Config) series() (all []*estimate.Series) {
	var groups [][]*audit.Entry
	for _, e := range slices.SortedFunc(slices.Values(c.Entries), newestFirst) {
		at := slices.IndexFunc(groups, func(group []*audit.Entry) bool {
			o := group[0]
			return o.Signer == e.Signer && o.Publisher() == e.Publisher() && o.Runtime.Version == e.Runtime.Version && estimate.SameSetup(o.Run, e.Run)
		})
		if at >= 0 && e.Status() == audit.Current {
			groups[at] = append(groups[at], e)
		} else if e.Status() == audit.Current {
			groups = append(groups, []*audit.Entry{e})
		}
	}
	for _, group := range groups {
		s := estimate.NewSeries(c.Catalog, &group[0].Resolved, buildAge(group[0]))
		if s == nil {
			continue
		}
		figures := c.Figures
		if len(groups) > 1 {
			figures = Figures(group)
		}
		if s.Figures = c.described(figures); s.Figures != nil {
			all = append(all, s)
		}
	}
	return all
}

// described turns figures into those that the formula describes, one for each phase and requests.
func (c *Config) described(figures []*Figure) (all []estimate.Figure) {
	for _, f := range figures {
		// Under arrivals at a set rate, nothing says how many users overlapped.
		if !f.Counts() || f.Rate > 0 && f.Concurrency > 1 {
			continue
		}
		result := &f.Entry.Results[f.Result]
		q, isAlone := estimate.RequestsOf(f.Entry.Run, result), f.Concurrency == 1
		leads := slices.ContainsFunc(c.Figures, func(o *Figure) bool {
			return o.Metric == f.Metric && o.Entry == f.Entry && o.Result == f.Result && isSame(o.Value, f.Value)
		})
		add := func(wanted bool, phase estimate.Phase, value float64) {
			if wanted && value > 1e-6 && value < 1e9 {
				all = append(all, estimate.Figure{
					Requests: q.For(phase), Phase: phase, Value: numfmt.Round(value, 6), Run: f.Entry.ID, Result: f.Result + 1,
					FromWait: phase == estimate.Prefill && f.Metric == run.TTFT, Shown: isSame(result.Shown(f.Metric), value), Leads: leads,
				})
			}
		}
		rank, _ := run.Percentile(f.Statistic)
		add(f.Metric == run.Decode && f.IsCentral(), estimate.Decode, f.Value)
		add(f.Metric == run.Prefill && f.IsCentral() && isAlone && !f.Cached, estimate.Prefill, f.Value)
		isColdWait := f.Metric == run.TTFT && !f.Cached
		add(isColdWait && f.IsCentral() && isAlone && q.Prompt >= shortestTimedPrompt, estimate.Prefill, 1000*q.Prompt/f.Value)
		add(isColdWait && q.Prompt >= 1 && (f.IsCentral() || !isAlone && rank > 50), estimate.Wait, f.Value)
	}
	// A stated prefill rate stands before one worked out from a wait, and a mean before a median, as in the tables.
	slices.SortStableFunc(all, func(a, b estimate.Figure) int {
		return cmp.Or(cmp.Compare(a.Phase, b.Phase), cmp.Compare(a.Users, b.Users), cmp.Compare(a.Depth, b.Depth), cmp.Compare(a.Prompt, b.Prompt),
			cmp.Compare(a.Output, b.Output), compareFlags(a.Batch, b.Batch), cmp.Compare(a.Statistic, b.Statistic), compareFlags(a.FromWait, b.FromWait))
	})
	return slices.CompactFunc(all, func(a, b estimate.Figure) bool { return a.Phase == b.Phase && a.Requests == b.Requests })
}
