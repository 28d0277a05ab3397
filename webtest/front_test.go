package webtest

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp/kb"

	"speedsheet/internal/run"
	"speedsheet/internal/site"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/trust"
)

const gridCells = `[...document.querySelectorAll("#grid tr")].map((row) => row.outerHTML.replaceAll(/\n| tabindex="-?\d"/g, ""))`

// openFront opens the front page as a new reader, since all tabs share their storage.
func openFront(t *testing.T, dir, query string) *browsertest.Page {
	t.Helper()
	return browsertest.Open(t, browsertest.Loopback(t, dir), "index.html"+query)
}

func waitForGrid(p *browsertest.Page) { p.Wait(`!document.querySelector("#grid").ariaBusy`) }

// openCell clicks a cell, and waits for its runs to load.
func openCell(p *browsertest.Page, selector string) {
	p.Click(selector)
	p.Wait(`document.querySelector("#opened").open`)
}

func typeAbove(p *browsertest.Page, selector, text string) {
	p.Type(selector, text)
	waitForGrid(p)
}

type folder string

func (f folder) Create(name string) (io.WriteCloser, error) {
	path := filepath.Join(string(f), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return os.Create(path)
}

// buildWithKeyless builds a site in which one run has an identity's signature, since none can be made offline.
func buildWithKeyless(t *testing.T, s *audittest.Site, id string) string {
	t.Helper()
	set, out := s.Accepted(), t.TempDir()
	for _, e := range set.Entries() {
		if e.ID == id {
			e.Signature = &trust.Signature{Credential: &trust.Credential{Issuer: "https://issuer.example", Subject: "lab@example.org"}, Time: time.Unix(1_800_000_000, 0)}
		}
	}
	if _, err := site.Build(site.Input{Files: s.Files, Catalog: s.Catalog(), Set: set}, folder(out)); err != nil {
		t.Fatal(err)
	}
	return out
}

func switchGrid(p *browsertest.Page, name, value string) {
	p.Click(`#ask [name="` + name + `"][value="` + value + `"]`)
	waitForGrid(p)
}

func TestScriptAndBuildMakeTheSameGrid(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	built := browsertest.Eval[[]string](p, gridCells)
	if requests := strings.Join(p.Requests(), " "); strings.Contains(requests, "data/") {
		t.Errorf("the default view loads %s", requests)
	}
	switchGrid(p, "bits", "8")
	if slices.Equal(built, browsertest.Eval[[]string](p, gridCells)) || !strings.Contains(p.Path(), "bits=8") {
		t.Errorf("8 bits changed nothing at %s", p.Path())
	}
	switchGrid(p, "bits", "4")
	for i, made := range browsertest.Eval[[]string](p, gridCells) {
		if made != built[i] {
			t.Fatalf("built %s\nmade  %s", built[i], made)
		}
	}
}

func TestEveryViewOfTheGridIsInItsCSV(t *testing.T) {
	rows, err := csv.NewReader(bytes.NewReader(readFile(t, filepath.Join(shippedSite(t), "data", "cheatsheet.csv")))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	field := func(row []string, name string) string { return row[slices.Index(rows[0], name)] }
	p := openFront(t, shippedSite(t), "")
	cells := len(p.Texts("#grid tbody td"))
	for view := range slices.Chunk(rows[1:], cells) {
		switchGrid(p, "work", field(view[0], "work"))
		switchGrid(p, "bits", field(view[0], "bits"))
		for i, face := range p.Texts("#grid tbody td") {
			number, _, _ := strings.Cut(strings.NewReplacer("~", "", ",", "", "\n", " ").Replace(face), " ")
			shown, _ := strconv.ParseFloat(number, 64)
			listed, _ := strconv.ParseFloat(field(view[i], "decode_tps"), 64)
			basis := field(view[i], "basis")
			if shown < 0.95*listed || shown > 1.05*listed || (basis == "offload") != strings.Contains(face, "RAM") || basis == "estimated" && face[0] != '~' || face == "no figure" {
				t.Fatalf("the cell says %q, and the file %v", face, view[i])
			}
		}
	}
}

func TestACellItsPagesAndPredictGiveOneFigure(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	for _, kind := range []string{".measured", ".estimated:not(.offload)", ".offload"} {
		p.Go("index.html")
		cell := "#grid tbody a" + kind
		address := p.Attribute(cell, "href")
		figure := browsertest.Eval[string](p, `selector => document.querySelector(selector).firstChild.data.trim() + " tok/s"`, cell)
		openCell(p, cell)
		p.WantText("#opened", figure)
		command := p.Text("#opened code")
		p.Reload()
		p.Wait(`document.querySelector("#opened").open`)
		p.WantText("#opened", figure, command)
		p.Press("\x1b")
		p.Wait(`!location.search && document.activeElement.matches("#grid a")`)

		p.Go(address)
		p.Wait(`document.querySelector("main").textContent.includes("` + figure + `")`)
		model, rest, _ := strings.Cut(strings.TrimPrefix(address, "predict/index.html?model="), "&device=")
		device, _, _ := strings.Cut(rest, "&")
		for _, path := range []string{"hardware/" + device + ".html", "models/" + model + ".html"} {
			p.Go(path)
			p.WantText(`.answers tr:has(a[href="../`+address+`"])`, figure)
		}
	}
}

func TestBuildAndScriptGiveTheSameAdviceAndCommand(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	for _, path := range []string{"hardware/rtx-3060.html", "hardware/m4-pro-20c.html", "hardware/h100-sxm.html", "models/deepseek-v3.html", "models/gpt-oss-120b.html"} {
		p.Go(path)
		expose(t, p, "Asker", "lib/estimator.js")
		made := browsertest.Eval[[]string](p, `Promise.all([...document.querySelectorAll(".answers td:last-child a")].map(async (a) => {
			const question = [...new URL(a.href).searchParams].map(([name, value]) => [name, Number(value) || value]);
			return (await Asker.ask(Object.fromEntries(question))).prediction.command;
		}))`)
		built := p.Texts(".copy code")
		if len(built) == 0 || slices.ContainsFunc(built, func(command string) bool { return !slices.Contains(made, command) }) {
			t.Errorf("%s gives %q, and the script %q", path, built, made)
		}
	}
}

func TestYourMachineLeadsTheGridAndIsRemembered(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	typeAbove(p, "#machine", "2x 3090, 32 GB RAM")
	p.WantText("#grid th.yours", "2× RTX 3090", "24 GB each", "32 RAM")
	p.WantText("#said", "The best of these")
	typeAbove(p, "#row", "qwen")
	p.WantText("#row-read", "Which one?")
	typeAbove(p, "#row", "Mistral-7B-Instruct-v0.3.Q8_0.gguf")
	p.WantText("#said", "On your 2× RTX 3090, Mistral 7B", "Q8_0")
	typeAbove(p, "#row", "deepseek v3")
	p.WantText("#grid .picked .yours", "too big")
	p.Wait(`location.search.includes("machine=2x")`)
	p.Click(`.questions a[href*="question=team"]`)
	p.Wait(`location.pathname.includes("plan/") && document.readyState === "complete"`)
	if !strings.Contains(p.Path(), "3090") {
		t.Errorf("the machine was not carried to %s", p.Path())
	}

	p.SetView(browsertest.View{Width: 375})
	p.Go("index.html")
	waitForGrid(p)
	p.WantText("#grid th.yours", "2× RTX 3090")
	p.WantText(".sideways", "13 machines")
	p.Wait(`document.querySelector("#grid td.yours").getBoundingClientRect().right < innerWidth`)
	wantNoSidewaysScroll(t, p)
	openCell(p, "#grid td.yours a")
	p.WantText("#opened", "2× RTX 3090")
	wantAccessible(t, p)

	p.Go("index.html?machine=RTX+3060,+32+GB")
	waitForGrid(p)
	p.WantText("#machine-read", "12 GB, 32 GB of RAM.")
	p.Go("index.html?machine=m4+pro+48gb")
	waitForGrid(p)
	p.WantText("#machine-read", "M4 Pro, 48 GB.")
	typeAbove(p, "#machine", "<b>toaster")
	p.WantText("#machine-read", "no such machine")
	typeAbove(p, "#machine", "")
	p.Wait(`!location.search && !document.querySelector("#grid .yours")`)
	p.Reload()
	if machine := p.Value("#machine"); machine != "" {
		t.Errorf("%q was not forgotten", machine)
	}
}

func TestYourMachineLeadsEveryPageThatGivesAFigure(t *testing.T) {
	p := openShipped(t, "models/qwen3.6-35b-a3b.html")
	const answered = `document.querySelector("#yours p")`
	p.Type("#machine", "macbook")
	p.Wait(`document.querySelector("#machine-read button")`)
	p.Type("#machine", "3060, 32 GB")
	p.Wait(answered)
	p.WantText("#yours", "On your RTX 3060, Qwen3.6-35B-A3B writes", "in RAM", "llama-server")
	if commands := p.Texts(".copy"); len(commands) != 1 {
		t.Errorf("the page gives the commands %q", commands)
	}
	figure := p.Text("#yours :is(i, b)")
	p.Click("#yours p > a:last-child")
	p.Wait(isAnswered)
	p.WantText("#decode_tps", figure)
	for path, want := range map[string]string{
		"hardware/rtx-3060.html": "fits your machine", "hardware/rtx-4090.html": "On your RTX 3060", "runs/1aca5463debe.html": "On your RTX 3060",
	} {
		p.Go(path)
		p.Wait(answered)
		p.WantText("#yours", want)
	}
}

func TestTheGridIsOneStopWithArrowKeys(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	const place = `((cell) => cell ? [cell.parentElement.sectionRowIndex, cell.cellIndex].join() : "outside")(document.activeElement.closest("#grid :is(td, th)"))`
	p.Do(`document.querySelector("[name=bits]").focus()`)
	for _, step := range [][2]string{
		{"\t", "0,1"}, {kb.ArrowDown + kb.ArrowRight, "1,2"}, {kb.Home, "1,0"}, {kb.End + kb.ArrowRight, "1,13"}, {"\t", "outside"},
	} {
		p.Press(step[0])
		if got := browsertest.Eval[string](p, place); got != step[1] {
			t.Fatalf("after %q the focus is at %s, want %s", step[0], got, step[1])
		}
	}
}

func TestListsLeadWithTheCommonAndFilterAll(t *testing.T) {
	p := openShipped(t, "hardware/index.html")
	if rows := p.Texts("#list th"); len(rows) > 80 || !slices.Contains(rows[:5], "RTX 3090") {
		t.Errorf("it opens with %q", rows)
	}
	p.Type("#q", "tesla p40")
	p.Reload()
	p.WantText("#list", "P40")
	p.Go("models/index.html?q=qwen+moe")
	if rows := p.Texts("#list th"); !slices.Contains(rows, "Qwen3-30B-A3B") || slices.Contains(rows, "Qwen3-32B") {
		t.Errorf("it finds %q", rows)
	}
}

func TestAnEditedGridIsTheOneItsLinkOpens(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	for _, edit := range [][2]string{
		{"#machine", "3060"}, {"#machine", "3060, 32 GB RAM"}, {"#row", "gpt-oss 20b"}, {"metric", "prefill"}, {"#row", "llama 3.1 8b q8_0"},
		{"#machine", "rtx 4090"}, {"work", "team"}, {"#row", ""}, {"#machine", ""},
	} {
		if edit[0][0] == '#' {
			typeAbove(p, edit[0], edit[1])
		} else {
			switchGrid(p, edit[0], edit[1])
		}
		p.Wait(`(new URLSearchParams(location.search).get("machine") ?? "") === document.querySelector("#machine").value`)
		linked := browsertest.Open(t, p.Site(), p.Path())
		waitForGrid(linked)
		if got, want := browsertest.Eval[[]string](p, gridCells), browsertest.Eval[[]string](linked, gridCells); !slices.Equal(got, want) {
			t.Fatalf("after %q the grid is\n%s\nbut its link opens\n%s", edit, got, want)
		}
	}
}

func TestEnteringABoxLoadsItsDataQuietly(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	const shown = `document.querySelector("main").innerText`
	before := browsertest.Eval[string](p, shown)
	enter := func(id string) {
		p.Do(`(id) => void document.getElementById(id).dispatchEvent(new Event("focus"))`, id)
	}
	enter("machine")
	enter("q")
	p.Wait(`typeof PredictorData !== "undefined" && typeof SheetChoices !== "undefined"`)
	if after := browsertest.Eval[string](p, shown); after != before || p.Path() != "index.html" {
		t.Errorf("the page changed, at %s, from\n%s\nto\n%s", p.Path(), before, after)
	}

	p.Reload()
	p.Do(`void (document.head.append = (script) => setTimeout(() => { script.onerror(); window.refused = true; }))`)
	enter("machine")
	p.Wait(`window.refused`)
	if said := p.Text("#said"); said != "" {
		t.Errorf("nothing was asked yet, and the page says %q", said)
	}
	p.Do(`void delete document.head.append`)
	typeAbove(p, "#machine", "3060")
	p.WantText("#said", "your machine")
}

func TestGridSaysWhenItsDataDoesNotLoad(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	p.Do(`void (document.head.append = (script) => setTimeout(script.onerror))`)
	switchGrid(p, "work", "agent")
	p.WantText("#said", "did not load")
	p.Do(`delete document.head.append`)
	switchGrid(p, "work", "document")
	p.WantText("#grid caption", "16,384")
}

func TestOnlyRunsThatCountReachTheGrid(t *testing.T) {
	source := audittest.New(t)
	source.Establish("lab")
	source.Put(audittest.GridPath, []byte("models = ['Llama 3.1 8B']\n[[group]]\nname = 'Cards'\nmachines = ['3060', '3080', '3090', '4090']\n"))
	add := func(name, signer, device string, decode float64, reproduces string) string {
		r := audittest.Sample(signer, decode)
		r.Model.Name, r.Hardware.Device, r.Results[0].PrefillTPS, r.Reproduces = "Llama 3.1 8B", device, 0, reproduces
		return source.Add(name, r)
	}
	add("flagged", "maintainers", "RTX 3060", 9000, "")
	source.Withdraw("maintainers", add("withdrawn", "maintainers", "RTX 3080", 111, ""), "", "a slip")
	keyless := add("sound", "lab", "RTX 3090", 123, "")
	add("second", "lab", "RTX 4090", 100, add("disputed", "maintainers", "RTX 4090", 150, ""))
	p := openFront(t, buildWithKeyless(t, source, keyless), "")
	for range 2 { // as built, and as the script makes it
		faces := p.Texts("#grid tbody td")
		if len(faces) != 4 || faces[0][0] != '~' || faces[1][0] != '~' || !strings.HasPrefix(faces[2], "123") {
			t.Errorf("the cells are %q", faces)
		}
		switchGrid(p, "metric", "wait")
		switchGrid(p, "metric", "decode")
	}
	openCell(p, "#grid tbody td:last-child a")
	p.WantText("#opened", "150 tok/s", "100 tok/s")
	p.WantText("#sheet", "flagged", "disputed", "opens the run at")
	if strings.Contains(p.Text("#sheet"), "RTX 3080") {
		t.Error("a withdrawn run is listed")
	}
	p.Go("models/llama-3.1-8b.html")
	p.WantText("#sheet", "flagged", "disputed")
	if answers := p.Text(".answers"); !strings.Contains(answers, "123 tok/s") || strings.Contains(answers, "9,000 tok/s") || strings.Contains(answers, "111 tok/s") {
		t.Errorf("the model's page answers %q", answers)
	}
	p.Go("hardware/rtx-3090.html")
	if link := p.Attribute(".answers .figure a", "href"); !strings.Contains(link, keyless) {
		t.Errorf("the answer leads to %s", link)
	}
}

func TestVersionsAreShownApart(t *testing.T) {
	source := audittest.New(t)
	for i, version := range []string{"b9000", "b10000", "b9500"} {
		r := audittest.Sample("maintainers", []float64{100, 80, 110}[i])
		r.Runtime.Version = version
		r.Results = []run.Result{
			{PromptTokens: 512, Concurrency: 1, Statistic: run.Mean, PrefillTPS: 3000},
			{OutputTokens: 128, Concurrency: 1, Statistic: run.Mean, DecodeTPS: r.Results[0].DecodeTPS},
			{PromptTokens: 100, OutputTokens: 10, Concurrency: 3, Statistic: run.Mean, TTFTMs: 300},
			{PromptTokens: 100, OutputTokens: 10, Concurrency: 3, Statistic: "p99", TTFTMs: 700},
		}
		source.Add(version, r)
	}
	p := openFront(t, buildSite(t, source.Dir()), "")
	p.Go(p.Attribute(`#sheet a[href$="#charts"]`, "href"))
	if got := p.Texts(".versions td.decode > a"); !slices.Equal(got, []string{"100", "110", "80.0"}) || len(p.Texts(".plot canvas")) != 2 {
		t.Errorf("the versions decode at %q", got)
	}
	if rows := p.Texts(".results:not(.versions) tbody tr"); len(rows) != 2 || slices.Contains(p.Texts(".results td"), "") {
		t.Errorf("the workloads are %q", rows)
	}
}

func TestTheGridAndChartsDownloadAsImages(t *testing.T) {
	p := browsertest.New(t, browsertest.Disk(shippedSite(t)))
	for path, parts := range map[string][]string{
		"index.html":             {"512 tokens in and 128 out", "4-bit", "M5 Max (40-core)", "30 chat", "Source: Speedsheet"},
		"models/llama-2-7b.html": {"Prefill, tok/s", "Llama 2 7B", "1 user", "Radeon PRO W7900 · llama.cpp ROCm, FA on", "Source: Speedsheet"},
	} {
		p.Go(path)
		p.Do(`{
			const pen = CanvasRenderingContext2D.prototype, fillText = pen.fillText;
			window.written = "";
			pen.fillText = function (text, ...at) { written += text + " "; fillText.call(this, text, ...at) };
			HTMLAnchorElement.prototype.click = function () { window.saved = this.href };
		}`)
		p.Click("button.download")
		data, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(browsertest.Eval[string](p, "saved"), "data:image/png;base64,"))
		if picture, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || picture.Width < 1000 {
			t.Errorf("%s saves %+v: %v", path, picture, err)
		}
		written := browsertest.Eval[string](p, "written")
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(written, part) }) || strings.Contains(written, "file:") {
			t.Errorf("the image of %s says %q", path, written)
		}
	}
}

func TestTheGridPrintsOnOneSheet(t *testing.T) {
	p := openFront(t, shippedSite(t), "")
	p.SetView(browsertest.View{Print: true})
	pdf := browsertest.Call(p, page.PrintToPDF, page.PrintToPDFParams{}).Data
	if sheets := bytes.Count(pdf, []byte("/Type /Page\n")); sheets != 1 {
		t.Errorf("it takes %d sheets", sheets)
	}
}
