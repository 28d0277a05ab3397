package prose

import (
	"html"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"

	"speedsheet/internal/problem"
)

// descendants lists the nodes of one type at or under top, in reading order.
func descendants[T ast.Node](top ast.Node) []T {
	var found []T
	_ = ast.Walk(top, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if match, ok := node.(T); ok && entering {
			found = append(found, match)
		}
		return ast.WalkContinue, nil
	})
	return found
}

// plain returns a node's words without markup.
func (p *Page) plain(node ast.Node) string {
	var words []byte
	for _, text := range descendants[*ast.Text](node) {
		words = append(words, text.Value(p.source)...)
		if text.SoftLineBreak() || text.HardLineBreak() {
			words = append(words, ' ')
		}
	}
	return strings.Join(strings.Fields(html.UnescapeString(string(util.UnescapePunctuations(words)))), " ")
}

func firstSentence(paragraph string) string {
	if end := strings.Index(paragraph, ". "); end > 0 {
		return paragraph[:end+1]
	}
	return paragraph
}

// nameHeadings gives each heading an anchor: its own {#name}, or its words.
func (p *Page) nameHeadings() {
	p.anchors = map[string]bool{}
	repeats := map[string]int{}
	for _, heading := range descendants[*ast.Heading](p.tree) {
		stated, _ := heading.AttributeString("id")
		name, _ := stated.([]byte)
		anchor := anchorOf(string(name))
		if p.anchors[anchor] {
			p.refuse(problem.Errorf("prose.anchor", "", "two headings are named #%s", anchor).At(p.lineOf(heading)).Hintf("rename one of them"))
		}
		if anchor == "" {
			words := anchorOf(p.plain(heading))
			for anchor = words; anchor == "" || p.anchors[anchor]; anchor = words + "-" + strconv.Itoa(repeats[words]) {
				repeats[words]++
			}
		}
		p.anchors[anchor] = true
		heading.Level = max(heading.Level, 2) // the title is the one first-level heading
		heading.RemoveAttributes()
		heading.SetAttributeString("id", anchor)
	}
}

func anchorOf(words string) string {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(words), apart), "-")
}

func (p *Page) section(heading *ast.Heading) Section {
	id, _ := heading.AttributeString("id")
	anchor, _ := id.(string)
	return Section{Anchor: anchor, Title: p.plain(heading)}
}

func (p *Page) terms() []Term {
	var terms []Term
	for _, heading := range descendants[*ast.Heading](p.tree) {
		if heading.Level != 3 {
			continue
		}
		term := Term{Section: p.section(heading)}
		if definition, ok := heading.NextSibling().(*ast.Paragraph); ok {
			term.Definition = firstSentence(p.plain(definition))
		}
		terms = append(terms, term)
	}
	return terms
}
