package bench

import (
	"cmp"
	"fmt"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/run"
)

// Suite is a list of workloads. A named one never changes: a change is a new name.
type Suite struct {
	Name  string
	Plans []timing.Plan
	// Budget, if any, is about how long the suite may take once the model is loaded.
	Budget time.Duration
}

// adapts reports whether the suite skips what does not fit the server's
// context, and ends its sweep past saturation.
func (s Suite) adapts() bool { return s.Name != "" }

const (
	chatName  = "chat"
	sweepName = "concurrency"
)

// Chat is the standard suite's first workload, and the default of each flag.
var Chat = timing.Plan{Name: chatName, PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Repetitions: 5}

// Standard returns the default suite.
func Standard() Suite {
	plans := []timing.Plan{
		{Name: chatName, PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Repetitions: 10},
		{Name: "long prompt", PromptTokens: 3072, OutputTokens: 128, Concurrency: 1, Repetitions: 3},
	}
	for _, depth := range []int{2048, 8192, 32768} {
		plans = append(plans, timing.Plan{Name: "depth", PromptTokens: 512, OutputTokens: 128, ContextDepth: depth, Concurrency: 1, Repetitions: 3})
	}
	for streams := 2; streams <= 256; streams *= 2 {
		plans = append(plans, timing.Plan{Name: sweepName, PromptTokens: 512, OutputTokens: 128, Concurrency: streams, Repetitions: 3})
	}
	return Suite{Name: "standard-1", Plans: plans}
}

// Short returns the suite that takes about a minute on any machine. Its
// repetitions are upper limits.
func Short() Suite {
	return Suite{Name: "short-1", Budget: time.Minute, Plans: []timing.Plan{
		{Name: chatName, PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Repetitions: 20},
		{Name: "long prompt", PromptTokens: 3072, OutputTokens: 128, Concurrency: 1, Repetitions: 2},
		{Name: sweepName, PromptTokens: 512, OutputTokens: 128, Concurrency: 4, Repetitions: 1},
	}}
}

// Quick returns the smallest suite of a fixed size.
func Quick() Suite {
	return Suite{Name: "quick-1", Plans: []timing.Plan{
		{Name: chatName, PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Repetitions: 3},
		{Name: sweepName, PromptTokens: 512, OutputTokens: 128, Concurrency: 4, Repetitions: 1},
	}}
}

// Check refuses a suite whose evidence could not be kept, before it is measured.
func (s Suite) Check(maxEvidenceBytes int) error {
	const bytesPerToken, bytesPerRequest = 7, 250
	requests, size := 0.0, 0.0
	for _, plan := range s.Plans {
		if err := plan.Check(); err != nil {
			return err
		}
		requests += float64(requestsOf(plan))
		size += float64(requestsOf(plan)) * float64(bytesPerRequest+bytesPerToken*plan.OutputTokens)
	}
	switch {
	case len(s.Plans) > timing.MaxWorkloads:
		return fmt.Errorf("%d workloads are above the limit of %d for one run; measure them in parts", len(s.Plans), timing.MaxWorkloads)
	case requests > timing.MaxRequests || size > float64(maxEvidenceBytes):
		return fmt.Errorf("the timings of %.0f requests would take about %.0f MiB, above the limit of %d MiB for evidence; lower --repetitions, or measure in parts",
			requests, size/(1<<20), maxEvidenceBytes>>20)
	}
	return nil
}

// Repeat returns the suite that sends a run's workloads again. It leaves out
// those that no chat request can be: the ones with no prompt or no output.
func Repeat(original *run.Run) Suite {
	var suite Suite
	for _, workload := range original.ByRequests() {
		r := &original.Results[workload[0]]
		if r.PromptTokens < 1 || r.OutputTokens < 1 {
			continue
		}
		plan := timing.PlanOf(r)
		plan.Repetitions = cmp.Or(plan.Repetitions, Chat.Repetitions)
		suite.Plans = append(suite.Plans, plan)
	}
	return suite
}
