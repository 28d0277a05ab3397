package webtest

import (
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"

	"speedsheet/internal/testkit/browsertest"
)

const simulator = "simulate/index.html"

func shown(lane, part string) string { return "#lane" + lane + ` [data-show="` + part + `"]` }

func TestSimulatorWorkedValues(t *testing.T) {
	p := openShipped(t, simulator+"?decode=124&prompt=0")
	for field, want := range map[string]string{"#words": "93.0", "#wpm": "5,580", "#gap": "8.06"} {
		if got := p.Value(field); got != want {
			t.Errorf("%s is %s at 124 tok/s, want %s", field, got, want)
		}
	}
	for tokens, want := range map[string]string{"100": "806 ms", "500": "4.03 s", "1,000": "8.06 s", "2000": "16.1 s", "4k": "32.3 s"} {
		p.Type("#output", tokens)
		p.WantText(shown("", "estimate"), want)
	}
	p.Go(simulator + "?decode=124&ttft=1200&output=1000")
	p.WantText(shown("", "estimate"), "9.26 s")
	p.Go(simulator + "?decode=108&ttft=0&output=500")
	p.WantText(shown("", "estimate"), "4.63 s")
	p.Go(simulator + "?decode=135&prefill=3300&prompt=10000")
	p.WantText(shown("", "wait"), "3.03 s")
	p.WantText("#tasks", "Chat answer 200 in, 150 out ≈1.17 s", "E-mail", "Report", "30,000 in, 300 out ≈11.3 s 9.09 s waiting")
}

func TestSimulatorConvertsBothWays(t *testing.T) {
	p := openShipped(t, simulator)
	for field, text := range map[string]string{"#words": "93", "#wpm": "5580", "#gap": "8.0645"} {
		p.Type("#decode", "10")
		p.Type(field, text)
		if got := p.Value("#decode"); got != "124" {
			t.Errorf("%s = %s gives %s tok/s, want 124", field, text, got)
		}
	}
	wantPath(t, p, simulator+"?decode=124")
}

// handClock gives the page a clock that only tick(ms) moves. tick then runs the
// timers that are due, and a frame unless the tab is "hidden".
const handClock = `{
	let now = 0, next = 1;
	const timers = new Map(), frames = new Map();
	performance.now = () => now;
	window.setTimeout = (run, ms) => (timers.set(next, {run, at: now + ms}), next++);
	window.requestAnimationFrame = run => (frames.set(next, run), next++);
	window.clearTimeout = id => timers.delete(id);
	window.cancelAnimationFrame = id => frames.delete(id);
	window.tick = (ms, hidden) => {
		now += ms;
		for (const [id, timer] of [...timers]) if (timer.at <= now && timers.delete(id)) timer.run();
		if (!hidden) for (const [id, run] of [...frames]) if (frames.delete(id)) run(now);
	};
}`

func openOnHandClock(t *testing.T, view browsertest.View, query string) *browsertest.Page {
	t.Helper()
	p := browsertest.New(t, browsertest.Disk(shippedSite(t)))
	p.SetView(view)
	browsertest.Call(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: handClock})
	p.Go(simulator + query)
	return p
}

func TestSimulatorFollowsTheClock(t *testing.T) {
	p := openOnHandClock(t, browsertest.View{}, "?decode=100&ttft=2000&output=1000")
	p.Do(`{
		window.announced = 0;
		for (const live of document.querySelectorAll("[role=status], [role=alert]"))
			new MutationObserver(() => announced++).observe(live, {childList: true, subtree: true, characterData: true});
	}`)
	p.Click("#play")
	p.Do(`tick(1999)`)
	p.WantText("#lane dl", "Waiting", "0 of 1,000", "0 tok/s")
	p.Do(`tick(1001)`)
	p.WantText("#lane dl", "Writing", "100 of 1,000", "100 tok/s", "3.00 s")
	if words := len(strings.Fields(p.Text("#lane .stream"))); words < 70 || words > 80 {
		t.Errorf("100 tokens show %d words, want about 75", words)
	}

	p.Press(" ") // pause
	p.Do(`tick(60000)`)
	p.WantText("#lane dl", "100 of 1,000", "3.00 s")
	p.Press(" ")
	p.Do(`tick(5000, "hidden")`)
	p.WantText("#lane dl", "600 of 1,000", "8.00 s")
	p.Do(`(async () => { for (let i = 0; i < 249; i++) await tick(16); })()`)
	p.WantText("#lane dl", "Writing", "999 of 1,000")
	p.Do(`tick(16, "hidden")`)
	p.WantText("#lane dl", "Done", "1,000 of 1,000", "12.00 s")
	p.WantText("#status", "Finished")
	if announced := browsertest.Eval[int](p, "announced"); announced != 4 {
		t.Errorf("a screen reader is told %d things, want 4: start, pause, resume and finish", announced)
	}

	p.Click("#rewind")
	p.WantText("#lane dl", "Ready", "0 of 1,000")
	if text := p.Text("#lane .stream"); text != "" {
		t.Errorf("after a reset the lane shows %q", text)
	}
}

