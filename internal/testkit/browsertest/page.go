package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// View is how a reader sees a page. The zero View is wide and light.
type View struct {
	Width         int // in CSS pixels; 1,280 when 0
	Dark          bool
	ReducedMotion bool
	Print         bool
	NoScript      bool // Eval still works
}

// Page is one tab. A step that cannot be done ends the test.
type Page struct {
	t       testing.TB
	ctx     context.Context
	watcher *watcher
}

// New opens an empty tab for the site at an address from Loopback or Disk.
func New(t testing.TB, site string) *Page {
	t.Helper()
	if _, isTimed := t.(*testing.B); isTimed {
		return NewInWindow(t, site)
	}
	// Pages on disk share one origin, so a machine that one test remembers would reach the others.
	return shell.newPage(t, site, chromedp.WithNewBrowserContext())
}

// NewInWindow is New in the browser that readers use, where a later tab hides an earlier one.
func NewInWindow(t testing.TB, site string) *Page {
	t.Helper()
	return windowed.newPage(t, site, chromedp.WithNewWindow(false))
}

func (b *browser) newPage(t testing.TB, site string, where chromedp.ContextOption) *Page {
	t.Helper()
	w := &watcher{site: site}
	ctx, closeTab := chromedp.NewContext(b.start(t), chromedp.WithListener(w.observe), where)
	w.dismiss = func() { _, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{}) }
	p := &Page{t: t, ctx: ctx, watcher: w}
	t.Cleanup(func() {
		for _, fault := range p.Faults() {
			t.Error(fault)
		}
		closeTab()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("opening a tab: %v", err)
	}
	// This also keeps a tab that is not in front visible, so that it gets frames.
	Call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	p.SetView(View{})
	return p
}

// Open opens a new tab at a path of the site, such as "predict/index.html?model=x".
func Open(t testing.TB, site, path string) *Page {
	t.Helper()
	p := New(t, site)
	p.Go(path)
	return p
}

// Run runs any chromedp action.
func Run[T any](p *Page, step string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%.300s: %v", step, err)
	}
	return result
}

// Call sends any DevTools command.
func Call[P, R any](p *Page, command cdp.Command[P, R], params P) R {
	p.t.Helper()
	return Run(p, command.Method, func(ctx context.Context, tab *chromedp.Target) (R, error) {
		return cdp.Call(ctx, tab, command, params)
	})
}

// Eval returns the value of a JavaScript expression, awaited if it is a
// promise. With args, script is a function, and is called with them.
func Eval[T any](p *Page, script string, args ...any) T {
	p.t.Helper()
	if len(args) > 0 {
		encoded, err := json.Marshal(args)
		if err != nil {
			p.t.Fatal(err)
		}
		script = fmt.Sprintf("(%s)(...%s)", script, encoded)
	}
	return Run(p, script, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// Do is Eval without a result.
func (p *Page) Do(script string, args ...any) {
	p.t.Helper()
	Eval[chromedp.Void](p, script, args...)
}

// Go loads a path of the site.
func (p *Page) Go(path string) {
	p.t.Helper()
	Run(p, "loading "+path, chromedp.Navigate(p.watcher.site+path))
}

// Reload loads the current address again.
func (p *Page) Reload() {
	p.t.Helper()
	// chromedp's Reload can mistake a change of the URL's query for the new page.
	p.Do(`window.beforeReload = true`)
	Call(p, page.Reload, page.ReloadParams{})
	p.Wait(`!window.beforeReload`)
}

// Back goes to the previous page. Wait for it afterwards.
func (p *Page) Back() {
	p.t.Helper()
	p.Do(`void setTimeout(() => history.back())`) // leaving at once could lose this call's answer
}

// Path returns the current address within the site, with its query.
func (p *Page) Path() string {
	p.t.Helper()
	return strings.TrimPrefix(Eval[string](p, "location.href"), p.watcher.site)
}

// SetView changes the width and the reader's preferences.
func (p *Page) SetView(view View) {
	p.t.Helper()
	width, height := int64(view.Width), int64(800)
	if width == 0 {
		width = 1280
	}
	pick := func(on bool, yes, no string) string {
		if on {
			return yes
		}
		return no
	}
	Run(p, "setting the width", chromedp.EmulateViewport(width, height))
	Call(p, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: view.NoScript})
	Call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: pick(view.Print, "print", "screen"),
		Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: pick(view.Dark, "dark", "light")},
			{Name: "prefers-reduced-motion", Value: pick(view.ReducedMotion, "reduce", "no-preference")},
		},
	})
}

