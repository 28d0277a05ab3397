package webtest

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/run"
	"speedsheet/internal/site"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/trust"
)

const isAnswered = `document.querySelector("#answer")?.ariaBusy === "false"`

// ask loads a tool's address, and waits for its answer.
func ask(p *browsertest.Page, path string) {
	p.Go(path)
	p.Wait(isAnswered)
}

// wantVerdict waits for the answer to the last edit.
func wantVerdict(p *browsertest.Page, parts ...string) {
	p.Wait(isAnswered)
	p.WantText("#verdict", parts...)
}

// answerRow returns the text of the first row whose head starts so, or "".
func answerRow(p *browsertest.Page, head string) string {
	for _, row := range p.Texts("#answer tbody tr") {
		if strings.HasPrefix(row, head) {
			return row
		}
	}
	return ""
}

// wantRow checks a row for each part. One that starts with ! must be absent.
func wantRow(t *testing.T, p *browsertest.Page, head string, parts ...string) {
	t.Helper()
	row := answerRow(p, head)
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); row == "" || strings.Contains(row, absent) == negated {
			t.Errorf("row %q is %q, want %q", head, row, part)
		}
	}
}

// wantSoundAnswer checks what every answer owes: no leaked value, and no
// prediction that looks like a link to a run.
func wantSoundAnswer(t *testing.T, p *browsertest.Page) {
	t.Helper()
	if leaked := browsertest.Eval[string](p, leakedValue); leaked != "" {
		t.Errorf("%s shows %q", p.Path(), leaked)
	}
	if browsertest.Eval[bool](p, `[...document.querySelectorAll("main a[href*='runs/']")].some(a => a.text.includes("~"))`) {
		t.Errorf("%s links a prediction to a run", p.Path())
	}
	if browsertest.Eval[bool](p, `!!document.querySelector("#injected")`) {
		t.Errorf("%s turned a run's text into markup", p.Path())
	}
	if browsertest.Eval[bool](p, `[...document.querySelectorAll("#answer :is(td, td *)")].some(e => e.getBoundingClientRect().right > innerWidth || (e.matches("td") && e.offsetWidth < 70))`) {
		t.Errorf("%s has a column off screen, or squeezed", p.Path())
	}
	wantNoSidewaysScroll(t, p)
}

func openSite(t *testing.T, s *audittest.Site) *browsertest.Page {
	t.Helper()
	return browsertest.New(t, browsertest.Disk(buildSite(t, s.Dir())))
}

func sampleWith(signer string, decode float64, change func(*run.Run)) *run.Run {
	r := audittest.Sample(signer, decode)
	change(r)
	return r
}

func TestIsMySpeedNormal(t *testing.T) {
	t.Parallel()
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "index.html")
		p.Click(`.questions a[href$="diagnose/index.html"]`)
		p.Wait(isAnswered)
		p.Type("#text", "Llama 3.1 8B on my 3060 does 11 tok/s")
		wantVerdict(p, "Your 11.0 tok/s is slower than normal.", "running on the CPU")
		p.Type("#text", "Qwen3 32B on my M4 Pro 20-core GPU does 11 tok/s")
		wantVerdict(p, "Your 11.0 tok/s is normal.")
		wantSoundAnswer(t, p)
	})
}

var toolStates = []string{
	"compare/index.html", "compare/index.html?view=runs", "compare/index.html?model=llama-3.3-70b&device3=gb10&users=4",
	"plan/index.html", "plan/index.html?model=qwen3-8b&wait=1&wait_at=p99", "plan/index.html?question=buy", "plan/index.html?question=machine",
	"plan/index.html?question=cost", "plan/index.html?question=cost&model=qwen3-8b&price=900&watts=300&electricity=0.2&api_output=1",
	"diagnose/index.html?decode=11&prefill=90&wait=20&tail=1&start=1", "claim/index.html?claim=Qwen3-8B+does+124+tok/s+on+a+4090",
}

func TestToolsAnswerOnASiteWithNoRuns(t *testing.T) {
	t.Parallel()
	p := openSite(t, audittest.New(t))
	for _, state := range toolStates {
		ask(p, state)
		if p.Text("#verdict") == "" || len(p.Texts("#notice, .field-error")) > 0 {
			t.Errorf("%s: the verdict is %q, with %q", state, p.Text("#verdict"), p.Texts("#notice, .field-error"))
		}
		wantSoundAnswer(t, p)
	}
	ask(p, "plan/index.html")
	wantVerdict(p, "The cheapest that", "~")
}

func TestToolsAreAccessibleAndLinkOnward(t *testing.T) {
	t.Parallel()
	p := openShipped(t, "404.html")
	onward := map[string]string{}
	for i, state := range toolStates {
		p.SetView(browsertest.View{Width: 375, Dark: i%2 == 1})
		ask(p, state)
		wantSoundAnswer(t, p)
		for _, address := range browsertest.Eval[[]string](p, `[...document.querySelectorAll("#answer a, #verdict a")].map(a => a.href.slice(new URL("..", location).href.length))`) {
			if page, _, asks := strings.Cut(address, "?"); asks {
				tool, _, _ := strings.Cut(state, "/")
				onward[tool+" to "+page] = address
			} else if anchor, ok := strings.CutPrefix(address, "glossary/index.html#"); ok {
				onward[anchor] = ""
			}
		}
		if strings.Contains(state, "&") { // the whole site's test covers the plain ones
			wantAccessible(t, p)
		}
	}
	p.Go("glossary/index.html")
	for anchor, address := range onward {
		if address == "" && !browsertest.Eval[bool](p, `id => !!document.getElementById(id)`, anchor) {
			t.Errorf("the glossary has no %s", anchor)
		}
	}
	for from, address := range onward {
		if address != "" {
			if p.Go(address); len(p.Texts("#notice, .field-error")) > 0 {
				t.Errorf("%s: %s gives %q", from, address, p.Texts("#notice, .field-error"))
			}
		}
	}
}

