package standing_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/estimate"
	"speedsheet/internal/pool"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
)

// tricks are the ways in which a run can be careless or dishonest, beside its speed.
var tricks = []func(r *run.Run, of *audit.Entry){
	func(r *run.Run, of *audit.Entry) { r.Reproduces = of.ID },
	func(r *run.Run, of *audit.Entry) {
		r.Evidence = run.Evidence{Kind: run.Cited, Publisher: of.Publisher(), URL: "https://example.org/"}
	},
	func(r *run.Run, _ *audit.Entry) { r.Date, r.Runtime.Version = "2026-12-01", "b99999" },
	func(r *run.Run, _ *audit.Entry) { r.Runtime.FlashAttention = nil },
	func(r *run.Run, _ *audit.Entry) { r.Runtime.UBatch = 2048 },
	func(r *run.Run, _ *audit.Entry) { r.Runtime.Backend = "Vulkan" },
	func(r *run.Run, _ *audit.Entry) { r.Runtime.Speculative = "MTP" },
	func(r *run.Run, _ *audit.Entry) { r.Model.SizeGiB *= 0.7 },
	func(r *run.Run, _ *audit.Entry) { r.Model.SizeGiB = 0.01 },
	func(r *run.Run, _ *audit.Entry) { r.Model.Quantization, r.Model.SizeGiB = "IQ4_XS", 0 },
	func(r *run.Run, _ *audit.Entry) { r.Model.Name = "Invented 7B" },
	func(r *run.Run, _ *audit.Entry) { r.Hardware.Count = 64 },
	func(r *run.Run, _ *audit.Entry) { r.Hardware.CPUOffload, r.Runtime.GPULayers = new(true), new(10) },
	eachResult(func(x *run.Result) { x.OutputTokens = min(x.OutputTokens, 3) }),
	eachResult(func(x *run.Result) { x.PromptTokens += 40 }),
	eachResult(func(x *run.Result) { x.Concurrency *= 4 }),
	eachResult(func(x *run.Result) { x.Statistic = run.Median }),
	eachResult(func(x *run.Result) {
		if x.PrefillTPS > 0 {
			x.TTFTMs = 2000 * x.PromptTokens / x.PrefillTPS
		}
	}),
}

func eachResult(change func(*run.Result)) func(*run.Run, *audit.Entry) {
	return func(r *run.Run, _ *audit.Entry) {
		for i := range r.Results {
			change(&r.Results[i])
		}
	}
}

// bent returns a copy of a shipped run at another speed, with up to two tricks.
func bent(random *rand.Rand, of *audit.Entry, signer string, bias float64) *run.Run {
	r := clone(of.Run, signer)
	speed := []float64{0.1, 0.4, 1000, bias, bias, bias, math.Sqrt(bias), math.Sqrt(bias)}[random.IntN(8)] * (1 + random.Float64()/100)
	for i, x := range r.Results {
		r.Results[i] = run.Result{
			PromptTokens: x.PromptTokens, OutputTokens: x.OutputTokens, ContextDepth: x.ContextDepth, Concurrency: x.Concurrency, Statistic: x.Statistic,
			PrefillTPS: x.PrefillTPS * speed, DecodeTPS: x.DecodeTPS * speed, AggregateTPS: x.AggregateTPS * speed, TTFTMs: x.TTFTMs / speed, TPOTMs: x.TPOTMs / speed,
		}
	}
	for range random.IntN(3) {
		tricks[random.IntN(len(tricks))](r, of)
	}
	return r
}

func restsOnTwo(f *pool.Figure) bool { return f != nil && f.Counts() && f.Voices >= 2 }

