package browsertest

import (
	"fmt"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// watcher collects what a tab requests and what goes wrong in it.
type watcher struct {
	site    string
	dismiss func()

	mu       sync.Mutex
	faults   []string
	requests []string
}

func (w *watcher) observe(event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fault := func(format string, args ...any) { w.faults = append(w.faults, fmt.Sprintf(format, args...)) }
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		text := e.ExceptionDetails.Text
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			text += " " + thrown.Description
		}
		fault("script error: %s", text)
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" && len(e.Args) > 0 {
			fault("console.error: %s%s", e.Args[0].Value, e.Args[0].Description)
		}
	case *log.EventEntryAdded: // policy violations and failed requests arrive here
		if e.Entry.Level == "error" && !strings.HasSuffix(e.Entry.URL, "/favicon.ico") {
			fault("%s error: %s (%s)", e.Entry.Source, e.Entry.Text, e.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		address := e.Request.URL
		if path, inside := strings.CutPrefix(address, w.site); inside {
			w.requests = append(w.requests, path)
		} else if !isLocal(address) {
			fault("outside request: %s", address)
		}
	case *page.EventJavascriptDialogOpening:
		fault("dialog: %s", e.Message)
		go w.dismiss()
	}
}

// isLocal reports whether a request stays in the browser, or is the browser's own.
func isLocal(address string) bool {
	scheme, _, _ := strings.Cut(address, ":")
	return scheme == "data" || scheme == "blob" || scheme == "about" ||
		strings.HasPrefix(address, "http://127.0.0.1:") && strings.HasSuffix(address, "/favicon.ico")
}

// take empties one of the watcher's lists.
func (w *watcher) take(list *[]string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := *list
	*list = nil
	return taken
}
