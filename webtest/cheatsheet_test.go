package webtest

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
)

const sheetRowSelector = "#sheet tbody tr:not(.band)"

// waitForTable waits for the table's data, which is loaded on demand.
func waitForTable(p *browsertest.Page) {
	p.Wait(`typeof SheetChoices !== "undefined" && document.querySelector("#model").length > 1 && !document.querySelector("#sheet").ariaBusy`)
}

// openFilters brings the choices of the filters that are folded away.
func openFilters(p *browsertest.Page) {
	p.Do(`document.querySelector("#more-filters").open = true`)
	waitForTable(p)
}

func TestSearchMatchesWholeNames(t *testing.T) {
	source := audittest.New(t)
	for i, pair := range [][2]string{{"Llama 2 7B", "RTX 3090"}, {"Gemma 2 27B", "RTX 4090"}, {"Qwen3-8B", "m4-max-40c"}, {"Qwen3-8B", "strix-halo"}, {"Llama 3.3 70B", "m4-max-40c"}} {
		r := audittest.Sample("lab", 5)
		r.Model.Name, r.Hardware.Device, r.Runtime.Backend, r.Results[0].PrefillTPS = pair[0], pair[1], "", 0
		source.Add(strconv.Itoa(i), r)
	}
	p := browsertest.New(t, browsertest.Disk(buildSite(t, source.Dir())))
	for query, want := range map[string]string{
		"q=llama": "Llama 2 7B|Llama 3.3 70B", "q=llama+2+7b": "Llama 2 7B", "q=llama2+7+B": "Llama 2 7B", "q=2+7b": "Llama 2 7B", "q=3.3": "Llama 3.3 70B",
		"q=m4+max": "Llama 3.3 70B|Qwen3-8B", "q=gemma+llama.cpp": "Gemma 2 27B", "q=gemma+llamacpp+q4km": "Gemma 2 27B", "q=rtx309": "Llama 2 7B", "q=(+[+*+\\+27b": "Gemma 2 27B",
		"q=macbook": "Llama 3.3 70B|Qwen3-8B", "q=strix+halo": "Qwen3-8B", "q=gemam+dense": "Gemma 2 27B", "q=Qwen3-8B-Instruct+ryzen": "Qwen3-8B",
		"memory=48&hardware=m4-max-40c": "Qwen3-8B", // it was sold with 48 GB, which does not hold the 70B
	} {
		p.Go("index.html?" + query)
		waitForTable(p)
		if got := strings.Join(slices.Sorted(slices.Values(p.Texts("#sheet tbody th > a"))), "|"); got != want {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
}

func TestCheatsheetFiltersAndKeepsItsStateInTheURL(t *testing.T) {
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "index.html")
		allHold := func(parts ...string) {
			t.Helper()
			waitForTable(p)
			rows := p.Texts(sheetRowSelector)
			for _, part := range parts {
				if len(rows) == 0 || slices.ContainsFunc(rows, func(row string) bool { return !strings.Contains(row, part) }) {
					t.Fatalf("not every row has %q: %q", part, rows)
				}
			}
		}
		p.Type("#q", "nvidia rtx-3090")
		allHold("RTX 3090")
		p.Choose("#model", "llama-2-7b")
		p.Choose("#quantization", "Q4_0")
		p.Wait(`location.search.includes("quantization=Q4_0")`)
		p.Reload()
		allHold("RTX 3090", "Llama 2 7B", "Q4_0")
		p.Choose("#memory", "12")
		p.WantText("#count", "No configuration matches")

		p.Go("index.html?workload=many&hardware=gb10&runtime=vLLM&evidence=cited")
		allHold("GB10", "vLLM", "users", "cited")
		p.Go("index.html?workload=long&model=gpt-oss-20b&hardware=gb10&runtime=llama.cpp")
		allHold("depth 32,768")
		p.Go("index.html?q=gptoss+20b")
		allHold("GPT-OSS 20B")
		p.Go("index.html?q=llama+8b+q4km+3090")
		allHold("8B", "Q4_K_M", "RTX 3090")
		p.Go("index.html?workload=sideways")
		p.WantText("#notice", "workload=sideways")
	})
}

