package estimate_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/testkit/shippedtest"
)

func shipped() *estimate.Estimator { return shippedtest.Fit().Estimator }

func ask(model, quantization, device string, changes ...func(*estimate.Case)) estimate.Case {
	c := estimate.Case{Count: 1, Concurrency: 1, PromptTokens: estimate.UsualPrompt, OutputTokens: estimate.UsualOutput}
	if problems := c.Resolve(shippedtest.Catalog(), estimate.Names{Model: model, Quantization: quantization, Device: device}); problems != nil {
		panic(problems)
	}
	for _, change := range changes {
		change(&c)
	}
	return c
}

func users(count int) func(*estimate.Case) { return func(c *estimate.Case) { c.Concurrency = count } }
func prompt(tokens float64) func(*estimate.Case) {
	return func(c *estimate.Case) { c.PromptTokens = tokens }
}
func ram(gb float64) func(*estimate.Case) { return func(c *estimate.Case) { c.RAMGB = gb } }

func answer(t rapid.TB, p *estimate.Estimator, c estimate.Case) *estimate.Prediction {
	t.Helper()
	a, problems := p.Predict(c)
	if problems != nil {
		t.Fatal(problems)
	}
	return a
}

func TestAnyCaseGetsOrderedFiguresOrAReason(t *testing.T) {
	cat, p := shippedtest.Catalog(), shipped()
	rapid.Check(t, func(t *rapid.T) {
		c := estimate.Case{
			Model: rapid.SampledFrom(cat.Models).Draw(t, "model"), Device: rapid.SampledFrom(cat.Devices).Draw(t, "device"),
			Quantization: rapid.SampledFrom(append([]*catalog.Quantization{nil}, cat.Quantizations...)).Draw(t, "quantization"),
			Count:        rapid.IntRange(1, 8).Draw(t, "count"), Concurrency: rapid.IntRange(1, 512).Draw(t, "users"),
			Runtime:      rapid.SampledFrom([]string{"", "", "vllm", "Ollama", "MLX"}).Draw(t, "runtime"),
			PromptTokens: float64(rapid.IntRange(0, 100_000).Draw(t, "prompt")), OutputTokens: float64(rapid.IntRange(1, 5000).Draw(t, "output")),
			RAMGB: rapid.SampledFrom([]float64{0, 64, 2000}).Draw(t, "ram"),
		}
		a := answer(t, p, c)
		if _, err := json.Marshal(a); err != nil || a.Basis == "" || (a.Kind == estimate.None) != (a.Decode == nil) {
			t.Fatalf("%v, %+v", err, a)
		}
		for _, r := range []*estimate.Range{a.Prefill, a.Decode, a.Aggregate, a.TTFT, a.TTFTP95, a.Total} {
			if r != nil && !(r.Low > 0 && r.Low <= r.Value && r.Value <= r.High) {
				t.Fatalf("%+v in %+v", r, a)
			}
		}
		if a.Decode != nil && a.Decode.Basis == estimate.Estimated && a.Decode.High > 1.001*a.DecodeSplit.Ceiling {
			t.Fatalf("%+v passes the ceiling of %v", a.Decode, a.DecodeSplit.Ceiling)
		}
	})
}

func TestPrefillSlowsAlongALongPrompt(t *testing.T) {
	wait := func(tokens float64) float64 {
		return answer(t, shipped(), ask("qwen2.5-coder-7b", "Q8_0", "m2-ultra-76c", prompt(tokens))).TTFT.Value
	}
	if ratio := wait(32000) / wait(2000); ratio < 1.3*16 {
		t.Errorf("16 times the prompt takes %v times as long", ratio)
	}
}

