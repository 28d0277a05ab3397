// Package plausible decides which results count. It flags those that physics,
// the catalog, the run's own figures or its peers speak against, and marks as
// unconfirmed those that nothing bears out. It never refuses: both kinds stay
// published, and out of the fit and the rankings. Only a flag is a warning, and
// for that an unknown fact is assumed in the run's favour, since a false alarm is
// a bug. The gate calls it on the runs that it accepts.
package plausible

import (
	"cmp"
	"slices"

	"speedsheet/internal/physics"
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
	RuleFacts         = "plausibility.facts"
	RulePeers         = "plausibility.peers"
)

// Check returns each run's warnings, and sets its Flagged and Unconfirmed.
func Check(runs []*config.Resolved) [][]problem.Problem {
	all := make([]findings, len(runs))
	for i, r := range runs {
		all[i].run = r
		all[i].checkAlone()
	}
	doubtFar(all)
	checkPeers(all)
	doubtNewcomers(all)
	warnings := make([][]problem.Problem, len(runs))
	for i := range all {
		all[i].doubtTails()
		warnings[i] = all[i].warnings
	}
	return warnings
}

// CheckRun is Check without the comparison with peers.
func CheckRun(r *config.Resolved) []problem.Problem {
	f := findings{run: r}
	f.checkAlone()
	f.doubtTails()
	return f.warnings
}

// findings gathers one run's warnings.
type findings struct {
	run      *config.Resolved
	warnings []problem.Problem

	sizeGiB float64         // as stated, if that is believable
	system  *physics.System // nil if the catalog lacks the model or the device
}

func (f *findings) checkAlone() {
	f.run.Flagged = slices.Clone(f.run.Misread)
	f.run.Unconfirmed = nil
	f.checkFacts()
	f.checkPhysics()
	f.checkConsistency()
	f.doubtUnchecked()
}

// flag warns of one metric of the result at index.
func (f *findings) flag(index int, metric run.Metric, warning problem.Problem) {
	warning.Field = run.ResultField(index, metric.Key())
	f.warnings = append(f.warnings, warning)
	f.mark(index)
}

// flagAll warns of something that every result rests on.
func (f *findings) flagAll(warning problem.Problem) {
	f.warnings = append(f.warnings, warning)
	f.run.Flagged = slices.Repeat([]bool{true}, len(f.run.Results))
}

// doubt marks the result at index as unconfirmed. The first reason stands.
func (f *findings) doubt(index int, reason string) {
	if f.run.Unconfirmed == nil {
		f.run.Unconfirmed = make([]string, len(f.run.Results))
	}
	f.run.Unconfirmed[index] = cmp.Or(f.run.Unconfirmed[index], reason)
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
