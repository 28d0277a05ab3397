package advice_test

import (
	"strings"
	"testing"

	"speedsheet/internal/advice"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/shippedtest"
)

func TestVerdictsAndCausesOfFreshRuns(t *testing.T) {
	advisor, err := advice.New(shippedtest.Fit().Estimator)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		prefill, decode float64
		change          func(*run.Run)
		want            string
	}{
		{5000, 155, func(*run.Run) {}, "Verdict: normal for Llama 2 7B Q4_0 on RTX 3090"},
		{5000, 155, func(*run.Run) {}, "diagnose/index.html?decode=155&device=rtx-3090&model=llama-2-7b&output=128&prefill=5000&prompt=512"},
		{400, 20, func(*run.Run) {}, "Likeliest cause: part of the model is running on the CPU"},
		{400, 20, func(r *run.Run) { r.Runtime.Name = "Ollama" }, "Test: “ollama ps”"},
		{4000, 100, func(r *run.Run) { r.Runtime.GPULayers = new(28) }, "Try: Use -ngl 999"},
		{900, 155, func(r *run.Run) { r.Runtime.UBatch = 16 }, "the micro-batch is small"},
		{1500, 155, func(*run.Run) {}, "prefill lacks compute"},
		{5000, 235, func(*run.Run) {}, "Verdict: fast"},
		{5000, 900, func(*run.Run) {}, "Verdict: impossible"},
		{20, 0.4, func(r *run.Run) { r.Model.Name = "llama-3.3-70b" }, "too much of the model is in RAM"},
		{5000, 155, func(r *run.Run) { r.Hardware.Device = "Abacus" }, `No verdict: the catalog has no "Abacus"`},
	} {
		r := &run.Run{
			Model: run.Model{Name: "llama-2-7b", Quantization: "Q4_0"}, Hardware: run.Hardware{Device: "RTX 3090", Count: 1}, Runtime: run.Runtime{Name: "llama.cpp"},
			Results: []run.Result{{PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Statistic: run.Mean, PrefillTPS: c.prefill, DecodeTPS: c.decode}},
		}
		c.change(r)
		s := advice.StatementOf(shippedtest.Catalog(), r)
		var checked *advice.Checked
		if s.Obstacle == "" {
			if checked, err = s.Check(advisor); err != nil {
				t.Fatal(err)
			}
		}
		if text := s.Text(checked, ""); !strings.Contains(text, c.want) {
			t.Errorf("want %q in:\n%s", c.want, text)
		}
	}
}