func TestOffloadGivesTheSmallestSplitThatFits(t *testing.T) {
	a := answer(t, shipped(), ask("gpt-oss-120b", "", "rtx-3060", ram(96)))
	if a.Kind != estimate.Offloaded || *a.Fits || !strings.HasPrefix(a.Offload.Flag, "--n-cpu-moe ") || a.Decode.Value < 12 || a.Decode.Value > 35 || !strings.Contains(a.Basis, "DDR5-6000") {
		t.Fatalf("%+v", a)
	}
	stated := func(layers int, bandwidth float64) *estimate.Prediction {
		return answer(t, shipped(), ask("gpt-oss-120b", "", "rtx-3060", func(c *estimate.Case) { c.CPUMoELayers, c.RAMBandwidthGBs = layers, bandwidth }))
	}
	best := a.Offload.CPUMoELayers
	if got := stated(best, 0).Decode.Value; got != a.Decode.Value || stated(36, 0).Decode.Value >= got || stated(best, 51.2).Decode.Value >= 0.9*got {
		t.Errorf("a stated split gives %v, all experts %v, and DDR4 %v", got, stated(36, 0).Decode.Value, stated(best, 51.2).Decode.Value)
	}
	if ddr4, ddr5 := stated(best, 51.2).Decode, stated(best, 96).Decode; a.Decode.Low > ddr4.Value || a.Decode.High < ddr5.Value || !strings.Contains(a.Command, "-b 2048 -ub 2048") {
		t.Errorf("%+v does not cover %+v and %+v, or %s has small passes", a.Decode, ddr4, ddr5, a.Command)
	}
	if over := stated(best-3, 0); over.Decode != nil || over.Limit != estimate.Capacity {
		t.Error(over.Basis)
	}
	if dense := answer(t, shipped(), ask("llama-3.3-70b", "", "rtx-4090", ram(64))); !strings.HasPrefix(dense.Offload.Flag, "-ngl ") || dense.Decode.Value > 6 {
		t.Errorf("%+v", dense)
	}
}

func TestAServerQueuesOnceItsCacheIsFull(t *testing.T) {
	team := answer(t, shipped(), ask("llama-3.3-70b", "FP8", "4x H100 SXM", users(50), prompt(1000)))
	if team.Case.Runtime != "vLLM" || team.Decode.Value < 20 || team.Queued != 0 || team.TTFTP95.Value < team.TTFT.Value || team.TTFT.High > 10*team.TTFT.Low {
		t.Errorf("%+v, TTFT %+v", team, team.TTFT)
	}
	crowd := answer(t, shipped(), ask("llama-3.3-70b", "FP8", "4x H100 SXM", users(500), prompt(8000)))
	if crowd.Queued == 0 || crowd.TTFT.Value < 20*team.TTFT.Value || !strings.HasPrefix(crowd.Basis, "Only ") {
		t.Errorf("%+v", crowd)
	}
	for _, a := range []*estimate.Prediction{team, crowd} {
		users, streamed := float64(a.Case.Concurrency), 1000*(a.Case.OutputTokens-1)/a.Decode.Value
		if math.Abs(a.Aggregate.Value*a.Total.Value/1000/(users*a.Case.OutputTokens)-1) > 0.01 || a.Total.Value < 0.99*(a.TTFT.Value+streamed) || a.TTFT.Value < 1000*a.Case.PromptTokens/a.Prefill.Value {
			t.Errorf("speed, wait and aggregate disagree: %+v, %+v, %+v", a.Decode, a.TTFT, a.Aggregate)
		}
	}
	copies := func(count int) float64 {
		return answer(t, shipped(), ask("qwen3-14b", "FP8", "l40s", users(8*count), func(c *estimate.Case) { c.Count, c.TensorParallel = count, 1 })).Aggregate.Value
	}
	if ratio := copies(3) / copies(1); math.Abs(ratio-3) > 0.05 {
		t.Errorf("three replicas serve %v times as much", ratio)
	}
}

func TestASecondCardSpeedsDecodeOnlyIfLayersAreSplit(t *testing.T) {
	on := func(count int, runtime string) *estimate.Prediction {
		return answer(t, shipped(), ask("qwen3-32b", "", "rtx-3090", func(c *estimate.Case) { c.Count, c.Runtime = count, runtime }))
	}
	one, inTurn, advised := on(1, ""), on(2, "llama.cpp"), on(2, "")
	if math.Abs(inTurn.Decode.Value/one.Decode.Value-1) > 0.1 || advised.Decode.Value < 1.2*one.Decode.Value || !strings.Contains(advised.Command, "-sm tensor") || inTurn.Changes[0].Command != advised.Command {
		t.Errorf("one card %+v, two in turn %+v, and %s %+v", one.Decode, inTurn.Decode, advised.Command, advised.Decode)
	}
}

