package prose

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"speedsheet/internal/problem"
)

var runAddress = regexp.MustCompile(`^runs/([^./]+)\.`)

// resolveLinks makes every link relative to the page, and checks those that
// lead to a term, a run or another page of prose.
func (f *filler) resolveLinks() {
	for _, link := range descendants[*ast.Link](f.page.tree) {
		address, fault := f.resolve(link, string(link.Destination))
		if fault != nil {
			f.refuse(link, *fault)
		}
		link.Destination = []byte(address)
	}
	for _, link := range descendants[*ast.AutoLink](f.page.tree) {
		if address := string(link.URL(f.page.source)); link.AutoLinkType == ast.AutoLinkURL && !isOutside(address) {
			f.refuse(link, *badLink("<%.60s> is not a web address", address))
		}
	}
	for _, image := range descendants[*ast.Image](f.page.tree) {
		name, ok := strings.CutPrefix(path.Clean(string(image.Destination)), "/assets/")
		if !ok {
			f.refuse(image, problem.Errorf("prose.link", "", "an image must be one of the site's own").
				Hintf("put it in templates/assets/ and link to /assets/NAME"))
		}
		image.Destination = []byte(f.page.Root() + "assets/" + name)
	}
}

func isOutside(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	return scheme == "https" || scheme == "http" || scheme == "mailto"
}

func badLink(format string, args ...any) *problem.Problem {
	p := problem.Errorf("prose.link", "", format, args...).
		Hintf("link to term:NAME, run:ID, another .md file, /a/path of the site, or an https address")
	return &p
}

func (f *filler) resolve(link *ast.Link, address string) (string, *problem.Problem) {
	target, err := url.Parse(address)
	switch {
	case err == nil && isOutside(address):
		return address, nil
	case err == nil && target.Scheme == "term":
		target = &url.URL{Path: "/" + GlossaryPath, Fragment: target.Opaque}
		if fault := f.markTerm(link, target.Fragment); fault != nil {
			return "", fault
		}
	case err == nil && target.Scheme == "run":
		target = &url.URL{Path: "/runs/" + strings.ToLower(target.Opaque) + ".html", Fragment: target.Fragment}
	case err != nil || target.Scheme != "" || target.Host != "":
		return "", badLink("%.60q is not an address that a page may link to", address)
	}
	toMarkdown := strings.EqualFold(path.Ext(target.Path), ".md")
	target.Path = f.fromTop(target.Path)
	if fault := f.check(target, toMarkdown); fault != nil {
		return "", fault
	}
	if target.Path == f.page.Path && target.Fragment != "" {
		target.Path = ""
		return target.String(), nil
	}
	return f.page.Root() + target.String(), nil
}

// fromTop turns a link's path into a file's address from the site's top. A
// folder gets its index.html, which a browser does not add on disk.
func (f *filler) fromTop(name string) string {
	if name == "" {
		return f.page.Path
	}
	if !path.IsAbs(name) {
		name = path.Join(path.Dir(strings.TrimPrefix(f.page.File, folder)), name)
	}
	name = path.Clean(name)
	switch strings.ToLower(path.Ext(name)) {
	case ".md":
		return addressOf(folder + name)
	case "":
		if path.Base(name) != "SHA256SUMS" {
			name = path.Join(name, "index.html")
		}
	}
	return name[1:]
}

func (f *filler) check(target *url.URL, toMarkdown bool) *problem.Problem {
	if match := runAddress.FindStringSubmatch(target.Path); match != nil && match[1] != "index" {
		if _, _, err := f.data.pick(selector{"run": match[1]}); err != nil {
			p := problem.Errorf("prose.reference", "", "%v", err).Hintf("an id is the first 12 hex digits of the run file's SHA-256")
			return &p
		}
	}
	page := f.library.page(target.Path)
	switch {
	case page == nil && toMarkdown:
		return badLink("no Markdown file makes the page %s", target.Path)
	case page != nil && target.Fragment != "" && !page.anchors[target.Fragment]:
		return badLink("%s has no heading #%.60s", page.File, target.Fragment)
	}
	return nil
}

// markTerm gives a link to a term its definition.
func (f *filler) markTerm(link *ast.Link, anchor string) *problem.Problem {
	terms := f.library.Terms
	if at := slices.IndexFunc(terms, func(t Term) bool { return t.Anchor == anchor }); at >= 0 {
		link.Title = []byte(terms[at].Definition)
		link.SetAttributeString("class", "term")
		return nil
	}
	anchors := make([]string, len(terms))
	for i, term := range terms {
		anchors[i] = term.Anchor
	}
	p := problem.Errorf("prose.term", "", "the glossary has no term %.60q", anchor).
		Hintf("add it to content/glossary.md as a ### heading")
	if near := problem.Near(anchor, anchors, 3); near != nil {
		p = p.Hintf("did you mean %s?", strings.Join(near, " or "))
	}
	return &p
}
