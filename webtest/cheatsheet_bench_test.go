package webtest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/testkit/synthetic"
)

// timeEdits gives the milliseconds from each edit of a filter to the end of the layout that it causes.
const timeEdits = `[["sort", "decode"], ["sort", "model"], ["q", "rtx"], ["q", "qwen 4090"], ["q", ""], ["workload", "long"], ["sort", "-prefill"],
	["memory", "24"], ["memory", ""], ["workload", ""], ["sort", ""]].map(([id, value]) => {
	const start = performance.now();
	Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input", { bubbles: true }));
	document.body.getBoundingClientRect();
	return performance.now() - start;
})`

func BenchmarkCheatsheetAt10000Runs(b *testing.B) {
	source, _ := synthetic.Site(b, synthetic.Shape{Runs: 10_000, Configs: 10_000})
	site := buildSite(b, source.Dir())
	p := browsertest.Open(b, browsertest.Loopback(b, site), "index.html")
	first := gzippedSize(b, site, p.Requests())
	openFilters(p)
	var times []float64
	for b.Loop() {
		times = append(times, browsertest.Eval[[]float64](p, timeEdits)...)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(slices.Max(times), "worst-ms")
	b.ReportMetric(float64(first)/1000, "first-load-KB")
	for _, name := range []string{"index.html", "data/sheet.js"} {
		if info, err := os.Stat(filepath.Join(site, name)); err == nil {
			b.ReportMetric(float64(info.Size())/1000, filepath.Base(name)+"-KB")
		}
	}
}

// timeGrid gives the same for the grid, once its data is loaded.
const timeGrid = `(async () => {
	const times = [];
	for (const [id, value] of [["machine", "3"], ["machine", "306"], ["machine", "3060"], ["machine", "3060 32 GB RAM"], ["machine", "m4 pro"], ["row", "g"], ["row", "gpt-oss 20b"], ["row", ""], ["machine", ""]]) {
		await new Promise((idle) => setTimeout(idle, 200)); // a typist's pace
		const start = performance.now();
		Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input", { bubbles: true }));
		while (document.querySelector("#grid").ariaBusy) await new Promise((resume) => setTimeout(resume));
		document.body.getBoundingClientRect();
		times.push(performance.now() - start);
	}
	return times;
})()`

func BenchmarkFrontPage(b *testing.B) {
	site := shippedSite(b)
	p := browsertest.Open(b, browsertest.Loopback(b, site), "index.html")
	first := gzippedSize(b, site, p.Requests())
	p = browsertest.Open(b, p.Site(), "index.html?machine=4090")
	waitForGrid(p)
	withMachine := gzippedSize(b, site, p.Requests())
	browsertest.Call(p, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: 4})
	var times []float64
	for b.Loop() {
		times = append(times, browsertest.Eval[[]float64](p, timeGrid)...)
	}
	slices.Sort(times)
	b.ReportMetric(float64(first)/1000, "first-load-KB")
	b.ReportMetric(float64(withMachine)/1000, "with-machine-KB")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(slices.Max(times), "worst-ms")
}
