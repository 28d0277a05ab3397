package webtest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/browsertest"
)

// pageKinds returns a page of each kind in a built site: each folder's index,
// and the largest of its other pages, which has the most parts.
func pageKinds(pages map[string]*document) []string {
	largest := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		kind, rest, _ := strings.Cut(name, "/")
		if rest == "index.html" {
			kind = name
		}
		if held := pages[largest[kind]]; held == nil || pages[name].size > held.size {
			largest[kind] = name
		}
	}
	return slices.Sorted(maps.Values(largest))
}

func axeSource(t testing.TB) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(testkit.Root(t), "webtest", "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		testkit.Missing(t, "axe-core is not installed: run npm ci in webtest")
	}
	return string(source)
}

// wantAccessible runs axe-core at WCAG 2.1 AA. It first cuts long tables and
// lists short, since their rows are alike and axe's time grows with them, and
// empties the charts, which are images to it.
func wantAccessible(t testing.TB, p *browsertest.Page) {
	t.Helper()
	if !browsertest.Eval[bool](p, `"axe" in window`) {
		p.Do(axeSource(t))
	}
	violations := browsertest.Eval[[]string](p, `async runOnly => {
		for (const extra of document.querySelectorAll("main :is(tr, tbody, li):nth-of-type(n+13), .chart svg")) extra.remove();
		const {violations} = await axe.run({runOnly, resultTypes: ["violations"], preload: false});
		return violations.map(v => v.id + " at " + v.nodes.slice(0, 3).map(n => n.target).join(" | ") + ": " + v.nodes[0].failureSummary);
	}`, []string{"wcag2a", "wcag2aa", "wcag21a", "wcag21aa"})
	for _, violation := range violations {
		t.Errorf("at %d px: %s", browsertest.Eval[int](p, "innerWidth"), violation)
	}
}

const settle = `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`

func wantNoSidewaysScroll(t testing.TB, p *browsertest.Page) {
	t.Helper()
	p.Do(settle)
	if over := browsertest.Eval[int](p, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
		t.Errorf("the page scrolls sideways by %d px at %d px", over, browsertest.Eval[int](p, "innerWidth"))
	}
}

// wantKeyboard tabs past the header and into the page. Each stop must be new
// and show a ring, and whatever invites a click must be able to take the focus.
func wantKeyboard(t testing.TB, p *browsertest.Page) {
	t.Helper()
	p.Do(`{
		window.stops = [];
		addEventListener("keyup", () => {
			const e = document.activeElement, box = e.getBoundingClientRect();
			const ring = [e, e.parentElement, e.nextElementSibling].some(n => n && getComputedStyle(n).outlineStyle !== "none");
			stops.push({e, fault: e === document.body ? "" : !ring ? "shows no focus ring" : box.bottom < 0 || box.right < 0 ? "is off screen" : ""});
		});
	}`)
	p.Press("\t\r" + strings.Repeat("\t", 8))
	faults := browsertest.Eval[[]string](p, `(() => {
		const name = e => e.cloneNode().outerHTML.slice(0, 100), faults = [];
		const [skip, , first] = stops;
		if (!skip.e.hash || !first || !document.querySelector("main").contains(first.e)) faults.push("the first stop does not skip into the main part");
		stops.forEach(({e, fault}, i) => {
			if (i !== 1 && fault) faults.push(name(e) + " " + fault);
			if (i > 2 && e === stops[i - 1].e && e !== document.body) faults.push(name(e) + " traps the focus");
		});
		const reachable = "a[href], button, input, select, textarea, summary, label, [tabindex='0'], svg";
		for (const e of document.querySelectorAll("body *")) {
			if (e.tabIndex > 0) faults.push(name(e) + " jumps the tab order");
			if (!e.closest(reachable) && getComputedStyle(e).cursor === "pointer") faults.push(name(e) + " can only be clicked");
		}
		return faults.slice(0, 5);
	})()`)
	for _, fault := range faults {
		t.Error(fault)
	}
}

// Each kind of page loads both ways, and each load is seen in two of the four
// views. Script errors, outside requests and policy violations fail by themselves.
func TestEveryKindOfPage(t *testing.T) {
	dir := shippedSite(t)
	loopback := browsertest.Loopback(t, dir)
	for _, name := range pageKinds(crawl(t, dir)) {
		t.Run(strings.ReplaceAll(name, "/", "_"), func(t *testing.T) {
			t.Parallel()
			p := browsertest.Open(t, loopback, name)
			wantNoSidewaysScroll(t, p)
			wantKeyboard(t, p)
			p.SetView(browsertest.View{Width: 375})
			wantNoSidewaysScroll(t, p)
			wantAccessible(t, p)

			p = browsertest.New(t, browsertest.Disk(dir))
			p.SetView(browsertest.View{Width: 375, Dark: true})
			p.Go(name)
			wantNoSidewaysScroll(t, p)
			p.SetView(browsertest.View{Dark: true})
			wantNoSidewaysScroll(t, p)
			wantAccessible(t, p)
		})
	}
}

// complaints stands in for a test that is expected to fail.
type complaints struct {
	testing.TB
	strings.Builder
}

func (c *complaints) Error(args ...any)                 { fmt.Fprintln(c, args...) }
func (c *complaints) Errorf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func TestPageChecksSeeFaults(t *testing.T) {
	p := openShipped(t, "404.html")
	p.Do(`{
		const faint = Object.assign(document.createElement("p"), {textContent: "Faint"});
		const field = document.createElement("input");
		faint.style.cssText = "color: #ddd; min-width: 2000px; cursor: pointer";
		field.style.outline = "none";
		document.querySelector("main").prepend(faint, field);
	}`)
	heard := &complaints{TB: t}
	wantNoSidewaysScroll(heard, p)
	wantKeyboard(heard, p)
	wantAccessible(heard, p)
	for _, want := range []string{"scrolls sideways", "no focus ring", "only be clicked", "color-contrast", "label at"} {
		if !strings.Contains(heard.String(), want) {
			t.Errorf("no check says %q:\n%s", want, heard)
		}
	}
}

func TestPolicyStopsInjectedCode(t *testing.T) {
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "index.html")
		ran := browsertest.Eval[bool](p, `(async () => {
			document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}));
			await fetch(location.href).then(() => { window.ran = true }, () => {});
			return window.ran === true;
		})()`)
		if faults := strings.Join(p.Faults(), "\n"); ran || !strings.Contains(faults, "Content Security Policy") {
			t.Errorf("an inline script or a fetch ran (%v), or the policy did not report it: %s", ran, faults)
		}
	})
}

func gzippedSize(t testing.TB, site string, requests []string) int {
	t.Helper()
	var packed bytes.Buffer
	for _, request := range requests {
		data, err := os.ReadFile(filepath.Join(site, strings.Split(request, "?")[0]))
		if err != nil {
			t.Fatal(err)
		}
		w := gzip.NewWriter(&packed)
		if _, err := w.Write(data); err != nil {
			t.Fatal(err)
		}
		w.Close()
	}
	return packed.Len()
}

func TestCheatsheetFirstLoadIsSmall(t *testing.T) {
	const budget = 100_000
	requests := openShipped(t, "index.html").Requests()
	if size := gzippedSize(t, shippedSite(t), requests); len(requests) < 2 || size >= budget {
		t.Errorf("the first load is %d bytes gzipped, over %d: %v", size, budget, requests)
	}
}
