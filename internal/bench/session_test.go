package bench

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/benchtest"
)

func with(change func(*timing.Plan)) timing.Plan {
	plan := chat
	change(&plan)
	return plan
}

func TestPromptsAreSizedToTheServersCount(t *testing.T) {
	for name, count := range map[string]func(string) int{
		"words":           func(p string) int { return len(strings.Fields(p)) },
		"quarters":        func(p string) int { return len(p)/4 + 3 },
		"bytes":           func(p string) int { return len(p) },
		"a long template": func(p string) int { return len(p)/5 + 90 },
	} {
		for _, target := range []int{128, 1000, 30_000} {
			r := paced(&benchtest.Server{Count: count}, with(func(p *timing.Plan) { p.PromptTokens = target }))
			if got := r.mean(t).PromptTokens; math.Abs(got-float64(target)) > max(6, float64(target)/100) || len(r.record.Warmup) > 4 {
				t.Errorf("%s: %v tokens for %d, after %d requests", name, got, target, len(r.record.Warmup))
			}
		}
	}
}

func TestLengthsAreMeasuredNotRequested(t *testing.T) {
	truncating := &benchtest.Server{Count: func(p string) int { return min(100, len(strings.Fields(p))) }}
	got := paced(truncating).mean(t)
	wantNear(t, "prompt", got.PromptTokens, 100)
	wantText(t, got.Note, "counted 100 prompt tokens, not the 400")
}

func promptsOf(t *testing.T, seed int) (prompts []string) {
	r := paced(&benchtest.Server{}, chat, with(func(p *timing.Plan) { p.Concurrency = 16 }))
	r.Seed = seed
	for _, request := range r.measure(t).Requests() {
		prompts = append(prompts, request.Prompt)
	}
	slices.Sort(prompts)
	return prompts
}

func TestNoPromptSharesItsFirstWord(t *testing.T) {
	first := promptsOf(t, 1)
	if !slices.Equal(first, promptsOf(t, 1)) {
		t.Error("one seed gave different prompts")
	}
	both := slices.Sorted(slices.Values(append(first, promptsOf(t, 2)...)))
	for i := 1; i < len(both); i++ {
		if benchtest.SharedWords(both[i-1], both[i]) > 0 {
			t.Fatalf("%.40q begins as another prompt does", both[i])
		}
	}
}

func TestCachedTokensAreNotPrefill(t *testing.T) {
	r := paced(&benchtest.Server{PrefixCache: true})
	got := r.mean(t)
	wantNear(t, "cached template", *got.CachedTokens, 20)
	wantNear(t, "prefill", got.PrefillTPS, 380/0.2)
	wantText(t, r.run.Method.PromptCache, run.CacheCold)
}

func TestCachedPromptIsItsOwnMode(t *testing.T) {
	r := paced(&benchtest.Server{PrefixCache: true})
	r.Repeated = true
	if got := r.mean(t); got.Samples != 4 || *got.CachedTokens != 399 || got.PrefillTPS != 0 || r.run.Method.PromptCache != run.CacheWarm {
		t.Errorf("%s: %+v", r.run.Method.PromptCache, got)
	}
}

func TestDepth(t *testing.T) {
	deep := with(func(p *timing.Plan) { p.ContextDepth = 4000 })
	got := paced(&benchtest.Server{PrefixCache: true}, deep).mean(t)
	if got.ContextDepth != 4000 || got.PromptTokens != 400 || got.PrefillTPS != 2000 {
		t.Errorf("with a cache: %+v", got)
	}
	// Without one, the wait is for context and prompt together.
	if got = paced(&benchtest.Server{}, deep).mean(t); got.DecodeTPS != 50 || got.TTFTMs+got.PrefillTPS+got.AggregateTPS != 0 {
		t.Errorf("without: %+v", got)
	}
}

func TestColdRequestIsReportedApart(t *testing.T) {
	r := paced(&benchtest.Server{Intercept: func(_ http.ResponseWriter, r *benchtest.Request) bool {
		if r.Number == 1 {
			time.Sleep(3 * time.Second)
		}
		return false
	}})
	wantNear(t, "ttft", r.mean(t).TTFTMs, 200)
	wantNear(t, "cold ttft", r.run.ColdStart.TTFTMs, 3200)
	wantText(t, r.run.Method.Warmup, "requests discarded: 3")
}

func TestSweepStopsPastSaturation(t *testing.T) {
	r := paced(&benchtest.Server{Slots: 4, Pages: map[string]string{"/v1/models": `{"data":[{"id":"paced","max_model_len":4096}]}`}})
	r.Suite = Standard()
	var streams []int
	for _, w := range r.measure(t).record.Workloads {
		streams = append(streams, w.Concurrency)
	}
	if r.err != nil || !slices.Equal(streams, []int{1, 1, 1, 2, 4, 8}) {
		t.Errorf("measured %v streams: %v", streams, r.err)
	}
	wantText(t, r.notices, "Skipping 512 in, 128 out, depth 8192", "stops at 8 streams")
	last := r.record.Results(&r.record.Workloads[5])[0]
	wantNear(t, "aggregate", last.AggregateTPS, 4*128/2.74)
	wantNear(t, "decode", last.DecodeTPS, 50)
	wantNear(t, "prefill, from a wait that is mostly queue", last.PrefillTPS, 0)
}

func TestRequestRateDoesNotWaitForTheServer(t *testing.T) {
	spread := func(burstiness float64) (longest time.Duration) {
		r := paced(&benchtest.Server{Slots: 1}, with(func(p *timing.Plan) { p.RequestRate, p.Burstiness, p.Repetitions = 10, burstiness, 101 }))
		got, sent := r.mean(t), r.Requests()[len(r.record.Warmup):]
		wantNear(t, "seconds of sending", sent[100].Arrived.Sub(sent[0].Arrived).Seconds(), 10)
		if got.RequestRate != 10 || got.Concurrency < 90 || got.TTFTMs < 60_000 {
			t.Errorf("the queue is not in the figures: %+v", got)
		}
		for i := range 100 {
			longest = max(longest, sent[i+1].Arrived.Sub(sent[i].Arrived))
		}
		return longest
	}
	if bursty, even := spread(0.2), spread(100); bursty < 4*even {
		t.Errorf("the longest gap is %v in bursts and %v without", bursty, even)
	}
}

func TestInterruptKeepsFinishedWorkloads(t *testing.T) {
	r := paced(&benchtest.Server{}, chat, with(func(p *timing.Plan) { p.Concurrency = 2 }))
	r.interrupt = 10 * time.Second
	if r.measure(t); !errors.Is(r.err, context.Canceled) || len(r.record.Workloads) != 1 || *r.run.Results[0].Failed != 0 {
		t.Errorf("%v: %s", r.err, r.evidence)
	}
	wantText(t, r.run.Notes, "Interrupted")
}

func TestRepeatAsksForTheSameWorkloads(t *testing.T) {
	plans := []timing.Plan{
		with(func(p *timing.Plan) { p.Concurrency = 3 }), with(func(p *timing.Plan) { p.ContextDepth = 900 }),
		with(func(p *timing.Plan) { p.RequestRate, p.Burstiness = 2, 0.5 }),
	}
	if got := Repeat(paced(&benchtest.Server{}, plans...).measure(t).run).Plans; !slices.Equal(got, plans) {
		t.Errorf("got %v, want %v", got, plans)
	}
}
