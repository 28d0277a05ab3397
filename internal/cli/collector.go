package cli

import (
	"os"
	"runtime/debug"
)

// siteGCPercent trades memory for time. Verifying and rendering make far more
// garbage than they keep; docs/performance.md has both figures.
const siteGCPercent = 170

// collectLessOften suits the garbage collector to work on a whole site, unless the user has set it.
func collectLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(siteGCPercent)
	}
}
