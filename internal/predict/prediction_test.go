package predict

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"math"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/catalog"
	"speedsheet/internal/csvfile"
)

func ask(model, quantization, device string, changes ...func(*Case)) Case {
	c := Case{Count: 1, Concurrency: 1, PromptTokens: UsualPrompt, OutputTokens: UsualOutput}
	c.Resolve(shippedCatalog(), Names{model, quantization, device})
	for _, change := range changes {
		change(&c)
	}
	return c
}

func answer(t testing.TB, p *Predictor, c Case) *Prediction {
	t.Helper()
	a, problems := p.Predict(c)
	if problems != nil {
		t.Fatal(problems)
	}
	return a
}

func TestAnyCaseGetsOrderedFiguresUnderTheCeilingOrAReason(t *testing.T) {
	cat, p := shippedCatalog(), shipped()
	rapid.Check(t, func(t *rapid.T) {
		c := Case{
			Model: rapid.SampledFrom(cat.Models).Draw(t, "model"), Device: rapid.SampledFrom(cat.Devices).Draw(t, "device"),
			Quantization: rapid.SampledFrom(cat.Quantizations).Draw(t, "quantization"),
			Count:        rapid.IntRange(1, 8).Draw(t, "count"), Concurrency: rapid.IntRange(1, 512).Draw(t, "users"),
			Runtime:      rapid.SampledFrom([]string{"", "vllm", "Ollama", "MLX"}).Draw(t, "runtime"),
			PromptTokens: float64(rapid.IntRange(0, 100_000).Draw(t, "prompt")), OutputTokens: float64(rapid.IntRange(1, 5000).Draw(t, "output")),
			MemoryGB: rapid.SampledFrom([]float64{0, 1e5}).Draw(t, "memory"),
		}
		a, problems := p.Predict(c)
		if _, err := json.Marshal(a); err != nil || problems != nil || a.Basis == "" {
			t.Fatalf("%v, %v, %+v", err, problems, a)
		}
		for _, r := range []*Range{a.Prefill, a.Decode, a.Aggregate, a.TTFT, a.Total} {
			if r != nil && (r.Low <= 0 || r.Low > r.Value || r.Value > r.High || a.Fits != nil && !*a.Fits) {
				t.Fatalf("%+v in %+v", r, a)
			}
		}
		if a.Decode != nil && a.Decode.High > a.DecodeSplit.Ceiling {
			t.Fatalf("%+v passes the ceiling of %v", a.Decode, a.DecodeSplit.Ceiling)
		}
		c.ContextDepth += 20_000
		if deeper, _ := p.Predict(c); deeper.Decode != nil && deeper.Decode.Value > a.Decode.Value {
			t.Fatalf("a deeper context is faster: %+v, %+v", deeper.Decode, a.Decode)
		}
	})
}

func TestPrefillSlowsAlongALongPrompt(t *testing.T) {
	wait := func(prompt float64) float64 {
		return answer(t, shipped(), ask("qwen2.5-coder-7b", "Q8_0", "m2-ultra-76c", func(c *Case) { c.PromptTokens = prompt })).TTFT.Value
	}
	if ratio := wait(32000) / wait(2000); ratio < 1.3*16 {
		t.Errorf("16 times the prompt takes %v times as long", ratio)
	}
}

func TestThinEvidenceWidensTheRangeAndSaysWhy(t *testing.T) {
	width := func(a *Prediction) float64 { return a.Decode.High / a.Decode.Low }
	known := answer(t, shipped(), ask("llama-2-7b", "Q4_0", "rtx-3090"))
	if len(known.Caveats) != 0 || len(known.Measured) == 0 || len(known.Nearest) != 0 {
		t.Errorf("a measured setup got %+v", known)
	}
	described, _ := catalog.DescribeDevice(nil, catalog.Facts{"bandwidth_gb_s": "936"})
	for want, change := range map[string]func(*Case){
		"Several devices":                 func(c *Case) { c.Count = 2 },
		"Batching is not measured":        func(c *Case) { c.Concurrency = 8 },
		"MI210 or its architecture":       func(c *Case) { c.Device = shippedCatalog().Device("mi210") },
		"this device or its architecture": func(c *Case) { c.Device = described },
	} {
		a := answer(t, shipped(), ask("llama-2-7b", "Q4_0", "rtx-3090", change))
		if !strings.Contains(a.Basis, want) || width(a) < 1.1*width(known) {
			t.Errorf("%s: width %v against %v, basis %q", want, width(a), width(known), a.Basis)
		}
	}
}

