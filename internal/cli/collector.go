package cli

import (
	"os"
	"runtime/debug"
)

// largeSite is the number of runs from which collecting garbage takes noticeable time and memory.
const largeSite = 2000

// Verifying makes much garbage while little is held yet. Writing holds everything, and so sets a build's peak.
const (
	verifyingGCPercent = 200
	writingGCPercent   = 30
)

// tuneCollector suits the garbage collector to a stage of a large site, unless the user has set it.
func tuneCollector(runs, percent int) {
	if runs >= largeSite && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
