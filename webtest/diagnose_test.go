package webtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"speedsheet/internal/advice"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/testkit/catalogtest"
)

// siteWithDoubts has a sound run of the sample setup at 120 tok/s, beside a flagged and a withdrawn
// one, and a Qwen3-8B run that a second signer disputes.
func siteWithDoubts(t *testing.T) *audittest.Site {
	t.Helper()
	s := audittest.New(t)
	s.Add("usual", audittest.Sample("lab", 120))
	s.Add("flagged", audittest.Sample("other", 9000))
	s.Withdraw("lab", s.Add("gone", audittest.Sample("lab", 11)), "", "offloaded")
	disputed := s.Add("disputed", sampleWith("lab", 118, func(r *run.Run) { r.Model.Name = "Qwen3-8B" }))
	s.Add("repeat", sampleWith("second", 80, func(r *run.Run) { r.Model.Name, r.Reproduces = "Qwen3-8B", disputed }))
	return s
}

func TestDiagnosisOrdersCausesBySymptom(t *testing.T) {
	t.Parallel()
	p := openSite(t, siteWithDoubts(t))
	for _, c := range []struct{ query, verdict, cause string }{
		{"", "gives 120 tok/s decode (measured", ""},
		{"decode=115", "is normal.", ""},
		{"decode=11", "slower than normal", "Part of the model is running on the CPU"},
		{"decode=120&tail=1&memory=24&prompt=512&output=128&depth=0", "is normal.", "Bursts"},
		{"decode=100&model=qwen3-8b", "is normal.", ""}, // between the disputed run and its repeat
		{"start=1", "Add a speed", "Cold starts"},
	} {
		ask(p, "diagnose/index.html?device=rtx-3090&"+c.query)
		wantVerdict(p, c.verdict)
		if causes := strings.Join(p.Texts("#notice, #causes strong"), "; "); !strings.HasPrefix(causes, c.cause) || (causes == "") != (c.cause == "") {
			t.Errorf("%s: the causes are %q, want %q first", c.query, causes, c.cause)
		}
	}

	ask(p, "diagnose/index.html?machine=RTX+4090")
	p.Type("#text", "I get 20 tok/s with a 70B")
	wantVerdict(p, "Which model is “70B”?")
	p.Type("#text", "I get 20 tok/s with Llama 3.3 70B")
	wantVerdict(p, "faster than normal", "on RTX 4090 does not fit")
	p.Type("#text", "I get 20 tok/s with Llama 3.1 8B on my 3090")
	wantVerdict(p, "slower than normal", "on RTX 3090")
	p.Type("#command", "llama-server -m model.gguf -ngl 99")
	wantVerdict(p, "slower than normal")
	if causes := p.Text("#causes"); strings.Contains(causes, "-ngl") || !strings.Contains(causes, "Test:") {
		t.Errorf("the causes must have tests, and leave out what is set already: %s", causes)
	}
	p.Click("#fields summary")
	p.Type("#speed", "120 tok/s")
	wantVerdict(p, "is normal.")
	p.SetView(browsertest.View{Width: 375})
	wantSoundAnswer(t, p)
	wantAccessible(t, p)
}

func TestChecksSayWhenTheirDataIsMissing(t *testing.T) {
	t.Parallel()
	dir := buildSite(t, siteWithDoubts(t).Dir())
	p := browsertest.New(t, browsertest.Disk(dir))
	for _, lost := range []string{"data/estimate", "data/predictor.js"} {
		if err := os.RemoveAll(filepath.Join(dir, lost)); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{"predict/index.html", "diagnose/index.html", "claim/index.html?claim=Qwen3-8B+on+a+3090,+99+tok/s"} {
			ask(p, path)
			wantVerdict(p, "did not load")
		}
	}
	for _, fault := range p.Faults() {
		if strings.HasPrefix(fault, "script error") {
			t.Error(fault)
		}
	}
}

func TestTheLinkOfAVerdictOpensItsQuestion(t *testing.T) {
	cat := catalogtest.Builtin(t)
	r := audittest.Sample("lab", 12)
	r.Hardware.Count, r.Results[0].ContextDepth = 2, 4096
	p := openShipped(t, advice.StatementOf(cat, r).Link(""))
	p.Wait(`!document.querySelector("#answer[aria-busy=true]")`)
	p.WantText("#verdict", "12.0 tok/s", "slower", "Llama 3.1 8B Q4_K_M on 2× RTX 3090", "4,096")
	if notice := p.Texts("#notice"); len(notice) > 0 {
		t.Errorf("the page could not use the link: %q", notice)
	}
}
