package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
)

const (
	busySample = 250 * time.Millisecond
	// An idle desktop stays below both of these.
	busyShare = 0.25
	busyCores = 0.8
)

// OtherWork looks at the processors before any request is sent, when whatever they do is someone
// else's work. It returns a warning, or nothing for an idle machine.
func (m *Machine) OtherWork(ctx context.Context) string {
	percent, err := cpu.PercentWithContext(ctx, busySample, false)
	if err != nil || len(percent) == 0 {
		return ""
	}
	return m.busyWarning(percent[0] / 100)
}

func (m *Machine) busyWarning(share float64) string {
	if share < busyShare || share*float64(m.Threads) < busyCores {
		return ""
	}
	return fmt.Sprintf("This machine is busy with other work, which takes %.0f%% of its processors, so the figures may be low. "+
		"Stop that work and measure again, or disclose it with --set hardware.shared=true.", 100*share)
}
