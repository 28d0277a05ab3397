package importer

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"speedsheet/internal/files"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
)

const (
	ruleUnreadable = "evidence.unreadable"
	ruleMismatch   = "evidence.mismatch"
	maxMismatches  = 20 // reported for one run
	remedy         = "import the tool's output again, and leave its figures as they are"
)

// Evidence is a stored output, read once for all the runs that point to it.
// It is safe for concurrent use.
type Evidence struct {
	today         sources
	second, first func() sources // read when a run first needs them
}

// sources is the measured runs that one version of the rules finds in a file.
type sources struct {
	drafts []*Draft
	err    error
}

// ReadEvidence reads a stored output. If it can't, Recompute says why.
func ReadEvidence(data []byte) *Evidence {
	// In format 1, evidence that is not UTF-8 is Windows-1252 unless a mark says otherwise.
	if !utf8.Valid(data) {
		if text, _, err := files.Decode(data, charmap.Windows1252); err == nil {
			data = text
		}
	}
	later := func(v rules) func() sources { return sync.OnceValue(func() sources { return v.sources(data) }) }
	return &Evidence{todaysRules.sources(data), later(secondRules), later(firstRules)}
}

func (v rules) sources(data []byte) sources {
	in, err := v.read(data)
	if err != nil {
		return sources{err: err}
	}
	return sources{drafts: slices.DeleteFunc(in.drafts, func(d *Draft) bool { return !d.isMeasured() })}
}

// Finding is what evidence says of a stored run.
type Finding struct {
	Problems []problem.Problem
	// Misread marks the results that rest on a mistake in reading; nil if none does.
	Misread []bool
	// Corrected is the run with a decode-only total moved out of the aggregate, or nil.
	Corrected *run.Run
}

// Judge reports where a stored run says other than its evidence. Every figure must
// come from one run in the evidence, as today's rules or an earlier release's read it.
// The run may add the facts that the tool does not state and may leave figures out,
// but not what qualifies them.
func (e *Evidence) Judge(r *run.Run) (found Finding) {
	source, problems := e.today.find(r)
	if source != nil {
		found.Problems, found.Misread = misreadings(r, source.doubts)
		return found
	}
	if source, _ = e.second().find(r); source == nil {
		if source, _ = e.first().find(r); source == nil {
			return Finding{Problems: problems}
		}
		found.Corrected = withTotalsMoved(r, func(*run.Result) bool { return true })
	}
	doubts := slices.Clone(source.doubts)
	for _, d := range e.today.drafts { // today's rules may part the same rows otherwise
		if slices.ContainsFunc(r.Results, func(result run.Result) bool { return sharesRate(&result, d.Run.Results) }) {
			doubts = append(doubts, d.doubts...)
			for _, other := range settingDifferences(r, &d.Run) {
				doubts = append(doubts, doubt{other.key, "the command or the log shows " + other.found + ", which the run does not state", always})
			}
		}
	}
	found.Problems, found.Misread = misreadings(r, doubts)
	return found
}

func always(*run.Run, *run.Result) bool { return true }

func sharesRate(r *run.Result, candidates []run.Result) bool {
	return slices.ContainsFunc(candidates, func(c run.Result) bool {
		return r.PrefillTPS > 0 && r.PrefillTPS == c.PrefillTPS || r.DecodeTPS > 0 && r.DecodeTPS == c.DecodeTPS
	})
}

// Recompute is Judge for a run that is about to be written, which today's rules
// alone decide, and which is refused where a stored one would be flagged.
func (e *Evidence) Recompute(r *run.Run) []problem.Problem {
	source, problems := e.today.find(r)
	if source != nil {
		problems, _ = misreadings(r, source.doubts)
		for i := range problems {
			problems[i].Severity = problem.Error
		}
	}
	return problems
}

// find returns the run in the evidence that r agrees with, or else why there is none.
func (s sources) find(r *run.Run) (*Draft, []problem.Problem) {
	if s.err != nil {
		cause, _, _ := strings.Cut(s.err.Error(), "\n")
		cause = strings.TrimSuffix(cause, " The formats are:")
		return nil, []problem.Problem{problem.Errorf(ruleUnreadable, "evidence.file", "no figures can be read from the evidence: %s", cause).Hintf(remedy)}
	}
	if len(s.drafts) == 0 {
		return nil, []problem.Problem{problem.Errorf(ruleUnreadable, "evidence.file", "the evidence is not a tool's raw output").Hintf(`make the run's kind "reported"`)}
	}
	// The part only says where to look first: a later reader may find more runs in the file.
	named := s.drafts[max(0, slices.IndexFunc(s.drafts, func(d *Draft) bool { return d.Run.Evidence.Part == r.Evidence.Part }))]
	problems := differences(r, &named.Run)
	if len(problems) == 0 {
		return named, nil
	}
	for _, d := range s.drafts {
		if len(r.Results) > 0 && len(d.Run.Results) >= len(r.Results) && agreeing(&r.Results[0], d.Run.Results, nil) != nil && len(differences(r, &d.Run)) == 0 {
			return d, nil
		}
	}
	return nil, problems
}

// difference is a key's value in a run and in its evidence; "" is not stated.
type difference struct{ key, stated, found string }

func (d difference) problem(field string) problem.Problem {
	return problem.Errorf(ruleMismatch, field, "the run states %s, but its evidence gives %s", cmp.Or(d.stated, "none"), cmp.Or(d.found, "none")).Hintf(remedy)
}

