package site

import (
	"bytes"
	"html/template"
	"strings"
)

// markup builds the table rows that a large site has millions of. With templates
// in its place, a build of 10,000 runs takes 8.4 s for 5.7.
type markup struct{ bytes.Buffer }

// literal is HTML from this package's source. A constant converts to it by
// itself and a variable does not, so text from a run can't be passed as one.
type literal string

// put writes format with each $ replaced by the next text, escaped. A $ may
// stand in text or in a quoted attribute, but never as a whole address.
func (m *markup) put(format literal, texts ...string) {
	rest := string(format)
	for _, text := range texts {
		before, after, _ := strings.Cut(rest, "$")
		m.WriteString(before)
		m.text(text)
		rest = after
	}
	m.WriteString(rest)
}

var escapes = [256]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&#34;", '\'': "&#39;", 0: "\uFFFD"}

func (m *markup) text(text string) {
	start := 0
	for i := range len(text) {
		if escape := escapes[text[i]]; escape != "" {
			m.WriteString(text[start:i])
			m.WriteString(escape)
			start = i + 1
		}
	}
	m.WriteString(text[start:])
}

func (m *markup) html() template.HTML {
	return template.HTML(m.String()) //nolint:gosec // put escaped every text
}

// fragment returns what write puts.
func fragment(write func(*markup)) template.HTML {
	m := pageBuffers.Get().(*markup)
	defer pageBuffers.Put(m)
	m.Reset()
	write(m)
	return m.html()
}
