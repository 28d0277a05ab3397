package csvfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"speedsheet/internal/files"
)

// Append returns data, which t was read from, with one more row in the file's own order of
// columns, separator, decimal mark and line end. A cell is a float64, or else is printed.
func (t *Table) Append(data []byte, cells map[string]any) ([]byte, error) {
	if t.Damage != "" {
		return nil, errors.New(t.Damage + "; " + files.SaveAsUTF8)
	}
	row := make([]string, len(t.Header))
	for _, column := range slices.Sorted(maps.Keys(cells)) {
		if !t.Has(column) {
			return nil, fmt.Errorf("the header has no column %s; add it", column)
		}
		row[t.columns[column]] = t.cellText(cells[column])
	}
	if !utf8.Valid(data) {
		data, _, _ = files.Decode(data, nil) // Read has decoded it once already.
	}
	out := bytes.NewBuffer(slices.Clone(data))
	writer := csv.NewWriter(out)
	writer.Comma, writer.UseCRLF = t.Separator, bytes.Contains(data, []byte("\r\n"))
	if !bytes.HasSuffix(data, []byte("\n")) {
		_ = writer.Write(nil) // A buffer takes anything.
	}
	err := writer.WriteAll([][]string{row})
	return out.Bytes(), err
}

func (t *Table) cellText(cell any) string {
	number, isNumber := cell.(float64)
	if !isNumber {
		return fmt.Sprint(cell)
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if t.decimal == ',' {
		return strings.Replace(text, ".", ",", 1)
	}
	if t.decimal == 0 && threeAfterTheMark.MatchString(text) {
		text += "0" // so that it can't be read as thousands
	}
	return text
}
