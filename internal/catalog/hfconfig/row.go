package hfconfig

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing/fstest"

	"speedsheet/internal/catalog"
	"speedsheet/internal/csvfile"
	"speedsheet/internal/problem"
)

// AddRow returns the text of a models.csv with a row for the model, if the catalog accepts it.
func AddRow(modelsFile []byte, m *catalog.Model) ([]byte, error) {
	table, problems := csvfile.Read(modelsFile, "id", "name")
	if table == nil {
		return nil, problem.AsError(catalog.ModelsFile, problems)
	}
	longer, err := table.Append(modelsFile, cellsOf(m))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", catalog.ModelsFile, err)
	}
	_, err = catalog.Load(fstest.MapFS{catalog.ModelsFile: {Data: longer}})
	return longer, err
}

// cellsOf returns the facts that a model states. Their JSON names are their columns.
func cellsOf(m *catalog.Model) (cells map[string]any) {
	facts, _ := json.Marshal(m) // It holds only text and finite numbers.
	_ = json.Unmarshal(facts, &cells)
	for column, fact := range cells {
		if !isSet(fact) {
			delete(cells, column)
		} else if fact == true {
			cells[column] = "yes"
		} else if list, isList := fact.([]any); isList {
			cells[column] = joined(list)
		}
	}
	return cells
}

func joined(list []any) string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = fmt.Sprint(item)
	}
	return strings.Join(items, "|")
}
