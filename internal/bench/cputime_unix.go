//go:build unix

package bench

import (
	"syscall"
	"time"
)

// cpuTime returns what this process has used, or 0 if the system won't say.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
