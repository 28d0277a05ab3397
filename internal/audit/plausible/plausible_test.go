package plausible_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/audit/plausible"
	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/testkit/catalogtest"
)

// sample is Llama 3.1 8B Q4_K_M on an RTX 3090, whose decode ceiling is about 200 tok/s.
func sample(c *catalog.Catalog, signer string, change func(*run.Run, *run.Result)) *config.Resolved {
	r := &run.Run{
		Signer: signer, Model: run.Model{Name: "llama-3.1-8b", Quantization: "Q4_K_M"},
		Hardware: run.Hardware{Device: "rtx-3090", Count: 1}, Runtime: run.Runtime{Name: "llama.cpp"},
		Results: []run.Result{{PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Statistic: run.Mean, DecodeTPS: 120}},
	}
	change(r, &r.Results[0])
	return &config.Resolved{Run: r, Config: config.NewResolver(c).Resolve(r)}
}

func TestOneRun(t *testing.T) {
	type (
		R = *run.Run
		X = *run.Result
	)
	second := func(r R, statistic string, ttft float64) {
		r.Results = append(r.Results, r.Results[0])
		r.Results[1].Statistic, r.Results[1].TTFTMs = statistic, ttft
	}
	c := catalogtest.Builtin(t)
	for _, test := range []struct {
		name, want string // part of the warning, or empty for none
		change     func(R, X)
	}{
		{"ordinary", "", func(R, X) {}},
		{"past bandwidth", "400 tok/s passes the bandwidth ceiling: 936 GB/s ÷ 4.52 GB read per token = 207 tok/s", func(_ R, x X) { x.DecodeTPS = 400 }},
		{"past bandwidth by TPOT", "tpot_ms: 1,000 tok/s", func(_ R, x X) { x.DecodeTPS, x.TPOTMs = 0, 1 }},
		{"speculation", "", func(r R, x X) { x.DecodeTPS, r.Runtime.Speculative = 400, "MTP-3" }},
		{"past any speculation", "even at 8", func(r R, x X) { x.DecodeTPS, r.Runtime.Speculative = 333336, "MTP-3" }},
		{"few active parameters", "", func(r R, x X) { x.DecodeTPS, r.Model.Name = 300, "qwen3-30b-a3b" }},
		{"a small model", "", func(r R, x X) { x.DecodeTPS, r.Model.Name = 430, "tinyllama-1.1b" }},
		{"several devices", "", func(r R, x X) { x.DecodeTPS, r.Hardware.Count = 300, 2 }},
		{"an unknown device", "", func(r R, x X) { x.DecodeTPS, r.Hardware.Device = 2000, "Some API" }},
		{"batching", "", func(_ R, x X) { x.Concurrency, x.DecodeTPS, x.AggregateTPS = 32, 50, 1500 }},
		{"past compute", "passes the compute ceiling", func(_ R, x X) { x.PrefillTPS = 90000 }},
		{"past compute with no TFLOPS figure", "passes the compute ceiling", func(r R, x X) { r.Hardware.Device, x.DecodeTPS, x.PrefillTPS = "raspberry-pi-5", 2, 9000 }},
		{"a wait in seconds", "ttft_ms", func(_ R, x X) { x.TTFTMs = 0.15 }},
		{"a warm cache", "", func(r R, x X) { x.PrefillTPS, r.Method.PromptCache = 90000, run.CacheWarm }},
		{"cached tokens", "", func(_ R, x X) { x.TTFTMs, x.CachedTokens = 8, new(500.0) }},
		{"too large", "can't fit in 1 × 24 GB", func(r R, x X) { r.Model.Name, x.DecodeTPS = "llama-3.3-70b", 2 }},
		{"offloaded", "", func(r R, x X) { r.Model.Name, x.DecodeTPS, r.Hardware.CPUOffload = "llama-3.3-70b", 2, new(true) }},
		{"a larger version", "", func(r R, x X) { r.Model.Quantization, r.Hardware.Device, x.DecodeTPS = "F16", "rtx-4060-ti", 17 }},
		{"too deep", "KV cache", func(r R, x X) { r.Runtime.KVCache, x.ContextDepth, x.DecodeTPS = "f16", 200_000, 10 }},
		{"a tiny size", "can't be 0.0100 GiB", func(r R, _ X) { r.Model.SizeGiB = 0.01 }},
		{"another file's size", "is about 4.58 GiB", func(r R, x X) { r.Model.SizeGiB, x.DecodeTPS = 15, 40 }},
		{"a size in GB", "", func(r R, _ X) { r.Model.SizeGiB, r.Model.ParametersB = 4.92, 8 }},
		{"a size against stated parameters", "bits for each", func(r R, _ X) { r.Model.Name, r.Model.SizeGiB, r.Model.ParametersB = "Own", 1, 70 }},
		{"other parameters", "not 70.0", func(r R, _ X) { r.Model.ParametersB = 70 }},
		{"active parameters", "", func(r R, _ X) { r.Model.Name, r.Model.ParametersB = "qwen3-30b-a3b", 3 }},
		{"more shares than cards", "4 devices can't share", func(r R, _ X) { r.Runtime.TensorParallel = 4 }},
		{"past the stated context", "stated context limit of 256", func(r R, _ X) { r.Model.ContextLimit = 256 }},
		{"far past the model's context", "times the context", func(r R, x X) { r.Model.Name, x.OutputTokens = "tinyllama-1.1b", 100_000 }},
		{"median above p99", "is above the p99", func(r R, x X) { x.Statistic, x.TTFTMs = run.Median, 900; second(r, "p99", 300) }},
		{"mean above p90", "", func(r R, x X) { x.TTFTMs = 900; second(r, "p90", 300) }},
		{"first token after the last", "comes after the last", func(_ R, x X) { x.TTFTMs, x.E2EMs = 5000, 2000 }},
		{"decode against TPOT", "disagrees with tpot_ms", func(_ R, x X) { x.TPOTMs = 80 }},
		{"aggregate as per user", "looks like the aggregate", func(_ R, x X) { x.Concurrency, x.AggregateTPS, x.TTFTMs = 8, 120, 300 }},
		{"users who queue", "", func(_ R, x X) { x.Concurrency, x.AggregateTPS, x.TTFTMs = 8, 118, 7500 }},
		{"one user's wait", "", func(_ R, x X) { x.DecodeTPS, x.AggregateTPS, x.TTFTMs = 108, 100, 178 }},
		{"prompt tokens in the aggregate", "far below the aggregate", func(_ R, x X) { x.Concurrency, x.DecodeTPS, x.AggregateTPS = 8, 30, 1200 }},
	} {
		r := sample(c, "lab", test.change)
		got := ""
		for _, p := range plausible.CheckRun(r) {
			got += p.In("run")
		}
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) || r.IsFlagged(0) != (got != "") {
			t.Errorf("%s: flagged %v with %q, want %q", test.name, r.IsFlagged(0), got, test.want)
		}
	}
}