func TestSimulatorStepsEachSecondUnderReducedMotion(t *testing.T) {
	p := openOnHandClock(t, browsertest.View{ReducedMotion: true}, "?decode=100&ttft=0&output=1000&sample=code")
	p.Click("#play")
	p.Do(`for (let i = 0; i < 250; i++) tick(10)`)
	p.WantText("#lane dl", "201 of 1,000")
	p.WantText("#lane .stream", "def parse_maze")
}

// A busy machine can only make the end late, so the test bounds the other side
// and logs the error.
func TestSimulatorOnTheRealClock(t *testing.T) {
	p := openShipped(t, simulator+"?decode=1000&ttft=500&output=1500")
	took := browsertest.Eval[float64](p, `new Promise(done => {
		new MutationObserver(() => lane.dataset.phase === "Done" && done(performance.now() - began)).observe(lane, {attributes: true});
		const began = performance.now();
		play.click();
	})`)
	t.Logf("%.0f ms against an estimate of 2,000: off by %.2f%%", took, math.Abs(took-2000)/20)
	if took < 1999 {
		t.Errorf("it ended after %.0f ms, before the estimate of 2,000", took)
	}
	p.WantText("#lane dl", "1,500 of 1,500")
}

func TestSimulatorLosesNoTimeInAHiddenTab(t *testing.T) {
	site := browsertest.Loopback(t, shippedSite(t))
	p := browsertest.NewInWindow(t, site)
	p.Go(simulator + "?decode=10&ttft=0&output=4000")
	p.Do(`{
		const before = performance.now();
		play.click();
		const after = performance.now();
		let woken;
		addEventListener("visibilitychange", () => { woken = performance.now() }, {capture: true});
		addEventListener("visibilitychange", () => {
			const shown = 1000 * parseFloat(lane.querySelector("[data-show=elapsed]").textContent);
			if (!document.hidden) window.seen = [woken - after, shown, performance.now() - before];
		});
	}`)
	focus := func(on bool) {
		browsertest.Call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: on})
	}
	focus(false)
	browsertest.NewInWindow(t, site).Go("404.html")
	p.Wait(`document.hidden`)
	time.Sleep(500 * time.Millisecond)
	focus(true)
	p.Wait(`window.seen`)
	const rounding = 6
	if seen := browsertest.Eval[[]float64](p, "seen"); seen[1] < max(500, seen[0])-rounding || seen[1] > seen[2]+rounding {
		t.Errorf("on return it shows %.0f ms, when from %.0f to %.0f have passed", seen[1], seen[0], seen[2])
	}
}

