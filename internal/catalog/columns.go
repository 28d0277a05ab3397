package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/files"
	"speedsheet/internal/problem"
)

const (
	maxFileBytes = 4 << 20
	maxNumber    = 1e9
	shortColumn  = 4 // letters; too many other words are near such a name
	listMark     = "|"
)

// column is a field of an entry, under its JSON name.
type column struct {
	name     string
	field    int
	required bool
}

func columnsOf[T any]() (columns []column) {
	for field := range reflect.TypeFor[T]().Fields() {
		if !field.IsExported() || field.Tag.Get("column") == "-" {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		columns = append(columns, column{name, field.Index[0], field.Tag.Get("column") == "required"})
	}
	return columns
}

// readFile reads one entry from each row, and lets admit check it.
func readFile[T any](c *Catalog, site fs.FS, path string, admit func(*T) []problem.Problem) ([]*T, error) {
	data, err := files.ReadRegular(site, path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	entries, problems := readEntries(data, admit)
	if problems != nil && !problem.Refused(problems) {
		c.Warnings = append(c.Warnings, problem.FileError{File: path, Problems: problems})
	}
	return entries, problem.AsError(path, problems)
}

func readEntries[T any](data []byte, admit func(*T) []problem.Problem) (entries []*T, problems []problem.Problem) {
	columns := columnsOf[T]()
	var names, required []string
	for _, c := range columns {
		names = append(names, c.name)
		if c.required {
			required = append(required, c.name)
		}
	}
	rows, problems := csvfile.Read(data, required...)
	if rows == nil {
		return nil, problems
	}
	if rows.Damage != "" {
		problems = append(problems, problem.Warningf("file.encoding", "", "%s", rows.Damage).Hintf(files.SaveAsUTF8))
	}
	// A site may keep columns of its own, but a slip would lose a fact silently.
	for _, heading := range rows.Header {
		if near := problem.Near(csvfile.Key(heading), names, 1); near != nil && len(near[0]) > shortColumn && !rows.Has(near[0]) && !slices.Contains(names, csvfile.Key(heading)) {
			problems = append(problems, problem.Errorf("catalog.column", heading, "is no column of this file").Hintf("did you mean %s?", near[0]).At(rows.HeaderLine))
		}
	}
	for _, row := range rows.Rows {
		entry := new(T)
		found := fill(reflect.ValueOf(entry).Elem(), columns, row)
		if found == nil {
			found = admit(entry)
		}
		for _, p := range found {
			problems = append(problems, p.At(row.Line))
		}
		entries = append(entries, entry)
	}
	return entries, problems
}

func fill(entry reflect.Value, columns []column, row csvfile.Row) (problems []problem.Problem) {
	if row.Err != nil {
		return []problem.Problem{invalid("", "%v", row.Err)}
	}
	for _, c := range columns {
		field := entry.Field(c.field)
		if err := readCell(field.Addr().Interface(), row, c.name); err != nil {
			problems = append(problems, invalid(c.name, "%v", err))
		} else if c.required && field.IsZero() {
			problems = append(problems, invalid(c.name, "is missing").Hintf("every row needs it, and 0 does not count"))
		}
	}
	return problems
}

func readCell(field any, row csvfile.Row, name string) (err error) {
	switch field := field.(type) {
	case *string:
		*field = problem.Plain(row.Text(name))
	case *[]string:
		*field = list(row.Text(name))
	case *bool:
		stated, err := row.Bool(name)
		*field = stated != nil && *stated
		return err
	case *int:
		*field, _, err = row.Int(name)
		return errors.Join(err, checkRange(float64(*field)))
	case *float64:
		*field, _, err = row.Number(name)
		return errors.Join(err, checkRange(*field))
	case *[]float64:
		for _, item := range list(row.Text(name)) {
			number, err := strconv.ParseFloat(item, 64)
			if err != nil || checkRange(number) != nil {
				return fmt.Errorf("%q is not a size; write sizes as 8%s16", item, listMark)
			}
			*field = append(*field, number)
		}
	}
	return nil
}

func checkRange(number float64) error {
	if number >= 0 && number <= maxNumber {
		return nil
	}
	return fmt.Errorf("%v is not between 0 and %.0f", number, maxNumber)
}

func list(text string) (items []string) {
	for item := range strings.SplitSeq(text, listMark) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, problem.Plain(item))
		}
	}
	return items
}
