package webtest

import (
	"slices"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/performance"

	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/testkit/synthetic"
)

// timeAnswer gives the milliseconds from an edit to the end of its answer's layout.
const timeAnswer = `async (id, value) => {
	await new Promise((idle) => setTimeout(idle, 200)); // a typist's pace
	const [start, body] = [performance.now(), document.querySelector("#answer")];
	Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input", { bubbles: true }));
	await new Promise((done) => new MutationObserver(() => body.ariaBusy === "false" && done()).observe(body, { attributes: true }));
	body.getBoundingClientRect();
	return performance.now() - start;
}`

// benchedTools name a field whose keystrokes are timed. A new plan changes the users, which needs every case anew.
var benchedTools = []struct {
	name, path, key string
	keys            []string
}{
	{"buy", "plan/index.html?question=buy", "budget", []string{"200", "1500", "1900", "300", "1400", "1800"}},
	{"team", "plan/index.html?question=team", "speed", []string{"3", "25", "28", "4", "24", "27"}},
	{"machine", "plan/index.html?question=machine", "min_speed", []string{"1", "10", "20", "2", "11", "21"}},
	{"cost", "plan/index.html?question=cost", "requests", []string{"1000", "100", "5000", "2000", "200", "6000"}},
	{"compare", "compare/index.html", "prompt", []string{"204", "20", "2000", "205", "21", "2100"}},
}

// busyMs is the page's processor time so far, which other work on the machine does not inflate.
func busyMs(p *browsertest.Page) float64 {
	metrics := browsertest.Call(p, performance.GetMetrics, cdp.Empty{}).Metrics
	return 1000 * metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "TaskDuration" })].Value
}

// The goals are 200 KB for a first load, 100 ms for a keystroke with the CPU slowed four times, and 1 s for a new plan.
func BenchmarkTools(b *testing.B) {
	for _, runs := range []int{250, 2500} {
		source, _ := synthetic.Site(b, synthetic.Shape{Runs: runs, Configs: runs})
		built := buildSite(b, source.Dir())
		for _, tool := range benchedTools {
			b.Run(strconv.Itoa(runs)+" runs/"+tool.name, func(b *testing.B) { benchmarkTool(b, built, tool.path, tool.key, tool.keys) })
		}
	}
	for _, tool := range benchedTools {
		b.Run("shipped/"+tool.name, func(b *testing.B) { benchmarkTool(b, shippedSite(b), tool.path, tool.key, tool.keys) })
	}
}

func benchmarkTool(b *testing.B, built, path, field string, texts []string) {
	p := browsertest.New(b, browsertest.Loopback(b, built))
	slow := func(rate float64) {
		browsertest.Call(p, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: rate})
	}
	var size float64
	var keys, cpu, plans []float64
	for b.Loop() {
		ask(p, path)
		size = max(size, float64(gzippedSize(b, built, p.Requests()))/1000)
		plans = append(plans, browsertest.Eval[float64](p, timeAnswer, "users", "12"))
		browsertest.Call(p, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
		for _, text := range texts[:3] {
			before := busyMs(p)
			p.Do(timeAnswer, field, text)
			cpu = append(cpu, busyMs(p)-before)
		}
		browsertest.Call(p, performance.Disable, cdp.Empty{})
		slow(4)
		for _, text := range texts[3:] {
			keys = append(keys, browsertest.Eval[float64](p, timeAnswer, field, text))
		}
		slow(1)
		p.Requests()
	}
	slices.Sort(keys)
	slices.Sort(cpu)
	slices.Sort(plans)
	b.ReportMetric(size, "first-load-KB")
	b.ReportMetric(keys[len(keys)/2], "slowed-keystroke-ms")
	b.ReportMetric(cpu[len(cpu)/2], "keystroke-cpu-ms")
	b.ReportMetric(plans[len(plans)/2], "new-plan-ms")
}
