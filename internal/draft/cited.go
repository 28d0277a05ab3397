package draft

import (
	"fmt"
	"strings"

	"speedsheet/internal/importer"
	"speedsheet/internal/run"
)

// A published result is cited once, however a table groups its rows, and when
// the table grows only the new rows make runs.

// ReadCitations reads a spreadsheet of results that were published in the sources.
func ReadCitations(name string, data []byte, sources importer.Sources) (Source, error) {
	imported, err := importer.ReadCitations(data, sources)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return Source{name, imported}, err
}

var citedSetup = run.FieldsWhere(func(f *run.Field) bool {
	return f.Role == run.Identity || f.Column != "" && (f.Key == "date" || strings.HasPrefix(f.Key, "runtime."))
})

// citationKeys names each result of a cited run by its publisher, setup, workload and figures.
func citationKeys(r *run.Run) (keys []string) {
	if r.Evidence.Kind != run.Cited {
		return nil
	}
	counted := *r
	counted.Hardware.Count = max(r.Hardware.Count, 1)
	setup := r.Evidence.Publisher
	for _, f := range citedSetup {
		setup += "\x00" + f.Text(&counted)
	}
	for i := range r.Results {
		result := r.Results[i]
		// A total that was filed under the wrong name is still the same figure.
		key := fmt.Sprint(r.ActualWorkload(&result), max(result.AggregateTPS, result.DecodeAggregateTPS))
		result.AggregateTPS, result.DecodeAggregateTPS = 0, 0
		for _, m := range run.Metrics {
			key += fmt.Sprint(" ", result.Value(m))
		}
		keys = append(keys, strings.ToLower(setup)+key)
	}
	return keys
}

// findCited returns a file with one of the draft's results, if the folder holds them all.
func (f *Folder) findCited(d *Draft) (file Stored, ok bool) {
	for _, key := range citationKeys(&d.Run) {
		if file, ok = f.cited[key]; !ok {
			break
		}
	}
	return file, ok
}

// dropCited takes out of a draft the results that the folder holds, unless that is all of them.
func (f *Folder) dropCited(d *Draft) {
	var fresh []run.Result
	for i, key := range citationKeys(&d.Run) {
		if _, held := f.cited[key]; !held {
			fresh = append(fresh, d.Run.Results[i])
		}
	}
	if len(fresh) > 0 {
		d.Run.Results = fresh
	}
}
