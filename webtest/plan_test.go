package webtest

import (
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
)

// sweepRun has means at 1 to 32 users, and a p95 at 4 and 8.
func sweepRun() *run.Run {
	return sampleWith("lab", 0, func(r *run.Run) {
		r.Hardware.PowerWatts, r.Hardware.PricePerHour, r.Hardware.Currency = 360, 0.9, "EUR"
		r.Results = nil
		for _, load := range [][4]float64{{1, 100, 92, 200}, {4, 60, 220, 400}, {8, 35, 250, 800}, {16, 18, 260, 1600}, {32, 9, 262, 3200}} {
			result := run.Result{PromptTokens: 1024, OutputTokens: 256, Concurrency: int(load[0]), Statistic: run.Mean}
			mean := result
			mean.DecodeTPS, mean.AggregateTPS, mean.TTFTMs = load[1], load[2], load[3]
			r.Results = append(r.Results, mean)
			if load[0] == 4 || load[0] == 8 {
				result.Statistic, result.TPOTMs, result.TTFTMs = "p95", 5*load[0], 2*load[3]
				r.Results = append(r.Results, result)
			}
		}
	})
}

func TestPlanJudgesATeam(t *testing.T) {
	t.Parallel()
	s := audittest.New(t)
	s.Add("sweep", sweepRun())
	faster := func(quantization string, decode float64) *run.Run {
		return sampleWith("lab", 0, func(r *run.Run) {
			r.Model.Quantization = quantization
			r.Results = []run.Result{{PromptTokens: 1024, OutputTokens: 256, Concurrency: 32, Statistic: run.Mean, DecodeTPS: decode}}
		})
	}
	s.Add("flagged", faster("Q4_0", 9000))
	s.Withdraw("lab", s.Add("gone", faster("Q4_1", 40)), "", "mistimed")
	p := openSite(t, s)
	for query, parts := range map[string][]string{
		"":                               {"Pass: 8 users are measured to meet the objective, and 16 to miss it.", "Q4_K_M"},
		"users=6":                        {"Pass for 6 users"},
		"users=9":                        {"Not measured for 9 users"},
		"users=100":                      {"Fail for 100 users"},
		"users=100&speed=5":              {"Not measured for 100 users", "no heavier load"},
		"speed=500":                      {"Fail", "1 user is measured to miss"},
		"speed_at=p95":                   {"Fail: 4 users are measured to meet the objective, and 8 to miss it."},
		"speed_at=median":                {"Not measured"},
		"wait=1":                         {"Pass: 8 users"},
		"wait=1&wait_at=p95":             {"Fail: 4 users"},
		"total=20&total_at=p99":          {"Not measured"},
		"prompt=1000&output=250":         {"Pass: 8 users"},
		"prompt=1300":                    {"Not measured at 1,300 in", "predicted"},
		"prompt=1300&speed_at=p95":       {"can't stand in for a percentile"},
		"model=llama-3.3-70b":            {"Not measured", "does not fit"},
		"speed=":                         {"at least one objective"},
		"question=nonsense&setup=gone-1": {"Pass: 8 users"},
	} {
		t.Log(query)
		ask(p, "plan/index.html?"+query)
		wantVerdict(p, parts...)
	}
	ask(p, "plan/index.html?speed_at=p95&total=20&total_at=p99")
	wantRow(t, p, "Decode per user", "fail", "≈25.0 at 8 users, p95 of TPOT")
	wantRow(t, p, "Whole answer", "not measured", "can't stand in", "!~")
	wantRow(t, p, "Saturation", "At 8 users", "250")
	wantRow(t, p, "Memory headroom", "GiB free", "estimated")

	ask(p, "plan/index.html?prompt=4000")
	p.Click("#answer button")
	wantVerdict(p, "Pass: 8 users")
}

