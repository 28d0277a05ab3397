package webtest

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"speedsheet/internal/testkit/browsertest"
)

// timeTyping types a text letter by letter, and gives the milliseconds from each letter to its answer's layout.
const timeTyping = `async (id, text) => {
	const times = [], field = document.getElementById(id);
	for (let i = 1; i <= text.length; i++) {
		const start = performance.now();
		Object.assign(field, { value: text.slice(0, i) }).dispatchEvent(new Event("input", { bubbles: true }));
		while (document.querySelector("#answer[aria-busy=true]")) await new Promise((next) => setTimeout(next));
		document.body.getBoundingClientRect();
		times.push(performance.now() - start);
	}
	return times;
}`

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
			var packed bytes.Buffer
			for _, request := range p.Requests() {
				name, _, _ := strings.Cut(request, "?")
				data, err := os.ReadFile(filepath.Join(shippedSite(b), name))
				if err != nil {
					b.Fatal(err)
				}
				w := gzip.NewWriter(&packed)
				_, _ = w.Write(data)
				_ = w.Close()
			}
			browsertest.Call(p, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: 4})
			var times []float64
			for b.Loop() {
				times = append(times, browsertest.Eval[[]float64](p, timeTyping, tool[1], tool[2])...)
			}
			slices.Sort(times)
			b.ReportMetric(float64(packed.Len())/1000, "first-load-KB")
			b.ReportMetric(times[len(times)/2], "median-ms")
			b.ReportMetric(slices.Max(times), "worst-ms")
		})
	}
}
