package cli

import (
	"os"
	"runtime/debug"
)

// largeSite is the number of runs from which collecting garbage takes noticeable time.
const largeSite = 2000

// siteGCPercent trades memory for time. Verifying and rendering make far more
// garbage than they keep; docs/performance.md has both figures.
const siteGCPercent = 170

// collectLessOften suits the garbage collector to work on a large site, unless the user has set it.
func collectLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(siteGCPercent)
	}
}