// The same case must read the same in Plan, in Compare and in Predict.
func TestToolsAgreeWithPredict(t *testing.T) {
	t.Parallel()
	s, _ := mixedSite(t)
	p := openSite(t, s)
	for _, state := range []string{
		"plan/index.html?question=buy&model=llama-3.3-70b", "plan/index.html?question=machine&device=3060, 64 GB RAM",
		"plan/index.html?model=llama-3.1-8b&users=20&think=0", "plan/index.html?question=buy&model=llama-3.1-8b&work=agent",
	} {
		ask(p, state)
		row := browsertest.Eval[[]string](p, `(row => [row.querySelector("a[href*='predict/']").search, row.querySelector(".figure > *").textContent])(
			document.querySelector("#answer tr:has(.figure)"))`)
		p.Go("predict/index.html" + row[0])
		p.Wait(`document.querySelector("main").innerText.includes("tok/s")`)
		p.Wait(`document.querySelector("main").innerText.includes(` + strconv.Quote(strings.TrimSuffix(row[1], " tok/s")) + `)`)
	}
}

func TestToolsSayWhenTheirDataIsMissing(t *testing.T) {
	t.Parallel()
	s, _ := mixedSite(t)
	built := buildSite(t, s.Dir())
	p := browsertest.New(t, browsertest.Disk(built))
	for _, file := range []string{"data/estimate/model/llama-3.1-8b.js", "data/predictor.js"} {
		if err := os.Remove(filepath.Join(built, file)); err != nil {
			t.Fatal(err)
		}
		for _, tool := range []string{"plan", "compare"} {
			ask(p, tool+"/index.html?model=llama-3.1-8b")
			wantVerdict(p, "did not load")
			p.Faults() // the failed requests
		}
	}
}

type folderOutput string

func (f folderOutput) Create(name string) (io.WriteCloser, error) {
	path := filepath.Join(string(f), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return os.Create(path)
}

// No run can be signed keyless offline, so a run borrows a real signature's facts.
func TestToolsUseAKeylessRun(t *testing.T) {
	t.Parallel()
	samples, lender := testkit.Samples(t, "sigstore-conformance"), audittest.New(t)
	lender.Put("runs/lab/a.toml", readFile(t, filepath.Join(samples, "bundle-verify/a.txt")))
	lender.Put("runs/lab/a.toml"+run.BundleSuffix, readFile(t, filepath.Join(samples, "bundle-verify/happy-path-v0.3/bundle.sigstore.json")))
	lender.Put(trust.SignerPath("lab"), []byte(`[[identity]]
issuer = "https://token.actions.githubusercontent.com"
subject = "https://github.com/sigstore-conformance/extremely-dangerous-public-oidc-beacon/.github/workflows/extremely-dangerous-oidc-beacon.yml@refs/heads/main"
`))
	s, out := audittest.New(t), t.TempDir()
	id := s.Add("sweep", sweepRun())
	set := s.Accepted()
	if set.Entries()[0].Signature = lender.Check(audit.Options{}).Entries[0].Signature; set.Entries()[0].Signature == nil {
		t.Fatal("the keyless signature does not verify")
	}
	if _, err := site.Build(site.Input{Files: s.Files, Catalog: s.Catalog(), Set: set}, folderOutput(out)); err != nil {
		t.Fatal(err)
	}
	p := browsertest.New(t, browsertest.Disk(out))
	for _, state := range []string{sweptTeam + "think=0", "compare/index.html?with=" + id, "compare/index.html?model=llama-3.1-8b&prompt=1024",
		"predict/index.html", "diagnose/index.html?device=rtx-3090", "claim/index.html?claim=Llama+3.1+8B+on+a+3090,+99+tok/s",
	} {
		ask(p, state)
		if len(p.Texts(`#answer a[href*="`+id+`.html#r"]`)) == 0 {
			t.Errorf("%s has no figure of the run", state)
		}
	}
}

func TestToolsKeepARunsTextAsText(t *testing.T) {
	t.Parallel()
	const markup = `"'></script><img id=injected src=x>`
	s := audittest.New(t)
	var ids []string
	for _, signer := range []string{"lab", "other"} {
		ids = append(ids, s.Add("odd", sampleWith(signer, float64(100+len(ids)), func(r *run.Run) {
			r.Model.Name, r.Hardware.Device, r.Runtime.Name = markup, markup+strings.Repeat("Wide", 30), markup+signer
			r.Method.Sampling, r.Hardware.Price, r.Hardware.Currency = markup, 100, "EUR"
			r.Results = append(r.Results, run.Result{PromptTokens: 1024, OutputTokens: 256, Concurrency: 8, Statistic: run.Mean, DecodeTPS: 40, AggregateTPS: 300})
		})))
	}
	p := openSite(t, s)
	p.SetView(browsertest.View{Width: 375})
	ask(p, "plan/index.html?model="+s.Accepted().Entries()[0].Config.Model.ID)
	wantVerdict(p, "The catalog lacks the facts", "The runs of")
	for _, state := range []string{"compare/index.html?with=" + ids[0] + "&with=" + ids[1], "plan/index.html?model=" + url.QueryEscape(markup)} {
		ask(p, state)
		p.WantText("main", markup)
		wantSoundAnswer(t, p)
	}
}
