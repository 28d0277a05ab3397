package predict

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
)

func ask(model, quantization, device string, changes ...func(*Case)) Case {
	c := Case{Count: 1, Concurrency: 1, PromptTokens: UsualPrompt, OutputTokens: UsualOutput}
	if problems := c.Resolve(shippedCatalog(), Names{Model: model, Quantization: quantization, Device: device}); problems != nil {
		panic(problems)
	}
	for _, change := range changes {
		change(&c)
	}
	return c
}

func users(count int) func(*Case)       { return func(c *Case) { c.Concurrency = count } }
func prompt(tokens float64) func(*Case) { return func(c *Case) { c.PromptTokens = tokens } }
func ram(gb float64) func(*Case)        { return func(c *Case) { c.RAMGB = gb } }

func answer(t rapid.TB, p *Predictor, c Case) *Prediction {
	t.Helper()
	a, problems := p.Predict(c)
	if problems != nil {
		t.Fatal(problems)
	}
	return a
}

func TestAnyCaseGetsOrderedFiguresOrAReason(t *testing.T) {
	cat, p := shippedCatalog(), shipped()
	rapid.Check(t, func(t *rapid.T) {
		c := Case{
			Model: rapid.SampledFrom(cat.Models).Draw(t, "model"), Device: rapid.SampledFrom(cat.Devices).Draw(t, "device"),
			Quantization: rapid.SampledFrom(append([]*catalog.Quantization{nil}, cat.Quantizations...)).Draw(t, "quantization"),
			Count:        rapid.IntRange(1, 8).Draw(t, "count"), Concurrency: rapid.IntRange(1, 512).Draw(t, "users"),
			Runtime:      rapid.SampledFrom([]string{"", "", "vllm", "Ollama", "MLX"}).Draw(t, "runtime"),
			PromptTokens: float64(rapid.IntRange(0, 100_000).Draw(t, "prompt")), OutputTokens: float64(rapid.IntRange(1, 5000).Draw(t, "output")),
			RAMGB: rapid.SampledFrom([]float64{0, 64, 2000}).Draw(t, "ram"),
		}
		a := answer(t, p, c)
		if _, err := json.Marshal(a); err != nil || a.Basis == "" || (a.Kind == None) != (a.Decode == nil) {
			t.Fatalf("%v, %+v", err, a)
		}
		for _, r := range []*Range{a.Prefill, a.Decode, a.Aggregate, a.TTFT, a.TTFTP95, a.Total} {
			if r != nil && !(r.Low > 0 && r.Low <= r.Value && r.Value <= r.High) {
				t.Fatalf("%+v in %+v", r, a)
			}
		}
		if a.Decode != nil && a.Decode.Basis == Estimated && a.Decode.High > 1.001*a.DecodeSplit.Ceiling {
			t.Fatalf("%+v passes the ceiling of %v", a.Decode, a.DecodeSplit.Ceiling)
		}
	})
}

// showsAGain reports whether any figure of a pair's runs is faster than one with no more users and context.
func showsAGain(pair []*Series, m *machine) bool {
	var figures []anchor
	if len(pair) > 0 {
		figures = m.anchors(Decode, m.requests())
	}
	return slices.ContainsFunc(figures, func(a anchor) bool {
		return slices.ContainsFunc(figures, func(b anchor) bool { return a.form >= b.form && a.time < b.time })
	})
}

func TestMoreContextOrUsersNeverSpeedUpDecodeUnlessRunsShowIt(t *testing.T) {
	cat, p := shippedCatalog(), shipped()
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom(p.series).Draw(t, "setup").Case
		if rapid.Bool().Draw(t, "unmeasured") {
			c.Model, c.SizeGiB, c.GPULayers, c.CPUMoELayers = rapid.SampledFrom(cat.Models).Draw(t, "model"), 0, nil, 0
		}
		q := requests{Prompt: float64(rapid.IntRange(1, 9000).Draw(t, "prompt")), Output: 256, Users: float64(rapid.IntRange(1, 40).Draw(t, "users")), Batch: rapid.Bool().Draw(t, "batch")}
		c.ask(q)
		before := answer(t, p, c)
		if before.Decode == nil || showsAGain(p.pairOf(&c), p.likeItsRuns(before.Case)) {
			return
		}
		more := float64(rapid.IntRange(1, 30).Draw(t, "more"))
		switch rapid.IntRange(0, 2).Draw(t, "of") {
		case 0:
			q.Users += more
		case 1:
			q.Prompt += 200 * more
		default:
			q.Depth += 200 * more
		}
		c = before.Case
		c.ask(q)
		after, slack := answer(t, p, c), 1.001
		if after.Queued > 0 { // fewer are then served at once
			slack = 1.1
		}
		if after.Decode != nil && after.Decode.Value > slack*before.Decode.Value {
			t.Fatalf("%s at %+v: %+v, up from %+v", c.Title(), q, after.Decode, before.Decode)
		}
	})
}

