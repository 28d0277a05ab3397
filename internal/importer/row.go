package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

var errTooMany = fmt.Errorf("the file holds more than the limit of %d runs or %d results; split it", MaxRuns, maxResults)

// row is a configuration with the results of one workload, or of several.
type row struct {
	run.Run
	// table joins rows: those with the same table and settings make one run,
	// until a workload comes again. At 0 the row is a run of its own.
	table       int
	suggestions map[string][]string
	spans       []span // all the text that was needed to read the row
	encoded     string // the settings, once they are complete
	doubts      []doubt
	openColumns bool // any column that the reader does not know became a setting
	retyped     bool // a person or another program wrote it, so it is no evidence
}

func (r *row) suggest(key string, values ...string) {
	for _, value := range values {
		if value == "" || slices.Contains(r.suggestions[key], value) {
			continue
		}
		if r.suggestions == nil {
			r.suggestions = map[string][]string{}
		}
		r.suggestions[key] = append(r.suggestions[key], value)
	}
}

// setting states an engine setting that has no field of its own.
func (r *row) setting(name, value string) {
	if name == "" || value == "" {
		return
	}
	if r.Runtime.Settings == nil {
		r.Runtime.Settings = map[string]string{}
	}
	r.Runtime.Settings[name] = value
}

// add takes a row into a run.
func (in *reading) add(r row) {
	if len(r.Results) == 0 || in.limit != nil {
		return
	}
	r.Format = run.Format
	in.takeCommand(&r)
	if r.Evidence.Tool == "" {
		r.Evidence.Tool = in.format.name
	}
	switch {
	case r.Evidence.Kind == run.Cited:
	case r.retyped:
		r.Evidence.Kind = run.Reported
	default:
		r.Evidence.Kind = run.Measured
	}
	// A tool may print a result as a table and save it as JSON too.
	if headline := headlineOf(&r); !in.inText {
		in.recorded[headline] = true
	} else if in.recorded[headline] {
		return
	}
	key := r.Evidence.Tool + r.Evidence.Kind + r.settingsText()
	if in.isRepeat(key, string(r.Date), string(run.Encode(&run.Run{Results: r.Results}))) {
		return
	}
	if r.Evidence.Kind != run.Measured { // a sweep may run past midnight
		key += string(r.Date)
	}
	in.join(&r, group{r.table, key})
	in.spans = append(in.spans, r.spans...)
	if !slices.Contains(in.used, in.format) {
		in.used = append(in.used, in.format)
	}
	if in.results += len(r.Results); len(in.drafts) > MaxRuns || in.results > maxResults {
		in.limit = errTooMany
	}
}

// headline is a row's first figures, as a table rounds them.
type headline struct {
	tool    string
	figures [6]float64
}

func headlineOf(r *row) headline {
	first := &r.Results[0]
	h := headline{r.Evidence.Tool, [...]float64{first.PromptTokens, first.OutputTokens, first.PrefillTPS, cmp.Or(first.DecodeAggregateTPS, first.AggregateTPS), first.TTFTMs, statedDecode(first)}}
	for i, value := range h.figures {
		h.figures[i] = math.Round(value * 100)
	}
	return h
}

func statedDecode(r *run.Result) float64 {
	if r.IsDerived(run.Decode) {
		return 0
	}
	return r.DecodeTPS
}

// settingsText is equal for rows of one configuration.
func (r *row) settingsText() string {
	if r.encoded == "" {
		settings := r.Run
		settings.Results, settings.Date = nil, ""
		r.encoded = string(tomlfile.Encode(&settings))
	}
	return r.encoded
}

// group is the rows that may share a run.
type group struct {
	table    int
	settings string
}

func (in *reading) join(r *row, key group) {
	if draft := in.open[key]; r.table != 0 && draft != nil && takes(&draft.Run, r.Results) {
		draft.Run.Results = append(draft.Run.Results, r.Results...)
		for _, d := range r.doubts {
			if !slices.ContainsFunc(draft.doubts, func(known doubt) bool { return known.reason == d.reason }) {
				draft.doubts = append(slices.Clip(draft.doubts), d)
			}
		}
		return
	}
	draft := &Draft{Run: r.Run, Suggestions: r.suggestions, doubts: r.doubts, openColumns: r.openColumns}
	draft.Run.Results = slices.Clone(r.Results)
	in.drafts = append(in.drafts, draft)
	if r.Evidence.Kind == run.Measured {
		draft.Run.Evidence.Part = len(in.drafts)
	}
	in.open[key] = draft
}

// takes reports whether the results are all new to the run.
func takes(r *run.Run, results []run.Result) bool {
	for i := range r.Results {
		for j := range results {
			a, b := &r.Results[i], &results[j]
			if a.PromptTokens == b.PromptTokens && a.OutputTokens == b.OutputTokens && a.ContextDepth == b.ContextDepth &&
				a.Concurrency == b.Concurrency && a.RequestRate == b.RequestRate && a.Statistic == b.Statistic &&
				slices.ContainsFunc(run.Metrics[:], func(m run.Metric) bool { return a.Value(m) > 0 && b.Value(m) > 0 }) {
				return false
			}
		}
	}
	return len(r.Results)+len(results) <= run.MaxResults
}
