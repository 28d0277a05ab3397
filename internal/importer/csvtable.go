package importer

import (
	"encoding/csv"
	"strings"
)

// csvCells splits one line of the CSV that tools write, whose cells hold no
// line ends. It returns nil for a line that stops inside a quote.
func csvCells(text string) []string { return separatedCells(text, ',') }

func separatedCells(text string, separator rune) []string {
	reader := csv.NewReader(strings.NewReader(strings.Trim(text, " ")))
	reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
	cells, err := reader.Read()
	if err != nil {
		return nil
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// csvRows visits the rows below each header line that holds all the columns.
// Lines that are no such rows are passed over. It returns the number of headers.
func (in *reading) csvRows(columns []string, visit func(header line, r tableRow)) (headers int) {
	if !in.holds(columns[0]+",") && !in.holds(columns[0]+`",`) {
		return 0
	}
	var header line
	var names []string
	for l := range in.lines(0) {
		if strings.Contains(l.text, columns[0]) {
			if cells := csvCells(l.text); hasAll(cells, columns...) {
				header, names = l, cells
				headers++
				continue
			}
		}
		if names == nil || strings.Count(l.text, ",") < min(2, len(names)-1) || !l.isUnended() && in.isRepeat(header.text, l.text) {
			continue
		}
		switch cells := csvCells(l.text); {
		case len(cells) == len(names):
			visit(header, tableRow{l, names, cells})
		case l.isUnended() && len(cells) < len(names):
			in.cutOff(l.from, "a row")
		case strings.HasPrefix(l.text, `"`), strings.Count(l.text, ",") >= max(10, len(names)/2):
			in.warn("%v: left out: the row does not fit its header's columns", in.line(l.from))
		}
	}
	return headers
}
