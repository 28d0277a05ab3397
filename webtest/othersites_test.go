package webtest

import (
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
)

// walkSite checks every link, and loads each kind of page on a phone.
func walkSite(t *testing.T, s *audittest.Site) {
	t.Parallel()
	dir := buildSite(t, s.Dir())
	checkLinks(t, dir)
	p := browsertest.New(t, browsertest.Disk(dir))
	p.SetView(browsertest.View{Width: 375})
	for _, name := range pageKinds(crawl(t, dir)) {
		p.Go(name)
		p.Do(settle)
		faults := slices.Concat(p.Faults(), browsertest.Eval[[]string](p, `[
			document.querySelector("#injected") ? "a run's text became markup" : "",
			document.documentElement.scrollWidth > innerWidth ? "it scrolls sideways" : "",
			[...document.querySelectorAll("main table:not(.grid)")].some((table) => table.offsetWidth > 1000) ? "a name widens a table" : "",
			`+leakedValue+`,
		].filter(Boolean)`))
		for _, fault := range faults {
			t.Errorf("%s: %s", name, fault)
		}
	}
}

func TestEveryPageOfANewSite(t *testing.T) {
	s := audittest.New(t)
	delete(s.Files, audittest.GridPath)
	walkSite(t, s)
}

func TestEveryPageWithAwkwardRuns(t *testing.T) {
	const markup = `"'></script><img id=injected src=x>`
	unbroken := strings.Repeat("Wide", 30)
	s := audittest.New(t)
	for i, name := range []string{markup, unbroken, "模型 نموذج"} {
		r := audittest.Sample("lab", float64(100+i))
		r.Model.Name, r.Model.Quantization, r.Hardware.Device, r.Runtime.Name, r.Notes = name, name, name, name, name
		s.Add("named-"+string(rune('a'+i)), r)
	}
	s.Withdraw("lab", s.Add("old", audittest.Sample("lab", 90)), s.Add("new", audittest.Sample("lab", 95)), markup+unbroken)
	s.Add("impossible", audittest.Sample("other", 9000))
	walkSite(t, s)
}