func TestSpeculationGainsWhereCheckingIsCheap(t *testing.T) {
	gain := func(model, device, method string, changes ...func(*estimate.Case)) float64 {
		c := ask(model, "Q4_K_M", device, changes...)
		plain := answer(t, shipped(), c)
		c.Speculative = method
		return answer(t, shipped(), c).Decode.Value / plain.Decode.Value
	}
	writing := func(kind string) func(*estimate.Case) { return func(c *estimate.Case) { c.PromptKind = kind } }
	code, prose := gain("qwen3.8-27b", "rtx-5090", "MTP-3", writing("code")), gain("qwen3.8-27b", "rtx-5090", "MTP-3", writing("prose"))
	for name, test := range map[string]struct{ got, low, high float64 }{
		"code on CUDA":   {code, 1.7, 2.6},
		"prose on CUDA":  {prose, 1.1, code - 0.2},
		"few accepted":   {gain("qwen3.8-27b", "rtx-5090", "MTP-3", func(c *estimate.Case) { c.AcceptanceRate = 0.1 }), 0.5, 1},
		"Metal":          {gain("qwen3.8-27b", "m3-ultra", "MTP-2"), 0.85, 1.2},
		"a long draft":   {gain("qwen3.8-27b", "m3-ultra", "MTP-6", writing("prose")), 0.3, 0.9},
		"experts in RAM": {gain("qwen3.6-35b-a3b", "rx-9070-xt", "MTP-2", func(c *estimate.Case) { c.CPUMoELayers = 36 }), 0.7, 1.25},
	} {
		if test.got < test.low || test.got > test.high {
			t.Errorf("%s gains %.2f, want %v to %v", name, test.got, test.low, test.high)
		}
	}
	for device, isAdvised := range map[string]bool{"rtx-3090": true, "m3-ultra": false} {
		changes := answer(t, shipped(), ask("qwen3.8-27b", "UD-Q4_K_M", device)).Changes
		if (len(changes) == 1 && strings.Contains(changes[0].Command, "--spec-type draft-mtp")) != isAdvised {
			t.Errorf("%s: %+v", device, changes)
		}
	}
}

func TestEveryCatalogDeviceGetsAPrefillFigure(t *testing.T) {
	for _, d := range shippedtest.Catalog().Devices {
		if a := answer(t, shipped(), ask("qwen3-0.6b", "", "t4", func(c *estimate.Case) { c.Device = d })); a.Prefill == nil {
			t.Errorf("%s: %s", d.ID, a.Basis)
		}
	}
}

func TestTheBasisSaysWhatWasAssumedOrRefused(t *testing.T) {
	described, _ := catalog.DescribeDevice(nil, catalog.Facts{"bandwidth_gb_s": "936"})
	for _, test := range []struct {
		c               estimate.Case
		prefill, decode bool
		basis           string
	}{
		{ask("llama-2-7b", "Q4_0", "rtx-3090", prompt(0)), false, true, "No prefill without a prompt"},
		{ask("llama-2-7b", "Q4_0", "rtx-3090", func(c *estimate.Case) { c.OutputTokens = 0 }), true, false, "No decode without an output"},
		{ask("llama-2-7b", "Q4_0", "t4", func(c *estimate.Case) { c.Device = described }), true, true, "this device or its architecture"},
		{ask("llama-2-7b", "Q4_0", "rx-9070", func(c *estimate.Case) { c.Backend = "cuda" }), false, false, "CUDA backend does not run on RX 9070"},
		{ask("llama-2-7b", "F16", "rtx-3090", func(c *estimate.Case) { c.Runtime = "homebrew" }), false, false, "No run uses the runtime homebrew"},
		{ask("qwen3-8b", "AWQ", "rtx-4090", func(c *estimate.Case) { c.Runtime = "llama.cpp" }), false, false, "llama.cpp can't load AWQ weights; use vLLM"},
		{ask("qwen3-8b", "", "rtx-4060-ti"), true, true, "Assumed: Q4_K_M, llama.cpp, the 8 GB version"},
		{ask("qwen3-8b", "", "m4-pro-20c"), true, true, "Assumed: MLX-4bit, MLX"},
		{ask("gpt-oss-120b", "", "rtx-3060", func(c *estimate.Case) { c.MemoryGB = 64 }), false, false, "never sold with 64 GB"},
		{ask("qwen3-30b-a3b", "", "rtx-3060"), false, false, "GB of system RAM and --n-cpu-moe"},
		{ask("llama-3.3-70b", "Q4_K_M", "rtx-3090"), false, false, "It would fit with a device with 44 GB, or 2 of these devices"},
		{ask("gpt-oss-120b", "", "rtx-3060", ram(16)), false, false, "It does not fit"},
	} {
		a := answer(t, shipped(), test.c)
		if (a.Prefill != nil) != test.prefill || (a.Decode != nil) != test.decode || !strings.Contains(a.Basis, test.basis) {
			t.Errorf("%s: prefill %v, decode %v, basis %q; want %q", a.Case.Title(), a.Prefill, a.Decode, a.Basis, test.basis)
		}
	}
}

