package importer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/problem"
	"speedsheet/internal/run"
)

// Where a reader has been mended, what an earlier release accepted still verifies.
// A run does not say which rules it follows, so it can't choose them: it is read by
// today's, then by the earlier ones, and is doubted wherever it repeats their mistake.

// rules is a version of the readers. Each field is a mistake that one version made, so today's is the zero value.
type rules struct {
	skipsServerSettings  bool // it passed over a server's command, its start-up lines and ollama ps, and took any look-alike table for llama-bench's
	lacksLaterFormats    bool // it had no reader after vLLM's in the list of formats
	skipsProgramLog      bool // it passed over the command and the log around llama.cpp's results
	keepsDefaultSettings bool // it took a default in llama-bench's newer columns for a setting
	closesTableEarly     bool // it ended a table at a divider of another width, or at a caption
	keepsCachedPrefill   bool // it took Ollama's rate on a cached prompt for a prefill speed
	ignoresMLXBatch      bool // it took the total of an mlx-lm batch for one user's decode
	knowsOneArgumentLine bool // it found a serving benchmark's arguments only as "Namespace("
	dropsFailedRequests  bool // it did not count the requests that failed
	mislabelsDecodeTotal bool // it took a total without the first-token waits for the aggregate
}

var (
	todaysRules = rules{}
	secondRules = rules{skipsServerSettings: true}
	firstRules  = rules{
		skipsServerSettings: true,
		lacksLaterFormats:   true, skipsProgramLog: true, keepsDefaultSettings: true, closesTableEarly: true, keepsCachedPrefill: true,
		ignoresMLXBatch: true, knowsOneArgumentLine: true, dropsFailedRequests: true, mislabelsDecodeTotal: true,
	}
)

// RuleMisread marks a run that states what its evidence, rightly read, speaks against.
const RuleMisread = "evidence.misread"

// doubt is a mistake that a run may have taken from an earlier reading.
type doubt struct {
	field, reason string
	// repeatedBy reports whether a result of the run has the mistake.
	repeatedBy func(*run.Run, *run.Result) bool
}

// doubtFact doubts every result of a run that states the wrong value, which is "" for silence.
func (r *row) doubtFact(key, wrong, reason string) {
	field := run.FieldOf(key)
	r.doubtResults(key, reason, func(stated *run.Run, _ *run.Result) bool { return strings.EqualFold(field.Text(stated), wrong) })
}

func (r *row) doubtResults(field, reason string, repeatedBy func(*run.Run, *run.Result) bool) {
	r.doubts = append(slices.Clip(r.doubts), doubt{field, reason, repeatedBy})
}

// misreadings returns a warning for each mistake that the run repeats, and which
// of its results have one; that is nil if none has.
func misreadings(r *run.Run, doubts []doubt) (warnings []problem.Problem, wrong []bool) {
	for _, d := range doubts {
		for i := range r.Results {
			if !d.repeatedBy(r, &r.Results[i]) {
				continue
			}
			if wrong == nil {
				wrong = make([]bool, len(r.Results))
			}
			wrong[i] = true
			field := d.field
			if key, ofResult := strings.CutPrefix(field, "result."); ofResult {
				field = run.ResultField(i, key)
			}
			warning := problem.Warningf(RuleMisread, field, "%s", d.reason).Hintf("import the tool's whole output again, and supersede this run")
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings, wrong
}

// decodeTotal is the metric of a total that leaves out the first-token waits.
func (in *reading) decodeTotal() run.Metric {
	if in.rules.mislabelsDecodeTotal {
		return run.Aggregate
	}
	return run.DecodeAggregate
}

// Relabelled returns a copy of a run whose decode-only total stands where the first
// release put it, in aggregate_tps, with that moved to decode_aggregate_tps. For any
// other run it returns nil. It needs no evidence, which a reported run lacks.
func Relabelled(r *run.Run) *run.Run {
	if r.Evidence.Kind == run.Cited {
		return nil
	}
	return withTotalsMoved(r, func(result *run.Result) bool {
		isNear := func(total float64) bool { return math.Abs(total-result.AggregateTPS) <= total/1000 }
		isSumOfDecodes := isNear(result.DecodeTPS*float64(result.Concurrency)) || isNear(result.DecodeTPS) || result.DecodeTPS == 0
		return !result.IsDerived(run.Aggregate) && (isSumOfDecodes || strings.EqualFold(r.Evidence.Tool, llamaBenchyFormat.name))
	})
}

func withTotalsMoved(r *run.Run, isDecodeOnly func(*run.Result) bool) (moved *run.Run) {
	if !slices.Contains([]string{batchedBenchFormat.name, llamaBenchyFormat.name, mlxFormat.name}, strings.ToLower(r.Evidence.Tool)) {
		return nil
	}
	for i := range r.Results {
		if result := &r.Results[i]; result.AggregateTPS == 0 || result.DecodeAggregateTPS > 0 || !isDecodeOnly(result) {
			continue
		}
		if moved == nil {
			moved = new(*r)
			moved.Results = slices.Clone(r.Results)
		}
		result := &moved.Results[i]
		result.DecodeAggregateTPS, result.DecodeAggregateStddev = result.AggregateTPS, cmp.Or(result.AggregateStddev, result.DecodeAggregateStddev)
		result.AggregateTPS, result.AggregateStddev = 0, nil
	}
	return moved
}
