package prose

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	kindSlot   = ast.NewNodeKind("Slot")
	kindMarker = ast.NewNodeKind("Marker")
)

// slot is {{words}}: a figure or a chart, to be filled in.
type slot struct {
	ast.BaseInline
	words string
	html  string
}

func (*slot) Kind() ast.NodeKind              { return kindSlot }
func (s *slot) Dump(source []byte, level int) { ast.DumpHelper(s, source, level, nil, nil) }

type slotParser struct{}

func (slotParser) Trigger() []byte { return []byte{'{'} }

func (slotParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, at := reader.PeekLine()
	if !bytes.HasPrefix(line, []byte("{{")) {
		return nil
	}
	// An unclosed slot keeps its braces, and so is refused as an unknown word.
	words, length := bytes.TrimSpace(line), len(bytes.TrimRight(line, "\n"))
	if end := bytes.Index(line, []byte("}}")); end >= 0 {
		words, length = line[2:end], end+2
	}
	reader.Advance(length)
	node := &slot{words: string(words)}
	node.SetPos(at.Start)
	return node
}

// marker is a line that starts with ":::", and opens, parts or closes a block.
type marker struct {
	ast.BaseBlock
	words string
}

func (*marker) Kind() ast.NodeKind              { return kindMarker }
func (m *marker) Dump(source []byte, level int) { ast.DumpHelper(m, source, level, nil, nil) }

type markerParser struct{}

func (markerParser) Trigger() []byte                             { return []byte{':'} }
func (markerParser) CanInterruptParagraph() bool                 { return true }
func (markerParser) CanAcceptIndentedLine() bool                 { return false }
func (markerParser) Close(ast.Node, text.Reader, parser.Context) {}

func (markerParser) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }

func (markerParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, at := reader.PeekLine()
	words, ok := strings.CutPrefix(strings.TrimSpace(string(line)), ":::")
	if !ok {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	node := &marker{words: strings.TrimSpace(words)}
	node.SetPos(at.Start)
	return node, parser.NoChildren
}

// writer renders this package's nodes, and those that goldmark would write in
// a way that the site's policy or layout does not allow.
type writer struct{}

func (writer) RegisterFuncs(nodes renderer.NodeRendererFuncRegisterer) {
	around := func(kind ast.NodeKind, parts func(node ast.Node, source []byte) (before, after string)) {
		nodes.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			part, after := parts(node, source)
			if !entering {
				part = after
			}
			_, err := w.WriteString(part)
			return ast.WalkContinue, err
		})
	}
	around(kindMarker, func(ast.Node, []byte) (string, string) { return "", "" })
	around(kindSlot, func(node ast.Node, _ []byte) (string, string) { return node.(*slot).html, "" })
	around(ast.KindParagraph, func(node ast.Node, _ []byte) (string, string) {
		if only, ok := node.FirstChild().(*slot); ok && isChart(only) {
			return "", "\n" // a chart is a block, which a <p> can't hold
		}
		return "<p>", "</p>\n"
	})
	around(tables.KindTable, func(ast.Node, []byte) (string, string) {
		return `<div class="scroll" tabindex="0"><table>` + "\n", "</table></div>\n"
	})
	around(ast.KindRawHTML, func(node ast.Node, source []byte) (string, string) {
		return asText(node.(*ast.RawHTML).Segments.Value(source)), ""
	})
	around(ast.KindHTMLBlock, func(node ast.Node, source []byte) (string, string) {
		raw := bytes.Clone(node.Lines().Value(source))
		if block := node.(*ast.HTMLBlock); block.HasClosure() {
			raw = append(raw, block.ClosureLine.Value(source)...)
		}
		if shown := asText(raw); shown != "" {
			return "<p>" + shown, "</p>\n"
		}
		return "", ""
	})
}

// asText shows raw HTML as it was typed, apart from a leading comment.
func asText(raw []byte) string {
	if raw = bytes.TrimSpace(raw); bytes.HasPrefix(raw, []byte("<!--")) {
		_, raw, _ = bytes.Cut(raw, []byte("-->"))
	}
	return html.EscapeString(string(raw))
}

func newMarkdown() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithParserOptions(
			parser.WithHeadingAttribute(),
			parser.WithInlineParsers(util.Prioritized(slotParser{}, 100)),
			parser.WithBlockParsers(util.Prioritized(markerParser{}, 100)),
		),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(writer{}, 100))),
	)
}