func TestItPassesThroughASetupsRunsAndWidensBeyondThem(t *testing.T) {
	var rates []float64
	for _, count := range []int{16, 20, 32} {
		rates = append(rates, answer(t, shipped(), ask("gpt-oss-20b", "MXFP4", "dgx-spark", users(count), func(c *Case) { c.OutputTokens = 32 })).Decode.Value)
	}
	if rates[0] != 27.27 || rates[2] != 21.3 || rates[1] >= rates[0] || rates[1] <= rates[2] {
		t.Errorf("16, 20 and 32 users get %v", rates)
	}
	last := answer(t, shipped(), ask("llama-2-7b", "Q4_0", "rtx-3090")).Decode
	if last.Text != "162 tok/s" || last.Basis != Measured {
		t.Errorf("%+v", last)
	}
	for _, tokens := range []float64{2048, 8192} {
		r := answer(t, shipped(), ask("llama-2-7b", "Q4_0", "rtx-3090", prompt(tokens))).Decode
		if r.Basis != Anchored || r.Value >= last.Value || r.High/r.Low <= last.High/last.Low {
			t.Errorf("%v in: %+v, after %+v", tokens, r, last)
		}
		last = r
	}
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
	if a.Kind != Offloaded || *a.Fits || !strings.HasPrefix(a.Offload.Flag, "--n-cpu-moe ") || a.Decode.Value < 12 || a.Decode.Value > 35 || !strings.Contains(a.Basis, "DDR5-6000") {
		t.Fatalf("%+v", a)
	}
	stated := func(layers int, bandwidth float64) *Prediction {
		return answer(t, shipped(), ask("gpt-oss-120b", "", "rtx-3060", func(c *Case) { c.CPUMoELayers, c.RAMBandwidthGBs = layers, bandwidth }))
	}
	best := a.Offload.CPUMoELayers
	if got := stated(best, 0).Decode.Value; got != a.Decode.Value || stated(36, 0).Decode.Value >= got || stated(best, 51.2).Decode.Value >= 0.8*got {
		t.Errorf("a stated split gives %v, all experts %v, and DDR4 %v", got, stated(36, 0).Decode.Value, stated(best, 51.2).Decode.Value)
	}
	if basis := stated(best-1, 0).Basis; !strings.Contains(basis, "too much on the card") {
		t.Error(basis)
	}
	if dense := answer(t, shipped(), ask("llama-3.3-70b", "", "rtx-4090", ram(64))); !strings.HasPrefix(dense.Offload.Flag, "-ngl ") || dense.Decode.Value > 6 {
		t.Errorf("%+v", dense)
	}
}

func TestAServerQueuesOnceItsCacheIsFull(t *testing.T) {
	team := answer(t, shipped(), ask("llama-3.3-70b", "", "4x H100 SXM", users(50), prompt(1000)))
	if team.Case.Runtime != "vLLM" || team.Case.Quantization.ID != "FP8" || team.Decode.Value < 20 || team.Queued != 0 || team.TTFTP95.Value < team.TTFT.Value || team.TTFT.High > 10*team.TTFT.Low {
		t.Errorf("%+v, TTFT %+v", team, team.TTFT)
	}
	crowd := answer(t, shipped(), ask("llama-3.3-70b", "FP8", "4x H100 SXM", users(500), prompt(8000)))
	if crowd.Queued == 0 || crowd.TTFT.Value < 20*team.TTFT.Value || !strings.Contains(crowd.Basis, "the others queue") {
		t.Errorf("%+v", crowd)
	}
	copies := func(count int) float64 {
		return answer(t, shipped(), ask("qwen3-14b", "FP8", "l40s", users(8*count), func(c *Case) { c.Count, c.TensorParallel = count, 1 })).Aggregate.Value
	}
	if ratio := copies(3) / copies(1); math.Abs(ratio-3) > 0.05 {
		t.Errorf("three replicas serve %v times as much", ratio)
	}
}

func TestASecondCardAndSpeculationChangeWhatTheyShould(t *testing.T) {
	decode := func(change func(*Case)) *Range {
		return answer(t, shipped(), ask("qwen3-8b", "", "rtx-3090", change)).Decode
	}
	one, two, drafted := decode(func(*Case) {}), decode(func(c *Case) { c.Count = 2 }), decode(func(c *Case) { c.Speculative = "eagle" })
	if math.Abs(two.Value/one.Value-1) > 0.1 || drafted.Value <= one.Value || drafted.High/drafted.Low <= one.High/one.Low {
		t.Errorf("one card %+v, two %+v, with speculation %+v", one, two, drafted)
	}
}

