package catalog

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io/fs"
	"reflect"
	"strconv"
	"strings"

	"speedsheet/internal/problem"
)

func lower(text string) string { return strings.ToLower(text) }

// readFile reads one entry from each row, and lets admit check it.
func readFile[T any](site fs.FS, path string, admit func(*T) []problem.Problem) ([]*T, error) {
	data, err := fs.ReadFile(site, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	fields := map[string]int{}
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[name] = field.Index[0]
	}
	var entries []*T
	var problems []problem.Problem
	for line, row := range rows[1:] {
		entry := new(T)
		for i, text := range row {
			if index, ok := fields[rows[0][i]]; ok && text != "" {
				switch field := reflect.ValueOf(entry).Elem().Field(index).Addr().Interface().(type) {
				case *string:
					*field = text
				case *[]string:
					*field = strings.Split(text, "|")
				case *bool:
					*field = text == "yes"
				case *int:
					*field, err = strconv.Atoi(text)
				case *float64:
					*field, err = strconv.ParseFloat(text, 64)
				case *[]float64:
					for part := range strings.SplitSeq(text, "|") {
						var size float64
						size, err = strconv.ParseFloat(part, 64)
						*field = append(*field, size)
					}
				}
				if err != nil {
					return nil, err
				}
			}
		}
		for _, p := range admit(entry) {
			problems = append(problems, p.At(line+2))
		}
		entries = append(entries, entry)
	}
	return entries, problem.AsError(path, problems)
}