func TestSenselessNumbersNameTheirField(t *testing.T) {
	for field, change := range map[string]func(*estimate.Case){
		"count":           func(c *estimate.Case) { c.Count = 0 },
		"prompt_tokens":   prompt(math.NaN()),
		"context_depth":   func(c *estimate.Case) { c.ContextDepth = -1 },
		"size_gib":        func(c *estimate.Case) { c.SizeGiB = 4580 },
		"ram_gb":          ram(-8),
		"tensor_parallel": func(c *estimate.Case) { c.Count, c.TensorParallel = 3, 2 },
		"speculative":     func(c *estimate.Case) { c.Speculative = "banana" },
		"kv_cache":        func(c *estimate.Case) { c.KVCache = "small" },
	} {
		if _, problems := shipped().Predict(ask("llama-2-7b", "Q4_0", "t4", change)); len(problems) != 1 || problems[0].Field != field {
			t.Errorf("%s: %v", field, problems)
		}
	}
}

func FuzzWriteTable(f *testing.F) {
	f.Add("device,model,quantization,size_gib,prompt_tokens,concurrency,ram_gb\nt4,phi-4,Q4_0,7.8,0,2,\nt4,llama-3-70b,,,,,64\n=x,y,z,1e308,-1,,\n")
	p := fit.New(shippedtest.Catalog(), nil)
	f.Fuzz(func(t *testing.T, text string) {
		cases, _ := estimate.ReadTable([]byte(text))
		if cases == nil {
			return
		}
		var out bytes.Buffer
		if _, err := p.WriteTable(&out, cases); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&out).ReadAll()
		if err != nil || len(rows) != len(cases.Rows)+1 {
			t.Fatalf("%d rows for %d: %v", len(rows)-1, len(cases.Rows), err)
		}
		for _, row := range rows[1:] {
			added := row[len(cases.Header):]
			if figures := strings.Join(slices.Concat(added[:7], added[9:11]), ""); added[8] == "" || strings.Trim(figures, "0123456789.") != "" {
				t.Errorf("added %q", added)
			}
		}
	})
}

func BenchmarkPredict(b *testing.B) {
	p, c := shipped(), ask("qwen3-8b", "Q4_K_M", "rtx-4070")
	for b.Loop() {
		p.Predict(c)
	}
}

func TestWhatOnlyANewMacOSHoldsIsTightAndSaysHowToRaiseTheLimit(t *testing.T) {
	mac := func(gb float64) func(*estimate.Case) { return func(c *estimate.Case) { c.MemoryGB = gb } }
	between := answer(t, shipped(), ask("codellama-34b", "Q5_K_M", "m2-max", mac(32), func(c *estimate.Case) { c.ServerContext = 1024 }))
	if m := between.Memory; m.Usable-m.Needed < 1 || !m.Tight || !strings.Contains(strings.Join(between.Caveats, " "), "iogpu.wired_limit_mb=25559”") {
		t.Errorf("got %+v and %q", m, between.Caveats)
	}
	if roomy := answer(t, shipped(), ask("codellama-34b", "Q5_K_M", "m2-max", mac(64))); roomy.Memory.Tight {
		t.Errorf("64 GB is tight: %+v", roomy.Memory)
	}
}

// This very setup was reported to crash at MLX's own step, and to run at a smaller one.
func TestATightMacReadsALongPromptInSmallerSteps(t *testing.T) {
	a := answer(t, shipped(), ask("qwen3.5-35b-a3b", "MLX-4bit", "m2-pro", prompt(20000), func(c *estimate.Case) { c.MemoryGB = 32 }))
	if !strings.Contains(a.Command, "--prefill-step-size 512") {
		t.Errorf("got %q", a.Command)
	}
}
