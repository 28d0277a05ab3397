package site

import (
	"bytes"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"
)

// page is one HTML file. Its template, templates/pages/<Template>.html, gives
// the inside of <main>, with the page as its dot.
type page struct {
	Path               string // such as predict/index.html
	Template           string
	Title, Description string
	Styles, Scripts    []string // paths from the site's top: data files, then the page's bundle
	Data               any

	Root string // the way up to the site's top: "", "../"; set by builder.page
	Site *Settings
}

// chartScripts is what a page with a chart loads.
var chartScripts = []string{"assets/echarts.min.js", scriptOf("charts")}

// rootOf returns the way up from a page to the site's top.
func rootOf(pagePath string) string { return strings.Repeat("../", strings.Count(pagePath, "/")) }

// frameKey holds all that the layout depends on.
type frameKey struct{ root, section, assets string }

// frame is the layout rendered once, and cut where pages differ.
type frame struct{ start, middle, end []byte }

// layoutData is the dot of layout.html.
type layoutData struct {
	Root, Section   string
	Site            *Settings
	Recency         string
	Base            string // set only for the 404 page of a published site
	Styles, Scripts []string
	Head, Main      template.HTML
}

const (
	headSlot = "\x00head\x00"
	mainSlot = "\x00main\x00"
)

func (b *builder) frame(p *page) (*frame, error) {
	section, _, _ := strings.Cut(p.Path, "/")
	key := frameKey{p.Root, section, strings.Join(p.Styles, " ") + " " + strings.Join(p.Scripts, " ")}
	if known, ok := b.theme.frames.Load(key); ok {
		return known.(*frame), nil
	}
	data := layoutData{Root: p.Root, Section: section, Site: p.Site, Recency: b.recency(), Styles: p.Styles, Scripts: p.Scripts, Head: headSlot, Main: mainSlot}
	if base, err := url.Parse(b.settings.BaseURL); err == nil && p.Path == NotFoundPath && b.settings.published() {
		data.Base = base.EscapedPath() // hosts show this page at any depth
	}
	var text bytes.Buffer
	if err := b.theme.shared.ExecuteTemplate(&text, "layout.html", data); err != nil {
		return nil, err
	}
	start, rest, _ := bytes.Cut(text.Bytes(), []byte(headSlot))
	middle, end, found := bytes.Cut(rest, []byte(mainSlot))
	if !found {
		return nil, fmt.Errorf("templates/layout.html must hold {{.Head}} and then {{.Main}}")
	}
	f := &frame{start, middle, end}
	b.theme.frames.Store(key, f)
	return f, nil
}

var pageBuffers = sync.Pool{New: func() any { return new(markup) }}

// page renders and writes a page.
func (b *builder) page(p page) error {
	p.Root, p.Site = rootOf(p.Path), &b.settings
	f, err := b.frame(&p)
	if err != nil {
		return err
	}
	m := pageBuffers.Get().(*markup)
	defer pageBuffers.Put(m)
	m.Reset()
	m.Write(f.start)
	b.head(m, &p)
	m.Write(f.middle)
	if err := b.theme.execute(m, &p); err != nil {
		return err
	}
	m.Write(f.end)
	return b.file(p.Path, m.Bytes())
}

func (t *theme) execute(out io.Writer, p *page) error {
	if err := t.pages[p.Template].Execute(out, p); err != nil {
		return fmt.Errorf("templates/pages/%s.html: %w", p.Template, err)
	}
	return nil
}

// head writes a page's title, description and link preview.
func (b *builder) head(m *markup, p *page) {
	m.put(`<title>$ · $</title>
<meta name="description" content="$">
<meta property="og:title" content="$">
<meta property="og:description" content="$">`, p.Title, b.settings.Title, p.Description, p.Title, p.Description)
	if b.settings.BaseURL != "" && p.Path != NotFoundPath {
		m.put("\n"+`<meta property="og:url" content="$$">`, b.settings.BaseURL, p.Path)
	}
}

// pager places one page among those of a long list, for the "pager" part.
type pager struct {
	Number, Pages  int
	Previous, Next string
}

// paged calls write for each stretch of a list, and at least once. The first
// page is at first, NAME.html, and later ones at NAME~2.html and so on.
func paged[T any](first string, items []T, size int, write func(path string, items []T, at pager) error) error {
	pages := max(1, (len(items)+size-1)/size)
	pathOf := func(number int) string {
		if number == 1 {
			return first
		}
		return strings.TrimSuffix(first, ".html") + "~" + strconv.Itoa(number) + ".html"
	}
	for number := 1; number <= pages; number++ {
		at := pager{Number: number, Pages: pages}
		if number > 1 {
			at.Previous = path.Base(pathOf(number - 1))
		}
		if number < pages {
			at.Next = path.Base(pathOf(number + 1))
		}
		if err := write(pathOf(number), items[(number-1)*size:min(number*size, len(items))], at); err != nil {
			return err
		}
	}
	return nil
}

// part renders one of templates/parts by itself.
func (b *builder) part(name string, data any) (html template.HTML, err error) {
	html = fragment(func(m *markup) { err = b.theme.shared.ExecuteTemplate(m, name, data) })
	return html, err
}
