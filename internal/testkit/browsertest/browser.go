// Package browsertest drives built pages in real Chromium. One browser serves a
// whole test binary, and it can reach nothing but loopback. Any script error,
// policy violation, failed or outside request, or dialog fails the test that
// opened the page. Only tests import this package.
package browsertest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"speedsheet/internal/testkit"
)

// patience is how long any one step may take on a busy machine.
const patience = 60 * time.Second

// browser is one process, started for the first test that needs it.
type browser struct {
	programs []string
	once     sync.Once
	ctx      context.Context
	stop     context.CancelFunc
	err      error
}

// The shell is the same engine with no windows, and takes a third less time. It never hides a tab.
var (
	windowed = &browser{programs: []string{"chromium", "chromium-browser", "google-chrome"}}
	shell    = &browser{programs: append([]string{"chromium-headless-shell"}, windowed.programs...)}
)

func (b *browser) start(t testing.TB) context.Context {
	t.Helper()
	program := testkit.Program(t, b.programs...)
	b.once.Do(func() {
		options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
			chromedp.ExecPath(program),
			chromedp.StartTimeout(patience),
			chromedp.DisableGPU,
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium has no sandbox for root
			chromedp.Flag("disable-quic", true),
			chromedp.Flag("disable-component-update", true),
			chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup"), // each window would start their pages
			chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		})
		allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, stopBrowser := chromedp.NewContext(allocator)
		b.ctx, b.stop = ctx, func() { stopBrowser(); stopAllocator() }
		b.err = chromedp.Do(ctx)
	})
	if b.err != nil {
		t.Fatalf("starting %s: %v", program, b.err)
	}
	return b.ctx
}

// Shutdown ends the browsers that started, and removes their profiles. TestMain
// calls it last.
func Shutdown() {
	for _, b := range []*browser{windowed, shell} {
		if b.stop != nil {
			b.stop()
		}
	}
}

// Loopback serves a built site until the test ends and returns its address.
// The site sits under a sub-path, so that a link from the host's root breaks.
func Loopback(t testing.TB, dir string) string {
	t.Helper()
	const prefix = "/under/a/path/"
	files := os.DirFS(dir)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, inside := strings.CutPrefix(r.URL.Path, prefix)
		if !inside {
			http.NotFound(w, r)
			return
		}
		r.URL.Path = "/file" // keeps ServeFileFS from redirecting index.html to its folder
		http.ServeFileFS(w, r, files, name)
	}))
	t.Cleanup(server.Close)
	return server.URL + prefix
}

// Disk returns the file: address of a built site.
func Disk(dir string) string {
	path := "/" + strings.Trim(filepath.ToSlash(dir), "/") + "/"
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// BothWays runs test twice, with the site's address over loopback and on disk.
func BothWays(t *testing.T, dir string, test func(t *testing.T, site string)) {
	t.Helper()
	t.Run("loopback", func(t *testing.T) { test(t, Loopback(t, dir)) })
	t.Run("disk", func(t *testing.T) { test(t, Disk(dir)) })
}
