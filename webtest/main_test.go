// Package webtest tests the built site in real Chromium, a file to a page.
package webtest

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"speedsheet"

	"speedsheet/internal/cli"
	"speedsheet/internal/scripts"
	"speedsheet/internal/site"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/browsertest"
)

var shipped struct {
	once   sync.Once
	temp   string
	status int
}

func TestMain(m *testing.M) {
	m.Run()
	browsertest.Shutdown()
	if shipped.temp != "" {
		os.RemoveAll(shipped.temp)
	}
}

// shippedSite returns the folder of the one build of this repository's site
// that all tests share. They must not change it.
func shippedSite(t testing.TB) string {
	t.Helper()
	root := testkit.Root(t)
	shipped.once.Do(func() {
		shipped.status = 1
		var err error
		if shipped.temp, err = os.MkdirTemp("", "speedsheet-webtest-"); err != nil {
			t.Fatal(err)
		}
		shipped.status = cli.Main([]string{"build", "--root", root, "--out", filepath.Join(shipped.temp, "public")})
	})
	if shipped.status != 0 {
		t.Fatal("the shipped site did not build")
	}
	return filepath.Join(shipped.temp, "public")
}

// openShipped opens a path of the shipped site over loopback.
func openShipped(t testing.TB, path string) *browsertest.Page {
	t.Helper()
	return browsertest.Open(t, browsertest.Loopback(t, shippedSite(t)), path)
}

// buildSite builds the site folder at root, and returns the built site's folder.
func buildSite(t testing.TB, root string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "public")
	if cli.Main([]string{"build", "--root", root, "--out", out}) != 0 {
		t.Fatal("the site did not build")
	}
	return out
}

// bundle returns a script that leaves one module of templates/assets under a global name.
func bundle(t testing.TB, global, module string) []byte {
	t.Helper()
	sources, err := site.Templates(speedsheet.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	bundles, err := scripts.Bundle(sources, []string{"assets/" + module}, global)
	if err != nil {
		t.Fatal(err)
	}
	return bundles["assets/"+module]
}

// expose gives an open page such a module.
func expose(t testing.TB, p *browsertest.Page, global, module string) {
	t.Helper()
	// It runs as if it were a page's bundle, from which it finds the site's data.
	p.Do(`src => Object.defineProperty(document, "currentScript", {value: {src}, configurable: true}) && undefined`, p.Site()+"assets/test/main.js")
	p.Do("(() => {" + string(bundle(t, global, module)) + "\nglobalThis." + global + " = " + global + "})()")
}
