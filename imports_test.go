package speedsheet

import (
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. One may import only those of earlier layers.
var layers = []string{
	"numfmt problem parallel command audit/standing site/preview fit/sumfit",
	"files private",
	"tomlfile csvfile site/outdir site/chart",
	"run catalog trust run/correction",
	"physics run/config bench/timing audit/reproduction catalog/hfconfig market",
	"importer audit/plausible market/feeds estimate",
	"audit draft bench site/grid",
	"pool scripts bench/measure draft/share",
	"fit advice site/sheet",
	"fit/fitcache site/prose audit/pullrequest",
	"site",
	"site/rebuild",
	"cli",
}

// onlyImporters keeps each library's vocabulary, and each power, in one place.
var onlyImporters = map[string][]string{
	"github.com/sigstore/":       {"trust"},
	"github.com/go-echarts/":     {"site/chart"},
	"github.com/evanw/esbuild":   {"scripts"},
	"github.com/dop251/goja":     {"advice"},
	"github.com/modelcontext":    {"cli"},
	"github.com/BurntSushi/toml": {"tomlfile"},
	"github.com/yuin/goldmark":   {"site/prose"},
	"net/http":                   {"bench", "site/preview", "cli"},
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), pkg) })
}

func TestImportsPointOneWay(t *testing.T) {
	err := fs.WalkDir(os.DirFS("."), "internal", func(name string, _ fs.DirEntry, err error) error {
		pkg := strings.TrimPrefix(path.Dir(name), "internal/")
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(pkg, "testkit") {
			return err
		}
		if layerOf(pkg) < 0 {
			t.Errorf("add %s to a layer, here and in docs/architecture.md", pkg)
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if own, ok := strings.CutPrefix(imported, "speedsheet/internal/"); ok && (layerOf(own) < 0 || layerOf(own) >= layerOf(pkg)) {
				t.Errorf("%s must not import %s", name, own)
			}
			for library, importers := range onlyImporters {
				if strings.HasPrefix(imported, library) && !slices.Contains(importers, pkg) {
					t.Errorf("%s imports %s, which is only for %v", name, imported, importers)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEChartsIsThePinnedBuild(t *testing.T) {
	script, _ := Builtin.ReadFile("third_party/echarts/echarts.common.min.js")
	sums, _ := Builtin.ReadFile("third_party/echarts/SHA256SUMS")
	if got := fmt.Sprintf("%x  echarts.common.min.js\n", sha256.Sum256(script)); got != string(sums) {
		t.Errorf("got %s", got)
	}
}

// scriptLayers orders the DOM-free folders of templates/assets. Pages may import any of them, and they no page.
var scriptLayers = []string{"names", "estimate", "advice"}

// domFree are the shared modules that those folders may import too.
var domFree = []string{"lib/numfmt.js", "lib/amount.js"}

var scriptImport = regexp.MustCompile(`(?m)^(?:import|export|\})[^"\n]*from "(\.[^"]+)";`)

func TestScriptImportsPointOneWay(t *testing.T) {
	assets := os.DirFS("templates/assets")
	modules, _ := fs.Glob(assets, "*/*.js")
	imports := map[string][]string{}
	for _, module := range modules {
		source, _ := fs.ReadFile(assets, module)
		for _, m := range scriptImport.FindAllSubmatch(source, -1) {
			imported := path.Join(path.Dir(module), string(m[1]))
			imports[module] = append(imports[module], imported)
			from, to := slices.Index(scriptLayers, path.Dir(module)), slices.Index(scriptLayers, path.Dir(imported))
			if from >= 0 && (to < 0 || to > from) && !slices.Contains(domFree, imported) {
				t.Errorf("%s must not import %s", module, imported)
			}
		}
	}
	cleared := map[string]bool{}
	var follow func(trail []string)
	follow = func(trail []string) {
		last := trail[len(trail)-1]
		for _, next := range imports[last] {
			if slices.Contains(trail, next) {
				t.Fatalf("the imports go round: %s → %s", strings.Join(trail, " → "), next)
			} else if !cleared[next] {
				follow(append(slices.Clip(trail), next))
			}
		}
		cleared[last] = true
	}
	for _, module := range modules {
		follow([]string{module})
	}
}
