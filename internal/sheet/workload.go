package sheet

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"speedsheet/internal/figure"
	"speedsheet/internal/run"
)

// Workload is what must be equal, within a configuration, for two figures to be pooled.
type Workload struct {
	Prompt, Output     float64
	Depth, Concurrency int
	Statistic          string
	Cached             bool    // a prompt cache served some of the prompt
	Rate, Burstiness   float64 // of arrivals; 0 for a closed loop, or when not stated
}

// WorkloadOf returns a result's workload, with its actual lengths.
func WorkloadOf(r *run.Run, result *run.Result) Workload {
	cached := r.Method.PromptCache == run.CacheWarm || r.Method.PromptCache == run.CacheMixed
	if result.CachedTokens != nil {
		// A chat template's few shared tokens don't make a cached prompt.
		cached = *result.CachedTokens > 0.25*result.PromptTokens || r.Method.PromptCache == run.CacheWarm
	}
	return Workload{
		Prompt: result.PromptTokens, Output: result.OutputTokens, Depth: result.ContextDepth, Concurrency: result.Concurrency,
		Statistic: result.Statistic, Cached: cached, Rate: result.RequestRate, Burstiness: result.Burstiness,
	}
}

// nominal treats lengths within 3% of the requested ones as equal, since no two
// measurements of a server hit them exactly.
func (w Workload) nominal(result *run.Result) Workload {
	snap := func(actual float64, requested int) float64 {
		if math.Abs(actual-float64(requested)) <= 0.03*float64(requested) {
			return float64(requested)
		}
		return actual
	}
	w.Prompt, w.Output = snap(w.Prompt, result.RequestedPromptTokens), snap(w.Output, result.RequestedOutputTokens)
	return w
}

// Context returns the tokens in the context when the prompt has been read.
func (w Workload) Context() float64 { return float64(w.Depth) + w.Prompt }

// Lengths words the lengths: "512 in, 128 out, depth 8,192".
func (w Workload) Lengths() string {
	text := figure.Count(w.Prompt) + " in, " + figure.Count(w.Output) + " out"
	if w.Depth > 0 {
		text += ", depth " + figure.Count(float64(w.Depth))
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
		text += " at " + figure.Exact(figure.Round(rate, 3)) + " req/s"
	}
	if burstiness > 0 && burstiness != 1 {
		text += ", burstiness " + figure.Exact(figure.Round(burstiness, 3))
	}
	if cached {
		text += ", cached prompt"
	}
	return text
}

func (w Workload) compare(o Workload) int {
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

// Band is a set of workloads alike enough for one metric to be ranked across
// them. Lengths are sizes; a length that doesn't bear on the metric is -1.
type Band struct {
	Prompt, Output, Depth, Context int
	Concurrency                    int
	Statistic                      string
	Cached                         bool
	Rate, Burstiness               float64
}

// shortContext is the context below which decode speed barely depends on it.
const shortContext = 1024

// Band returns the workloads with which w may be ranked on a metric. Prefill
// and the wait depend on the prompt and the depth. One user's decode depends
// on the context halfway through the answer. Under load every length counts.
func (w Workload) Band(m run.Metric) Band {
	b := Band{
		Prompt: size(w.Prompt), Output: size(w.Output), Depth: size(float64(w.Depth)), Context: -1,
		Concurrency: w.Concurrency, Statistic: w.Statistic, Cached: w.Cached, Rate: w.Rate, Burstiness: w.Burstiness,
	}
	switch {
	case w.Concurrency > 1 || m == run.Aggregate || m == run.E2E:
	case m == run.Prefill || m == run.TTFT:
		b.Output = -1
	default:
		b.Prompt, b.Output, b.Depth, b.Context, b.Cached = -1, -1, -1, 0, false
		if context := w.Context() + w.Output/2; context >= shortContext {
			b.Context = size(context)
		}
	}
	return b
}

// size rounds a length to the nearest power of two.
func size(tokens float64) int {
	if tokens < 1 {
		return 0
	}
	fraction, exponent := math.Frexp(tokens)
	if fraction < math.Sqrt2/2 {
		exponent--
	}
	return 1 << exponent
}

// String words the band: "about 512 in · 1 user · mean".
func (b Band) String() string {
	var lengths []string
	add := func(stated bool, before string, tokens int, after string) {
		if stated {
			lengths = append(lengths, before+figure.Count(float64(tokens))+after)
		}
	}
	add(b.Prompt >= 0, "about ", b.Prompt, " in")
	add(b.Output >= 0, "", b.Output, " out")
	add(b.Depth > 0, "depth ", b.Depth, "")
	add(b.Context == 0, "context under ", shortContext, " tokens")
	add(b.Context > 0, "context of about ", b.Context, " tokens")
	return strings.Join(lengths, ", ") + " · " + load(b.Concurrency, b.Rate, b.Burstiness, b.Cached) + " · " + b.Statistic
}

func (b Band) compare(o Band) int {
	return cmp.Or(
		cmp.Compare(b.Concurrency, o.Concurrency), cmp.Compare(b.Context, o.Context), cmp.Compare(b.Depth, o.Depth),
		cmp.Compare(b.Prompt, o.Prompt), cmp.Compare(b.Output, o.Output), cmp.Compare(b.Statistic, o.Statistic),
		compareFlags(b.Cached, o.Cached), cmp.Compare(b.Rate, o.Rate), cmp.Compare(b.Burstiness, o.Burstiness))
}
