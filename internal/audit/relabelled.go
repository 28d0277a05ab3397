package audit

import (
	"slices"

	"speedsheet/internal/run"
)

// Relabelled returns the indexes of the results whose decode total was signed as
// aggregate_tps. The gate knew it by its tool, and the entry holds it as what it is.
func (e *Entry) Relabelled() (indexes []int) {
	if e.Evidence.Kind == run.Cited || !slices.ContainsFunc(e.Results, func(r run.Result) bool { return r.DecodeAggregateTPS > 0 }) {
		return nil
	}
	signed, _ := run.Parse(e.Bytes)
	for i := range signed.Results {
		if signed.Results[i].DecodeAggregateTPS == 0 && e.Results[i].DecodeAggregateTPS > 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
