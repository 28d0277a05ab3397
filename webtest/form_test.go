package webtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"speedsheet/internal/testkit/browsertest"
)

const formPage = "form.html"

func openForm(t *testing.T, query string) *browsertest.Page {
	t.Helper()
	dir := t.TempDir()
	for name, data := range map[string][]byte{formPage: readFile(t, "testdata/"+formPage), "form.js": bundle(t, "Form", "lib/form.js")} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return browsertest.Open(t, browsertest.Disk(dir), formPage+query)
}

func wantPath(t *testing.T, p *browsertest.Page, want string) {
	t.Helper()
	if got := p.Path(); got != want {
		t.Errorf("the address is %s, want %s", got, want)
	}
}

func TestFormKeepsStateInURL(t *testing.T) {
	p := openForm(t, "")
	p.WantText("#seen", "true 512 NaN good a true left")
	p.Type("#tokens", "30k")
	p.Type("#rate", "1,5")
	p.Choose("#kind", "B")
	p.Click("#on")
	p.Click("#right")
	wantPath(t, p, formPage+"?tokens=30k&rate=1%2C5&kind=B&on=0&side=right")
	p.Reload()
	p.WantText("#seen", "true 30000 1.5 good B false right")
	p.Click("#clear")
	wantPath(t, p, formPage)

	// More moves than a browser allows history changes: the last still arrives.
	p.Do(`for (let i = 0; i <= 400; i++) {
		slider.value = i % 201 + (i === 400); slider.dispatchEvent(new Event("input", {bubbles: true}));
	}`)
	p.Wait(`location.search === "?tokens=100000"`)
}

func TestFormExplainsBadValues(t *testing.T) {
	p := openForm(t, "")
	for _, bad := range []string{"", "abc", "0", "-5", "1.5", "100001", "Infinity", "0x10", "1e999"} {
		p.Type("#tokens", bad)
		p.WantText("#tokens-error", "Enter a whole number from 1 to 100,000.")
		p.WantText("#seen", "false NaN")
	}
	p.Type("#tokens", "30.000")
	p.WantText("#tokens-error", "without a point")
	for _, good := range []string{"32768", " 32,768 ", "32 768", "32.768k", "３２７６８"} {
		p.Type("#tokens", good)
		p.WantText("#seen", "true 32768")
	}
	if text := p.Text("#tokens-error"); text != "" {
		t.Errorf("a mended field still says %q", text)
	}
	p.Type("#name", "bad")
	p.WantText("#name-error", "Not that one.")
}

func TestFormSurvivesMangledURL(t *testing.T) {
	p := openForm(t, "?tokens=%3Cb%3E&kind=b&side=up&name=bad&rate=2&rate=3&utm_source=x")
	p.WantText("#seen", "true 512 2 good B true left")
	p.WantText("#notice", "(tokens=<b>, side=up, name=bad, rate=3)")
	p.Go(formPage + "?__proto__=%E0%A4%A")
	p.WantText("#notice", "__proto__")
	wantPath(t, p, formPage)
}

func TestFormReadsUnitsAndQuestionsAmbiguousPoints(t *testing.T) {
	p := openForm(t, "?rate=4.685")
	p.WantText("#seen", "true 512 4.685 ")
	for typed, want := range map[string]string{
		"$4,000": "4000", "4 000": "4000", "4k USD": "4000", "12 tok/s": "12", "12t/s": "12", "12,5 tokens per second": "12.5",
		"4.000,50": "4000.5", "1.000.000": "1000000", "0.125": "0.125", "4.00": "4", "250 ms": "250",
	} {
		p.Type("#rate", typed)
		p.WantText("#seen", "true 512 "+want+" ")
	}
	for typed, want := range map[string]string{"4.000": "Is that 4000 or 4?", "$1.299": "1299 or 1.2990", "2 s": "this field's unit", "€40": "Enter a number"} {
		p.Type("#rate", typed)
		p.WantText("#rate-error", want)
	}
}

func TestFormSliderMovesOnEveryKeyPress(t *testing.T) {
	p := openForm(t, "?tokens=1")
	p.Do(`slider.focus()`)
	for _, step := range []struct{ key, want string }{{kb.ArrowRight, "2"}, {kb.ArrowUp, "3"}, {kb.ArrowLeft, "2"}, {kb.ArrowDown, "1"}, {kb.ArrowLeft, "1"}} {
		p.Press(step.key)
		p.WantText("#seen", "true "+step.want+" ")
	}
}
