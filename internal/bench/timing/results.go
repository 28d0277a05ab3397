package timing

import (
	"math"
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// digits is how many significant digits a figure keeps.
const digits = 5

// opening is how soon after the first chunk another still belongs to it. Tokens
// that a server or proxy released together say nothing of the pace after them.
const opening = 1000 // microseconds

// A percentile needs enough requests for one to lie beyond it. That holds for
// ITL too, since the gaps within one request are not independent.
var percentiles = []struct {
	statistic string
	rank      int64
	requests  int
}{{run.Median, 50, 2}, {"p95", 95, 20}, {"p99", 99, 100}}

// tally holds one workload's samples.
type tally struct {
	metrics     [len(run.Metrics)]samples
	requests    [len(run.Metrics)]int // behind each metric
	firstAnswer samples
}

func (t *tally) add(m run.Metric, value float64) {
	t.metrics[m].add(value)
	t.requests[m]++
}

// Results returns a workload's statistics, the mean or single one first, or
// nil if it has nothing to state.
func (rec *Record) Results(w *Workload) []run.Result {
	good := w.successes()
	kept := rec.unmixed(w, good)
	if len(kept) == 0 {
		return nil
	}
	base := w.shape(kept)
	if base.ContextDepth > 0 && base.PromptTokens < 1 {
		return nil // the server dropped the context
	}
	var t tally
	for _, r := range kept {
		if !r.Miscounted {
			t.addDecode(r)
		}
		if w.heldContext(r) {
			t.addWaits(r, rec.Repeated || base.Concurrency > 1)
		}
	}

	first := base
	first.Statistic = run.Single
	if len(kept) > 1 {
		first.Statistic = run.Mean
	}
	first.Note = rec.note(w, good, kept, &t)
	first.FirstAnswerMs = round(t.firstAnswer.mean())
	for _, m := range run.Metrics {
		first.SetValue(m, round(t.metrics[m].mean()))
		if t.requests[m] > 1 {
			first.SetStddev(m, numfmt.Round(t.metrics[m].stddev(), 3))
		}
	}
	if t.requests[run.E2E] == len(good) && countOf(good, isMiscounted) == 0 {
		w.addTotals(&first, good)
	}
	results := []run.Result{first}
	for _, p := range percentiles {
		result := base
		result.Statistic = p.statistic
		for _, m := range run.Metrics {
			// The tail of a speed is its fast end, which nobody waits for.
			if t.requests[m] >= p.requests && (p.rank == 50 || !m.IsRate()) {
				result.SetValue(m, round(t.metrics[m].percentile(p.rank)))
			}
		}
		if t.firstAnswer.count >= int64(p.requests) {
			result.FirstAnswerMs = round(t.firstAnswer.percentile(p.rank))
		}
		results = append(results, result)
	}
	return slices.DeleteFunc(results, func(result run.Result) bool {
		return !slices.ContainsFunc(run.Metrics[:], func(m run.Metric) bool { return result.Value(m) > 0 })
	})
}

// shape returns what all of a workload's results share.
func (w *Workload) shape(kept []*Request) run.Result {
	var prompt, output, cached samples
	for _, r := range kept {
		prompt.add(float64(r.PromptTokens - w.ContextDepth))
		output.add(float64(r.delivered()))
		if r.CachedTokens != nil {
			cached.add(float64(max(0, r.cached()-w.ContextDepth)))
		}
	}
	failed, timedOut := 0, 0
	for i := range w.Requests {
		if r := &w.Requests[i]; !r.Succeeded() {
			failed++
			if r.Error == TimedOut {
				timedOut++
			}
		}
	}
	result := run.Result{
		Workload: w.Name, ContextDepth: w.ContextDepth, Concurrency: w.Concurrency, Samples: len(kept),
		PromptTokens: length(prompt.mean()), OutputTokens: length(output.mean()),
		RequestedPromptTokens: w.PromptTokens, RequestedOutputTokens: w.OutputTokens,
		RequestRate: w.RequestRate, Burstiness: w.Burstiness, Failed: &failed, TimedOut: &timedOut,
	}
	if w.RequestRate > 0 {
		result.Concurrency = w.peakInFlight()
	}
	if cached.count > 0 {
		result.CachedTokens = new(length(cached.mean()))
	}
	return result
}

// addWaits takes the figures that include the first-token wait. That wait
// gives no prefill speed where it is mostly a queue or a cache look-up.
func (t *tally) addWaits(r *Request, noPrefill bool) {
	t.add(run.E2E, milliseconds(r.lastArrival()))
	if r.Hidden > 0 { // the first token was never seen
		t.firstAnswer.add(milliseconds(r.Gaps[0]))
		return
	}
	t.add(run.TTFT, milliseconds(r.Gaps[0]))
	if uncached := r.PromptTokens - r.cached(); uncached > 0 && !r.PromptEstimated && !r.Miscounted && !noPrefill {
		t.add(run.Prefill, perSecond(uncached, r.Gaps[0]))
	}
	if r.Reasoning > 0 && r.Reasoning < len(r.Gaps) {
		t.firstAnswer.add(milliseconds(r.arrival(r.Reasoning)))
	}
}

// addDecode times the tokens after the opening, so that tokens and time cover
// the same span. A chunk's gap is shared evenly among its tokens.
func (t *tally) addDecode(r *Request) {
	chunk := 1
	for since := int64(0); chunk < len(r.Gaps) && since+r.Gaps[chunk] < opening; chunk++ {
		since += r.Gaps[chunk]
	}
	var span, pending int64
	tokens := 0
	for ; chunk < len(r.Gaps); chunk++ {
		pending += r.Gaps[chunk]
		if n := r.tokensIn(chunk); n > 0 {
			t.metrics[run.ITL].addTimes(milliseconds(pending)/float64(n), n)
			tokens, span, pending = tokens+n, span+pending, 0
		}
	}
	if span > 0 {
		t.requests[run.ITL]++
		t.add(run.Decode, perSecond(tokens, span))
		t.add(run.TPOT, milliseconds(span)/float64(tokens))
	}
}

// addTotals states the figures of the whole window. A closed loop's window is
// the time in which any successful request was in flight, so that a failure's
// time is not averaged in; under a request rate the idle time counts too.
func (w *Workload) addTotals(result *run.Result, good []*Request) {
	var window int64
	tokens, covered := 0, good[0].Sent
	for _, r := range good {
		tokens += r.delivered()
		if w.RequestRate == 0 {
			covered = max(covered, r.Sent)
		}
		if end := r.Sent + r.lastArrival(); end > covered {
			window, covered = window+end-covered, end
		}
	}
	result.WindowS = round(float64(window) / 1e6)
	result.AggregateTPS = round(perSecond(tokens, window))
	result.RequestsPerS = round(perSecond(len(good), window))
}

func (w *Workload) peakInFlight() int {
	var starts, ends []int64
	for _, r := range w.Requests {
		starts, ends = append(starts, r.Sent), append(ends, r.Sent+r.Ended)
	}
	slices.Sort(starts)
	slices.Sort(ends)
	peak, ended := 1, 0
	for started, at := range starts {
		for ended < len(ends) && ends[ended] <= at {
			ended++
		}
		peak = max(peak, started+1-ended)
	}
	return peak
}

func milliseconds(us int64) float64         { return float64(us) / 1000 }
func perSecond(count int, us int64) float64 { return float64(count) * 1e6 / float64(us) }
func round(value float64) float64           { return numfmt.Round(value, digits) }
func length(tokens float64) float64         { return math.Round(tokens*100) / 100 }
