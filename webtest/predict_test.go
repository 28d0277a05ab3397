package webtest

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/browsertest"
)

func TestPredictorPageAnswersAndKeepsItsState(t *testing.T) {
	t.Parallel()
	p := openSite(t, siteWithDoubts(t))
	ask(p, "predict/index.html?model=llama3.1:8b&quantization=q4_k_m&device=GeForce+RTX+3090")
	wantVerdict(p, "writes 120 tok/s", "measured")
	if runs := p.Texts("#measured li"); len(runs) != 1 {
		t.Errorf("the flagged or the withdrawn run is listed: %q", runs)
	}
	p.WantText("#decode-limit", "limited by memory bandwidth")
	p.Type("#model", "llama 3.3 70b")
	wantVerdict(p, "in system RAM, with -ngl") // as the grid has it
	p.WantText("#device-read", "64 GB of RAM assumed")
	p.Type("#device", "3090 with 8 GB of RAM")
	wantVerdict(p, "does not fit")
	p.Type("#device", "2x 3090")
	p.Choose("#work", "team")
	wantVerdict(p, "on 2× RTX 3090", "for each user", "16 users")
	verdict := p.Text("#verdict")
	p.Reload()
	wantVerdict(p, verdict)
	p.Click("#lengths summary")
	p.Type("#prompt", "0")
	p.Type("#output", "0")
	wantVerdict(p, "Correct the marked field")
	p.WantText("#prompt-error", "at least one token")

	// What was typed about one card or file does not outlive it, but the RAM does.
	ask(p, "predict/index.html?model=llama-3.3-70b&device=rtx-4090&memory_gb=24&ram_gb=16")
	p.Type("#device", "RTX 3060")
	wantVerdict(p, "on RTX 3060 does not fit")
	p.WantText("#device-read", "12 GB, 16 GB of RAM.")
	p.Type("#device", "2x RTX 3060")
	p.Type("#count", "1")
	p.WantText("#count-error", "The machine above says 2")
	ask(p, "predict/index.html?device=rtx-3060&size_gib=9&ram_gb=8")
	p.Type("#model", "Llama 3.3 70B")
	wantVerdict(p, "does not fit")

	ask(p, "predict/index.html?machine=M4+Max")
	wantVerdict(p, "Which machine")
	p.WantText("#device-read", "M4 Max (40-core)")
	p.Click("#device-read button")
	wantVerdict(p, "on M4 Max", "writes about")
}

func TestALinkGivesTheSameAnswerToAReaderWithAnotherMachine(t *testing.T) {
	p := openShipped(t, "index.html")
	for _, page := range []string{"predict/index.html", "compare/index.html", "plan/index.html?question=machine", "plan/index.html?question=team",
		"diagnose/index.html?text=Llama+3.1+8B+at+40+tok%2Fs", "diagnose/index.html"} {
		p.Do(`localStorage.clear()`)
		ask(p, page)
		link, verdict := p.Path(), p.Text("#verdict")
		p.Do(`localStorage.setItem("speedsheet.machine", "RTX 4090")`)
		ask(p, link)
		wantVerdict(p, verdict)
	}
}

func TestAPastedCommandIsAnsweredAndItsAdviceHolds(t *testing.T) {
	p := openShipped(t, "index.html")
	ask(p, "predict/index.html?device=RTX+3090&runtime=vLLM")
	p.Click("#paste summary")
	p.Type("#command-box", "/home/alice/llama-server -m /home/alice/Qwen3-32B-Q4_K_M.gguf -c 8192 -ngl 30 --api-key sk-secret --odd sk-too")
	wantVerdict(p, "Qwen3-32B Q4_K_M", "with -ngl 30", "llama.cpp")
	p.WantText("#caveats", "--odd")
	link, verdict := p.Path(), p.Text("#verdict")
	if strings.Contains(link, "alice") || strings.Contains(link, "sk-") {
		t.Errorf("the link keeps a folder or a key: %s", link)
	}
	ask(p, link)
	wantVerdict(p, verdict)

	promised := regexp.MustCompile(`writes ~?([\d.]+ tok/s)`).FindStringSubmatch(p.Text("#changes li"))
	p.Type("#command-box", p.Text("#changes code"))
	wantVerdict(p, promised[1])

	p.Type("#model", "Llama 3.1 8B")
	wantVerdict(p, "Llama 3.1 8B")
	ask(p, p.Path())
	wantVerdict(p, "Llama 3.1 8B")
	p.Type("#command-box", "rm -rf /")
	p.WantText("#command-box-error", "starts none of")
}

