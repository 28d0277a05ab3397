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

func TestCompareJudgesFairnessAndNoise(t *testing.T) {
	t.Parallel()
	s := audittest.New(t)
	base := s.Add("base", audittest.Sample("lab", 100))
	add := func(name string, decode float64, change func(*run.Run)) string {
		return s.Add(name, sampleWith("lab", decode, change))
	}
	card := add("card", 150, func(r *run.Run) { r.Hardware.Device, r.Method.Sampling = "RTX 4090", "greedy" })
	layers := func(onCard int) string {
		return add("layers"+strconv.Itoa(onCard), float64(onCard), func(r *run.Run) { r.Hardware.Device, r.Runtime.GPULayers = "RTX 3070", &onCard })
	}
	split, whole := layers(28), layers(32)
	drafted := add("drafted", 170, func(r *run.Run) { r.Runtime.Speculative = "MTP-2" })
	small := add("small", 59, func(r *run.Run) { r.Hardware.Device, r.Hardware.RAMGB, r.Results[0].PrefillTPS = "m3-max-40c", 64, 700 })
	mac := add("mac", 60, func(r *run.Run) {
		r.Hardware.Device, r.Runtime.Backend, r.Results[0].PrefillTPS = "m2-ultra-76c", "Metal", 900
	})
	two := add("two", 90, func(r *run.Run) { r.Hardware.Device, r.Runtime.Backend = "RTX 4090", "Vulkan" })
	noisy := add("noisy", 108, func(r *run.Run) { r.Results[0].SetStddev(run.Decode, 7) })
	tail := add("tail", 70, func(r *run.Run) { r.Model.Quantization, r.Results[0].Statistic = "Q8_0", run.Median })
	flagged := add("flagged", 9000, func(r *run.Run) { r.Hardware.Device = "RTX 3080" })
	gone := add("gone", 130, func(*run.Run) {})
	s.Withdraw("lab", gone, "", "mistimed")
	p := openSite(t, s)
	compare := func(ids ...string) { ask(p, "compare/index.html?with="+strings.Join(ids, "&with=")) }

	compare(base, card)
	wantVerdict(p, "Not a fair test: not every run states the sampling.", "The hardware changed")
	wantRow(t, p, "ITL", "not measured")
	wantRow(t, p, "Decode per user", "1.50× faster than A, 1.44 to 1.56×")
	wantRow(t, p, "First token", "≈128 ms", "tie with A")
	wantRow(t, p, "Sampling", "not stated greedy")
	p.WantText("#answer", "Stated by none:", "Warm-up")
	if href := p.Attribute(`#answer td a[href*="#r"]`, "href"); href != "../runs/"+base+".html#r1" {
		t.Errorf("the first figure leads to %q", href)
	}

	compare(base, mac)
	wantVerdict(p, "Fair: only the hardware changed.", "backend")
	wantRow(t, p, "Decode per user", "1.67× slower")
	wantRow(t, p, "Memory headroom", "unknown") // That Mac was sold in several sizes.
	compare(small, base)
	wantRow(t, p, "Memory", "64")
	compare(split, whole)
	wantRow(t, p, "CPU offload", "yes, 28 GPU layers no")
	compare(split, base)
	wantVerdict(p, "Not a fair test", "CPU offload")
	compare(drafted, base)
	wantVerdict(p, "Not a fair test", "speculative decoding")
	compare(base, two)
	wantVerdict(p, "Not a fair test: 2 things changed.", "hardware and backend")
	compare(base, noisy)
	wantVerdict(p, "A repeat")
	wantRow(t, p, "Decode per user", "tie with A", "!faster")
	compare(base, tail)
	wantVerdict(p, "Not a fair test", "quantization and workload")
	wantRow(t, p, "Decode per user", "unlike workload", "!×")
	compare(base, flagged)
	wantRow(t, p, "Decode per user", "flagged, so no ratio", "!×")
	wantVerdict(p, "flagged")
	compare(base, gone)
	wantVerdict(p, "Add another")
	p.WantText("#answer", "withdrawn is left out")
	wantRow(t, p, "Decode per user", "100", "!130")

	compare(s.Accepted().Entries()[0].Config.Key, card)
	wantRow(t, p, "Decode per user", "104", "median of 2 runs, 100 to 108")

	compare(strings.ToUpper(base), base, "0123456789ab", "../x", card, mac, two)
	p.WantText("#notice", "no 0123456789ab or ../x", "first four")
	wantPath(t, p, "compare/index.html?with="+base+"&with="+card)

}

