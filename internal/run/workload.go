package run

import (
	"cmp"
	"math"
	"strconv"

	"speedsheet/internal/numfmt"
)

// Workload is what was asked of a configuration. It is the one home of what is
// cached and what is alike: equal workloads are pooled and are peers, one that
// Repeats another can reproduce it, and those of one Band are ranked together.
type Workload struct {
	Prompt, Output     float64
	Depth, Concurrency int
	Statistic          string
	Cached             bool    // a prompt cache served some of the prompt
	Rate, Burstiness   float64 // of arrivals; 0 for a closed loop, or when not stated
}

// cachedShare is the part of a prompt beyond which it counts as cached. A chat
// template's few shared tokens stay below it.
const cachedShare = 0.25

// IsCached reports whether a prompt cache served a result's prompts. In a run
// that mixes both kinds, only a result's own count can show that it was cold.
func (r *Run) IsCached(result *Result) bool {
	if result.CachedTokens != nil && r.Method.PromptCache != CacheWarm {
		return *result.CachedTokens > cachedShare*result.PromptTokens
	}
	return r.Method.PromptCache == CacheWarm || r.Method.PromptCache == CacheMixed
}

// ActualWorkload returns a result's workload with its lengths as measured, for display.
func (r *Run) ActualWorkload(result *Result) Workload {
	return Workload{
		Prompt: result.PromptTokens, Output: result.OutputTokens, Depth: result.ContextDepth, Concurrency: result.Concurrency,
		Statistic: result.Statistic, Cached: r.IsCached(result), Rate: result.RequestRate, Burstiness: result.Burstiness,
	}
}

// Workload returns what is equal for results of the same workload. A length
// within 3% of the requested one counts as that, since no two measurements of a
// server hit it exactly.
func (r *Run) Workload(result *Result) Workload {
	nominal := func(actual float64, requested int) float64 {
		if math.Abs(actual-float64(requested)) <= 0.03*float64(requested) {
			return float64(requested)
		}
		return actual
	}
	w := r.ActualWorkload(result)
	w.Prompt, w.Output = nominal(w.Prompt, result.RequestedPromptTokens), nominal(w.Output, result.RequestedOutputTokens)
	return w
}

// Requests returns the workload without its statistic, which is equal for all
// statistics of the same requests.
func (w Workload) Requests() Workload {
	w.Statistic = ""
	return w
}

// ByRequests groups the indexes of the run's results by their requests, in order.
func (r *Run) ByRequests() (groups [][]int) {
	seen := map[Workload]int{}
	for i := range r.Results {
		requests := r.Workload(&r.Results[i]).Requests()
		if _, ok := seen[requests]; !ok {
			seen[requests], groups = len(groups), append(groups, nil)
		}
		groups[seen[requests]] = append(groups[seen[requests]], i)
	}
	return groups
}

// Repeats reports whether other requests can stand as a repeat of these on
// another server. Their replies are compared apart, since a model may stop early.
func (w Workload) Repeats(o Workload) bool {
	// Under a request rate, the concurrency is an outcome.
	sameLoad := w.Rate == o.Rate && w.Burstiness == o.Burstiness && (w.Rate > 0 || w.Concurrency == o.Concurrency)
	return sameLoad && w.Cached == o.Cached && NearLength(w.Prompt, o.Prompt) && NearLength(float64(w.Depth), float64(o.Depth))
}

// NearLength allows a repeat a tenth, or four tokens, since no two tokenizers or
// chat templates count alike.
func NearLength(want, got float64) bool {
	if want == 0 || got == 0 {
		return want == got
	}
	return math.Abs(want-got) <= max(4, want/10)
}

// IsCentral reports whether the statistic describes a typical request rather than a tail.
func (w Workload) IsCentral() bool { return isCentral(w.Statistic) }

// Context returns the tokens in the context when the prompt has been read.
func (w Workload) Context() float64 { return float64(w.Depth) + w.Prompt }

// Lengths words the lengths: "512 in, 128 out, depth 8,192".
func (w Workload) Lengths() string {
	text := numfmt.Count(w.Prompt) + " in, " + numfmt.Count(w.Output) + " out"
	if w.Depth > 0 {
		text += ", depth " + numfmt.Count(float64(w.Depth))
	}
	return text
}

// Load words the concurrency, with any request rate and prompt cache: "8 users, cached prompt".
func (w Workload) Load() string { return load(w.Concurrency, w.Rate, w.Burstiness, w.Cached) }

// String words every condition: "512 in, 128 out · 1 user · mean".
func (w Workload) String() string { return w.Lengths() + " · " + w.Load() + " · " + w.Statistic }

func load(concurrency int, rate, burstiness float64, cached bool) string {
	text := "1 user"
	if concurrency != 1 {
		text = strconv.Itoa(concurrency) + " users"
	}
	if rate > 0 {
		text += " at " + numfmt.Exact(numfmt.Round(rate, 3)) + " req/s"
	}
	if burstiness > 0 && burstiness != 1 {
		text += ", burstiness " + numfmt.Exact(numfmt.Round(burstiness, 3))
	}
	if cached {
		text += ", cached prompt"
	}
	return text
}

// Compare orders workloads, the shortest first.
func (w Workload) Compare(o Workload) int {
	return cmp.Or(
		cmp.Compare(w.Depth, o.Depth), cmp.Compare(w.Prompt, o.Prompt), cmp.Compare(w.Output, o.Output),
		cmp.Compare(w.Concurrency, o.Concurrency), cmp.Compare(w.Rate, o.Rate), cmp.Compare(w.Burstiness, o.Burstiness),
		compareFlags(w.Cached, o.Cached), cmp.Compare(w.Statistic, o.Statistic))
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
