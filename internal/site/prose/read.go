package prose

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"speedsheet/internal/files"
	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

const folder = "content"

// lastOrder puts a page that states no order after those that do.
const lastOrder = 1 << 30

var (
	pageName    = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*$`)
	frontMatter = regexp.MustCompile(`(?s)\A\s*\+\+\+[ \t]*\n(.*?)(?m:^)\+\+\+[ \t]*(\n|\z)`)
	otherMatter = regexp.MustCompile(`\A\s*(\+\+\+|---[ \t]*\n\w+:)`)
)

func readPages(site fs.FS, markdown goldmark.Markdown) ([]*Page, error) {
	var pages []*Page
	sources := map[string]string{} // by address
	err := fs.WalkDir(site, folder, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := strings.ToLower(entry.Name())
		draft := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
		if entry.IsDir() && draft {
			return fs.SkipDir
		}
		if entry.IsDir() || draft || path.Ext(name) != ".md" || name == "readme.md" {
			return nil
		}
		page := &Page{File: file, Path: addressOf(file), order: lastOrder}
		if rival := sources[page.Path]; rival != "" {
			page.refuse(problem.Errorf("prose.address", "", "%s is published at the same address, %s", rival, page.Path).Hintf("rename one of them"))
		} else if !pageName.MatchString(page.Path) {
			page.refuse(problem.Errorf("prose.address", "", "the name can't be part of an address").Hintf("use letters a to z, digits, dots and hyphens"))
		}
		sources[page.Path] = file
		source, err := page.read(site)
		if err != nil {
			return err
		}
		page.parse(source, markdown)
		pages = append(pages, page)
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) && pages == nil {
		return nil, nil
	}
	slices.SortStableFunc(pages, func(a, b *Page) int { return cmp.Compare(a.order, b.order) })
	return pages, err
}

// addressOf gives faq.md a folder of its own, and keeps guides/a.md in guides.
func addressOf(file string) string {
	name := strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(file, folder+"/")), ".md")
	name = strings.ReplaceAll(name, " ", "-")
	if !strings.Contains(name, "/") && name != "index" {
		name += "/index"
	}
	return name + ".html"
}

func (p *Page) read(site fs.FS) ([]byte, error) {
	file := p.File
	data, err := files.ReadRegular(site, file, MaxBytes)
	if err != nil {
		return nil, err
	}
	if data, p.Damage, err = files.Decode(data, nil); err != nil {
		return nil, problem.AsError(file, []problem.Problem{problem.Errorf("prose.file", "", "%v", err).Hintf("save it as UTF-8 text")})
	}
	return data, problem.AsError(file, checkShape(data))
}

func (p *Page) parse(source []byte, markdown goldmark.Markdown) {
	p.source = p.takeFrontMatter(source)
	p.tree = markdown.Parser().Parse(text.NewReader(p.source))
	if heading, ok := p.tree.FirstChild().(*ast.Heading); ok && heading.Level == 1 {
		p.Title = cmp.Or(p.Title, p.plain(heading))
		p.tree.RemoveChild(p.tree, heading)
	}
	if p.Title == "" && len(p.problems) == 0 {
		p.refuse(problem.Errorf("prose.title", "", "the page has no title").At(1).Hintf("start it with a line such as: # My title"))
	}
	for node := p.tree.FirstChild(); node != nil && p.Description == ""; node = node.NextSibling() {
		if node.Kind() == ast.KindParagraph {
			p.Description = firstSentence(p.plain(node))
		}
	}
	p.Description = cmp.Or(p.Description, p.Title)
	p.nameHeadings()
}

// takeFrontMatter reads the optional TOML at the top, and leaves blank lines in
// its place so that line numbers hold.
func (p *Page) takeFrontMatter(source []byte) []byte {
	at := frontMatter.FindSubmatchIndex(source)
	if at == nil {
		if otherMatter.Match(source) {
			p.refuse(problem.Errorf("prose.front-matter", "", "the front matter can't be read").At(1).
				Hintf(`write it as TOML between two lines of +++, such as: title = "My title"`))
		}
		return source
	}
	blank := func(end int) []byte { return bytes.Repeat([]byte("\n"), bytes.Count(source[:end], []byte("\n"))) }
	var matter struct {
		Title       string `toml:"title"`
		Description string `toml:"description"`
		Order       int    `toml:"order"`
	}
	_, problems := tomlfile.Decode(append(blank(at[2]), source[at[2]:at[3]]...), &matter)
	p.problems = append(p.problems, problems...)
	p.Title, p.Description, p.order = matter.Title, matter.Description, cmp.Or(matter.Order, lastOrder)
	return append(blank(at[1]), source[at[1]:]...)
}

// maxProblems keeps a file that is wrong throughout from flooding the terminal.
const maxProblems = 100

func (p *Page) refuse(found problem.Problem) {
	if len(p.problems) < maxProblems {
		p.problems = append(p.problems, found)
	}
}

// lineOf returns the line on which a node starts.
func (p *Page) lineOf(node ast.Node) int {
	for ; node != nil; node = node.Parent() {
		if at := node.Pos(); at >= 0 && at <= len(p.source) {
			return bytes.Count(p.source[:at], []byte("\n")) + 1
		}
	}
	return 0
}
