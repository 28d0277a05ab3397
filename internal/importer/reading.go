package importer

import (
	"errors"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

const maxWarnings = 50

// reading is one pass of every format over one file.
type reading struct {
	text     string
	drafts   []*Draft
	warnings []string
	failures []string       // why benchmarks in the file gave no run
	worded   map[string]int // times that each message was, since each counts the file's lines
	limit    error          // stops every reader

	format  *format   // the one now reading
	used    []*format // those that gave a run
	spans   []span    // the text that the runs rest on
	results int

	seed     maphash.Seed
	seen     map[uint64]bool
	open     map[string]*Draft // by table and settings, the run that takes further rows
	recorded map[string]bool   // headline figures that were read from JSON
	inText   bool
}

// span is a range of bytes in the text.
type span struct{ from, to int }

// row is a configuration with the results of one workload, or of several.
type row struct {
	run.Run
	// table joins rows: those with the same table and settings make one run,
	// until a workload comes again. At 0 the row is a run of its own.
	table       int
	suggestions map[string][]string
	spans       []span // all the text that was needed to read the row
	retyped     bool   // a person or another program wrote it, so it is no evidence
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

func read(data []byte) (*reading, error) {
	text, err := clean(data)
	if err != nil {
		return nil, err
	}
	in := &reading{text: text, seed: maphash.MakeSeed(), seen: map[uint64]bool{}, open: map[string]*Draft{}, recorded: map[string]bool{}, worded: map[string]int{}}
	in.readRecords()
	in.inText = true
	for _, f := range formats {
		if in.format = f; f.text != nil && in.limit == nil {
			f.text(in)
		}
	}
	switch {
	case in.limit != nil:
		return nil, in.limit
	case len(in.drafts) == 0:
		return nil, in.refusal()
	}
	for _, cause := range in.failures {
		in.warn("left out: %s", cause)
	}
	return in, nil
}

// isRepeat reports whether the same texts were met before. Readers ask before
// they parse, which keeps a log that repeats itself cheap.
func (in *reading) isRepeat(texts ...string) bool {
	var hash maphash.Hash
	hash.SetSeed(in.seed)
	for _, text := range texts {
		_, _ = hash.WriteString(text)
		_ = hash.WriteByte(0)
	}
	repeat := in.seen[hash.Sum64()]
	in.seen[hash.Sum64()] = true
	return repeat
}

// add takes a row into a run.
func (in *reading) add(r row) {
	if len(r.Results) == 0 || in.limit != nil {
		return
	}
	r.Format = run.Format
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
	if headline := headline(&r); !in.inText {
		in.recorded[headline] = true
	} else if in.recorded[headline] {
		return
	}
	if in.isRepeat(string(run.Encode(&r.Run))) {
		return
	}
	in.join(r)
	in.spans = append(in.spans, r.spans...)
	if !slices.Contains(in.used, in.format) {
		in.used = append(in.used, in.format)
	}
	if in.results += len(r.Results); len(in.drafts) > MaxRuns || in.results > maxResults {
		in.limit = fmt.Errorf("the file holds more than the limit of %d runs or %d results; split it", MaxRuns, maxResults)
	}
}

func headline(r *row) string {
	first := &r.Results[0]
	return fmt.Sprintf("%s %v %v %.2f %.2f %.2f", r.Evidence.Tool, first.PromptTokens, first.OutputTokens, first.PrefillTPS, first.AggregateTPS, first.TTFTMs+statedDecode(first))
}

func statedDecode(r *run.Result) float64 {
	if r.IsDerived(run.Decode) {
		return 0
	}
	return r.DecodeTPS
}

func (in *reading) join(r row) {
	settings := r.Run
	settings.Results = nil
	if r.Evidence.Kind == run.Measured {
		settings.Date = "" // a sweep may run past midnight
	}
	key := fmt.Sprint(r.table, string(tomlfile.Encode(&settings)))
	if draft := in.open[key]; r.table != 0 && draft != nil && takes(&draft.Run, r.Results) {
		draft.Run.Results = append(draft.Run.Results, r.Results...)
		return
	}
	draft := &Draft{Run: r.Run, Suggestions: r.suggestions}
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

func (in *reading) warn(format string, args ...any) { in.note(&in.warnings, format, args) }

// fail records why a benchmark gives no run. The file is refused if none does.
func (in *reading) fail(format string, args ...any) { in.note(&in.failures, format, args) }

func (in *reading) note(list *[]string, format string, args []any) {
	if len(*list) >= maxWarnings || in.worded[format] >= maxWarnings {
		return
	}
	in.worded[format]++
	if text := fmt.Sprintf(format, args...); !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// lineAt is a place in the text. It prints as its line number, which is only
// counted if a message is worded.
type lineAt struct {
	text string
	at   int
}

func (l lineAt) String() string {
	return fmt.Sprint("line ", 1+strings.Count(l.text[:min(l.at, len(l.text))], "\n"))
}

func (in *reading) line(at int) lineAt { return lineAt{in.text, at} }

// cutOff says that the output stops inside something.
func (in *reading) cutOff(at int, what string) {
	in.warn("%v: the output is cut off (truncated) in %s; only what is complete was read", in.line(at), what)
}

var errorLine = regexp.MustCompile(`(?im)(\w*error\b"?:|\w*exception:|out of memory|failed to (load|allocate|create)|segmentation fault).*$`)

func (in *reading) refusal() error {
	const tail = 256 << 10
	cause := ""
	if found := errorLine.FindAllString(in.text[max(0, len(in.text)-tail):], -1); len(found) > 0 {
		cause = fmt.Sprintf("%.300s", strings.Join(found[max(0, len(found)-2):], "; "))
	}
	switch reasons := strings.Join(slices.Concat(in.failures, in.warnings), "\n  "); {
	case reasons != "" && cause != "" && !strings.Contains(reasons, cause):
		return fmt.Errorf("%s\n  the output says: %s", reasons, cause)
	case reasons != "":
		return errors.New(reasons)
	case cause != "":
		return fmt.Errorf("no statistics were found, and the benchmark seems to have failed: %s\nThe formats are:\n%s", cause, Formats())
	case strings.TrimSpace(in.text) == "":
		return errors.New("the file is empty; some tools print their results to standard error, so try 2>&1")
	}
	return fmt.Errorf("not recognised as a benchmark's output. The formats are:\n%s", Formats())
}
