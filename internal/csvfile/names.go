package csvfile

import (
	"slices"
	"strings"
)

// Names gives the column that each heading stands for, by the heading's Key.
// A column's own name must be among them, and wins over its others.
type Names map[string]string

var brackets = strings.NewReplacer("(", " ", ")", " ", "[", " ", "]", " ", "/", " ", ",", " ", "#", " ")

// column returns the column that a heading stands for, or else its Key.
func (n Names) column(heading string) string {
	if column, known := n[Key(brackets.Replace(heading))]; known {
		return column
	}
	return Key(heading)
}

// Unused returns the headings that stand for no column of names, or for one that another heading has taken.
func (t *Table) Unused(names Names) (headings []string) {
	for i, heading := range t.Header {
		column := names.column(heading)
		hasValues := slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Cells[i] != "" })
		if (names[column] == "" || t.columns[column] != i) && (heading != "" || hasValues) {
			headings = append(headings, heading)
		}
	}
	return headings
}
