package reproduction

import (
	"math"

	"speedsheet/internal/run"
)

// Lengths that differ by no more than this share, or this many tokens, are
// the same workload: no two tokenizers or chat templates count alike.
const (
	lengthShare  = 0.10
	lengthTokens = 4
)

// Workloads groups the indexes of a run's results by workload, in order.
func Workloads(r *run.Run) [][]int {
	type key struct {
		prompt, output, rate, burstiness float64
		depth, concurrency               int
	}
	var groups [][]int
	seen := map[key]int{}
	for i := range r.Results {
		result := &r.Results[i]
		k := key{result.PromptTokens, result.OutputTokens, result.RequestRate, result.Burstiness, result.ContextDepth, result.Concurrency}
		at, ok := seen[k]
		if !ok {
			at, seen[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], i)
	}
	return groups
}

// closest returns the workload of repeat that is the same as want, or nil. Its
// replies were as long, or were asked to be.
func closest(want *run.Result, repeat *run.Run, workloads [][]int) []int {
	var best []int
	least := math.Inf(1)
	for _, workload := range workloads {
		got := &repeat.Results[workload[0]]
		sameOutput := near(want.OutputTokens, got.OutputTokens) || want.RequestedOutputTokens > 0 && want.RequestedOutputTokens == got.RequestedOutputTokens
		if !sameLoad(want, got) || !sameOutput || !near(want.PromptTokens, got.PromptTokens) || !near(float64(want.ContextDepth), float64(got.ContextDepth)) {
			continue
		}
		distance := math.Abs(want.PromptTokens-got.PromptTokens) + math.Abs(want.OutputTokens-got.OutputTokens) +
			math.Abs(float64(want.ContextDepth-got.ContextDepth))
		if distance < least {
			best, least = workload, distance
		}
	}
	return best
}

// sameLoad ignores the concurrency under a request rate, where it is an outcome.
func sameLoad(a, b *run.Result) bool {
	return a.RequestRate == b.RequestRate && a.Burstiness == b.Burstiness && (a.RequestRate > 0 || a.Concurrency == b.Concurrency)
}

func near(want, got float64) bool {
	if want == 0 || got == 0 {
		return want == got
	}
	return math.Abs(want-got) <= max(lengthTokens, want*lengthShare)
}