func TestCheatsheetRanksOnlyLikeWorkloads(t *testing.T) {
	source := audittest.New(t)
	for i, c := range []struct {
		device, statistic string
		decode            float64
	}{{"RTX 3090", "mean", 110}, {"RTX 4090", "mean", 130}, {"RTX 5090", "median", 200}, {"RTX 3060", "mean", 9000}, {"RTX 3080", "mean", 95.5}} {
		r := audittest.Sample("lab", c.decode)
		r.Hardware.Device, r.Results[0].Statistic, r.Results[0].PrefillTPS = c.device, c.statistic, 0
		source.Add(strconv.Itoa(i), r)
	}
	browsertest.BothWays(t, buildSite(t, source.Dir()), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "index.html")
		const means, medians, rest = "Decode: context under 1,024 tokens · 1 user · mean", "Decode: context under 1,024 tokens · 1 user · median", "Not ranked: no such figure, or a flagged or unconfirmed one"
		for _, want := range [][]string{{means, "130", "110", "95.5", medians, "200", rest, "9,000"}, {means, "95.5", "110", "130", medians, "200", rest, "9,000"}} {
			p.Click(`th[data-sort="decode"] button`)
			waitForTable(p)
			if got := p.Texts("#sheet .band, #sheet td.decode > a"); !slices.Equal(got, want) {
				t.Errorf("got %q", got)
			}
		}
	})
}

// The rows that the build wrote are what a reader without JavaScript gets.
func TestScriptAndBuildMakeTheSameRows(t *testing.T) {
	p := openShipped(t, "index.html")
	const rows = `[...document.querySelectorAll("#sheet tbody tr")].map((row) => row.outerHTML)`
	built := browsertest.Eval[[]string](p, rows)
	p.Type("#q", "no such thing")
	waitForTable(p)
	p.Click("#clear")
	made := browsertest.Eval[[]string](p, rows)
	if len(built) < 15 || len(made) < len(built) {
		t.Fatalf("%d rows built, %d made", len(built), len(made))
	}
	for i := range built {
		if built[i] != made[i] {
			t.Fatalf("built %s\nmade  %s", built[i], made[i])
		}
	}
}

func TestTickedRowsGoToTheComparisonEvenWhenFilteredAway(t *testing.T) {
	p := browsertest.Open(t, browsertest.Disk(shippedSite(t)), "index.html")
	openFilters(p)
	for _, device := range []string{"rtx-3090", "rtx-4090"} {
		p.Choose("#hardware", device)
		p.Click(sheetRowSelector + " input")
	}
	p.Click("button.compare")
	p.Wait(`location.pathname.includes("compare/")`)
	if path := p.Path(); !strings.Contains(path, "rtx-3090") || !strings.Contains(path, "rtx-4090") {
		t.Errorf("went to %s", path)
	}
	p.Back()
	p.Wait(`document.querySelector("#sheet tbody input:checked")`)
	p.Reload() // as when the browser did not keep the page
	waitForTable(p)
	if ticks := browsertest.Eval[[]string](p, `new FormData(document.querySelector(".picks")).getAll("with")`); len(ticks) != 2 {
		t.Errorf("%d ticks after going back", len(ticks))
	}
	p.Click("#untick")
	p.Wait(`!document.querySelector(".picks input:checked") && !location.search.includes("ticked")`)
}

func TestBackReturnsToTheSameRowOfALongerTable(t *testing.T) {
	p := openShipped(t, "index.html?bits=8")
	p.Click("#more")
	waitForTable(p)
	const row = "#sheet tbody tr:nth-child(60)"
	p.Click(row + " th a")
	p.Wait(`location.pathname.includes("models/")`)
	p.Back()
	p.Wait(`location.search.includes("rows=")`)
	p.Reload() // as when the browser did not keep the page
	waitForTable(p)
	p.Wait(`((top) => top > 0 && top < innerHeight)(document.querySelector("` + row + `").getBoundingClientRect().top)`)
}

