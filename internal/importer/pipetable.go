package importer

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// pipeTable is a Markdown table, whose rows may have log lines between them.
type pipeTable struct {
	header  line
	columns []string // in lower case
	lines   []line   // those with pipes, below the header
	before  span     // from the table before, or the start of the file
	closed  bool     // another kind of table has begun
	tabbed  bool     // it had tabs for pipes, so it is not as the tool wrote it
	after   span     // from the last row up to the next table, or the end of the file
}

// pipeTables yields the tables whose columns are wanted.
func (in *reading) pipeTables(wanted func(columns []string) bool) iter.Seq[*pipeTable] {
	return func(yield func(*pipeTable) bool) {
		var t *pipeTable
		for l := range in.lines(0) {
			tabbed := !strings.Contains(l.text, "|") && strings.Count(l.text, "\t") >= 2
			if tabbed { // copied from a rendered page
				l.text = "|" + strings.ReplaceAll(strings.TrimLeft(l.text, " \t"), "\t", "|") + "|"
			}
			if strings.Count(l.text, "|") < 2 || t != nil && tabbed && !t.tabbed && !strings.Contains(l.text, "t/s") {
				continue
			}
			if !isRule(l.text) && (!strings.Contains(l.text, "±") || strings.Contains(l.text, "/s")) {
				if columns := splitCells(strings.ToLower(l.text)); wanted(columns) {
					before := span{0, l.from}
					if t != nil {
						if t.after.to, before.from = l.from, t.after.from; !yield(t) {
							return
						}
					}
					t = &pipeTable{header: l, columns: columns, before: before, after: span{from: l.to}, tabbed: tabbed}
					continue
				}
			}
			if t != nil && !t.closed {
				t.take(l, in.rules)
			} else if t != nil && isFigureRow(l.text) && len(splitCells(l.text)) == len(t.columns) && rowOfTest.MatchString(l.text) {
				in.warn("%v: left out: the row stands under a header that is not the tool's", in.line(l.from))
			}
		}
		if t != nil {
			t.after.to = len(in.text)
			yield(t)
		}
	}
}

var rowOfTest = regexp.MustCompile(`\b(pp|tg) ?\d+\b`)

func (t *pipeTable) take(l line, version rules) {
	switch {
	case !isRule(l.text):
		if len(t.lines) < maxResults*50 {
			t.lines = append(t.lines, l)
		}
		if strings.Count(l.text, "|") >= len(t.columns)-1 && isFigureRow(l.text) {
			t.after.from = l.to
		}
	case len(t.lines) == 0:
	case t.lines[len(t.lines)-1].to == l.from && t.lastIsHeader(version): // of another kind of table
		t.lines, t.closed = t.lines[:len(t.lines)-1], true
	case version.closesTableEarly: // today a divider of any width ends nothing
		t.closed = len(splitCells(l.text)) != len(t.columns)
	}
}

// opening is the text between the header and the first row of figures.
func (t *pipeTable) opening() span {
	if at := slices.IndexFunc(t.lines, func(l line) bool { return isFigureRow(l.text) }); at >= 0 {
		return span{t.header.to, t.lines[at].from}
	}
	return span{}
}

// isComparison reports whether a person added the column to set figures side by side.
func isComparison(column string) bool {
	return containsAny(column, "speedup", "speed-up", "delta", "δ", "diff", "change", "gain", "%", "vs ", "vs.")
}

// lastIsHeader tells a header from a row of figures, and from a caption between rows.
func (t *pipeTable) lastIsHeader(version rules) bool {
	text := t.lines[len(t.lines)-1].text
	isCaption := len(slices.DeleteFunc(splitCells(text), func(cell string) bool { return cell == "" })) < 2
	return !isFigureRow(text) && (!isCaption || version.closesTableEarly)
}

// isFigureRow tells a table's row from a log line with pipes, such as Vulkan's.
func isFigureRow(text string) bool {
	for cell := range strings.SplitSeq(text, "|") {
		if cell = strings.TrimLeft(cell, " *`"); cell != "" && '0' <= cell[0] && cell[0] <= '9' && !strings.Contains(text, "ggml_") {
			return true
		}
	}
	return false
}

