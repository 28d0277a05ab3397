package feeds

import (
	"fmt"
	"regexp"
	"strings"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/market"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
)

const epochIndex, epochPublisher = "ECI", "Epoch AI"

// epochColumns has the names of the same columns in Epoch's download of all its benchmarks.
var epochColumns = csvfile.Names{"model_version": "model", "eci_score": "eci"}

var punctuation = regexp.MustCompile(`[^a-z0-9.]`)

// readScores replaces the whole index, since Epoch fits it anew each time. A score is of one set of
// weights, so a name must be the model's very own, or the one that its old row was listed as.
func readScores(data []byte, r Refresh) (rows [][]string, replaced int, err error) {
	table, problems := epochColumns.Read(data, "model", "eci")
	if table == nil {
		return nil, 0, problem.AsError("the table", problems)
	}
	key := func(name string) string { return punctuation.ReplaceAllString(strings.ToLower(name), "") }
	listed, named := map[string]string{}, map[string]string{}
	for _, m := range r.Catalog.Models {
		named[key(m.ID)], named[key(m.Name)] = m.ID, m.ID
	}
	for _, s := range r.Old.Scores {
		if s.Index == epochIndex {
			listed[key(s.ListedAs)] = s.Model
			replaced++
		}
	}
	scored := map[string]bool{}
	for _, ids := range []map[string]string{listed, named} {
		for _, row := range table.Rows {
			id := ids[key(row.Text("model"))]
			if id == "" || scored[id] || row.Text("eci") == "" {
				continue
			}
			score, _, err := row.Number("eci")
			if err != nil || row.Err != nil || score <= 0 {
				return nil, 0, fmt.Errorf("line %d holds no score", row.Line)
			}
			scored[id] = true
			rows = append(rows, []string{id, epochIndex, numfmt.Exact(numfmt.Round(score, 5)), epochPublisher, row.Text("model"), r.source, r.Today})
		}
	}
	return rows, replaced, nil
}

// otherIndexes are the rows that Epoch's file says nothing of.
func otherIndexes(old *market.Market) (rows [][]string) {
	for _, s := range old.Scores {
		if s.Index != epochIndex {
			rows = append(rows, []string{s.Model, s.Index, numfmt.Exact(s.Value), s.Publisher, s.ListedAs, s.Source, s.AsOf})
		}
	}
	return rows
}
