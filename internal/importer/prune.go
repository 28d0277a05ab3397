package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Whether the readers use a piece of text is found by trying them without it.
// So a new reader needs no code for privacy, and can't forget any.

// placeholder stands for a word that must be there, but might be any word.
const placeholder = "REDACTED"

// piece is text that may be unread. Pieces of one kind are tried together, so
// that a table of a thousand rows takes no more tries than one of ten.
type piece struct {
	span
	kind string
}

// prune takes out of text all that it can while stillReads holds. Words that
// stand in the published text are no secret, and stay.
func prune(text, published string, stillReads func(string) bool) string {
	for depth := 0; ; depth++ {
		members := membersAt(text, depth)
		if members == nil {
			break
		}
		text = replaceUnread(text, members, nothing, stillReads)
	}
	text = replaceUnread(text, matches(text, danglingComma), nothing, stillReads)
	text = replaceUnread(text, wordsOutside(text, published), func(int) string { return placeholder }, stillReads)
	// In a margin, a word's width may count.
	text = replaceUnread(text, wordsOutside(text, published), func(width int) string { return strings.Repeat("x", width) }, stillReads)
	for _, leftover := range leftovers {
		text = replaceUnread(text, matches(text, leftover), nothing, stillReads)
	}
	return text
}

func nothing(int) string { return "" }

// replaceUnread replaces each kind of piece that the reading can do without. It
// tries many kinds at once, and halves them where that fails.
func replaceUnread(text string, pieces []piece, with func(width int) string, stillReads func(string) bool) string {
	sizes := map[string]int{}
	var kinds []string
	for _, p := range pieces {
		if sizes[p.kind] == 0 {
			kinds = append(kinds, p.kind)
		}
		sizes[p.kind] += p.to - p.from
	}
	// The largest go first, which makes every later try cheaper.
	slices.SortStableFunc(kinds, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })

	unread := map[string]bool{}
	replaced := func() string {
		var kept strings.Builder
		at := 0
		for _, p := range pieces {
			if unread[p.kind] {
				kept.WriteString(text[at:p.from] + with(p.to-p.from))
				at = p.to
			}
		}
		return kept.String() + text[at:]
	}
	var try func(kinds []string)
	try = func(kinds []string) {
		for _, kind := range kinds {
			unread[kind] = true
		}
		if len(kinds) == 0 || stillReads(replaced()) {
			return
		}
		for _, kind := range kinds {
			unread[kind] = false
		}
		if len(kinds) > 1 {
			try(kinds[:len(kinds)/2])
			try(kinds[len(kinds)/2:])
		}
	}
	try(kinds)
	return replaced()
}

// outermostObjects finds the JSON objects that stand in a text.
func outermostObjects(text string) (objects []object) {
	for at := 0; at < len(text); at++ {
		if text[at] != '{' {
			continue
		}
		if o := (value{text[at:], at}).object(); len(o.members) > 0 {
			objects, at = append(objects, o), at+len(o.raw)-1
		}
	}
	return objects
}

// membersAt returns the JSON members that lie under so many keys. A member's kind is its path.
func membersAt(text string, depth int) (pieces []piece) {
	var visit func(v value, path string, depth int)
	visit = func(v value, path string, depth int) {
		for item := range v.items() {
			visit(item, path, depth)
		}
		from := v.at + 1
		for _, m := range v.object().members {
			end := m.at + len(m.raw)
			if next := skipSpace(text, end); strings.HasPrefix(text[next:], ",") {
				end = next + 1
			}
			if depth == 0 {
				pieces = append(pieces, piece{span{from, end}, path + "\n" + m.key})
			} else {
				visit(m.value, path+"\n"+m.key, depth-1)
			}
			from = end
		}
	}
	for _, o := range outermostObjects(text) {
		visit(o.value, "", depth)
	}
	return pieces
}

var (
	// word also matches an escaped backslash, so that what follows is not taken for an escape.
	word = regexp.MustCompile(`\\\\|20\d\d-\d\d-\d\d[T ]\d\d:[\d:.]+Z?|(?:\\[nrtu])?[^\s"'` + "`" + `,;:|=/\\()\[\]{}<>@?&$*±\x{2500}-\x{259f}]+`)
	// series matches the words that differ from row to row of one table: its dates, and labels such as pp512.
	series = regexp.MustCompile(`^(20\d\d-\d\d-\d\d|(ctx_)?(pp|tg|[dc])\d+(\+tg\d+)?$)`)
	digits = regexp.MustCompile(`\d+`)
)

// toolWords label the tools' figures. They stay even where no reader needs them, so that a person can read the evidence.
var toolWords = strings.Fields(`Namespace Traffic Request Total Time Output Token Tokens First Second per excl. 1st token tokens rate total req tok sec
	min max avg auto none layer mmap slot task id Poisson process E2E Throughput user compute capability`)

// wordsOutside returns the words of a text that the published one lacks. A number's
// kind is the word before it. The keys of JSON members were tried already.
func wordsOutside(text, published string) (pieces []piece) {
	public := map[string]bool{placeholder: true, `\\`: true}
	for _, w := range slices.Concat(word.FindAllString(published, -1), toolWords, ownFields, textSettings) {
		public[w] = true
	}
	objects, label, lastEnd := outermostObjects(text), "", 0
	for _, at := range word.FindAllStringIndex(text, -1) {
		w := text[at[0]:at[1]]
		for len(objects) > 0 && objects[0].at+len(objects[0].raw) <= at[0] {
			objects = objects[1:]
		}
		inJSON := len(objects) > 0 && objects[0].at < at[0]
		if strings.Contains(text[lastEnd:at[0]], "\n") && !inJSON {
			label = ""
		}
		lastEnd = at[1]
		kind := w
		_, isNumber := number(w)
		switch {
		case isNumber:
			kind = label + " #"
		case series.MatchString(w):
			kind = digits.ReplaceAllString(w, "#")
		}
		if !isNumber {
			label = kind
		}
		isKey := strings.HasPrefix(text[at[1]:], `":`) && text[at[0]-1] == '"'
		isLiteral := (isNumber || slices.Contains(jsonLiterals, w)) && strings.ContainsAny(lastMark(text[:at[0]]), ":,[") && strings.ContainsAny(nextMark(text[at[1]:]), ",]}")
		if !public[w] && (!inJSON || !isKey && !isLiteral) {
			pieces = append(pieces, piece{span{at[0], at[1]}, kind})
		}
	}
	return pieces
}

var jsonLiterals = []string{"true", "false", "null", "NaN", "Infinity", "-Infinity"}

func lastMark(text string) string {
	text = strings.TrimRight(text, " \t\n")
	return text[max(0, len(text)-1):]
}

func nextMark(text string) string {
	text = strings.TrimLeft(text, " \t\n")
	return text[:min(1, len(text))]
}

var danglingComma = regexp.MustCompile(`(,)\s*\}`)

// leftovers are the placeholders and their punctuation, from whole lines down to single ones.
var leftovers = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^((?:[^\pL\pN\n"{}]*` + placeholder + `)+[^\pL\pN\n"{}]*\n)`),
	regexp.MustCompile(`((?:(?:[~/]|\\+)*` + placeholder + `(?:[/:=@$]|\\+)*,? ?)+)`),
	regexp.MustCompile(`(` + placeholder + `)`),
}

// matches returns what a pattern's first group matches. A match's kind is its text and the mark before it.
func matches(text string, pattern *regexp.Regexp) (pieces []piece) {
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		pieces = append(pieces, piece{span{at[2], at[3]}, lastMark(text[:at[2]]) + text[at[2]:at[3]]})
	}
	return pieces
}
