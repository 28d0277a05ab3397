// Package plausible flags results that physics, the run's own figures or its
// peers speak against. It only ever warns: a flagged result stays published,
// and out of the fit and the rankings. An unknown fact is assumed in the run's
// favour, since a
// false alarm is a bug. The gate calls it on the runs that it accepts.
package plausible

import (
	"slices"

	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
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
func Check(runs []*config.Resolved) [][]problem.Problem {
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
func CheckRun(r *config.Resolved) []problem.Problem {
	f := findings{run: r}
	f.checkAlone()
	return f.warnings
}

// findings gathers one run's warnings.
type findings struct {
	run      *config.Resolved
	warnings []problem.Problem
}

func (f *findings) checkAlone() {
	f.run.Flagged = slices.Clone(f.run.Misread)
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