func TestWhatItWillNotGive(t *testing.T) {
	for _, test := range []struct {
		c               Case
		prefill, decode bool
		basis           string
	}{
		{ask("llama-2-7b", "Q4_0", "raspberry-pi-5"), false, true, "no TFLOPS figure and no prefill run"},
		{ask("llama-2-7b", "Q4_0", "arc-pro-b70"), true, true, "measured in run"},
		{ask("llama-2-7b", "Q4_0", "rtx-3090", func(c *Case) { c.PromptTokens = 0 }), false, true, "No prefill without a prompt"},
		{ask("llama-2-7b", "Q4_0", "rtx-3090", func(c *Case) { c.OutputTokens = 0 }), true, false, "No decode without an output"},
		{ask("llama-2-7b", "Q4_0", "rx-9070", func(c *Case) { c.Backend = "cuda" }), false, false, "CUDA backend does not run on RX 9070"},
		{ask("llama-2-7b", "Q4_0", "rx-9070", func(c *Case) { c.Backend = "HIP 7.2" }), true, true, "unverified"},
		{ask("llama-2-7b", "F16", "rtx-3090", func(c *Case) { c.Runtime = "homebrew" }), false, false, "No run uses the runtime homebrew"},
		{ask("llama-3.3-70b", "Q4_K_M", "rtx-3090"), false, false, "2 of these devices"},
		{ask("qwen3-14b", "Q8_0", "rtx-4060-ti"), false, false, "the Q3_K_L quantization, or the 16 GB version"},
		{ask("llama-3.1-8b", "Q4_K_M", "rtx-3090", func(c *Case) { c.Concurrency, c.PromptTokens = 32, 8000 }), false, false, "a concurrency of at most 18, or an 8-bit KV cache"},
	} {
		a := answer(t, shipped(), test.c)
		if (a.Prefill != nil) != test.prefill || (a.Decode != nil) != test.decode || !strings.Contains(a.Basis, test.basis) {
			t.Errorf("%s: prefill %v, decode %v, basis %q; want %q", test.c.Title(), a.Prefill, a.Decode, a.Basis, test.basis)
		}
	}
}

func TestSenselessNumbersNameTheirField(t *testing.T) {
	for field, change := range map[string]func(*Case){
		"count":         func(c *Case) { c.Count = 0 },
		"prompt_tokens": func(c *Case) { c.PromptTokens = math.NaN() },
		"context_depth": func(c *Case) { c.ContextDepth = -1 },
		"size_gib":      func(c *Case) { c.SizeGiB = 4580 },
		"kv_cache":      func(c *Case) { c.KVCache = "q9" },
	} {
		if a, problems := shipped().Predict(ask("llama-3-8b", "Q4_K_M", "t4", change)); a != nil || len(problems) != 1 || problems[0].Field != field {
			t.Errorf("%s: got %v", field, problems)
		}
	}
}

var update = flag.Bool("update", false, "rewrite testdata/vectors.json")

// The vectors are answers from the priors alone, so that new runs never change
// them. The browser's tests pass the same file.
func TestVectors(t *testing.T) {
	const path = "testdata/vectors.json"
	var vectors []*Prediction
	p := Fit(shippedCatalog(), nil)
	for _, c := range []Case{
		ask("llama-3.1-8b", "Q4_K_M", "rtx-3090"),
		ask("gpt-oss-120b", "MXFP4", "gb10", func(c *Case) { c.Concurrency, c.Load, c.SizeGiB = 8, Batch, 59.02 }),
		ask("glm-4.7-flash", "Q8_0", "m2-ultra-76c", func(c *Case) { c.PromptTokens, c.FlashAttention = 100_000, "off" }),
		ask("qwen3.6-27b", "FP8", "h100-sxm", func(c *Case) { c.Count, c.Concurrency, c.KVCache = 2, 64, "fp8" }),
		ask("gemma-3-4b", "Q4_0", "raspberry-pi-5", func(c *Case) { c.ContextDepth = 4000 }),
		ask("llama-3.3-70b", "Q8_0", "rtx-5090"),
	} {
		vectors = append(vectors, answer(t, p, c))
	}
	got, err := json.MarshalIndent(vectors, "", " ")
	if err == nil && *update {
		err = os.WriteFile(path, append(got, '\n'), 0o644)
	}
	if want, _ := os.ReadFile(path); err != nil || !bytes.Equal(bytes.TrimSpace(want), got) {
		t.Errorf("predictions differ from %s (%v); if that is meant, run this test with -update", path, err)
	}
}

func FuzzWriteTable(f *testing.F) {
	f.Add("device,model,quantization,size_gib,prompt_tokens,concurrency\nt4,phi-4,Q4_0,7.8,0,2\n=x,y,z,1e308,-1,\n")
	p := Fit(shippedCatalog(), nil)
	f.Fuzz(func(t *testing.T, text string) {
		cases, _ := csvfile.Read([]byte(text), TableColumns...)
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
			if figures := strings.Join(added[:7], ""); added[8] == "" || strings.Trim(figures, "0123456789.") != "" {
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
