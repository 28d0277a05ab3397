package webtest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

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

func BenchmarkFrontPage(b *testing.B) {
	for _, box := range [][3]string{
		{"index.html", "machine", "RTX 3060, 32 GB RAM"},
		{"index.html?machine=4090", "row", "gpt-oss 20b"},
		{"index.html", "q", "qwen3 rtx 3090"},
	} {
		b.Run(box[1], func(b *testing.B) { reportTyping(b, box[0], box[1], box[2]) })
	}
}
