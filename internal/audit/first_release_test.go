package audit_test

import (
	"os"
	"slices"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/importer"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/catalogtest"
)

func TestWhatTheFirstReleaseImportedStillVerifies(t *testing.T) {
	cat := catalogtest.Builtin(t)
	report, err := audit.Check(os.DirFS("testdata/first-release"), cat, audit.Options{})
	if err != nil || !report.OK() || len(report.Entries) < 16 {
		t.Fatalf("%v: %v", err, report.Findings())
	}
	misread := map[string]string{
		"mlx-averages": "result[1].decode_tps", "offload": "hardware.cpu_offload", "ollama-cached": "result[1].prefill_tps",
		"coarse-label": "model.quantization", "cut-name": "model.quantization", "rpc-as-cpu": "runtime.backend",
		"rpc-cluster": "hardware.count", "fork": "runtime.name", "failed-requests": "result[1].failed",
	}
	totals := map[string]float64{"batched": 12.54, "batched-edited": 50, "mlx-batch": 120, "benchy": 0}
	for _, e := range report.Entries {
		found := e.Found(importer.RuleMisread)
		if recomputed := e.Answers()[3]; found != nil && recomputed.Value != audit.No {
			t.Errorf("%s was misread, yet %v", e.Folder, recomputed)
		}
		if field, wrong := misread[e.Folder]; wrong != (found != nil) || wrong && (found[0].Field != field || !e.IsFlagged(0)) {
			t.Errorf("%s: got %v, flagged %v; want a warning on %q", e.Folder, found, e.Flagged, field)
		}
		total, mislabelled := totals[e.Folder]
		if !mislabelled {
			continue
		}
		if slices.Contains(e.Flagged, true) || slices.ContainsFunc(e.Results, func(r run.Result) bool { return r.AggregateTPS > 0 }) ||
			!slices.ContainsFunc(e.Results, func(r run.Result) bool {
				return r.DecodeAggregateTPS > 0 && (total == 0 || r.DecodeAggregateTPS == total)
			}) {
			t.Errorf("%s: the total was not moved, or the run is flagged: %v, %+v", e.Folder, e.Problems, e.Results)
		}
	}
}
