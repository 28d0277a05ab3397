// Package csvfile reads CSV as spreadsheets save it: any common
// separator, title and blank rows, repeated headers and local number formats.
// It never guesses: a number that could mean two things is an error. The
// catalog, imports and predictions from a file all read through it.
package csvfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"speedsheet/internal/files"
	"speedsheet/internal/problem"
)

// Limits of a table.
const (
	MaxBytes   = 64 << 20
	MaxRows    = 500_000
	MaxColumns = 500
	maxCells   = 20_000_000

	maxTitleLines = 50 // above the header
)

// Table is a header and the rows below it that are not blank.
type Table struct {
	Header     []string // as written, without surrounding spaces
	HeaderLine int
	Rows       []Row
	Separator  rune
	Damage     string // as files.Decode words it

	columns map[string]int
	decimal byte // the decimal mark that the file's own numbers prove, or 0
}

// Row is one record.
type Row struct {
	Line  int
	Cells []string // one for each column of the header, without surrounding spaces
	// Err is set when the row has more cells than the header, so that its
	// values may stand under the wrong names.
	Err error

	table *Table
}

// Key is the form in which column names are compared: "Prompt Tokens" is prompt_tokens.
func Key(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return unicode.IsSpace(r) || r == '_' || r == '-'
	}), "_")
}

// Read finds the header, which is the first line to hold every required column,
// and reads the rows below it. The table is nil when there are problems.
func Read(data []byte, required ...string) (*Table, []problem.Problem) {
	return Names(nil).Read(data, required...)
}

// Read is the package's Read, for a table whose columns go by several names.
func (n Names) Read(data []byte, required ...string) (*Table, []problem.Problem) {
	if len(data) > MaxBytes {
		return refuse(problem.Errorf("limit.size", "", "the table is larger than the limit of %d MiB", MaxBytes>>20).Hintf("split it"))
	}
	text, damage, err := files.Decode(data, nil)
	if err != nil {
		return refuse(problem.Errorf("table.encoding", "", "%v", err))
	}
	t, rest, problems := n.findHeader(text, required)
	if t == nil {
		return nil, problems
	}
	if problems := append(t.indexColumns(n), t.readRows(rest)...); len(problems) > 0 {
		return nil, problems
	}
	t.decimal, t.Damage = t.provenDecimalMark(), damage
	return t, nil
}

func refuse(p problem.Problem) (*Table, []problem.Problem) { return nil, []problem.Problem{p} }

func (n Names) findHeader(text []byte, required []string) (best *Table, rest []byte, problems []problem.Problem) {
	var absent []string
	for number := 1; number <= maxTitleLines && len(text) > 0; number++ {
		var line []byte
		line, text, _ = bytes.Cut(text, []byte("\n"))
		for _, separator := range ",;\t|" {
			if bytes.Count(line, []byte{byte(separator)}) >= MaxColumns*40 {
				return nil, nil, []problem.Problem{tooWide(number)}
			}
			cells, _ := newReader(line, separator, true).Read()
			if len(trim(cells)) < min(2, max(1, len(required))) {
				continue
			}
			lacks := slices.DeleteFunc(slices.Clone(required), func(name string) bool {
				return slices.ContainsFunc(cells, func(cell string) bool { return n.column(cell) == Key(name) })
			})
			wider := best != nil && best.HeaderLine == number && len(lacks) == len(absent) && len(trim(cells)) > len(best.Header)
			if best == nil || len(lacks) < len(absent) || wider {
				best, rest, absent = &Table{Header: trim(cells), HeaderLine: number, Separator: separator}, text, lacks
			}
		}
		if best != nil && len(absent) == 0 {
			return best, rest, nil
		}
	}
	if best == nil || len(absent) == len(required) {
		return nil, nil, []problem.Problem{problem.Errorf("table.header", "", "no header row was found").
			Hintf("the first row names the columns, among them %s", strings.Join(required, ", "))}
	}
	for _, name := range absent {
		p := problem.Errorf("table.header", name, "the header has no such column").At(best.HeaderLine).Hintf("add it")
		if near := problem.Near(name, best.Header, 1); len(near) > 0 {
			p = p.Hintf("if %q is that column, rename it", near[0])
		}
		problems = append(problems, p)
	}
	return nil, nil, problems
}

