package webtest

import (
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/tomlfile"
)

// sweepRun has means at 1 to 32 users, and a p95 at 4 and 8.
func sweepRun() *run.Run {
	return sampleWith("lab", 0, func(r *run.Run) {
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

// mixedSite has a sweep that counts, and beside it runs that must decide nothing.
func mixedSite(t *testing.T) (s *audittest.Site, sweep string) {
	t.Helper()
	s = audittest.New(t)
	sweep = s.Add("sweep", sweepRun())
	on := func(signer, device string, decode float64) *run.Run {
		return sampleWith(signer, decode, func(r *run.Run) { r.Hardware.Device, r.Results[0].PrefillTPS = device, 1500 })
	}
	s.Add("second", on("other", "RTX 3060", 55))
	s.Add("flagged", on("lab", "RTX 3070", 9000))
	s.Withdraw("lab", s.Add("gone", on("lab", "RTX 4090", 177)), "", "mistimed")
	repeat := on("other", "RTX 4070", 61)
	repeat.Reproduces = s.Add("disputed", on("lab", "RTX 4070", 83))
	s.Add("repeat", repeat)
	return s, sweep
}

const sweptTeam = "plan/index.html?device=rtx-3090&model=llama-3.1-8b&quantization=Q4_K_M&"

// clickThrough clicks a link, and waits for the answer on the page that it opens.
func clickThrough(p *browsertest.Page, selector string) {
	p.Do(`globalThis.left = true`)
	p.Click(selector)
	p.Wait(`!globalThis.left && ` + isAnswered)
}

func goBack(p *browsertest.Page, to string) {
	p.Back()
	p.Wait(`location.search.includes("` + to + `") && ` + isAnswered)
}

func wantValues(t *testing.T, p *browsertest.Page, want map[string]string) {
	t.Helper()
	for id, value := range want {
		if got := p.Value("#" + id); got != value {
			t.Errorf("%s: %s is %q, want %q", p.Path(), id, got, value)
		}
	}
}

func TestPlanJudgesATeam(t *testing.T) {
	t.Parallel()
	s, sweep := mixedSite(t)
	p := openSite(t, s)
	for query, parts := range map[string][]string{
		"":                      {"One RTX 3090 serves 8 users of Llama 3.1 8B", "35.0 tok/s measured"},
		"users=16&speed=2000":   {"RTX 3090 does not serve 16 users", "nor do 64 of them", "18.0 tok/s"},
		"speed=20&speed_at=p95": {"One RTX 3090 serves", "25.0 tok/s"},
		"users=16&speed_at=p95": {"Not measured", "can't be estimated"},
		"total=20&total_at=p99": {"Not measured"},
		"wait_at=p95":           {"within 2 s (p95)", "1.60 s"},
		"speed=&wait=":          {"at least one objective"},
		"prompt=200000":         {"holds at most 131,072 tokens"},
		"question=nonsense":     {"One RTX 3090 serves 8 users"},
	} {
		t.Log(query)
		ask(p, sweptTeam+query)
		wantVerdict(p, parts...)
		wantSoundAnswer(t, p)
	}
	ask(p, sweptTeam)
	wantRow(t, p, "4 users", "pass", "60.0 tok/s")
	wantRow(t, p, "16 users", "fail", "18.0 tok/s")
	if href := p.Attribute(`#verdict a[href*="runs/"]`, "href"); !strings.Contains(href, sweep) {
		t.Errorf("the figure leads to %s", href)
	}

	for _, e := range s.Accepted().Entries() {
		if e.ID == sweep {
			ask(p, "plan/index.html?setup="+e.Config.Key)
		}
	}
	wantVerdict(p, "One RTX 3090 serves 8 users of Llama 3.1 8B", "35.0 tok/s")

	ask(p, "plan/index.html?model=llama-3.3-70b&users=50&speed=10&wait=")
	wantVerdict(p, "The cheapest that")
	p.Type("#device", "H100")
	wantVerdict(p, "Which one")
	p.Click("#verdict button")
	wantVerdict(p, "H100 SXM", "50 users of Llama 3.3 70B")
	p.Type("#device", "RTX 4090")
	wantVerdict(p, "It takes", "× RTX 4090, not 1")
	wantRow(t, p, "RTX 4090", "fail", "does not fit")
}

func TestPlanAdvisesNoCloseCallOnADeviceWithoutRuns(t *testing.T) {
	t.Parallel()
	p := browsertest.New(t, browsertest.Loopback(t, shippedSite(t)))
	const team = "plan/index.html?question=team&model=gpt-oss-20b&prices=arc-a770:1&"
	ask(p, team+"speed=5&wait=60")
	wantVerdict(p, "The cheapest that serves", "is Arc A770.", "No run uses that device")
	ask(p, team+"speed=5&wait=3")
	wantRow(t, p, "Arc A770", "likely")
	wantVerdict(p, "Arc A770 may do for $1, but no run uses it")
	if headline := p.Text("#verdict strong"); strings.Contains(headline, "A770") {
		t.Error(headline)
	}
}

func TestPlanJudgesByTheNewestVersion(t *testing.T) {
	t.Parallel()
	s := audittest.New(t)
	for _, c := range []struct {
		version string
		date    tomlfile.Date
		wait    float64
	}{{"b5000", "2025-04-01", 900}, {"b7000", "2025-11-10", 951}, {"b9222", "2026-06-01", 1970}} {
		s.Add(c.version, sampleWith("lab", 0, func(r *run.Run) {
			r.Runtime.Version, r.Date = c.version, c.date
			r.Results = []run.Result{{PromptTokens: 1024, OutputTokens: 256, Concurrency: 8, Statistic: run.Median, DecodeTPS: 35, TTFTMs: c.wait}}
		}))
	}
	p := openSite(t, s)
	ask(p, sweptTeam+"wait=1")
	wantRow(t, p, "RTX 3090", "fail", "!951")
}

func TestPlanBuysWithinABudgetAtEditablePrices(t *testing.T) {
	t.Parallel()
	s, _ := mixedSite(t)
	p := openSite(t, s)
	ask(p, "plan/index.html?question=buy&model=llama-3.1-8b&all=1")
	wantRow(t, p, "RTX 3060 Q4", "55.0 tok/s measured", "2021 launch price, card only")
	wantRow(t, p, "RTX 3070 Q4", "~", "!9,000")
	wantRow(t, p, "RTX 4090 Q4", "~", "!measured")
	wantRow(t, p, "H100 SXM", "street price")
	wantRow(t, p, "M4 Max (40-core) 128 GB", "whole machine")

	ask(p, "plan/index.html?question=buy&model=llama-3.3-70b")
	p.Type("#budget", "$4,000")
	wantVerdict(p, "For $4,000", "past prices, not today's")
	p.Type("#budget", "4.000")
	wantVerdict(p, "Correct the marked field")
	p.Type("#budget", "100")
	wantVerdict(p, "For $100, nothing runs", "The cheapest that does is")

	ask(p, "plan/index.html?question=buy&model=llama-3.1-8b")
	wantVerdict(p, "For $2,000", "is RTX 5090")
	p.WantText("#answer", "One dear card, or cheaper ones together?", "2× ")
	if slices.ContainsFunc(p.Requests(), func(path string) bool { return strings.Contains(path, "echarts") }) {
		t.Error("the chart library loaded before a chart was in view")
	}
	p.Type("#price-rtx-5090-1", "dear")
	p.Press("\r")
	p.WantText("#answer", "Enter a number")
	p.Type("#price-rtx-5090-1", "$3,500")
	p.Press("\r")
	p.Wait(`location.search.includes("3500") && ` + isAnswered)
	if strings.Contains(p.Text("#verdict"), "RTX 5090.") || browsertest.Eval[string](p, `document.activeElement.id`) != "price-rtx-5090-1" {
		t.Errorf("after the edit the focus must stay, and the advice change: %s", p.Text("#verdict"))
	}
	p.Reload()
	p.Wait(isAnswered)
	p.WantText("#answer", "Over the budget")
	wantRow(t, p, "RTX 5090 Q4", "your price")
	p.Do(`document.querySelector(".chart").scrollIntoView()`)
	p.Wait(`document.querySelector(".chart canvas")`)

	clickThrough(p, "#cost-tab")
	p.Type("#device", "5090")
	wantVerdict(p, "$3,500 (your price, card only)")

	ask(p, "plan/index.html?question=buy&model=gpt-oss-20b&users=20&min_speed=30")
	wantVerdict(p, "the fastest for GPT-OSS 20B at 30 tok/s or more", "vLLM")
	ask(p, "plan/index.html?question=buy&count=2&kind=gpu&order=wait")
	wantVerdict(p, "quickest to start", "is 2× ")
}

func TestPlanSaysWhatRunsOnYourMachine(t *testing.T) {
	t.Parallel()
	s, _ := mixedSite(t)
	p := browsertest.New(t, browsertest.Loopback(t, buildSite(t, s.Dir())))
	ask(p, "plan/index.html?question=machine&device=rtx-3060, 16 GB RAM&all=1")
	wantRow(t, p, "Llama 3.1 8B", "55.0 tok/s measured")
	if row := answerRow(p, "GPT-OSS 120B"); row != "" {
		t.Errorf("with little RAM it offers %s", row)
	}
	p.Type("#device", "RTX 3060 with 64 GB of RAM")
	wantVerdict(p, "On RTX 3060 with 64 GB of RAM, run", "Wholly on the card")
	wantRow(t, p, "GPT-OSS 120B", "GiB in system RAM")
	p.WantText("#answer .command", "llama-server")
	p.Choose("#work", "document")
	p.Wait(isAnswered)
	if row := answerRow(p, "Llama 2 7B"); row != "" {
		t.Errorf("a context of 4,096 is offered for a long document: %s", row)
	}

	ask(p, "plan/index.html?question=machine&device=rtx-3060")
	advice := browsertest.Eval[[]string](p, `[document.querySelector("#verdict").textContent.match(/run (.*?):/)[1], document.querySelector(".command").textContent]`)
	p.Go("hardware/rtx-3060.html")
	p.WantText("main", "tok/s is "+advice[0], advice[1])

	for _, page := range []string{"plan/index.html?question=cost", "compare/index.html"} {
		ask(p, page)
		wantValues(t, p, map[string]string{"device": "RTX 3060 with 64 GB of RAM"})
		if !strings.Contains(p.Path(), "machine=") {
			t.Errorf("%s lacks the machine", p.Path())
		}
	}

	ask(p, "plan/index.html?question=machine&device=rtx-3090&count=2&memory=4")
	wantVerdict(p, "2× RTX 3090 4 GB")
	p.Type("#device", "4090")
	wantVerdict(p, "On RTX 4090 with 64 GB of RAM, run", "that much RAM")
	p.Type("#device", "a toaster")
	wantVerdict(p, "“a toaster” is not in the catalog")
}

func TestPlanSetsOwnedRentedAndAPISideBySide(t *testing.T) {
	t.Parallel()
	p := openSite(t, audittest.New(t))
	// A day costs 24 to own or 48 to rent, and 12 of electricity if busy throughout. It has room for 43,200 useful tasks.
	const own = "plan/index.html?question=cost&throughput=1000&prompt=2000&output=1000&price=8766&years=1&hourly=2&watts=1000&electricity=0.5&success=50"
	ask(p, own+"&busy=50&api_input=0.25&api_output=0.5&api_success=80")
	wantVerdict(p, "the API is cheapest for 21,600 requests a day: about $822 a month, against $913 owned and $1,461 rented")
	wantRow(t, p, "Per million output", "$0.69 $1.11 $1")
	wantRow(t, p, "Per useful request", "$0.00139 $0.00222 $0.00125")
	wantRow(t, p, "Beats the API", "from 25,000 requests a day from 38,000")
	wantRow(t, p, "Beats renting", "after 6.9 months")
	wantRow(t, p, "Energy", "370 kWh")
	p.Type("#requests", "80k")
	wantVerdict(p, "owning is cheapest for 80,000", "takes 2 such machines", "$2,922 rented")
	p.Type("#device", "RTX 4090")
	wantVerdict(p, "$1,599 (2022 launch price, card only)", "a placeholder rent")

	ask(p, own+"&api_input=0&api_output=0.4")
	wantRow(t, p, "Beats the API", "never never")
	ask(p, own+"&idle_watts=2000")
	wantVerdict(p, "Correct the marked field")
	ask(p, "plan/index.html?question=cost&device=rtx-4070-laptop&model=qwen3-4b")
	wantVerdict(p, "Enter a price")
	wantRow(t, p, "A month", "needs a price needs a price $")
	ask(p, "plan/index.html?question=cost&device=rtx-3060&model=llama-3.3-70b")
	wantVerdict(p, "does not run Llama 3.3 70B", "It would fit with")
}

func TestPlanKeepsInputsAcrossTabsAndBack(t *testing.T) {
	t.Parallel()
	s, _ := mixedSite(t)
	browsertest.BothWays(t, buildSite(t, s.Dir()), func(t *testing.T, site string) {
		p := browsertest.New(t, site)
		ask(p, "plan/index.html")
		typed := map[string]string{"model": "llama 3.1 8b", "device": "3090", "users": "8", "speed": "25"}
		for id, text := range typed {
			p.Type("#"+id, text)
		}
		wantVerdict(p, "RTX 3090", "8 users of Llama 3.1 8B")
		clickThrough(p, `#verdict a[href*="question=cost"]`)
		wantVerdict(p, "a month", "RTX 3090 runs Llama 3.1 8B")
		goBack(p, "device=3090")
		wantValues(t, p, typed)

		p.Type("#users", "8")
		for _, tab := range []string{"buy", "machine", "cost", "team"} {
			clickThrough(p, "#"+tab+"-tab")
			wantValues(t, p, typed)
			if notice := p.Texts("#notice"); len(notice) > 0 {
				t.Errorf("%s: %q", tab, notice)
			}
		}
	})
}