func TestPeers(t *testing.T) {
	c := catalogtest.Builtin(t)
	flagged := func(claims ...string) (all string) {
		var runs []*config.Resolved
		for i, claim := range claims {
			signer, rate, _ := strings.Cut(claim, " ")
			runs = append(runs, sample(c, signer, func(r *run.Run, x *run.Result) {
				r.Evidence = run.Evidence{Kind: run.Cited, Publisher: fmt.Sprint("publisher ", i)}
				x.DecodeTPS, _ = strconv.ParseFloat(rate, 64)
			}))
		}
		for i, warnings := range plausible.Check(runs) {
			if warnings != nil {
				all += claims[i] + ";"
			}
		}
		return all
	}
	for want, claims := range map[string][]string{
		"c 36;":                {"a 120", "b 115", "c 36"},
		"":                     {"a 120", "b 36"},
		"a 30;":                {"a 120", "a 121", "a 119", "a 30"},
		"c 30;c 31;c 32;c 33;": {"a 120", "b 115", "c 30", "c 31", "c 32", "c 33"},
	} {
		if got := flagged(claims...); got != want {
			t.Errorf("%v: flagged %q, want %q", claims, got, want)
		}
	}
}

func TestNoCitedRunRaisesAFalseAlarm(t *testing.T) {
	report, err := audit.Check(speedsheet.Builtin, catalogtest.Builtin(t), audit.Options{})
	if err != nil || !report.OK() {
		t.Fatal("the shipped site is refused: ", err)
	}
	runs := report.Accepted().Current()
	for i, warnings := range plausible.Check(runs) {
		if warnings != nil && runs[i].Maintainer {
			t.Errorf("run %s: %v", runs[i].ID, warnings)
		}
	}
}

func TestWhatPhysicsCannotCheck(t *testing.T) {
	c := catalogtest.Builtin(t)
	for want, change := range map[string]func(*run.Run, *run.Result){
		"":                       func(*run.Run, *run.Result) {},
		"lacks the model":        func(r *run.Run, _ *run.Result) { r.Model.Name = "Own 8B" },
		"lacks the quantization": func(r *run.Run, _ *run.Result) { r.Model.Quantization = "secret" },
		"than the 24 GB": func(r *run.Run, x *run.Result) {
			r.Model.Name, r.Hardware.MemoryGB, x.DecodeTPS = "llama-3.3-70b", 96, 15
		},
		"a tail beyond": func(_ *run.Run, x *run.Result) { x.Statistic, x.DecodeTPS = "p99", 1e6 },
		"the mean of the same requests is flagged": func(r *run.Run, x *run.Result) {
			x.DecodeTPS = 1e6
			r.Results = append(r.Results, *x)
			r.Results[0].Statistic = "p99"
		},
	} {
		r := sample(c, "lab", change)
		plausible.CheckRun(r)
		if got := r.WhyUnconfirmed(0); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	report, err := audit.Check(speedsheet.Builtin, catalogtest.Builtin(b), audit.Options{})
	if err != nil {
		b.Fatal(err)
	}
	// Every other copy of the shipped runs is a newcomer's.
	for _, copies := range []int{1, 10} {
		var runs []*config.Resolved
		for i := range copies {
			for _, r := range report.Accepted().Current() {
				runs = append(runs, &config.Resolved{Run: r.Run, Config: r.Config, FirstID: strconv.Itoa(i), Newcomer: i%2 == 1, Maintainer: i == 0})
			}
		}
		b.Run(fmt.Sprint(len(runs), " runs"), func(b *testing.B) {
			for b.Loop() {
				plausible.Check(runs)
			}
		})
	}
}