func tooWide(line int) problem.Problem {
	return problem.Errorf("limit.count", "", "the row has more than the limit of %d columns", MaxColumns).At(line)
}

func newReader(text []byte, separator rune, lazyQuotes bool) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, lazyQuotes
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// trim strips each cell and drops the empty ones at the end.
func trim(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (t *Table) indexColumns(names Names) (problems []problem.Problem) {
	if len(t.Header) > MaxColumns {
		return []problem.Problem{tooWide(t.HeaderLine)}
	}
	t.columns = make(map[string]int, len(t.Header))
	for i, name := range t.Header {
		if _, twice := t.columns[Key(name)]; twice && name != "" {
			problems = append(problems, problem.Errorf("table.header", name, "two columns have this name").At(t.HeaderLine).Hintf("rename or remove one"))
		}
		t.columns[Key(name)] = i
	}
	for i, name := range t.Header {
		column := names.column(name)
		if other, taken := t.columns[column]; !taken {
			t.columns[column] = i
		} else if other != i && Key(t.Header[other]) != column {
			problems = append(problems, problem.Errorf("table.header", name, "this and %q both mean %s", t.Header[other], column).At(t.HeaderLine).Hintf("name the one that counts %s", column))
		}
	}
	return problems
}

func (t *Table) readRows(text []byte) []problem.Problem {
	number := t.HeaderLine
	for line := range bytes.Lines(text) {
		if number++; bytes.Count(line, []byte{byte(t.Separator)}) >= MaxColumns*40 {
			return []problem.Problem{tooWide(number)}
		}
	}
	reader, linesBefore := newReader(text, t.Separator, false), t.HeaderLine
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var line int
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			line = linesBefore + broken.StartLine
			// A quote inside a cell, as in 14" laptop, is text; one that never closes would swallow rows.
			record := bytes.TrimSpace(text[start:reader.InputOffset()])
			if !errors.Is(err, csv.ErrBareQuote) || broken.Line != broken.StartLine || len(record) == 0 {
				return []problem.Problem{problem.Errorf("table.syntax", "", "a quoted cell is not closed where it should be").At(line).
					Hintf(`close the quote, and write a quote inside a cell as ""; the file may also be cut off`)}
			}
			cells, _ = newReader(bytes.TrimLeft(text[start:reader.InputOffset()], "\n"), t.Separator, true).Read()
		} else {
			line, _ = reader.FieldPos(0)
			line += linesBefore
		}
		if cells = trim(cells); len(cells) == 0 || slices.Equal(cells, t.Header) {
			continue
		}
		if len(t.Rows) == MaxRows || len(t.Rows)*len(t.Header) > maxCells {
			return []problem.Problem{problem.Errorf("limit.count", "", "the table has more than the limit of %d rows or %d cells", MaxRows, maxCells).At(line).Hintf("split it")}
		}
		row := Row{Line: line, Cells: make([]string, len(t.Header)), table: t}
		if copy(row.Cells, cells) < len(cells) {
			row.Err = fmt.Errorf("the row has %d cells and the header %d; put quotes around a cell that holds %q", len(cells), len(t.Header), t.Separator)
		}
		t.Rows = append(t.Rows, row)
	}
}

// Has reports whether the table has a column.
func (t *Table) Has(column string) bool {
	_, ok := t.columns[Key(column)]
	return ok
}

// Text returns a cell, or "" where there is no such column. An apostrophe that
// only keeps a spreadsheet from seeing a formula is dropped.
func (r Row) Text(column string) string {
	i, ok := r.table.columns[column]
	if !ok {
		if i, ok = r.table.columns[Key(column)]; !ok {
			return ""
		}
	}
	cell := r.Cells[i]
	if len(cell) > 1 && cell[0] == '\'' && strings.IndexByte("=+-@", cell[1]) >= 0 {
		return cell[1:]
	}
	return cell
}

// Bool reads a yes-or-no cell. It is nil when the cell is blank.
func (r Row) Bool(column string) (*bool, error) {
	switch text := r.Text(column); strings.ToLower(text) {
	case "":
		return nil, nil
	case "1", "true", "yes", "y", "on":
		return new(true), nil
	case "0", "false", "no", "n", "off":
		return new(false), nil
	default:
		return nil, fmt.Errorf("%q is not true or false", text)
	}
}
