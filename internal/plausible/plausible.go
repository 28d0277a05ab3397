// Package plausible flags results that physics, the run's own figures or its
// peers speak against. It only ever warns: a flagged result stays published,
// and out of the fit and the rankings. Every doubt goes to the run, since a
// false alarm is a bug. The gate calls it on the runs that it accepts.
package plausible

import (
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/setup"
)

// The rules' names.
const (
	RuleBandwidth     = "plausibility.bandwidth"
	RuleCompute       = "plausibility.compute"
	RuleMemory        = "plausibility.memory"
	RuleContradiction = "plausibility.contradiction"
	RulePeers         = "plausibility.peers"
)

// Check returns each run's warnings, and sets its Flagged.
func Check(runs []*setup.Run) [][]problem.Problem {
	all := make([]findings, len(runs))
	for i, r := range runs {
		all[i].run = r
		all[i].checkAlone()
	}
	checkPeers(all)
	warnings := make([][]problem.Problem, len(runs))
	for i := range all {
		warnings[i] = all[i].warnings
	}
	return warnings
}

// CheckRun is Check without the comparison with peers.
func CheckRun(r *setup.Run) []problem.Problem {
	f := findings{run: r}
	f.checkAlone()
	return f.warnings
}

// findings gathers one run's warnings.
type findings struct {
	run      *setup.Run
	warnings []problem.Problem
}

func (f *findings) checkAlone() {
	f.run.Flagged = nil
	f.checkPhysics()
	f.checkConsistency()
}

// flag warns of one metric of the result at index.
func (f *findings) flag(index int, metric run.Metric, warning problem.Problem) {
	warning.Field = run.ResultField(index, metric.Key())
	f.warnings = append(f.warnings, warning)
	f.mark(index)
}

func (f *findings) mark(index int) {
	if f.run.Flagged == nil {
		f.run.Flagged = make([]bool, len(f.run.Results))
	}
	f.run.Flagged[index] = true
}

func warning(rule, format string, args ...any) problem.Problem {
	return problem.Warningf(rule, "", format, args...)
}

// workload is what must be equal for two results to describe the same requests.
type workload struct {
	prompt, output, cached, rate, burstiness float64
	depth, users                             int
}

func workloadOf(r *run.Result) workload {
	w := workload{prompt: r.PromptTokens, output: r.OutputTokens, rate: r.RequestRate, burstiness: r.Burstiness, depth: r.ContextDepth, users: r.Concurrency}
	if r.CachedTokens != nil {
		w.cached = *r.CachedTokens
	}
	return w
}
