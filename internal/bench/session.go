package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/private"
)

// saturationGain is what more streams must add to the aggregate speed for a
// sweep to go on.
const saturationGain = 1.10

// Options say what to measure.
type Options struct {
	Suite    Suite
	Seed     int
	Repeated bool // one prompt a workload, to time the prompt cache
	// HeedEOS lets the model end its reply, for servers that miscount past that end.
	HeedEOS bool
	// Loaded may stop the session, once the facts hold what only a loaded model tells.
	Loaded  func() error
	Version string
	Now     func() time.Time // dates the record; durations use the monotonic clock
	// Notify gets what the user should know at once. Progress gets, from
	// any goroutine, the rounds finished and planned: in a round, each stream
	// sends one request.
	Notify   func(format string, args ...any)
	Progress func(done, total int)
}

// ErrIncomplete comes with a record that lacks a workload that was asked for.
var ErrIncomplete = errors.New("some workloads gave no result")

type session struct {
	server *Server
	record *timing.Record
	author *author
	start  time.Time
	notify func(format string, args ...any)

	first size    // of the cold request
	slope float64 // tokens a word
	sized map[int]func() string

	wholeWarmups bool      // the server refuses short replies
	pace         pace      // of the last warm-up request
	deadline     time.Time // zero for a suite with no budget

	finished, planned int // rounds
	progress          func(done, total int)
}

// Measure runs a suite. The record is nil if no workload gave a result.
// Otherwise it holds those that finished, even when there is also an error:
// ErrIncomplete, or the context's.
func Measure(ctx context.Context, server *Server, facts *Facts, o Options) (*timing.Record, error) {
	s := &session{
		server: server, author: newAuthor(o.Seed), start: time.Now(), notify: o.Notify, progress: o.Progress, sized: map[int]func() string{},
		record: &timing.Record{
			Format: timing.Format, ToolVersion: o.Version, Started: o.Now().UTC().Truncate(time.Second), Suite: o.Suite.Name,
			Model: server.ModelName(), Prompts: promptVersion, Seed: o.Seed, Repeated: o.Repeated,
			Options: append(slices.Clone(facts.options), optionIgnoreEOS, optionUsage, optionTemperature, optionMaxTokens),
		},
	}
	if o.HeedEOS {
		s.record.Options = slices.DeleteFunc(s.record.Options, func(option string) bool { return option == optionIgnoreEOS })
	}
	if err := s.coldStart(ctx, o.Suite.Plans[0]); err != nil {
		return nil, facts.withModels(err)
	}
	facts.afterLoading(ctx)
	if err := o.Loaded(); err != nil {
		return nil, err
	}
	s.record.Detected = maps.Clone(facts.Fields)

	err := s.runSuite(ctx, o.Suite, int(amount(facts.Fields["model.context_limit"])))
	provider, mixed := server.servedBy.only()
	if mixed != nil {
		return nil, mixed
	}
	if provider != "" { // As the backend, it keeps this run apart from other providers' runs.
		s.record.Detected["runtime.backend"] = private.Text(provider)
	}
	s.record.Interrupted = ctx.Err() != nil
	r := s.record.Run()
	if len(r.Results) == 0 {
		return nil, err
	}
	if r.Runtime.DraftAcceptance > 0 && !r.Runtime.Speculates() {
		// Speculative runs are kept apart, whether or not the method is known.
		s.record.Detected["runtime.speculative"] = unnamedSpeculation
	}
	s.advise(facts)
	if err != nil && ctx.Err() == nil {
		s.notify("%v", err)
		err = ErrIncomplete
	}
	return s.record, err
}

