package bench

import (
	"context"
	"slices"
	"time"

	"speedsheet/internal/bench/timing"
)

// pace is how long a server takes for a token of a prompt, and of a reply.
type pace struct{ prompt, output time.Duration }

func paceOf(r timing.Request) (p pace) {
	if len(r.Gaps) == 0 {
		return p
	}
	first := time.Duration(r.Gaps[0]) * time.Microsecond
	rest := time.Duration(r.Ended)*time.Microsecond - first
	return pace{first / time.Duration(max(r.PromptTokens, 1)), rest / time.Duration(max(r.OutputTokens-1, 1))}
}

// needs is the time for a plan's warm-up and one round, if streams don't overlap.
func (s *session) needs(plan timing.Plan) time.Duration {
	prefill := time.Duration(plan.PromptTokens) * s.pace.prompt
	total := time.Duration(plan.Concurrency) * (prefill + time.Duration(plan.OutputTokens)*s.pace.output)
	if s.sized[plan.PromptTokens] == nil {
		total += 2 * (prefill + warmupTokens*s.pace.output)
	}
	return total
}

// withinBudget starts a suite's clock, and halves the lengths of its first
// workload until a slow server can finish it.
func (s *session) withinBudget(ctx context.Context, suite Suite) (Suite, error) {
	const shortestPrompt = 64
	s.deadline = time.Now().Add(suite.Budget)
	first := suite.Plans[0]
	if s.needs(first) > suite.Budget/2 { // the cold request may have waited for the model to load
		p := s.author.passage()
		if _, err := s.warmUp(ctx, first, func() string { return s.author.prompt(p, firstPromptWords) }); err != nil {
			return suite, err
		}
	}
	for first.PromptTokens > shortestPrompt && s.needs(first) > time.Until(s.deadline) {
		first.PromptTokens, first.OutputTokens = first.PromptTokens/2, first.OutputTokens/2
	}
	if first != suite.Plans[0] {
		s.notify("This server is slow, so the workload is shortened to %s. --quick measures the usual one.", first)
		suite.Plans = []timing.Plan{first}
	}
	return suite, nil
}

// skipsForTime reports whether a plan would overrun the budget, and says so. The first always runs.
func (s *session) skipsForTime(suite Suite, plan timing.Plan) bool {
	skips := suite.Budget > 0 && len(s.record.Workloads) > 0 && s.needs(plan) > time.Until(s.deadline)+suite.Budget/10
	if skips {
		s.notify("Skipping %s: it would take too long.", plan)
	}
	return skips
}

// shareOfBudget returns when a plan's streams send their last request: early
// enough to leave a round for each later plan that can have one. It is zero without a budget.
func (s *session) shareOfBudget(later []timing.Plan) time.Time {
	end := s.deadline
	for _, plan := range slices.Backward(later) {
		if need := s.needs(plan); !end.IsZero() && need < time.Until(end)/2 {
			end = end.Add(-need)
		}
	}
	return end
}
