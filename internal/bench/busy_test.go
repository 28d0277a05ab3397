package bench

import "testing"

func TestOnlyABusyMachineGetsAWarning(t *testing.T) {
	for _, c := range []struct {
		threads int
		share   float64
		busy    bool
	}{{2, 0.5, true}, {2, 0.3, false}, {32, 0.05, false}, {32, 0.4, true}} {
		if warning := (&Machine{Threads: c.threads}).busyWarning(c.share); (warning != "") != c.busy {
			t.Errorf("%+v: %q", c, warning)
		}
	}
}