func (s *session) runSuite(ctx context.Context, suite Suite, contextLimit int) (err error) {
	if suite.Budget > 0 {
		if suite, err = s.withinBudget(ctx, suite); err != nil {
			return err
		}
	}
	for _, plan := range suite.Plans {
		s.planned += plan.Repetitions
	}
	var failures []error
	best, saturated := 0.0, false
	for i, plan := range suite.Plans {
		if suite.adapts() && saturated && plan.Concurrency > 1 || s.skipsForTime(suite, plan) {
			s.planned -= plan.Repetitions
			continue
		}
		w, err := s.runPlan(ctx, plan, suite.Plans[i+1:], contextLimit)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, mixed := s.server.servedBy.only(); mixed != nil {
			return mixed
		}
		s.finished += plan.Repetitions
		if isTooLong(err) && suite.adapts() && len(w.Requests) == 0 {
			s.notify("Skipping %s: it does not fit the server's context.", plan)
			continue
		}
		s.record.Workloads = append(s.record.Workloads, w)
		results := s.record.Results(&w)
		if len(results) == 0 {
			failures = append(failures, fmt.Errorf("%s: %w", plan, orDropped(err)))
			saturated = saturated || plan.Concurrency > 1
			continue
		}
		if err != nil {
			s.notify("%s: %v", plan, err)
		}
		if suite.adapts() && (plan.Name == sweepName || plan.Name == chatName) {
			saturated = plan.Concurrency > 1 && (err != nil || results[0].AggregateTPS < best*saturationGain)
			best = max(best, results[0].AggregateTPS)
			if saturated && plan != suite.Plans[len(suite.Plans)-1] {
				s.notify("The sweep stops at %d streams: the server is past saturation.", plan.Concurrency)
			}
		}
	}
	if len(s.record.Workloads) == 0 {
		return errors.New("no workload of the suite fits the server's context; give --prompt-tokens and --output-tokens")
	}
	return errors.Join(failures...)
}

func isTooLong(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Fault == timing.TooLong
}

// advise names what the server kept to itself, and the way to learn it.
func (s *session) advise(facts *Facts) {
	uncounted, chunks, tokens := false, 0, 0
	for _, w := range s.record.Workloads {
		for _, r := range w.Requests {
			uncounted = uncounted || r.Succeeded() && r.CachedTokens == nil && (w.ContextDepth > 0 || s.record.Repeated)
			if w.Concurrency == 1 && w.RequestRate == 0 && !r.Miscounted {
				chunks, tokens = chunks+len(r.Gaps), tokens+max(len(r.Gaps), sum(r.Tokens))
			}
		}
	}
	if uncounted && facts.cacheReportFlag != "" {
		s.notify("warning: %s does not report cached tokens, which prefill at a depth needs; start it with %s.", facts.Fields["runtime.name"], facts.cacheReportFlag)
	}
	if 2*tokens > 3*chunks && s.record.Detected["runtime.speculative"] == "" {
		s.notify("warning: the server sends several tokens a chunk; if it speculates, say so with --set runtime.speculative=METHOD.")
	}
}

// orDropped explains a workload with no result although no request failed.
func orDropped(err error) error {
	if err == nil {
		return errors.New("the server counted fewer tokens than the context alone; lower --context-depth")
	}
	return err
}

// runPlan returns a workload, and why any of its requests failed.
func (s *session) runPlan(ctx context.Context, plan timing.Plan, later []timing.Plan, contextLimit int) (timing.Workload, error) {
	// Some servers cut a long prompt short and say nothing.
	if need := plan.ContextDepth + plan.PromptTokens + plan.OutputTokens; contextLimit > 0 && need > contextLimit {
		failure := s.server.tooLong("")
		failure.cause += fmt.Sprintf(": with its reply it needs %d tokens, and the limit is %d", need, contextLimit)
		return timing.Workload{Plan: plan}, failure
	}
	s.progress(s.finished, s.planned)
	next, err := s.prepare(ctx, plan)
	if err != nil {
		return timing.Workload{Plan: plan}, err
	}
	return s.load(ctx, plan, next, s.shareOfBudget(later))
}

func (s *session) completion(plan timing.Plan, prompt string, maxTokens int) completion {
	options := s.record.Options
	if plan.ContextDepth > 0 || s.record.Repeated {
		options = slices.DeleteFunc(slices.Clone(options), func(option string) bool { return option == optionNoCache })
	}
	return completion{prompt: prompt, maxTokens: maxTokens, options: options}
}
