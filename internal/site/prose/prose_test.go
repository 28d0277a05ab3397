package prose

import (
	"fmt"
	"html/template"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/net/html"

	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

func sampleRun(id, device string, results ...run.Result) *config.Resolved {
	return &config.Resolved{ID: id, Run: &run.Run{Results: results}, Config: &config.Config{
		Catalog: &catalog.Catalog{},
		Key:     device, Count: 1, Model: config.Name{ID: "m", Label: `<b>"M"`}, Device: config.Name{ID: device, Label: "The " + device},
	}}
}

func sampleData() Data {
	decode := func(users int, rate float64) run.Result {
		return run.Result{OutputTokens: 128, Concurrency: users, Statistic: run.Mean, DecodeTPS: rate}
	}
	flagged := sampleRun("ffffffffffff", "card", decode(1, 9000))
	flagged.Flagged = []bool{true}
	return Data{
		Runs: []*config.Resolved{
			sampleRun("aaaaaaaaaaaa", "card", decode(1, 140), decode(8, 42.55),
				run.Result{PromptTokens: 512, Concurrency: 1, Statistic: run.Mean, PrefillTPS: 3300, TTFTMs: 155, Derived: []string{"ttft_ms"}},
				run.Result{PromptTokens: 512, Concurrency: 1, Statistic: "p99", TTFTMs: 1200}),
			sampleRun("bbbbbbbbbbbb", "card", decode(1, 135)),
			flagged,
			sampleRun("cccccccccccc", "chip", decode(1, 20)),
		},
		Withdrawn: []*config.Resolved{sampleRun("dddddddddddd", "gone", decode(1, 7))},
		Charts: map[string]Chart{"load": func(_ *Page, runs []*config.Resolved) (template.HTML, error) {
			return template.HTML(fmt.Sprintf("<figure>%d runs</figure>", len(runs))), nil
		}},
	}
}

const guideFile = "content/guides/a.md"

func sampleSite(guide string) fstest.MapFS {
	return fstest.MapFS{
		"content/glossary.md": {Data: []byte("# Glossary\n\n## Speeds\n\n### Decode speed {#decode}\n\nThe \"stream\".\nMore.\n")},
		"content/README.md":   {Data: []byte("{{not a page}}")},
		guideFile:             {Data: []byte(guide)},
	}
}

func buildGuide(t *testing.T, guide string) *Page {
	t.Helper()
	library, err := Build(sampleSite(guide), sampleData())
	if err != nil {
		t.Fatal(err)
	}
	return library.page("guides/a.html")
}

func TestRendering(t *testing.T) {
	for _, c := range []struct{ markdown, want string }{
		{"[d](term:decode)", `<a href="../glossary/index.html#decode" title="The &quot;stream&quot;." class="term">d</a>`},
		{"[p](/plan/?users=8#x)", `href="../plan/index.html?users=8#x"`},
		{"[h](/)", `href="../index.html"`},
		{"[up](/../../x.html)", `href="../x.html"`},
		{"[g](../glossary.md#speeds)", `href="../glossary/index.html#speeds"`},
		{"## Ünï code\n## Ünï code\n[s](#ünï-code-1)", `id="ünï-code-1"`},
		{"[r](run:AAAAAAAAAAAA)", `href="../runs/aaaaaaaaaaaa.html"`},
		{"{{decode run=aaaaaaaaaaaa result=2}}", `>42.6 tok/s</a>`},
		{"{{decode run=aaaaaaaaaaaa result=2}}", `title="&lt;b&gt;&#34;M&#34;  on The card`},
		{"{{decode device=card concurrency=1}}", `runs/bbbbbbbbbbbb.html`}, // not the best, and not the flagged
		{`{{ decode device="the chip" }}`, `>20.0 tok/s<`},
		{"{{ttft}}", `class="quoted derived"`},
		{"{{ttft statistic=P99}}", `>1.20 s<`},
		{"{{prefill / decode device=card concurrency=1}}", `>24 times<`},
		{"{{decode run=dddddddddddd}}", `7.00 tok/s</a> (withdrawn)`},
		{"{{decode run=ffffffffffff}}", `</a> (flagged)`},
		{"a\n\n{{chart load device=card}}", "</p>\n<figure>3 runs</figure>\n"},
		{"`{{decode}}`\n```\n::: with x\n```", "<code>{{decode}}</code></p>\n<pre><code>::: with x"},
		{"runs/<signer>/ <!-- hidden -->x", "runs/&lt;signer&gt;/ x"},
		{"<script>\nalert(1)\n</script>", "<p>&lt;script&gt;\nalert(1)\n&lt;/script&gt;</p>"},
		{`## H {#h style="color:red" onclick="x"}`, `<h2 id="h">H</h2>`},
		{"| a |\n|--:|\n| 1 |", `<td align="right">1</td>`},
	} {
		if body := string(buildGuide(t, "# A\n"+c.markdown).Body); !strings.Contains(body, c.want) {
			t.Errorf("%q gives\n%s\nwhich lacks %s", c.markdown, body, c.want)
		}
	}
}

func TestBlocksFallBackWhole(t *testing.T) {
	const block = "# A\n::: with device=%s\nFirst {{decode concurrency=1}}.\n\n{{chart load}}\n\n- then {{decode concurrency=8}}\n::: else\nNo run yet.\n:::\nEnd."
	page := buildGuide(t, fmt.Sprintf(block, "card"))
	if body := string(page.Body); !strings.Contains(body, "42.6 tok/s") || strings.Contains(body, "No run") || page.LeftOut != nil || !page.HasChart {
		t.Errorf("with its runs the block gives %s", body)
	}
	for _, device := range []string{"chip", "gone", "unheard-of"} {
		page := buildGuide(t, fmt.Sprintf(block, device))
		if page.Body != "<p>No run yet.</p>\n<p>End.</p>\n" || !slices.Equal(page.LeftOut, []int{2}) || page.HasChart {
			t.Errorf("on %s the block gives %s, leaving out %v", device, page.Body, page.LeftOut)
		}
	}
}

func TestFaultsNameFileAndLine(t *testing.T) {
	for _, c := range []struct{ markdown, want string }{
		{"one\ntwo [d](term:decod)", ":7: error: the glossary has no term \"decod\" [prose.term]\n    hint: did you mean decode?"},
		{"[d](/glossary/index.html#gone)", ":6: error: content/glossary.md has no heading #gone"},
		{"[r](run:123456789abc)", `:6: error: no run has the id "123456789abc"`},
		{"[r](/runs/123456789abc.html)", `:6: error: no run has the id`},
		{"::: with device=none\n{{decode run=123456789abc}}\n:::", `:7: error: {{decode run=123456789abc}}: no run has the id`},
		{"::: with device=none\n[d](term:gone)\n:::", `:7: error: the glossary has no term`},
		{"::: with run=123456789abc\n:::", `:6: error: no run has the id`},
		{"::: with devise=card\n:::", `:6: error: "devise" is not one of the keys`},
		{"::: with device=none\n{{decod}}\n:::", `:7: error: {{decod}}: "decod" is not one of`},
		{"{{decode device=none}}", ":6: error: {{decode device=none}}: no run gives this"},
		{"{{decode device=card}}", "unlike results match"},
		{"{{decode prompt=1,024}}", "needs a plain number"},
		{"{{decode device=chip", "closed by }}"},
		{"{{ttft / prefill}}", "two speeds or two times"},
		{"[{{ttft}}](/)", "can't stand inside"},
		{"{{chart pie}}", `"pie" is not one of the charts load`},
		{"see {{chart load}}", "a paragraph of its own"},
		{"::: with device=card\ntext", ":6: error: the block is never closed"},
		{"::: else", ":6: error: \"::: else\" is out of place"},
		{"> ::: with device=card", "inside a list or a quotation"},
		{"[b](b.md)", "no Markdown file makes the page guides/b.html"},
		{"[x](javascript:alert(1))", "not an address that a page may link to"},
		{"[x](//example.org/)", "not an address that a page may link to"},
		{"<javascript:alert(1)>", "not a web address"},
		{"![x](https://example.org/x.png)", "one of the site's own"},
		{strings.Repeat(">", MaxLineBytes+1), ":6: error: it is over the limit of 4000 bytes in a line"},
		{strings.Repeat("|a", 50), "40 columns"},
		{strings.Repeat("a\n", MaxLines), "3000 lines"},
		{strings.Repeat("{{ttft}}\n", MaxSlots+1), "500 figures"},
		{"## A {#x}\n## B {#x}", ":7: error: two headings are named #x"},
	} {
		_, err := Build(sampleSite("+++\ntitle = \"A\"\norder = 1\n+++\n\n"+c.markdown), sampleData())
		if err == nil || !strings.HasPrefix(err.Error(), guideFile+":") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives %v, want %s", c.markdown, err, c.want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct {
		name string
		file fstest.MapFile
		want string
	}{
		{"b.md", fstest.MapFile{Data: []byte("text")}, "no title"},
		{"b.md", fstest.MapFile{Data: []byte("---\ntitle: B\n---\n")}, "between two lines of +++"},
		{"b.md", fstest.MapFile{Data: []byte("+++\n\ntitel = 'B'\n+++\n")}, "b.md:3: error"},
		{"b.md", fstest.MapFile{Data: make([]byte, MaxBytes+1)}, "128 KiB"},
		{"b.md", fstest.MapFile{Data: []byte("a.md"), Mode: fs.ModeSymlink}, "a link"},
		{"A.md", fstest.MapFile{Data: []byte("# A")}, "the same address"},
		{"b?.md", fstest.MapFile{Data: []byte("# B")}, "part of an address"},
	} {
		site := sampleSite("# A")
		site["content/guides/"+c.name] = &c.file
		if _, err := Build(site, Data{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, want %s", c.name, err, c.want)
		}
	}
}

func TestTitleAndDescriptionAsEditorsSaveThem(t *testing.T) {
	for _, guide := range []string{
		"# R&D *notes*\n\nIt is\nshort. It ends.",
		"\ufeff# R&amp;D notes\r\n\r\nIt is short.\r\n",
		"\ufeff+++ \r\ntitle = ' R&D notes'\r\ndescription = 'It is short.'\r\n+++",
	} {
		if page := buildGuide(t, guide); page.Title != "R&D notes" || page.Description != "It is short." {
			t.Errorf("%q gives %q, %q", guide, page.Title, page.Description)
		}
	}
}

// Whatever a page holds, its body has no script, style or handler.
func FuzzBuild(f *testing.F) {
	f.Add("::: with device=card\n{{decode concurrency=8}} [d](term:decode)\n\n{{chart load}}\n::: else\n<b onclick=x>\n:::")
	f.Add("## a {#b onclick=x}\n[x](&#106;avascript:x) ![i](/assets/a\"b) {{prefill / decode run=bbbbbbbbbbbb}}\n\n|a|\n|-:|")
	f.Fuzz(func(t *testing.T, markdown string) {
		library, err := Build(sampleSite("# A\n"+markdown), sampleData())
		if err != nil {
			return
		}
		tokens := html.NewTokenizer(strings.NewReader(string(library.page("guides/a.html").Body)))
		for tokens.Next() != html.ErrorToken {
			token := tokens.Token()
			if token.Type == html.StartTagToken && (token.Data == "script" || token.Data == "style") {
				t.Fatalf("the body holds %s", token)
			}
			for _, a := range token.Attr {
				local := strings.HasPrefix(a.Val, "../") || strings.HasPrefix(a.Val, "#") || strings.HasPrefix(a.Val, "?")
				if a.Key == "style" || strings.HasPrefix(a.Key, "on") || a.Key == "href" && !local && !isOutside(a.Val) {
					t.Fatalf("the body holds %s", token)
				}
			}
		}
	})
}
