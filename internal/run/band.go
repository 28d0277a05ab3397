package run

import (
	"cmp"
	"math"
	"strings"

	"speedsheet/internal/numfmt"
)

// Band is a set of workloads alike enough for one metric to be ranked across
// them. Lengths are sizes; a length that doesn't bear on the metric is -1.
type Band struct {
	Prompt, Output, Depth, Context int
	Concurrency                    int
	Statistic                      string
	Cached                         bool
	Rate, Burstiness               float64
}

// LikeBuildMonths is how far apart builds may lie before a ranking warns of it.
const LikeBuildMonths = 12

// shortContext is the context below which decode speed barely depends on it.
const shortContext = 1024

// Band returns the workloads with which w may be ranked on a metric. Prefill
// and the wait depend on the prompt and the depth. One user's decode depends
// on the context halfway through the answer. Under load every length counts.
func (w Workload) Band(m Metric) Band {
	b := Band{
		Prompt: size(w.Prompt), Output: size(w.Output), Depth: size(float64(w.Depth)), Context: -1,
		Concurrency: w.Concurrency, Statistic: w.Statistic, Cached: w.Cached, Rate: w.Rate, Burstiness: w.Burstiness,
	}
	switch {
	case w.Concurrency > 1 || m == Aggregate || m == DecodeAggregate || m == E2E:
	case m == Prefill || m == TTFT:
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
			lengths = append(lengths, before+numfmt.Count(float64(tokens))+after)
		}
	}
	add(b.Prompt >= 0, "about ", b.Prompt, " in")
	add(b.Output >= 0, "", b.Output, " out")
	add(b.Depth > 0, "depth ", b.Depth, "")
	add(b.Context == 0, "context under ", shortContext, " tokens")
	add(b.Context > 0, "context of about ", b.Context, " tokens")
	return strings.Join(lengths, ", ") + " · " + load(b.Concurrency, b.Rate, b.Burstiness, b.Cached) + " · " + b.Statistic
}

// Compare orders bands, the lightest load first.
func (b Band) Compare(o Band) int {
	return cmp.Or(
		cmp.Compare(b.Concurrency, o.Concurrency), cmp.Compare(b.Context, o.Context), cmp.Compare(b.Depth, o.Depth),
		cmp.Compare(b.Prompt, o.Prompt), cmp.Compare(b.Output, o.Output), cmp.Compare(b.Statistic, o.Statistic),
		compareFlags(b.Cached, o.Cached), cmp.Compare(b.Rate, o.Rate), cmp.Compare(b.Burstiness, o.Burstiness))
}
