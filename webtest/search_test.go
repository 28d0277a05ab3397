package webtest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/testkit"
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
		"quantizaton":             "glossary/index.html#quantization",
		"moe":                     "glossary/index.html#mixture-of-experts",
		"ＰＲＥＦＩＬＬ":                 "glossary/index.html#prefill",
		"4x3090":                  "hardware/rtx-3090.html",
		"llama 2 7b":              "models/llama-2-7b.html",
		"llamma 3.3":              "models/llama-3.3-70b.html",
		"Q4_K_M":                  "predict/index.html?quantization=Q4_K_M",
		"qwen3 8b on 2x 3090":     "predict/index.html?model=qwen3-8b&device=rtx-3090&count=2",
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

func TestSearchFindsARunByItsID(t *testing.T) {
	id := strings.TrimSuffix(filepath.Base(testkit.Glob(t, shippedSite(t), "runs/*.toml")[0]), ".toml")
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "search/index.html?q="+strings.ToUpper(id[:8]))
		p.Wait(`document.querySelector("#found a[href='../runs/` + id + `.html']")`)
	})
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