func isRule(text string) bool {
	return containsAny(text, "|--", "| --", "|:-", "| :-", "|-:", "| -:", "|-|", "| - |") && !isFigureRow(text)
}

// splitCells drops what stands outside the outer pipes, and emphasis.
func splitCells(text string) []string {
	text = strings.TrimSpace(text)
	cells := strings.Split(text, "|")
	if strings.HasSuffix(text, "|") {
		cells = cells[1 : len(cells)-1]
	} else if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, " \t*`")
	}
	return cells
}

// tableRow is a row's cells by column.
type tableRow struct {
	line
	columns, cells []string
}

func (r tableRow) get(column string) string {
	if at := slices.Index(r.columns, column); at >= 0 {
		return r.cells[at]
	}
	return ""
}

// rows yields the rows that fit the header, and says what it leaves out. The
// context is what else the rows' meaning depends on, by which repeats are known.
func (in *reading) rows(t *pipeTable, context ...string) iter.Seq[tableRow] {
	return func(yield func(tableRow) bool) {
		same := strings.Join(context, "\x00") + t.header.text
		for _, l := range t.lines {
			if in.limit != nil || len(context) > 0 && in.isRepeat(same, l.text) {
				continue
			}
			if l.isUnended() && strings.HasSuffix(strings.TrimSpace(t.header.text), "|") && strings.Count(l.text, "|") < strings.Count(t.header.text, "|") {
				in.cutOff(l.from, "a row")
				continue
			}
			if cells := t.fit(l.text); cells != nil {
				if !yield(tableRow{l, t.columns, cells}) {
					return
				}
			} else if isFigureRow(l.text) && strings.HasPrefix(strings.TrimSpace(l.text), "|") {
				in.warn("%v: left out: the row does not fit its header's columns", in.line(l.from))
			}
		}
	}
}

// fit returns one cell for each column, or nil.
func (t *pipeTable) fit(text string) []string {
	cells := splitCells(text)
	extra := len(cells) - len(t.columns)
	// llama-bench prints its tensor overrides, which are patterns, with their pipes.
	if at := slices.Index(t.columns, "ot"); at >= 0 && extra > 0 && strings.Contains(cells[at+extra], "=") {
		return slices.Replace(cells, at, at+extra+1, strings.Join(cells[at:at+extra+1], "|"))
	}
	if extra == 1 && !strings.HasSuffix(strings.TrimSpace(text), "|") {
		return cells[:len(t.columns)] // a remark after the row
	}
	if extra != 0 {
		return nil
	}
	return cells
}

// The sign arrives as ±, +/-, or whatever a Windows code page made of it.
var meanWithSpread = regexp.MustCompile(`^([\d.,]*\d)(?:[ *]*(?:\+/?-|\\u00b1|&plusmn;|[^\x00-\x7f]{1,6}|\?{1,3})[ *]*([\d.,]*\d))?$`)

// meanAndSpread reads "12.3 ± 0.4". The spread is negative if there is none.
func meanAndSpread(cell string) (mean, spread float64, ok bool) {
	m := meanWithSpread.FindStringSubmatch(cell)
	if m == nil {
		return 0, 0, false
	}
	mean, ok = twoPlaces(m[1])
	if spread, hasSpread := twoPlaces(m[2]); hasSpread {
		return mean, spread, ok
	}
	return mean, -1, ok
}

// twoPlaces is number, and also takes a decimal comma that can't mark thousands.
func twoPlaces(text string) (float64, bool) {
	if at := strings.IndexByte(text, ','); at >= 0 && at >= len(text)-3 {
		text = text[:at] + "." + text[at+1:]
	}
	return number(text)
}

// decimal is twoPlaces, with 0 for text that is no number.
func decimal(text string) float64 {
	value, _ := twoPlaces(text)
	return value
}

func hasAll(columns []string, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(columns, name) })
}
