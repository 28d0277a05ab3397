package run

import (
	"slices"
	"strings"

	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

// Parse reads a run file and reports every problem in it. The run is nil when
// the file is not TOML or is of a later format.
func Parse(data []byte) (*Run, []problem.Problem) {
	r := &Run{}
	lines, problems := tomlfile.Decode(data, r)
	switch {
	case tomlfile.Unreadable(problems):
		return nil, problems
	case r.Format > Format:
		return nil, lines.Place([]problem.Problem{problem.Errorf("format.version", "format",
			"the file has format %d, and this program reads formats up to %d", r.Format, Format).Hintf("upgrade speedsheet")})
	case len(r.Results) > MaxResults:
		return nil, lines.Place([]problem.Problem{problem.Errorf("limit.count", "result",
			"the run holds more than %d results, which is the limit", MaxResults).Hintf("split it into several runs")})
	}
	r.normalize()
	unread := unreadFields(problems)
	for _, p := range r.breaches() {
		// A value that could not be read is not also missing.
		table, _, _ := strings.Cut(p.Field, ".")
		if !unread[p.Field] && !unread[table] && (p.Rule != ruleNoMetric || !unread[p.Field+anyMetric]) {
			problems = append(problems, p)
		}
	}
	return r, tomlfile.Sorted(lines.Place(problems))
}

const anyMetric = ".*"

// unreadFields returns the fields whose values were refused. A result's metrics
// are also listed together, under anyMetric.
func unreadFields(problems []problem.Problem) map[string]bool {
	unread := map[string]bool{}
	for _, p := range problems {
		if p.Rule == "key.unknown" {
			continue
		}
		unread[p.Field] = true
		if table, key, _ := strings.Cut(p.Field, "."); isMetricKey(key) {
			unread[table+anyMetric] = true
		}
	}
	return unread
}

// Encode writes a run file.
func Encode(r *Run) []byte { return tomlfile.Encode(r) }

// MarshalJSON gives the run under its TOML names.
func (r Run) MarshalJSON() ([]byte, error) { return tomlfile.AppendJSON(nil, &r), nil }

// MarshalJSON gives the result under its TOML names.
func (r Result) MarshalJSON() ([]byte, error) { return tomlfile.AppendJSON(nil, &r), nil }

// Stated lists the run's stated fields, apart from its results.
func (r *Run) Stated() []tomlfile.Field { return tomlfile.Stated(r) }

// Set reads text as the value of a dotted key; result.KEY sets it in every result.
func (r *Run) Set(key, text string) error {
	if p := tomlfile.Set(r, key, text); p != nil {
		return &SetError{*p}
	}
	return nil
}

// SetError says why a key could not be set.
type SetError struct{ problem.Problem }

func (e *SetError) Error() string { return problem.Plain(e.Field + ": " + e.Message + "; " + e.Hint) }

// keptAsWritten are the required fields, whose placeholders are reported, and free text.
var keptAsWritten = strings.Fields(`signer date notes model.name model.quantization hardware.device runtime.name method.suite
	evidence.kind evidence.tool evidence.file evidence.sha256 evidence.publisher evidence.source evidence.extraction evidence.licence`)

var optionalFields = FieldsWhere(func(f *Field) bool { return !f.OfResult && !slices.Contains(keptAsWritten, f.Key) })

// normalize gives each closed set of values its one spelling, and reads a
// placeholder as not stated.
func (r *Run) normalize() {
	for _, f := range optionalFields {
		f.clearPlaceholder(r)
	}
	for _, text := range []*string{&r.Signer, &r.Reproduces, &r.Method.Clock, &r.Method.PromptCache, &r.Evidence.Kind, &r.Evidence.SHA256} {
		*text = strings.ToLower(*text)
	}
	r.Hardware.Count = max(r.Hardware.Count, 1)
	for i := range r.Results {
		result := &r.Results[i]
		result.Statistic, _ = CanonicalStatistic(result.Statistic)
		for j, key := range result.Derived {
			result.Derived[j] = strings.ToLower(key)
		}
	}
}