func TestPlanRanksMeasuredFirstAndOnlyWhatFits(t *testing.T) {
	t.Parallel()
	s := audittest.New(t)
	on := func(device string, decode float64) *run.Run {
		return sampleWith("lab", decode, func(r *run.Run) { r.Hardware.Device, r.Results[0].PrefillTPS = device, 1500 })
	}
	s.Add("slow", on("RTX 3060", 55))
	s.Add("fast", on("RTX 3090", 120))
	s.Add("flagged", on("RTX 3070", 9000))
	s.Withdraw("lab", s.Add("gone", on("RTX 4090", 150)), "", "mistimed")
	s.Add("speculative", sampleWith("lab", 170, func(r *run.Run) { r.Runtime.Speculative = "draft" }))
	p := openSite(t, s)

	ask(p, "plan/index.html?question=buy&model=llama-3.1-8b")
	rows := p.Texts("#answer tbody tr")
	for i, start := range []string{"Measured: 2", "1. RTX 3090 llama.cpp CUDA 120", "2. RTX 3060", "Predicted:"} {
		if !strings.HasPrefix(rows[i], start) {
			t.Errorf("row %d is %q, want %q", i, rows[i], start)
		}
	}
	if text := p.Text("#answer"); strings.Contains(text, "9,000") || strings.Contains(text, "GiB short") {
		t.Error("the ranking holds a flagged figure, or a device that is too small")
	}
	p.Type("#prompt", "100000")
	wantVerdict(p, "would not fit")
	if text := p.Text("#answer"); strings.Contains(text, "RTX 3060") || strings.Contains(text, "Measured:") {
		t.Error("a short run speaks for a long prompt")
	}

	ask(p, "plan/index.html?question=machine&device=rtx-3090")
	wantVerdict(p, "First of the measured: Llama 3.1 8B Q4_K_M, at 120")
	if strings.Contains(p.Text("#answer"), "70B") {
		t.Error("a 70B model is offered for 24 GB")
	}
	p.Type("#prompt", "9000")
	wantVerdict(p, "past the model's longest context")
	if strings.Contains(p.Text("#answer"), "Llama 2 7B") {
		t.Error("a model with a context of 4,096 is offered for 9,000 tokens")
	}
	p.Type("#prompt", "512")
	p.Type("#memory", "4")
	wantVerdict(p, "would not fit")
	if strings.Contains(p.Text("#answer"), "Llama 3.1 8B") {
		t.Error("a run on 24 GB speaks for 4 GB")
	}
}

func TestPlanCosts(t *testing.T) {
	t.Parallel()
	s := audittest.New(t)
	id := s.Add("sweep", sweepRun())
	s.Add("batch", sampleWith("lab", 0, func(r *run.Run) {
		r.Results = []run.Result{{PromptTokens: 4096, OutputTokens: 51, Concurrency: 4, Statistic: run.Single, DecodeTPS: 50, AggregateTPS: 200, TTFTMs: 4100}}
		r.Runtime.Backend = "Vulkan"
	}))
	p := openSite(t, s)

	// The batch's 204 tokens take 5.1 s with their prompts.
	ask(p, "plan/index.html?question=cost&prompt=4096&output=51&users=4")
	wantVerdict(p, "≈40.0 tok/s in all")

	// 250 tok/s is 0.9 million tokens an hour.
	ask(p, "plan/index.html?question=cost&busy=100")
	wantVerdict(p, "About 1.00 per million output tokens, and 0.000256 per useful task.")
	wantRow(t, p, "Energy per million", "0.400 kWh")
	p.WantText(`#answer p:has(a[href="../runs/`+id+`.html"])`, "360 W and 0.9 EUR an hour")

	// An hour costs 1 to own and, when busy, 0.5 to run. It makes 3,600 attempts, of which half succeed.
	const own = "plan/index.html?question=cost&throughput=1000&prompt=2000&output=1000&price=8766&years=1&watts=1000&electricity=0.5&busy=50&success=50"
	ask(p, own+"&api_input=0.25&api_output=0.5&api_success=80")
	wantRow(t, p, "Per million output", "≈0.694 1.00")
	wantRow(t, p, "Per useful task", "≈0.00139 0.00125")
	wantRow(t, p, "Energy per useful task", "0.556 Wh")
	wantVerdict(p, "breaks even with the API at 24,700 useful tasks a day", "57.1%")
	for query, want := range map[string]string{"&api_output=0.1": "electricity alone", "&api_output=0.4": "and it can do 43,200", "&idle_watts=2000": "Correct the marked field"} {
		ask(p, own+query)
		wantVerdict(p, want)
	}

	ask(p, "plan/index.html?question=cost&model=qwen3-8b")
	wantVerdict(p, "Enter a price")
	if prices := browsertest.Eval[string](p, `["price", "hourly", "electricity", "api_input", "api_output"].map(id => document.getElementById(id).value).join("")`); prices != "" {
		t.Errorf("the page ships prices: %q", prices)
	}
	p.Type("#hourly", "1")
	wantVerdict(p, "Predicted: about")
	wantRow(t, p, "Per million output", "~", "predicted")
}
