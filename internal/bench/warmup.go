package bench

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"speedsheet/internal/bench/timing"
)

const (
	firstPromptWords = 48
	warmupTokens     = 16
	maxProbes        = 3
	// warmupTries is how many warm-up requests in a row may fail.
	warmupTries = 3
	// longestWait is the most that a Retry-After is obeyed for.
	longestWait = 2 * time.Minute
)

// size is a prompt's length in words, and in the server's tokens.
type size struct{ words, tokens int }

// warmUp sends a request that is in no result. It learns which optional fields
// the server refuses, and bears with a passing fault; each failure is recorded
// and told.
func (s *session) warmUp(ctx context.Context, plan timing.Plan, prompt func() string) (timing.Request, error) {
	for tries := 1; ; {
		limit := plan.OutputTokens
		if !s.wholeWarmups {
			limit = min(limit, warmupTokens)
		}
		request, failure := s.server.complete(ctx, s.completion(plan, prompt(), limit), s.start)
		if ctx.Err() != nil {
			return request, ctx.Err()
		}
		s.record.Warmup = append(s.record.Warmup, request)
		switch {
		case failure == nil, failure.Fault == timing.Empty && request.PromptTokens > 0:
			// A model that reasons unseen may show nothing in so few tokens.
			s.pace = paceOf(request)
			return request, nil
		case limit < plan.OutputTokens && (failure.Fault == timing.Empty || saysTooFewTokens.MatchString(failure.said)):
			s.lengthenWarmups(limit)
		case failure.Fault == timing.Rejected && s.first.words == 0 && s.dropOption(failure):
		case failure.Fault == timing.Rejected && limit < plan.OutputTokens:
			s.lengthenWarmups(limit)
		case !failure.mayPass() || tries >= warmupTries || failure.wait > longestWait:
			return request, failure
		case failure.Fault == timing.TimedOut && (tries > 1 || len(request.Gaps) == 0):
			return request, failure
		default:
			tries++
			s.notify("A warm-up request failed, and another is sent: %v", failure)
			select {
			case <-ctx.Done():
			case <-time.After(failure.wait):
			}
		}
	}
}

// lengthenWarmups serves the reasoning models that refuse a short reply.
func (s *session) lengthenWarmups(refused int) {
	s.wholeWarmups = true
	s.notify("The server gave no reply of %d tokens; the warm-up goes on with replies of full length.", refused)
}

// dropOption gives up the field that a refusal names, or else the one that the
// fewest servers know. It reports whether there was any left to give up.
func (s *session) dropOption(failure *Failure) bool {
	options := s.record.Options
	at := slices.IndexFunc(options, func(option string) bool { return strings.Contains(failure.said, option) })
	if at < 0 {
		at = slices.IndexFunc(options, func(option string) bool { return option != optionMaxTokens })
	}
	if at < 0 {
		return false
	}
	s.notify("The server rejected a warm-up request (HTTP %d); going on without the field %s.", failure.Status, options[at])
	s.record.Options = slices.Delete(options, at, at+1)
	return true
}

// coldStart sends the session's first request, which also shows how the server counts.
func (s *session) coldStart(ctx context.Context, plan timing.Plan) error {
	p := s.author.passage()
	words := min(firstPromptWords, plan.PromptTokens+plan.ContextDepth)
	request, err := s.warmUp(ctx, plan, func() string { return s.author.prompt(p, words) })
	if err != nil {
		return err
	}
	s.first = size{words, request.PromptTokens}
	// This lays the template's tokens on the words, so the next prompt errs short.
	s.slope = max(1, float64(request.PromptTokens)/float64(words))
	s.record.TemplateTokens = max(0, request.PromptTokens-words)
	return nil
}

// fit finds how many words the server counts as target tokens, starting from a
// known size. Its probes are the workload's warm-up.
func (s *session) fit(ctx context.Context, plan timing.Plan, target int, known size, write func(words int) string) (size, error) {
	aim := func() int { return max(1, known.words+int(math.Round(float64(target-known.tokens)/s.slope))) }
	for range maxProbes {
		words := aim()
		request, err := s.warmUp(ctx, plan, func() string { return write(words) })
		if err != nil {
			return size{}, err
		}
		got := size{words, request.PromptTokens}
		if moved := float64(got.words - known.words); math.Abs(moved) >= 8 {
			slope := float64(got.tokens-known.tokens) / moved
			if slope < 0.25 {
				return got, nil // the count does not follow the prompt; the result will say so
			}
			s.slope = slope
		}
		known = got
		if miss := math.Abs(float64(target - got.tokens)); miss <= max(2, float64(target)/50) || aim() == words {
			break
		}
	}
	return size{aim(), target}, nil
}

// prepare warms the server up for a plan, and returns the writer of its prompts.
func (s *session) prepare(ctx context.Context, plan timing.Plan) (func() string, error) {
	reusable := plan.ContextDepth == 0 && !s.record.Repeated
	if next, ok := s.sized[plan.PromptTokens]; ok && reusable {
		return next, nil
	}
	prefix, known := "", s.first
	if plan.ContextDepth > 0 {
		write := s.author.context()
		fitted, err := s.fit(ctx, plan, plan.ContextDepth, known, write)
		if err != nil {
			return nil, err
		}
		prefix, known = write(fitted.words)+"\n\n", size{0, fitted.tokens}
	}
	p := s.author.passage()
	write := func(words int) string { return prefix + s.author.prompt(p, words) }
	fitted, err := s.fit(ctx, plan, plan.ContextDepth+plan.PromptTokens, known, write)
	if err != nil {
		return nil, err
	}
	next := func() string { return write(fitted.words) }
	if reusable {
		s.sized[plan.PromptTokens] = next
	}
	if s.record.Repeated {
		only := next()
		next = func() string { return only }
		_, err = s.warmUp(ctx, plan, next)
	}
	return next, err
}
