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
		"users=4":                   {"One RTX 3090", "4 people on Llama 3.1 8B", "pauses 30 s"},
		"rate=100000":               {"RTX 3090 does not serve", "past its capacity"},
		"think=0&speed_at=p95":      {"Only a measurement can tell"},
		"speed=&wait=":              {"as an objective"},
		"prompt=200000":             {"holds at most 131,072 tokens"},
		"question=nonsense&users=4": {"One RTX 3090"},
	} {
		t.Log(query)
		ask(p, sweptTeam+query)
		wantVerdict(p, parts...)
		wantSoundAnswer(t, p)
	}
	ask(p, sweptTeam+"think=0")
	wantRow(t, p, "8 people", "pass", "35.0 tok/s")
	if href := p.Attribute(`#answer a[href*="runs/"]`, "href"); !strings.Contains(href, sweep) {
		t.Errorf("the figure leads to %s", href)
	}

	for _, e := range s.Accepted().Entries() {
		if e.ID == sweep {
			ask(p, "plan/index.html?think=0&setup="+e.Config.Key)
		}
	}
	wantVerdict(p, "One RTX 3090 serves 8 people on Llama 3.1 8B", "35.0 tok/s")
}

func TestPlanKeepsAnEditedPriceOrScore(t *testing.T) {
	t.Parallel()
	s, _ := mixedSite(t)
	p := openSite(t, s)
	ask(p, "plan/index.html?question=buy&model=llama-3.1-8b&host=0&budget=9000")
	wantVerdict(p, "For $9,000", "is RTX 5090")
	wantRow(t, p, "RTX 5090", "the card", "used, ", "2026-")
	p.Type("#rtx-5090-row-1", "dear")
	p.Press("\r")
	p.WantText("#answer", "Enter a number")
	p.Type("#rtx-5090-row-1", "$9,500")
	p.Press("\r")
	p.Wait(`location.search.includes("9500") && ` + isAnswered)
	if strings.Contains(p.Text("#verdict strong"), "RTX 5090,") || browsertest.Eval[string](p, `document.activeElement.id`) != "rtx-5090-row-1" {
		t.Errorf("after the edit the focus must stay, and the advice change: %s", p.Text("#verdict"))
	}
	p.Type("#model", "Qwen3-8B")
	p.Reload()
	p.Wait(isAnswered)
	wantRow(t, p, "RTX 5090 Q4", "your figure")
	p.Do(`document.querySelector(".chart").scrollIntoView()`)
	p.Wait(`document.querySelector(".chart canvas")`)

	clickThrough(p, "#machine-tab")
	p.Type("#device", "RTX 5090, 32 GB RAM")
	wantVerdict(p, "On RTX 5090 with 32 GB of RAM, run")
	p.WantText("#answer .copy", "llama-server -hf ")
	p.Type("#score_gemma-4-31b-row-1", "999")
	p.Press("\r")
	p.Wait(`location.search.includes("999") && ` + isAnswered)
	wantVerdict(p, "run Gemma 4 31B", "your figure")

	clickThrough(p, "#cost-tab")
	wantRow(t, p, "Owning RTX 5090", "your figure")
	wantValues(t, p, map[string]string{"rtx-5090-owned-1": "9500"})
	wantSoundAnswer(t, p)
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
		wantVerdict(p, "RTX 3090", "8 people on Llama 3.1 8B")
		clickThrough(p, `#answer a[href*="question=cost"]`)
		wantVerdict(p, "a month", "to Llama 3.1 8B", "RTX 3090")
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