func TestSimulatorRacesPresets(t *testing.T) {
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, simulator)
		for i, users := range []string{"1 user", "2 users", "8 users", "16 users"} {
			p.Type("#find", "gb10 qwen3.6-35b nvfp4 mtp-2 "+users)
			if i == 0 {
				p.Click(`#found [aria-label^="Use"]`)
			} else {
				p.Click(`#found [aria-label^="Race"]`)
			}
		}
		p.Reload()
		p.WantText("#lane", "108 tok/s", "178 ms", "From run")
		p.WantText("#lane2", "2 users", "84.6 tok/s", "209 ms")
		p.WantText("#lane3", "8 users", "42.6 tok/s", "282 ms")
		p.WantText("#lane4", "16 users", "28.5 tok/s", "447 ms", "under the chat target")
		p.SetView(browsertest.View{Width: 375})
		wantNoSidewaysScroll(t, p)

		p.Click("#remove2")
		p.Type("#decode2", "40")
		p.Reload()
		if names := p.Texts(".lane h2"); len(names) != 3 || names[1] != "Setup 2" || !strings.Contains(names[2], "16 users") {
			t.Errorf("after a removal and an edit the lanes are %q", names)
		}
		if source := p.Text(shown("2", "source")); source != "" {
			t.Errorf("a typed speed still claims %q", source)
		}
		wantAccessible(t, p)
	})
}

func TestSimulatorLeadsWithTheReadersMachine(t *testing.T) {
	for machine, want := range map[string]string{"2x RTX 3060 12 GB, 32 GB RAM": "RTX 3060", "a toaster": ""} {
		p := openShipped(t, simulator+"?machine="+url.QueryEscape(machine))
		presets := p.Texts("#found li")
		if len(presets) == 0 || slices.ContainsFunc(presets, func(preset string) bool { return !strings.Contains(preset, want) }) {
			t.Errorf("for %q the presets are %q", machine, presets)
		}
	}
}

// One run read 2,048 tokens at 2,990 tok/s from an empty context, and at 1,350
// from depth 32,768. The average over such a prompt must lie between.
func TestSimulatorWaitAllowsForPrefillSlowing(t *testing.T) {
	p := openShipped(t, simulator+"?prompt=32768")
	p.Type("#find", "qwen3-coder-30b q8_0 gb10 0in 1 user")
	p.Click(`#found [aria-label^="Use"]`)
	p.WantText("#lane", "The wait is an estimate, from 686 ms for 2,048 tokens")
	if wait := browsertest.Eval[float64](p, `s => parseFloat(document.querySelector(s).textContent.replace("≈", ""))`, shown("", "wait")); wait < 32768/2400 || wait > 32768/1350 {
		t.Errorf("the wait is %v s", wait)
	}
}

func TestSimulatorSaysWhatALinkLeavesOut(t *testing.T) {
	p := openShipped(t, simulator+"?decode=50&run=0123456789ab&result=2&label=%3Cb%3Ex")
	p.Reload()
	p.WantText("#lane", "<b>x", "not stated", "From run 0123456789ab")
	if link := p.Attribute(shown("", "source")+" a", "href"); link != "../runs/0123456789ab.html#r2" {
		t.Errorf("the link back is %s", link)
	}

	p.Go(simulator + "?decode=50&ttft=200&prompt=1000&predicted=1")
	p.Type("#prompt", "30000")
	p.Reload()
	p.WantText("#lane", "6.00 s", "Predicted, not measured", "from 200 ms for 1,000 tokens", "expect a longer wait")

	p.Go(simulator + "?decode=0&run=javascript:alert(1)&decode3=fast")
	p.WantText("#notice", "decode=0", "run=javascript", "decode3=fast")
	if lanes := p.Texts(".lane"); len(lanes) != 1 || !strings.Contains(lanes[0], "30.0 tok/s") {
		t.Errorf("a mangled link gives the lanes %q", lanes)
	}
}

// wantOnScreen checks that no cell of a table lies beyond a phone's screen.
func wantOnScreen(t *testing.T, p *browsertest.Page, table string) {
	t.Helper()
	p.SetView(browsertest.View{Width: 375})
	const fits = `s => { const cells = [...document.querySelectorAll(s + " td")]; return cells.length > 0 && cells.every(e => e.getBoundingClientRect().right <= innerWidth) }`
	if !browsertest.Eval[bool](p, fits, table) {
		t.Errorf("%s has a column off screen", table)
	}
}

func TestSimulatorTasksFitAPhone(t *testing.T) {
	p := openSite(t, siteWithDoubts(t))
	p.Go("simulate/index.html?decode=50&prefill=900&label=Llama+3.1+8B+Q4_K_M+on+RTX+3090&decode2=9&label2=Llama+3.3+70B+on+M4+Max&decode3=200")
	wantOnScreen(t, p, "#tasks")
}
