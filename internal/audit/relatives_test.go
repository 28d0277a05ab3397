package audit

import (
	"testing"

	"speedsheet/internal/run"
)

// FuzzSifting holds the quick look at raw bytes to its promise: a file that
// parses to a figure always passes that figure's probe.
func FuzzSifting(f *testing.F) {
	f.Add([]byte("[[result]]\ndecode_tps = 135.0 # c\n'ttft_ms'=1_0\n"))
	f.Add([]byte("result = [{\"prefill_tps\" = '12', itl_ms = 0x10}, {e2e_ms=\n1e3}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, _ := run.Parse(data)
		if r == nil {
			return
		}
		if sought := (&relatives{figures: [][]probe{probesOf(r.Results)}}); !sought.mayBe(data) {
			t.Errorf("%q would be missed as a duplicate of itself", data)
		}
	})
}