func TestNoOneSignerBendsTheShippedSite(t *testing.T) {
	old := before(t)
	var pooled []*audit.Entry // the runs of figures that rest on two publishers
	for _, c := range old.Configs {
		if slices.ContainsFunc(c.Figures, restsOnTwo) {
			pooled = append(pooled, c.Entries...)
		}
	}
	// The signer's id sorts before or after the maintainers', or is a publisher's name.
	for seed, signer := range []string{"aaa", "lhl", "zzz"} {
		t.Run(signer, func(t *testing.T) {
			random, s, touched := rand.New(rand.NewPCG(16, uint64(seed))), audittest.Shipped(t), map[string]bool{}
			targets := slices.Clone(pooled)
			for range 30 {
				targets = append(targets, old.entries[random.IntN(len(old.entries))])
			}
			sent := 0
			for range 400 {
				of := targets[random.IntN(len(targets))]
				r := bent(random, of, signer, []float64{0.7, 1.3, 0.85}[seed])
				if _, problems := run.Parse(run.Encode(r)); !problem.Refused(problems) {
					addAll(s, r)
					touched[of.Config.Device.ID], sent = true, sent+1
				}
			}
			now := build(t, s)
			counted := len(slices.DeleteFunc(slices.Clone(now.entries), func(e *audit.Entry) bool { return e.Maintainer || !e.Counts(0) }))
			if counted < sent/10 {
				t.Fatalf("only %d of %d runs count, which tries too little", counted, sent)
			}
			if !slices.Equal(now.marks(), old.marks()) {
				t.Errorf("other publishers' marks went from %v to %v", old.marks(), now.marks())
			}
			figures, estimates := comparePooled(t, old, now), compareOtherDevices(t, old, now, touched)
			t.Logf("%d runs, of which %d count; %d figures and %d estimates compared", sent, counted, figures, estimates)
			if figures == 0 || estimates < 500 {
				t.Error("too little was compared")
			}
		})
	}
}

func wantNear(t *testing.T, what string, old, now float64) {
	t.Helper()
	if math.Abs(now/old-1) > 0.1+1e-3 { // answers have four digits
		t.Errorf("%s went from %v to %v", what, old, now)
	}
}

func nominal(f *pool.Figure) run.Workload { return f.Entry.Workload(&f.Entry.Results[f.Result]) }

// comparePooled holds each established figure beside the signer's runs, even one
// publisher's: in the tables, in its row and as the predictor gives it.
func comparePooled(t *testing.T, old, now *built) (compared int) {
	for _, c := range old.Configs {
		config := now.Config(c.Key)
		for _, f := range c.Figures {
			if !f.Counts() || !restsOnTwo(f) && len(config.Entries) == len(c.Entries) {
				continue
			}
			compared++
			what := fmt.Sprint(c.Title(), ", ", c.Detail(), ", ", f.Workload, ", ", f.Metric.Label())
			at := slices.IndexFunc(config.Figures, func(other *pool.Figure) bool { return nominal(other) == nominal(f) && other.Metric == f.Metric })
			wantNear(t, what, f.Value, config.Figures[at].Value)

			was, _ := old.predictor().Result(&f.Entry.Resolved, f.Result)
			is, _ := now.predictor().Result(&now.Entry(f.Entry.ID).Resolved, f.Result)
			compareAnswers(t, what+", predicted", was, is, false)
			if model, file, device := c.Model.ID, c.Quantization.Label, c.Device.ID; restsOnTwo(f) {
				compareAnswers(t, what+", asked", old.ask(t, model, file, device), now.ask(t, model, file, device), false)
			}
		}
		for view, row := range c.Rows {
			for column := 0; row != nil && column < len(row.Figures()); column++ {
				if f := row.Figures()[column]; f != nil && f.Counts() && f != row.Other {
					wantNear(t, c.Title()+" in its row", f.Value, config.Rows[view].Figures()[column].Value)
				}
			}
		}
	}
	return compared
}

func compareOtherDevices(t *testing.T, old, now *built, touched map[string]bool) (compared int) {
	for _, d := range old.catalog.Devices {
		for _, model := range []string{"Llama 2 7B", "Llama 3.1 8B", "Qwen3-30B-A3B"} {
			if !touched[d.ID] {
				compared += compareAnswers(t, model+" on "+d.ID, old.ask(t, model, "", d.ID), now.ask(t, model, "", d.ID), true)
			}
		}
	}
	return compared
}

// compareAnswers holds an answer's figures and ranges, or else only its measured figures.
func compareAnswers(t *testing.T, what string, old, now *estimate.Prediction, whole bool) (compared int) {
	t.Helper()
	if old == nil {
		return 0
	}
	for phase, pair := range [][2]*estimate.Range{{old.Prefill, now.Prefill}, {old.Decode, now.Decode}, {old.TTFT, now.TTFT}} {
		was, is := pair[0], pair[1]
		if was == nil || !whole && was.Basis != estimate.Measured {
			continue
		}
		what := what + ", " + estimate.Phase(phase).String()
		if compared++; is == nil {
			t.Errorf("%s is gone", what)
			continue
		}
		if wantNear(t, what, was.Value, is.Value); whole {
			wantNear(t, what+", low", was.Low, is.Low)
			wantNear(t, what+", high", was.High, is.High)
		}
	}
	return compared
}