func differences(r, source *run.Run) (problems []problem.Problem) {
	for _, d := range settingDifferences(r, source) {
		problems = append(problems, d.problem(d.key))
	}
	taken := map[*run.Result]bool{}
	for i := range r.Results {
		match := agreeing(&r.Results[i], source.Results, taken)
		if len(problems) >= maxMismatches {
			break
		} else if match == nil {
			match = closest(&r.Results[i], source.Results, taken)
		}
		if match == nil {
			return append(problems, problem.Errorf(ruleMismatch, run.ResultField(i, ""), "the evidence holds no further result").Hintf(remedy))
		}
		taken[match] = true
		for _, d := range resultDifferences(&r.Results[i], match) {
			problems = append(problems, d.problem(run.ResultField(i, d.key)))
		}
	}
	return problems
}

// agreeing compares the metrics first, which rules out nearly every candidate cheaply.
func agreeing(r *run.Result, candidates []run.Result, taken map[*run.Result]bool) *run.Result {
	for i := range candidates {
		candidate := &candidates[i]
		differs := func(m run.Metric) bool { return r.Value(m) > 0 && !isSame(r.Value(m), candidate.Value(m)) }
		if !slices.ContainsFunc(run.Metrics[:], differs) && !taken[candidate] && len(resultDifferences(r, candidate)) == 0 {
			return candidate
		}
	}
	return nil
}

// isSame allows for the last bits, and for no edit.
func isSame(stated, given float64) bool { return math.Abs(stated-given) <= 1e-12*given }

// closest finds the result that was edited, to say how.
func closest(r *run.Result, candidates []run.Result, taken map[*run.Result]bool) (best *run.Result) {
	fewest := math.MaxInt
	for i := 0; i < len(candidates) && fewest > 0; i++ {
		if candidate := &candidates[i]; !taken[candidate] {
			if n := len(resultDifferences(r, candidate)); n < fewest {
				best, fewest = candidate, n
			}
		}
	}
	return best
}

var evidenceFields = run.FieldsWhere(func(f *run.Field) bool { return f.InEvidence })

// settingDifferences keeps one row of a sweep from being signed as another.
// Names are left to the signer, since tools often print an alias.
func settingDifferences(r, source *run.Run) (found []difference) {
	for _, f := range evidenceFields {
		if stated, given := f.Text(r), f.Text(source); stated != "" && given != "" && !strings.EqualFold(stated, given) {
			found = append(found, difference{f.Key, stated, given})
		}
	}
	if source.Runtime.Speculates() && !r.Runtime.Speculates() { // it would be ranked among the runs without
		found = append(found, difference{"runtime.speculative", r.Runtime.Speculative, source.Runtime.Speculative})
	}
	return append(found, timingDifferences(r, source)...)
}

func resultDifferences(r, source *run.Result) (found []difference) {
	// compare takes negative values as not stated.
	compare := func(key string, stated, given float64, mayAdd, mayDrop bool) {
		if isSame(stated, given) || stated < 0 && (mayDrop || given < 0) || given < 0 && mayAdd {
			return
		}
		found = append(found, difference{key, statedText(stated), statedText(given)})
	}
	measurement := func(key string, stated, given float64) { compare(key, stated, given, false, true) }
	fact := func(key string, stated, given float64) { compare(key, stated, given, true, true) }
	qualifier := func(key string, stated, given float64) { compare(key, stated, given, true, false) }

	if r.Statistic != source.Statistic {
		found = append(found, difference{"statistic", r.Statistic, source.Statistic})
	}
	for _, m := range run.Metrics {
		measurement(m.Key(), positive(r.Value(m)), positive(source.Value(m)))
		measurement(stddevKeys[m], pointed(r.Stddev(m)), pointed(source.Stddev(m)))
		if r.Value(m) > 0 && source.IsDerived(m) && !r.IsDerived(m) {
			found = append(found, difference{"derived", "", m.Key()})
		}
	}
	measurement("first_answer_ms", positive(r.FirstAnswerMs), positive(source.FirstAnswerMs))
	measurement("requests_per_s", positive(r.RequestsPerS), positive(source.RequestsPerS))
	fact("prompt_tokens", r.PromptTokens, source.PromptTokens)
	fact("output_tokens", r.OutputTokens, source.OutputTokens)
	fact("context_depth", float64(r.ContextDepth), float64(source.ContextDepth))
	fact("concurrency", positive(r.Concurrency), positive(source.Concurrency))
	fact("samples", positive(r.Samples), positive(source.Samples))
	fact("window_s", positive(r.WindowS), positive(source.WindowS))
	fact("burstiness", positive(r.Burstiness), positive(source.Burstiness))
	fact("requested_prompt_tokens", positive(r.RequestedPromptTokens), positive(source.RequestedPromptTokens))
	fact("requested_output_tokens", positive(r.RequestedOutputTokens), positive(source.RequestedOutputTokens))
	qualifier("request_rate", positive(r.RequestRate), positive(source.RequestRate))
	qualifier("cached_tokens", pointed(r.CachedTokens), pointed(source.CachedTokens))
	qualifier("failed", pointed(r.Failed), pointed(source.Failed))
	qualifier("timed_out", pointed(r.TimedOut), pointed(source.TimedOut))
	return found
}

var stddevKeys = [...]string{"prefill_stddev", "decode_stddev", "aggregate_stddev", "ttft_stddev", "tpot_stddev", "itl_stddev", "e2e_stddev", "decode_aggregate_stddev"}

func positive[T int | float64](value T) float64 {
	if value <= 0 {
		return run.Unstated
	}
	return float64(value)
}

func pointed[T int | float64](value *T) float64 {
	if value == nil {
		return run.Unstated
	}
	return float64(*value)
}

func statedText(value float64) string {
	if value < 0 {
		return ""
	}
	return numfmt.Exact(value)
}

func numberText(value float64) string { return statedText(positive(value)) }
