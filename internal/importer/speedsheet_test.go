package importer

import (
	"bytes"
	"os"
	"testing"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/run"
)

func TestRunsAreHeldToTheirTimings(t *testing.T) {
	record, err := os.ReadFile("../bench/timing/testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	for field, edit := range map[string]func(*run.Run){
		"":                     func(r *run.Run) { r.Runtime.Name, r.Method.Detected = "declared", nil },
		"result[2].decode_tps": func(r *run.Run) { r.Results[1].DecodeTPS += 0.01 },
		"result[1].failed":     func(r *run.Run) { r.Results[0].Failed = nil },
		"runtime.name":         func(r *run.Run) { r.Runtime.Name = "still listed as detected" },
		"method.prompt_cache":  func(r *run.Run) { r.Method.PromptCache = run.CacheWarm },
		"method.token_counts":  func(r *run.Run) { r.Method.TokenCounts = "server" },
		"cold_start.ttft_ms":   func(r *run.Run) { r.ColdStart.TTFTMs = 1 },
	} {
		imported, err := Read(record)
		if err != nil || !bytes.Equal(imported.Evidence, record) {
			t.Fatalf("the record was not kept as it is: %v", err)
		}
		r := &imported.Drafts[0].Run
		edit(r)
		got := ""
		for _, p := range ReadEvidence(record).Judge(r).Problems {
			got += p.Field
		}
		if got != field {
			t.Errorf("refused for %q, want %q", got, field)
		}
	}
}

func TestAnOldRecordIsFlaggedInItsDoubtedWorkloadsAlone(t *testing.T) {
	record, err := timing.Parse(readFile(t, "../bench/timing/testdata/format1.json"))
	if err != nil {
		t.Fatal(err)
	}
	for i := range record.Workloads[0].Requests {
		record.Workloads[0].Requests[i].OutputTokens += 100 // counted, and never streamed
	}
	evidence, _ := record.Encode()
	r := &mustRead(t, string(evidence)).Drafts[0].Run
	found := ReadEvidence(evidence).Judge(r)
	if len(found.Problems) != 1 || found.Problems[0].Rule != RuleMisread || !found.Misread[0] || found.Misread[len(r.Results)-1] {
		t.Errorf("got %+v", found)
	}
}
