package timing

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// Past either of these the client may be the limit, not the server.
const (
	clientLagLimit  = 10_000 // microseconds
	clientBusyLimit = 70     // percent
)

// Run returns everything that the record says, as a draft with no signer.
func (rec *Record) Run() *run.Run {
	r := Facts(rec.Detected)
	r.Date = tomlfile.DateOf(rec.Started.UTC())
	r.Evidence = run.Evidence{Kind: run.Measured, Tool: Tool, ToolVersion: rec.ToolVersion}
	r.Method = rec.method(r.Method.Detected)
	r.Runtime.DraftAcceptance = rec.draftAcceptance()
	if first := slices.IndexFunc(rec.Warmup, func(r Request) bool { return r.Error != Rejected }); first >= 0 && rec.Warmup[first].Succeeded() {
		r.ColdStart.TTFTMs = round(milliseconds(rec.Warmup[first].Gaps[0]))
	}
	var notes []string
	for i := range rec.Workloads {
		w := &rec.Workloads[i]
		results := rec.Results(w)
		if len(w.Requests) == 0 {
			notes = append(notes, fmt.Sprintf("No result for %s: its warm-up failed.", w.Plan))
		} else if len(results) == 0 {
			notes = append(notes, fmt.Sprintf("No result for %s: %d of %d requests succeeded.", w.Plan, len(w.successes()), len(w.Requests)))
		}
		r.Results = append(r.Results, results...)
	}
	if rec.Interrupted {
		notes = append(notes, "Interrupted: it holds the workloads that had finished.")
	}
	r.Notes = strings.Join(notes, " ")
	return r
}

// Warnings returns the notes of a run made by Run, each with its workload.
func Warnings(r *run.Run) []string {
	var warnings []string
	for _, result := range r.Results {
		if result.Note != "" {
			warnings = append(warnings, PlanOf(&result).String()+": "+result.Note)
		}
	}
	if r.Notes != "" {
		warnings = append(warnings, r.Notes)
	}
	return warnings
}

// Facts returns a draft that states the detected facts, and lists them as such.
func Facts(detected map[string]string) *run.Run {
	r := &run.Run{Format: run.Format}
	for _, key := range slices.Sorted(maps.Keys(detected)) {
		table, _, _ := strings.Cut(key, ".")
		// A fact that the format refuses is one that was not detected.
		if (table == "model" || table == "hardware" || table == "runtime") && r.Set(key, detected[key]) == nil {
			r.Method.Detected = append(r.Method.Detected, key)
		}
	}
	return r
}

func (rec *Record) method(detected []string) run.Method {
	m := run.Method{
		Clock: run.ClockClient, PromptCache: rec.promptCache(), Suite: rec.Suite, Seed: &rec.Seed, Detected: detected,
		PromptType: "generated natural text (" + rec.Prompts + ")", Sampling: "the server's defaults",
		Warmup: fmt.Sprintf("requests discarded: %d; the first is reported apart", len(rec.Warmup)),
		Load:   "closed loop", TokenCounts: "server",
	}
	if slices.Contains(rec.Options, "temperature") {
		m.Sampling = "temperature 0"
	}
	if slices.Contains(rec.Options, "ignore_eos") {
		m.Sampling += ", ignore_eos requested"
	}
	atRate := 0
	for i := range rec.Workloads {
		if rec.Workloads[i].RequestRate > 0 {
			atRate++
		}
		if slices.ContainsFunc(rec.Workloads[i].successes(), isEstimated) {
			m.TokenCounts = "estimated by the client"
		}
	}
	if atRate == len(rec.Workloads) {
		m.Load = "open loop at a request rate"
	} else if atRate > 0 {
		m.Load = "closed loop, or open where a request rate is stated"
	}
	return m
}

func isEstimated(r *Request) bool { return r.PromptEstimated || r.OutputEstimated }

func isMiscounted(r *Request) bool { return r.Miscounted }

func countOf(requests []*Request, applies func(*Request) bool) (n int) {
	for _, r := range requests {
		if applies(r) {
			n++
		}
	}
	return n
}

func (rec *Record) draftAcceptance() float64 {
	drafted, accepted := 0, 0
	for i := range rec.Workloads {
		for _, r := range rec.Workloads[i].successes() {
			if r.Engine != nil {
				drafted, accepted = drafted+r.Engine.Drafted, accepted+r.Engine.DraftAccepted
			}
		}
	}
	return numfmt.Round(float64(accepted)/float64(max(drafted, 1)), 3)
}