func TestEveryCatalogDeviceGetsAPrefillFigure(t *testing.T) {
	for _, d := range shippedCatalog().Devices {
		if a := answer(t, shipped(), ask("qwen3-0.6b", "", "t4", func(c *Case) { c.Device = d })); a.Prefill == nil {
			t.Errorf("%s: %s", d.ID, a.Basis)
		}
	}
}

func TestTheBasisSaysWhatWasAssumedOrRefused(t *testing.T) {
	described, _ := catalog.DescribeDevice(nil, catalog.Facts{"bandwidth_gb_s": "936"})
	for _, test := range []struct {
		c               Case
		prefill, decode bool
		basis           string
	}{
		{ask("llama-2-7b", "Q4_0", "rtx-3090", prompt(0)), false, true, "No prefill without a prompt"},
		{ask("llama-2-7b", "Q4_0", "rtx-3090", func(c *Case) { c.OutputTokens = 0 }), true, false, "No decode without an output"},
		{ask("llama-2-7b", "Q4_0", "t4", func(c *Case) { c.Device = described }), true, true, "this device or its architecture"},
		{ask("llama-2-7b", "Q4_0", "rx-9070", func(c *Case) { c.Backend = "cuda" }), false, false, "CUDA backend does not run on RX 9070"},
		{ask("llama-2-7b", "F16", "rtx-3090", func(c *Case) { c.Runtime = "homebrew" }), false, false, "No run uses the runtime homebrew"},
		{ask("qwen3-8b", "AWQ", "rtx-4090", func(c *Case) { c.Runtime = "llama.cpp" }), false, false, "llama.cpp can't load AWQ weights; use vLLM"},
		{ask("qwen3-8b", "", "rtx-4060-ti"), true, true, "Assumed: Q4_K_M, llama.cpp, the 8 GB version"},
		{ask("qwen3-8b", "", "m4-pro-20c"), true, true, "Assumed: MLX-4bit, MLX"},
		{ask("gpt-oss-120b", "", "rtx-3060", func(c *Case) { c.MemoryGB = 64 }), false, false, "never sold with 64 GB"},
		{ask("qwen3-30b-a3b", "", "rtx-3060"), false, false, "GB of system RAM and --n-cpu-moe"},
		{ask("llama-3.3-70b", "Q4_K_M", "rtx-3090"), false, false, "It would fit with a device with 42 GB, or 2 of these devices"},
		{ask("gpt-oss-120b", "", "rtx-3060", ram(16)), false, false, "It does not fit"},
	} {
		a := answer(t, shipped(), test.c)
		if (a.Prefill != nil) != test.prefill || (a.Decode != nil) != test.decode || !strings.Contains(a.Basis, test.basis) {
			t.Errorf("%s: prefill %v, decode %v, basis %q; want %q", a.Case.Title(), a.Prefill, a.Decode, a.Basis, test.basis)
		}
	}
}

func TestSenselessNumbersNameTheirField(t *testing.T) {
	for field, change := range map[string]func(*Case){
		"count":           func(c *Case) { c.Count = 0 },
		"prompt_tokens":   prompt(math.NaN()),
		"context_depth":   func(c *Case) { c.ContextDepth = -1 },
		"size_gib":        func(c *Case) { c.SizeGiB = 4580 },
		"ram_gb":          ram(-8),
		"tensor_parallel": func(c *Case) { c.Count, c.TensorParallel = 3, 2 },
		"kv_cache":        func(c *Case) { c.KVCache = "small" },
	} {
		if _, problems := shipped().Predict(ask("llama-2-7b", "Q4_0", "t4", change)); len(problems) != 1 || problems[0].Field != field {
			t.Errorf("%s: %v", field, problems)
		}
	}
}

func FuzzWriteTable(f *testing.F) {
	f.Add("device,model,quantization,size_gib,prompt_tokens,concurrency,ram_gb\nt4,phi-4,Q4_0,7.8,0,2,\nt4,llama-3-70b,,,,,64\n=x,y,z,1e308,-1,,\n")
	p := Fit(shippedCatalog(), nil)
	f.Fuzz(func(t *testing.T, text string) {
		cases, _ := ReadTable([]byte(text))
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

func TestOneOddRunSaysLessOfWorkFarFromIt(t *testing.T) {
	slow := anchor{time: math.Log(2), form: 0}
	near, far := beyond(slow, -0.1)+0.1, beyond(slow, -3)+3
	if math.Exp(near) < 1.9 || math.Exp(far) > 1.3 || far <= 0 {
		t.Errorf("a run twice as slow as the form slows near work by %v, and far work by %v", math.Exp(near), math.Exp(far))
	}
	rapid.Check(t, func(t *rapid.T) {
		a, form := anchor{time: rapid.Float64Range(-5, 5).Draw(t, "departure")}, rapid.Float64Range(-5, 5).Draw(t, "form")
		if beyond(a, form+0.01) <= beyond(a, form) {
			t.Error("harder work came out faster")
		}
	})
}
