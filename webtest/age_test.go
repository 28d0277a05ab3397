package webtest

import (
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/tomlfile"
)

func TestAgeIsShownFilteredAndSorted(t *testing.T) {
	source := audittest.New(t)
	ids := map[string]string{}
	for _, c := range []struct {
		device          string
		date, published tomlfile.Date
		copy            string
	}{{"RTX 3060", "2024-02-10", "", ""}, {"RTX 3080", "", "", ""}, {"RTX 3090", "", "2026-03-04", "https://example.org/copy"}, {"RTX 4090", "2026-08-01", "", ""}} {
		r := audittest.Sample("lab", 50)
		r.Date, r.Hardware.Device, r.Runtime.Version, r.Results[0].PrefillTPS = c.date, c.device, "", 0
		r.Evidence = run.Evidence{Kind: run.Cited, Publisher: "P", URL: "https://example.org", Published: c.published, ReadFrom: c.copy}
		ids[c.device] = source.Add(strings.ReplaceAll(c.device, " ", ""), r)
	}
	p := browsertest.Open(t, browsertest.Disk(buildSite(t, source.Dir())), "index.html")
	wantRows := func(want ...string) {
		t.Helper()
		got := browsertest.Eval[[]string](p, `[...document.querySelectorAll("#sheet tbody td:nth-child(7)")].map((cell) => cell.textContent)`)
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", p.Path(), got)
		}
	}
	const newest, copied, old, undated = "2026-08-01 cited", "≈2026-03 cited, second-hand", "2024-02-10 cited", "undated cited"
	wantRows(newest, copied, old, undated)
	openFilters(p)
	p.Choose("#sort", "-age")
	wantRows(old, copied, newest, undated)
	p.Choose("#sort", "decode")
	p.WantText("#sheet .band", "mixes old and new builds, 2024-02 to 2026-08")
	p.Go("index.html?sort=decode&age=2026-01")
	waitForTable(p)
	if band := p.Texts("#sheet .band"); len(band) != 1 || strings.Contains(band[0], "mixes") {
		t.Errorf("the ranking of 2026 says %q", band)
	}
	wantRows(newest, copied)
	p.Choose("#age", "undated")
	wantRows(undated)

	p.Go(p.Attribute("#sheet tbody th a", "href"))
	wantRows(newest, copied, old, undated)
	p.WantText(".plot", "Old and new builds are mixed, from 2024-02 to 2026-08", "≈2026-03, second-hand")
	p.Go("runs/" + ids["RTX 3090"] + ".html")
	p.WantText("main", "≈2026-03, the month of its publication", "second-hand")
	p.Go(strings.TrimPrefix(p.Attribute("main .links a", "href"), "../"))
	p.WantText(".results", "≈2026-03, second-hand")
	p.Go("signers/lab/index.html")
	if got := p.Texts("td.date"); !slices.Equal(got, []string{"2026-08-01", "≈2026-03", "2024-02-10", "undated"}) {
		t.Errorf("the signer's runs are of %q", got)
	}
}