// note words what a reader of the workload's figures must know.
func (rec *Record) note(w *Workload, good, kept []*Request, t *tally) string {
	var notes []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	short, prompt := 0, 0
	for _, r := range kept {
		prompt += r.PromptTokens
		if r.OutputTokens < w.OutputTokens-w.OutputTokens/10 {
			short++
		}
	}
	asked := w.PromptTokens + w.ContextDepth
	off := prompt/len(kept) - asked
	warm := rec.isWarm(w, kept[0])
	add(len(good) < len(w.Requests), "%d of %d requests failed and are in no figure.", len(w.Requests)-len(good), len(w.Requests))
	add(short > 0, "%d of %d replies stopped early, short of the %d tokens requested.", short, len(kept), w.OutputTokens)
	add(max(off, -off) > max(4, asked/10), "The server counted %d prompt tokens, not the %d requested.", asked+off, asked)
	add(slices.ContainsFunc(kept, isEstimated), "The server sent no usage, so token counts are estimated and may be low.")
	add(len(kept) < len(good), "%d of %d requests are set aside, so as not to mix cached and uncached prompts.", len(good)-len(kept), len(good))
	add(warm && !rec.Repeated, "The server says that its cache served part of each prompt.")
	add(!warm && rec.Repeated, "The server says that its cache did not serve the repeated prompt.")
	add(rec.Repeated && kept[0].CachedTokens == nil, "The server does not say whether its cache served the repeated prompt.")
	add(t.requests[run.E2E] < len(kept), "The server did not confirm that it held the context for %d of %d requests, whose first-token waits are left out.",
		len(kept)-t.requests[run.E2E], len(kept))
	hidden, miscounted := countOf(kept, func(r *Request) bool { return r.Hidden > 0 }), countOf(kept, isMiscounted)
	unsent := countOf(kept, func(r *Request) bool { return r.Unsent > r.OutputTokens/20 })
	add(hidden > 0, "%d of %d replies began with hidden reasoning, which gives no first-token wait or prefill speed.", hidden, len(kept))
	add(unsent > 0, "In %d of %d replies the server counted tokens that it never streamed, which are in no figure; --no-ignore-eos may avoid them.", unsent, len(kept))
	add(miscounted > 0, "In %d of %d replies the server's token count does not match the streamed text, so their speeds are left out; --no-ignore-eos may help.",
		miscounted, len(kept))
	add(t.requests[run.Decode]+miscounted < len(kept) && w.OutputTokens > 1, "%d of %d replies arrived all at once, which gives no decode speed.",
		len(kept)-t.requests[run.Decode]-miscounted, len(kept))
	add(w.ClientLag > clientLagLimit || w.ClientBusy > clientBusyLimit,
		"The client may be the limit: it used %d%% of its cores, and its timers ran %d ms late.", w.ClientBusy, w.ClientLag/1000)
	return strings.Join(notes, " ")
}

// PlanOf returns the plan that asks for a result's workload again.
func PlanOf(r *run.Result) Plan {
	plan := Plan{
		Name: r.Workload, PromptTokens: r.RequestedPromptTokens, ContextDepth: r.ContextDepth, Concurrency: r.Concurrency,
		OutputTokens: cmp.Or(r.RequestedOutputTokens, int(math.Round(r.OutputTokens))),
	}
	if math.Abs(r.PromptTokens-float64(plan.PromptTokens)) > r.PromptTokens/50 {
		plan.PromptTokens = int(math.Round(r.PromptTokens)) // the figures describe the prompt that the server saw
	}
	if r.RequestRate > 0 {
		plan.Concurrency, plan.RequestRate, plan.Burstiness = 1, r.RequestRate, cmp.Or(r.Burstiness, 1)
	}
	sent := r.Samples + *cmp.Or(r.Failed, new(0))
	plan.Repetitions = (sent + plan.Concurrency - 1) / plan.Concurrency
	return plan
}

// String names a plan for messages.
func (p Plan) String() string {
	text := fmt.Sprintf("%d in, %d out", p.PromptTokens, p.OutputTokens)
	if p.ContextDepth > 0 {
		text += fmt.Sprintf(", depth %d", p.ContextDepth)
	}
	if p.RequestRate > 0 {
		return text + ", " + numfmt.Exact(p.RequestRate) + " requests/s"
	}
	if p.Concurrency > 1 {
		text += fmt.Sprintf(", %d streams", p.Concurrency)
	}
	return text
}
