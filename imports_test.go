package speedsheet

import (
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. One may import only those of earlier layers.
var layers = []string{
	"numfmt problem parallel audit/standing private site/preview predict/sumfit",
	"files",
	"tomlfile csvfile site/outdir site/chart",
	"run catalog trust run/correction",
	"physics run/config bench/timing audit/reproduction catalog/hfconfig",
	"importer audit/plausible",
	"audit predict draft bench",
	"bench/measure draft/share predict/verdict predict/fitcache site/grid",
	"site/sheet site/scripts",
	"site/prose audit/pullrequest",
	"site",
	"site/rebuild",
	"cli",
}

// onlyImporters keeps each library's vocabulary, and each power, in one place.
var onlyImporters = map[string][]string{
	"github.com/sigstore/":       {"trust"},
	"github.com/go-echarts/":     {"site/chart"},
	"github.com/evanw/esbuild":   {"site/scripts"},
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
