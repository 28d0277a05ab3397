package webtest

import (
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/testkit/browsertest"
)

func TestSearchFromAnyPage(t *testing.T) {
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "guides/two-speeds.html")
		p.Type("header [name=q]", "3090")
		p.Press("\r")
		p.Wait(`document.querySelector("#found a")`)
		p.Click("#found a")
		p.Wait(`location.pathname.endsWith("/hardware/rtx-3090.html")`)
	})
}

func TestSearchFindsNamesAsPeopleTypeThem(t *testing.T) {
	p := openShipped(t, "search/index.html")
	for query, want := range map[string]string{
		"NVIDIA GeForce RTX 3090": "hardware/rtx-3090.html",
		"rtx3090":                 "hardware/rtx-3090.html",
		"dgx spark":               "hardware/gb10.html",
		"qwen 2.5 coder 7b":       "models/qwen2.5-coder-7b.html",
		"what is TTFT?":           "glossary/index.html#ttft",
		"kv-cache":                "glossary/index.html#kv-cache",
		"moe":                     "glossary/index.html#mixture-of-experts",
		"ＰＲＥＦＩＬＬ":                 "glossary/index.html#prefill",
		"vram calculator":         "predict/index.html",
	} {
		p.Type("#q", query)
		if got := p.Attribute("#found a", "href"); got != "../"+want {
			t.Errorf("%q finds %s first, want %s", query, got, want)
		}
	}

	p.Type("#q", "llama 3090")
	names := p.Texts("#found a")
	if !slices.Contains(names, "RTX 3090") || !slices.Contains(names, "Llama 2 7B") {
		t.Errorf("a model and a device together find %q", names)
	}
	p.Click("#in-table")
	p.Wait(`document.querySelector("#sheet") && q.value === "llama 3090"`)

	p.Go("search/index.html?q=zzzqqq")
	p.WantText("#summary", "Nothing has that name")
}

// The index is data, so the crawl of links does not see it.
func TestSearchIndexLeadsToPages(t *testing.T) {
	pages := crawl(t, shippedSite(t))
	for _, address := range browsertest.Eval[[]string](openShipped(t, "search/index.html"), `JSON.parse(document.getElementById("index").text).map(e => e.path)`) {
		file, anchor, _ := strings.Cut(address, "#")
		if pages[file] == nil || anchor != "" && !pages[file].ids[anchor] {
			t.Errorf("the search leads to %s, which does not exist", address)
		}
	}
}