func TestUnlikeCardsAreOneMachineInCompare(t *testing.T) {
	p := openShipped(t, "index.html")
	ask(p, "compare/index.html?model=Qwen3-32B&device=3090+%2B+3060&device2=RTX+3090")
	wantVerdict(p, "on RTX 3090 + RTX 3060")
	if page := p.Attribute("#answer a", "href"); !strings.HasSuffix(page, "hardware/rtx-3090.html") {
		t.Errorf("the set leads to %s", page)
	}
	_, query, _ := strings.Cut(p.Attribute(`#answer a[href*="predict/"]`, "href"), "?")
	ask(p, "predict/index.html?"+query)
	p.WantText("#device-read", "RTX 3090 + RTX 3060, 36 GB")
}

func TestALinkToPredictKeepsHowTheCardsAreUsed(t *testing.T) {
	p := openShipped(t, "index.html")
	for machine, flag := range map[string]string{"3090+%2B+3060": "-ts 1,0", "2x+3090": "-sm tensor"} {
		ask(p, "plan/index.html?question=machine&device="+machine)
		p.WantText("main", flag)
		_, query, _ := strings.Cut(p.Attribute(`#answer a[href*="predict/"]`, "href"), "?")
		ask(p, "predict/index.html?"+query)
		p.WantText("main", flag)
	}
}

func TestAChoiceOfCardsKeepsTheTypedRAM(t *testing.T) {
	p := openShipped(t, "index.html")
	for _, page := range []string{"predict", "diagnose", "compare"} {
		ask(p, page+"/index.html?model=Qwen3-32B&device=a+12+GB+card,+64+GB+DDR4")
		p.Do(`document.querySelector("#device-read button").click()`)
		ask(p, "predict/index.html?device="+url.QueryEscape(browsertest.Eval[string](p, `document.querySelector("#device").value`)))
		p.WantText("#device-read", "12 GB, 64 GB of RAM at 51 GB/s")
	}
}

func TestMenusOfferTheQuantizationsThatExist(t *testing.T) {
	p := openShipped(t, "index.html")
	for page, options := range map[string]string{
		"predict": "#quantization-list option", "diagnose": "#quantization-list option", "compare": "#quantization option:not([hidden])",
	} {
		for runtime, files := range map[string][2]string{"llama.cpp": {"Q4_K_M", "FP8"}, "vLLM": {"FP8", "Q4_K_M"}} {
			ask(p, page+"/index.html?model=Qwen3-32B&device=H200&runtime="+runtime)
			offered := browsertest.Eval[[]string](p, `(all) => [...document.querySelectorAll(all)].map((o) => o.value)`, options)
			if !slices.Contains(offered, files[0]) || slices.Contains(offered, files[1]) || len(offered) > 30 {
				t.Errorf("%s offers %q for %s", page, offered, runtime)
			}
		}
	}
}

func TestPredictorPageTakesAPastedConfigAndATypedDevice(t *testing.T) {
	config, err := os.ReadFile(filepath.Join(testkit.Root(t), "internal/catalog/hfconfig/testdata/gpt-oss-20b.json"))
	if err != nil {
		t.Fatal(err)
	}
	p := openSite(t, siteWithDoubts(t))
	ask(p, "predict/index.html?model=other&device=other&quantization=MXFP4&depth=30000")
	wantVerdict(p, "Your model", "your device")
	p.WantText("#caveats", "the fit was not checked")
	p.Type("#memory_gb", "16")
	p.Type("#config", "{nonsense")
	p.WantText("#config-error", "not a JSON object")
	p.Type("#config", string(config[:len(config)-1]))
	p.Wait(isAnswered)
	p.WantText("#fit", "Fits: ")
	verdict := p.Text("#verdict")
	p.Reload()
	wantVerdict(p, verdict)
	p.Type("#kv_heads", "64")
	wantVerdict(p, "does not fit")
	p.SetView(browsertest.View{Width: 375})
	wantNoSidewaysScroll(t, p)
	wantAccessible(t, p)
}

func TestAccuracyPageScoresEachCase(t *testing.T) {
	p := openShipped(t, "accuracy/index.html")
	p.WantText("#by-publisher", "One user, decode", "Many users, TTFT", "Offload with known RAM", "one workload left out")
	if misses := p.Texts("#misses tbody a"); len(misses) != 20 {
		t.Errorf("%d worst misses", len(misses))
	}
}
