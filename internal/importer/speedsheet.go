package importer

import (
	"encoding/json"
	"slices"
	"strings"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/run"
)

var timingRecordFormat = format{name: timing.Tool, title: "speedsheet bench: its timing record", record: readTimingRecord, marks: []string{timing.Marker}}

// readTimingRecord takes no figure as stated: the record holds only times and
// counts, and timing works everything out from them.
func readTimingRecord(in *reading, o object) bool {
	if !o.has(timing.Marker) {
		return false
	}
	record, err := timing.Parse([]byte(o.raw))
	if err != nil {
		in.fail("%v: the timing record can't be read: %v", in.line(o.at), err)
		return true
	}
	r := record.Run()
	if len(r.Results) == 0 {
		in.fail("%v: the benchmark failed: no workload gave a result", in.line(o.at))
		return true
	}
	for _, warning := range timing.Warnings(r) {
		in.warn("%s", warning)
	}
	one := row{Run: *r, spans: o.spans()}
	for _, reason := range record.Doubts() {
		in.warn("%s", reason)
		one.doubtResults("evidence.file", reason, inDoubtedWorkload(record))
	}
	in.add(one)
	return true
}

// inDoubtedWorkload spares the results of an old record's sound workloads.
func inDoubtedWorkload(record *timing.Record) func(*run.Run, *run.Result) bool {
	var doubted []run.Result
	for i := range record.Workloads {
		alone := *record
		if alone.Workloads = record.Workloads[i : i+1]; alone.Doubts() != nil {
			doubted = append(doubted, alone.Run().Results...)
		}
	}
	return func(_ *run.Run, r *run.Result) bool {
		return slices.ContainsFunc(doubted, func(d run.Result) bool {
			return d.PromptTokens == r.PromptTokens && d.ContextDepth == r.ContextDepth && d.Concurrency == r.Concurrency && d.RequestRate == r.RequestRate
		})
	}
}

// timingDifferences keeps cached prompts from being signed as fresh ones, an
// estimate as a count, and a declared fact as a detected one.
func timingDifferences(r, source *run.Run) (found []difference) {
	if source.Evidence.Tool != timing.Tool {
		return nil
	}
	texts := func(r *run.Run) map[string]string {
		byKey := map[string]string{}
		for _, field := range r.Stated() {
			byKey[field.Key] = field.Text
		}
		return byKey
	}
	stated, given := texts(r), texts(source)
	for _, key := range slices.Concat([]string{"method.prompt_cache", "method.token_counts"}, r.Method.Detected) {
		if stated[key] != given[key] {
			found = append(found, difference{key, stated[key], given[key]})
		}
	}
	if r.ColdStart.TTFTMs != 0 && r.ColdStart.TTFTMs != source.ColdStart.TTFTMs {
		found = append(found, difference{"cold_start.ttft_ms", numberText(r.ColdStart.TTFTMs), numberText(source.ColdStart.TTFTMs)})
	}
	return found
}

// ServedModel reads a server's name or path for a model as the importers do. It
// returns the model, if that names a particular one, and any quantization in it.
func ServedModel(name string) (model, quantization string) {
	var r row
	r.servedModel(name)
	return r.Model.Name, quantizationIn(baseName(name))
}

// isOwnRecord reports whether the text is a timing record and no more. bench puts nothing private into one.
func isOwnRecord(text string) bool {
	var record timing.Record
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(&record) == nil && record.Format > 0 && strings.TrimSpace(text[decoder.InputOffset():]) == ""
}
