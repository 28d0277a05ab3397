package prose

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"speedsheet/internal/problem"
)

// filler resolves one page's links, slots and blocks.
type filler struct {
	library *Library
	page    *Page
	data    Data
	failure error // a chart's own, which is no fault of the page
}

// block is "::: with CONDITIONS", a passage, optionally "::: else" and another, then ":::".
type block struct {
	start              *marker
	conditions         selector
	passage, otherwise []ast.Node
	inElse             bool
}

const blockHint = `a block is "::: with key=value", its text, optionally "::: else" and other text, then ":::"; blocks don't nest`

func (f *filler) fill() error {
	f.resolveLinks()
	tree := f.page.tree
	for _, m := range descendants[*marker](tree) {
		if m.Parent() != tree {
			f.refuse(m, problem.Errorf("prose.block", "", "a block can't start or end inside a list or a quotation").Hintf("take away the indent"))
		}
	}
	var open *block
	for node := tree.FirstChild(); node != nil; node = node.NextSibling() {
		switch m, isMarker := node.(*marker); {
		case isMarker:
			open = f.follow(m, open)
		case open == nil:
			f.fillSlots(node, nil, true)
		case open.inElse:
			open.otherwise = append(open.otherwise, node)
		default:
			open.passage = append(open.passage, node)
		}
	}
	if open != nil {
		f.refuse(open.start, problem.Errorf("prose.block", "", "the block is never closed").Hintf(blockHint))
	}
	for _, heading := range descendants[*ast.Heading](tree) {
		if heading.Level == 2 {
			f.page.Sections = append(f.page.Sections, f.page.section(heading))
		}
	}
	f.page.HasChart = slices.ContainsFunc(descendants[*slot](tree), isChart)
	return f.failure
}

// follow acts on a marker, and returns the block that is open after it.
func (f *filler) follow(m *marker, open *block) *block {
	word, rest, _ := strings.Cut(m.words, " ")
	switch {
	case word == "with" && open == nil:
		conditions, err := parseSelector(rest, nil)
		if err == nil {
			_, _, err = f.data.pick(conditions)
		}
		if err != nil {
			f.refuse(m, problem.Errorf("prose.reference", "", "%v", err).Hintf(referenceHint))
		}
		return &block{start: m, conditions: conditions}
	case m.words == "else" && open != nil && !open.inElse:
		open.inElse = true
	case m.words == "" && open != nil:
		f.choose(open)
		return nil
	default:
		f.refuse(m, problem.Errorf("prose.block", "", "%.40q is out of place", "::: "+m.words).Hintf(blockHint))
	}
	return open
}

// choose keeps a block's passage if all of it can be filled in, and else the other.
func (f *filler) choose(b *block) {
	runs, _, _ := f.data.pick(b.conditions)
	whole := len(runs) > 0
	for _, node := range b.passage {
		whole = f.fillSlots(node, b.conditions, false) && whole
	}
	for _, node := range b.otherwise {
		f.fillSlots(node, nil, !whole)
	}
	dropped := b.otherwise
	if !whole {
		dropped = b.passage
		f.page.LeftOut = append(f.page.LeftOut, f.page.lineOf(b.start))
	}
	for _, node := range dropped {
		f.page.tree.RemoveChild(f.page.tree, node)
	}
}

const referenceHint = `correct it; if a site may lack these runs, select them by configuration inside a "::: with" block`

// fillSlots reports whether the runs give every slot under node its content.
func (f *filler) fillSlots(node ast.Node, outer selector, required bool) bool {
	whole := true
	for _, s := range descendants[*slot](node) {
		var err error
		switch {
		case isChart(s):
			s.html, err = f.chart(s, outer)
		case insideLink(s):
			err = errors.New("a figure is a link, so it can't stand inside one")
		default:
			s.html, err = f.data.figure(s.words, outer, f.page.Root())
		}
		whole = whole && err == nil
		if err != nil && (required || !errors.Is(err, errNoData)) {
			f.refuse(s, problem.Errorf("prose.reference", "", "{{%.80s}}: %v", s.words, err).Hintf(referenceHint))
		}
	}
	return whole
}

func isChart(s *slot) bool { return strings.HasPrefix(strings.TrimSpace(s.words)+" ", "chart ") }

func insideLink(node ast.Node) bool {
	return node != nil && (node.Kind() == ast.KindLink || node.Kind() == ast.KindImage || insideLink(node.Parent()))
}

func (f *filler) chart(s *slot, outer selector) (string, error) {
	name, conditions, _ := strings.Cut(strings.TrimSpace(strings.TrimSpace(s.words)[len("chart"):]), " ")
	draw := f.data.Charts[name]
	if draw == nil {
		return "", fmt.Errorf("%.40q is not one of the charts %s", name, strings.Join(slices.Sorted(maps.Keys(f.data.Charts)), ", "))
	}
	paragraph, ok := s.Parent().(*ast.Paragraph)
	if !ok || paragraph.ChildCount() > 1 {
		return "", errors.New("a chart needs a paragraph of its own, with a blank line before and after")
	}
	chosen, err := parseSelector(conditions, outer)
	if err != nil {
		return "", err
	}
	runs, withdrawn, err := f.data.pick(chosen)
	if err != nil {
		return "", err
	}
	if withdrawn || len(runs) == 0 {
		return "", errNoData
	}
	drawn, err := draw(f.page, runs)
	f.failure = errors.Join(f.failure, err)
	if drawn == "" {
		return "", errNoData
	}
	return string(drawn), nil
}

func (f *filler) refuse(node ast.Node, found problem.Problem) {
	f.page.refuse(found.At(f.page.lineOf(node)))
}