func TestComparePooledVersionsAreNoFairTest(t *testing.T) {
	t.Parallel()
	s := audittest.New(t)
	for i, version := range []string{"b6000", "b9222"} {
		for _, device := range []string{"RTX 4090", "RTX 5090"} {
			s.Add(version+device[4:], sampleWith("lab", float64(140+i), func(r *run.Run) { r.Hardware.Device, r.Runtime.Version = device, version }))
		}
	}
	address := "compare/index.html?view=runs"
	for _, e := range s.Accepted().Entries() {
		address += "&with=" + e.Config.Key
	}
	p := openSite(t, s)
	ask(p, address)
	wantVerdict(p, "Not a fair test: the runtime version varies among the pooled runs.", "The hardware changed")
	wantRow(t, p, "Runtime version", "varies between its runs")
}

func TestCompareMachines(t *testing.T) {
	t.Parallel()
	s, _ := mixedSite(t)
	p := openSite(t, s)
	ask(p, "compare/index.html?model=llama-3.1-8b&device=rtx-3060&device2=rtx-4090&device3=rtx-3070&prompt=512&output=128")
	wantVerdict(p, "RTX 4090 is", "faster", "Q4_K_M in llama.cpp")
	wantRow(t, p, "Speed per user", "55.0 tok/s measured", "faster than RTX 3060", "!177", "!9,000")
	p.Type("#prompt", "16000")
	p.Wait(isAnswered)
	wantRow(t, p, "Speed per user", "~", "!measured")

	ask(p, "compare/index.html?model=llama-3.3-70b&device=rtx-3090&count=2&device2=4090,+8+GB+RAM")
	wantVerdict(p, "Only 2× RTX 3090 has the memory for this.", "RTX 4090: As Q4_K_M it is about", "Assumed: Q4_K_M in llama.cpp")
	p.Type("#device", "3090, 8 GB RAM")
	wantVerdict(p, "None has the memory")
	p.Type("#device", "2x rtx 40, 32 GB RAM")
	p.Click("#device-read button")
	p.WantText("#device-read", "2× RTX 40", "32 GB of RAM")

	ask(p, "compare/index.html?model=gemma-4-26b-a4b&quantization=BF16&device=h100-sxm&device2=strix-halo")
	wantVerdict(p, "Not like for like:", "H100 SXM runs BF16 in vLLM", "BF16 in llama.cpp")
	p.Click("#verdict button:last-child")
	p.Wait(isAnswered)
	if text := p.Text("#verdict"); strings.Contains(text, "like for like") || !strings.Contains(p.Path(), "runtime=llama.cpp") {
		t.Errorf("%s: %s", p.Path(), text)
	}
}

func TestCompareMarksADisputedRun(t *testing.T) {
	t.Parallel()
	s := audittest.New(t)
	original, repeat := s.Add("a", audittest.Sample("lab", 135)), audittest.Sample("other", 100)
	repeat.Reproduces = original
	address := "compare/index.html?with=" + original + "&with=" + s.Add("b", repeat)
	p := openSite(t, s)
	ask(p, address)
	p.WantText("#answer thead", "disputed")
}

func TestCompareTakesPicksFromATableAndItsOwnSearch(t *testing.T) {
	t.Parallel()
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "index.html?model=llama-2-7b&hardware=rtx-4090")
		p.Click(`tbody tr:nth-of-type(1) [name=with]`)
		p.Click(`tbody tr:nth-of-type(2) [name=with]`)
		p.Click("button.compare")
		p.Wait(isAnswered)
		wantRow(t, p, "Decode per user", "A")
		if slices.ContainsFunc(p.Requests(), func(path string) bool { return strings.Contains(path, "echarts") }) {
			t.Error("the chart library loaded with no curve to draw")
		}

		ask(p, "compare/index.html?view=runs")
		for i, words := range []string{"gpt-oss 20b mxfp4 m2 ultra", "gpt-oss 20b mxfp4 gb10 llama.cpp"} {
			p.Type("#find", words)
			p.Wait(`document.querySelector("#found").textContent.includes("found")`)
			p.Press("\r")
			p.Wait(`document.querySelectorAll("#chosen li").length === ` + string(rune('1'+i)) + ` && ` + isAnswered)
		}
		wantRow(t, p, "Hardware", "M2 Ultra", "GB10")
		for i := range p.Texts(".plot-body figure") {
			p.Do(`i => document.querySelectorAll(".chart")[i].scrollIntoView()`, i)
			p.Wait(`document.querySelectorAll(".chart")[` + strconv.Itoa(i) + `].querySelector("canvas")`)
		}
		curves := browsertest.Eval[[]int](p, `[...document.querySelectorAll(".chart")].map(e => echarts.getInstanceByDom(e).getOption().series.length)`)
		if len(curves) < 4 || slices.Min(curves) != 2 {
			t.Errorf("the charts hold %v curves, want two in each of at least four", curves)
		}
		p.Reload()
		p.Wait(isAnswered)
		p.Click("#chosen button")
		p.Wait(`document.querySelectorAll("#chosen li").length === 1`)
		wantVerdict(p, "Add another")
		p.WantText("#offers", "GPT-OSS 20B MXFP4")
		wantAccessible(t, p)
	})
}
