package webtest

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/testkit/synthetic"
)

// timeTyping enters a box and types a text, and gives the milliseconds from when each letter is due to its answer's layout.
const timeTyping = `async (id, text) => {
	const times = [], field = document.getElementById(id);
	field.focus();
	for (let i = 1; i <= text.length; i++) {
		const pause = i === 1 ? 700 : 200; // a hand moves to the keys, then a typist's pace
		const due = performance.now() + pause;
		await new Promise((idle) => setTimeout(idle, pause));
		Object.assign(field, { value: text.slice(0, i) }).dispatchEvent(new Event("input", { bubbles: true }));
		while (document.querySelector("[aria-busy=true]"))
			await new Promise((done) => new MutationObserver((_, self) => done(self.disconnect())).observe(document, { subtree: true, attributeFilter: ["aria-busy"] }));
		document.body.getBoundingClientRect();
		times.push(performance.now() - due);
	}
	return times;
}`

// reportTyping times each letter with the CPU slowed four times, always on a new page, as first uses are the slow ones.
func reportTyping(b *testing.B, path, field, text string) {
	site := browsertest.Loopback(b, shippedSite(b))
	var times, slowest []float64
	for b.Loop() {
		p := browsertest.Open(b, site, path)
		p.Wait(`!document.querySelector("[aria-busy=true]")`)
		browsertest.Call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		browsertest.Call(p, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: 4})
		letters := browsertest.Eval[[]float64](p, timeTyping, field, text)
		browsertest.Call(p, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: 1})
		times, slowest = append(times, letters...), append(slowest, slices.Max(letters))
	}
	slices.Sort(slowest)
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*9/10], "p90-ms")
	b.ReportMetric(slowest[len(slowest)/2], "slowest-letter-ms")
	b.ReportMetric(slices.Max(times), "worst-ms")
}

// The budgets are 200 KB gzipped for a first load, and 100 ms for a keystroke with the CPU slowed four times.
func BenchmarkToolLoadAndKeystroke(b *testing.B) {
	for _, tool := range [][3]string{
		{"predict", "device", "2x RTX 3090 with 64 GB RAM"},
		{"diagnose", "text", "Llama 3.1 8B on my RTX 3060 gives 12 tok/s in Ollama"},
		{"claim", "claim", "Qwen3-8B on 2 RTX 3090: 3,300 prefill, 135 decode at 32k context"},
		{"simulate", "decode", "1234.5"},
	} {
		b.Run(tool[0], func(b *testing.B) {
			p := openShipped(b, tool[0]+"/index.html")
			p.Wait(`!document.querySelector("#answer[aria-busy=true]")`)
			size := gzippedSize(b, shippedSite(b), p.Requests())
			reportTyping(b, tool[0]+"/index.html", tool[1], tool[2])
			b.ReportMetric(float64(size)/1000, "first-load-KB")
		})
	}
}

// With ten times the runs, a page may load twice the bytes.
func BenchmarkLoadAtTenTimesTheRuns(b *testing.B) {
	sites := []string{shippedSite(b), buildSite(b, synthetic.ShippedTimes(b, 10).Dir())}
	for _, path := range []string{
		"index.html", "index.html?machine=4090", "index.html?q=3090", "predict/index.html", "plan/index.html?question=buy", "plan/index.html?question=machine",
		"compare/index.html", "diagnose/index.html?text=Llama+3.1+8B+on+my+RTX+3060+gives+12+tok/s", "simulate/index.html", "search/index.html", "verify/index.html",
		"hardware/rtx-3090.html", "models/gpt-oss-20b.html",
	} {
		b.Run(strings.NewReplacer("/index.html", "", "/", "-").Replace(path), func(b *testing.B) {
			var sizes [2]float64
			for b.Loop() {
				for i, site := range sites {
					p := browsertest.Open(b, browsertest.Loopback(b, site), path)
					p.Wait(`!document.querySelector("[aria-busy=true]")`)
					sizes[i] = float64(gzippedSize(b, site, p.Requests())) / 1000
				}
			}
			b.ReportMetric(sizes[0], "KB")
			b.ReportMetric(sizes[1], "ten-times-KB")
			b.ReportMetric(sizes[1]/sizes[0], "ratio")
		})
	}
}
