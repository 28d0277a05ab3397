// Package prose turns the Markdown under content/ into page bodies. It fills in
// figures and charts from accepted runs, and site wraps the result in the
// layout. Raw HTML stays text. A reference to a missing run, term or page is an
// error with its file and line; only a passage inside a "with" block may lack
// its runs, so that the same content builds on a site with other runs or none.
package prose

import (
	"errors"
	"html/template"
	"io/fs"
	"strings"

	"github.com/yuin/goldmark/ast"

	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
)

// GlossaryPath is the page whose third-level headings are the terms.
const GlossaryPath = "glossary/index.html"

// Data is what prose may quote.
type Data struct {
	Runs      []*config.Resolved // those that stand, in a fixed order
	Withdrawn []*config.Resolved // reachable by id alone
	Charts    map[string]Chart
}

// Chart draws the runs for a page, or returns "" if they give it nothing to draw.
type Chart func(page *Page, runs []*config.Resolved) (template.HTML, error)

// Library is all of a site's prose.
type Library struct {
	Pages []*Page // by order, then by file name
	Terms []Term
}

// Page is one Markdown file.
type Page struct {
	File        string // content/guides/two-speeds.md
	Path        string // guides/two-speeds.html
	Title       string
	Description string
	Body        template.HTML // without the title
	Sections    []Section     // its second-level headings
	HasChart    bool
	Damage      string // as files.Decode words it
	LeftOut     []int  // lines of the "with" blocks that this site has no runs for

	order    int
	source   []byte
	tree     ast.Node
	anchors  map[string]bool
	problems []problem.Problem
}

// Section is a heading that can be linked to.
type Section struct{ Anchor, Title string }

// Term is one entry of the glossary.
type Term struct {
	Section
	Definition string // its first sentence
}

// Root returns the relative address of the site's top from the page.
func (p *Page) Root() string { return strings.Repeat("../", strings.Count(p.Path, "/")) }

// Build reads and renders every page. The error holds a *problem.FileError for
// each file that has faults.
func Build(site fs.FS, data Data) (*Library, error) {
	markdown := newMarkdown()
	pages, err := readPages(site, markdown)
	if err != nil {
		return nil, err
	}
	library := &Library{Pages: pages}
	if glossary := library.page(GlossaryPath); glossary != nil {
		library.Terms = glossary.terms()
	}
	var faults []error
	for _, page := range pages {
		f := filler{library: library, page: page, data: data}
		if err := f.fill(); err != nil {
			return nil, err
		}
		var body strings.Builder
		if err := markdown.Renderer().Render(&body, page.source, page.tree); err != nil {
			return nil, err
		}
		page.Body = template.HTML(body.String())
		faults = append(faults, problem.AsError(page.File, page.problems))
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return library, nil
}

func (l *Library) page(path string) *Page {
	for _, page := range l.Pages {
		if page.Path == path {
			return page
		}
	}
	return nil
}