// Wait returns once a JavaScript expression is truthy. It outlasts a navigation.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience/3)
	defer cancel()
	for {
		met, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("document.readyState === 'complete' && Boolean("+expression+")"))
		if met {
			return
		}
		if ctx.Err() != nil {
			p.t.Fatalf("never true: %s (%v)", expression, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// on calls a JavaScript function with the first element that selector matches.
func on[T any](p *Page, selector, function string, args ...any) T {
	p.t.Helper()
	return Eval[T](p, `(selector, ...args) => {
		const element = document.querySelector(selector);
		if (!element) throw new Error("nothing matches " + selector);
		return (`+function+`)(element, ...args);
	}`, append([]any{selector}, args...)...)
}

const shownText = `e => e.checkVisibility() ? (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim() : ""`

// Text returns what the first match shows, with spaces collapsed; "" if it is hidden.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return on[string](p, selector, shownText)
}

// Texts returns the text of each match that is not hidden.
func (p *Page) Texts(selector string) []string {
	p.t.Helper()
	return Eval[[]string](p, `s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility()).map(`+shownText+`)`, selector)
}

// Value returns a control's value.
func (p *Page) Value(selector string) string {
	p.t.Helper()
	return on[string](p, selector, `e => e.value`)
}

// Attribute returns an attribute of the first match, or "".
func (p *Page) Attribute(selector, name string) string {
	p.t.Helper()
	return on[string](p, selector, `(e, name) => e.getAttribute(name) ?? ""`, name)
}

// WantText fails the test unless the first match shows each of the parts.
func (p *Page) WantText(selector string, parts ...string) {
	p.t.Helper()
	text := p.Text(selector)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Errorf("%s lacks %q; it shows %.600q", selector, part, text)
		}
	}
}

// Click clicks with the mouse. After a link, Wait for the new page.
func (p *Page) Click(selector string) {
	p.t.Helper()
	point := on[[]float64](p, selector, `e => {
		if (!e.checkVisibility()) throw new Error("hidden");
		e.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
		const box = e.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`)
	Run(p, "clicking "+selector, chromedp.MouseClickXY(point[0], point[1]))
}

// Type replaces a field's text, as pasting would, and leaves the focus there.
func (p *Page) Type(selector, text string) {
	p.t.Helper()
	on[chromedp.Void](p, selector, `e => {
		e.focus();
		if (document.activeElement !== e) throw new Error("cannot take the focus");
		e.select();
	}`)
	if text == "" {
		p.Press("\b")
		return
	}
	Call(p, input.InsertText, input.InsertTextParams{Text: text})
}

// Choose sets a select or a slider to a value.
func (p *Page) Choose(selector, value string) {
	p.t.Helper()
	on[chromedp.Void](p, selector, `(e, value) => {
		e.value = value;
		if (e.value !== value) throw new Error("has no value " + value);
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
	}`, value)
}

// Press sends keys to the focused element: "\t", "\r", " ", or those of chromedp's kb.
func (p *Page) Press(keys string) {
	p.t.Helper()
	Run(p, "pressing keys", chromedp.KeyEvent(keys))
}

// Upload picks files in a file input.
func (p *Page) Upload(selector string, files ...string) {
	p.t.Helper()
	Run(p, "picking files", chromedp.SetUploadFiles(chromedp.CSS(selector), files))
}

// Faults returns what has gone wrong since the last call. A fault that nobody
// takes fails the test when it ends.
func (p *Page) Faults() []string { return p.watcher.take(&p.watcher.faults) }

// Requests returns the site's paths that were requested since the last call.
func (p *Page) Requests() []string { return p.watcher.take(&p.watcher.requests) }

// Site returns the address of the site's top.
func (p *Page) Site() string { return p.watcher.site }
