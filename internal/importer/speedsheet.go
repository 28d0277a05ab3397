package importer

import "speedsheet/internal/timing"

func init() {
	register(format{name: timing.Tool, title: "speedsheet bench: its timing record", record: readTimingRecord, marks: []string{timing.Marker}})
}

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
	in.add(row{Run: *r, spans: o.spans()})
	return true
}
