package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat/distuv"

	"speedsheet/internal/bench/timing"
)

// maxTimeouts in a row end a stream, since each takes so long.
const maxTimeouts = 3

func requestsOf(plan timing.Plan) int { return plan.Concurrency * plan.Repetitions }

// load sends a plan's measured requests. Its error counts the failures by kind.
func (s *session) load(ctx context.Context, plan timing.Plan, nextPrompt func() string, end time.Time) (timing.Workload, error) {
	var (
		mu       sync.Mutex
		w        = timing.Workload{Plan: plan}
		failures = map[timing.Fault][]*Failure{}
	)
	send := func() timing.Fault {
		mu.Lock()
		prompt := nextPrompt()
		mu.Unlock()
		request, failure := s.server.complete(ctx, s.completion(plan, prompt, plan.OutputTokens), s.start)
		mu.Lock()
		defer mu.Unlock()
		w.Requests = append(w.Requests, request)
		if failure != nil {
			failures[failure.Fault] = append(failures[failure.Fault], failure)
		}
		s.progress(s.finished+len(w.Requests)/plan.Concurrency, s.planned)
		return request.Error
	}

	strain := watchStrain()
	if plan.RequestRate > 0 {
		openLoop(ctx, arrivals(plan, s.record.Seed), send)
	} else {
		closedLoop(ctx, plan, end, send)
	}
	if !end.IsZero() {
		w.Repetitions = max(1, len(w.Requests)/plan.Concurrency)
	}
	w.ClientLag, w.ClientBusy = strain()
	slices.SortFunc(w.Requests, func(a, b timing.Request) int { return cmp.Compare(a.Sent, b.Sent) })

	var errs []error
	for _, fault := range slices.Sorted(maps.Keys(failures)) {
		errs = append(errs, fmt.Errorf("%d of %d requests failed: %w", len(failures[fault]), len(w.Requests), failures[fault][0]))
	}
	return w, errors.Join(errs...)
}

// closedLoop keeps each stream's next request waiting on its last. Given an
// end, a stream sends no further request that would finish after it.
func closedLoop(ctx context.Context, plan timing.Plan, end time.Time, send func() timing.Fault) {
	var streams sync.WaitGroup
	for range plan.Concurrency {
		streams.Go(func() {
			for sent, timeouts := 0, 0; sent < plan.Repetitions && timeouts < maxTimeouts && ctx.Err() == nil; sent++ {
				began := time.Now()
				if timeouts++; send() != timing.TimedOut {
					timeouts = 0
				}
				if !end.IsZero() && time.Since(began) > time.Until(end) {
					return
				}
			}
		})
	}
	streams.Wait()
}

// openLoop sends on schedule, however far behind the server falls.
func openLoop(ctx context.Context, schedule []time.Duration, send func() timing.Fault) {
	var requests errgroup.Group
	requests.SetLimit(timing.MaxConcurrency)
	start := time.Now()
	for _, at := range schedule {
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(start.Add(at))):
			requests.Go(func() error { send(); return nil })
		}
	}
	_ = requests.Wait() // failures are in the record
}

// arrivals draws gamma-distributed gaps, and scales them so that even a short
// run offers exactly the stated rate.
func arrivals(plan timing.Plan, seed int) []time.Duration {
	gamma := distuv.Gamma{Alpha: plan.Burstiness, Beta: 1, Src: rand.NewPCG(uint64(seed), 1)}
	sums := make([]float64, plan.Repetitions)
	for i := 1; i < len(sums); i++ {
		sums[i] = sums[i-1] + gamma.Rand() + 1e-12
	}
	last := len(sums) - 1
	schedule := make([]time.Duration, len(sums))
	for i := 1; i <= last; i++ {
		schedule[i] = time.Duration(sums[i] / sums[last] * float64(last) / plan.RequestRate * float64(time.Second))
	}
	return schedule
}