func TestNamesAndNotesStayText(t *testing.T) {
	const hostile = `</script></title><img src=x onerror=alert(1)>"'__f__alert(2)__f__{a|b}$(id)`
	source := audittest.New(t)
	source.Establish("lab")
	var id string
	for i, device := range []string{hostile, "RTX 3090"} {
		r := audittest.Sample("lab", 100)
		r.Model.Name, r.Model.Quantization, r.Hardware.Device, r.Notes = hostile, hostile, device, hostile
		r.Runtime = run.Runtime{Name: hostile, Version: hostile, Backend: hostile, KVCache: hostile, Command: hostile}
		r.Evidence = run.Evidence{Kind: run.Cited, Publisher: hostile, URL: `https://example.org/"onclick="alert(3)`}
		r.Results[0].Note, r.Results[0].Workload = hostile, hostile
		id = source.Add(strconv.Itoa(i), r)

		// Only a model and a device of the catalog are charted.
		charted := audittest.Sample("lab", 100)
		charted.Date, charted.Model.Name, charted.Hardware.Device = "2025-01-01", "Llama 3.1 8B", []string{"RTX 3090", "RTX 4090"}[i]
		charted.Runtime.Name, charted.Runtime.Backend = hostile, hostile
		source.Add("charted"+strconv.Itoa(i), charted)
	}
	p := browsertest.Open(t, browsertest.Loopback(t, buildSite(t, source.Dir())), "index.html?sort=age")
	waitForTable(p)
	model, config := p.Attribute("#sheet tbody a", "href"), p.Attribute("#sheet td small a", "href")
	for _, path := range []string{
		"index.html?sort=decode", "index.html", config, "runs/" + id + ".html", "signers/lab/index.html", "models/index.html?all=1",
		"search/index.html?q=onerror", "compare/index.html?with=" + id, model, "models/llama-3.1-8b.html",
	} {
		p.Go(path)
		p.Wait(`document.querySelector("main").textContent.includes("<img src=x onerror")`)
		if n := browsertest.Eval[int](p, `document.querySelectorAll("img[src=x], [onclick], [onerror]").length`); n > 0 {
			t.Errorf("%s: a run's text became markup", path)
		}
	}
	p.Wait(`document.querySelectorAll(".chart canvas").length >= 2`)
	p.Do(`for (const dataIndex of [0, 1]) echarts.getInstanceByDom(document.querySelectorAll(".chart")[dataIndex]).dispatchAction({type: "showTip", seriesIndex: 0, dataIndex})`)
	p.Wait(`[...document.querySelectorAll(".chart")].slice(0, 2).every((chart) => chart.textContent.includes("<img src=x onerror") && !chart.querySelector("img"))`)
}

func TestCheatsheetReadsWithoutScriptAndOnPaper(t *testing.T) {
	p := browsertest.New(t, browsertest.Disk(shippedSite(t)))
	for _, view := range []browsertest.View{{NoScript: true}, {Print: true, Dark: true, Width: 720}} {
		p.SetView(view)
		p.Go("index.html")
		shown := browsertest.Eval[int](p, `[...document.querySelectorAll("#grid td > a")].filter((a) => a.checkVisibility()).length`)
		overflow := browsertest.Eval[int](p, `document.documentElement.scrollWidth - document.documentElement.clientWidth`)
		if paper := browsertest.Eval[string](p, `getComputedStyle(document.body).backgroundColor`); shown < 100 || overflow > 0 || paper != "rgb(255, 255, 255)" {
			t.Errorf("%+v: %d figures on %s, %d px too wide", view, shown, paper, overflow)
		}
	}
	if browsertest.Eval[bool](p, `[...document.querySelectorAll("input, select, button")].some((control) => control.checkVisibility())`) {
		t.Error("a control would be printed")
	}
}
