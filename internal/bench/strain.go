package bench

import (
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const strainInterval = 20 * time.Millisecond

// watchStrain watches the client itself until stop is called. A client that is
// short of CPU stamps chunks late, which would pass for a slow server. stop
// returns how late a timer ran, at the 90th percentile, and the share of the
// cores that the process used.
func watchStrain() (stop func() (lagMicroseconds int64, busyPercent int)) {
	start, startCPU := time.Now(), cpuTime()
	done, result := make(chan struct{}), make(chan []time.Duration)
	go func() {
		var lags []time.Duration
		for {
			due := time.Now().Add(strainInterval)
			select {
			case <-done:
				result <- lags
				return
			case <-time.After(strainInterval):
				lags = append(lags, max(0, time.Since(due)))
			}
		}
	}()
	return func() (int64, int) {
		close(done)
		lags := <-result
		if len(lags) < 5 {
			return 0, 0 // too brief to judge
		}
		slices.Sort(lags)
		available := time.Since(start) * time.Duration(runtime.GOMAXPROCS(0))
		return lags[(len(lags)-1)*9/10].Microseconds(), int(100 * (cpuTime() - startCPU) / available)
	}
}

// cpuTime returns what this process has used, or 0 if the system won't say.
func cpuTime() time.Duration {
	times, err := (&process.Process{Pid: int32(os.Getpid())}).Times()
	if err != nil {
		return 0
	}
	return time.Duration((times.User + times.System) * float64(time.Second))
}
