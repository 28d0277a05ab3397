package plausible

import (
	"fmt"
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/run"
)

// mostInOneMachine is the card count beyond which a network sets the speed, and the catalog knows none.
const mostInOneMachine = 8

// doubtUnchecked marks the results that no ceiling bounds.
func (f *findings) doubtUnchecked() {
	cause := f.whyUnchecked()
	for i := range f.run.Results {
		result := &f.run.Results[i]
		switch {
		case cause != "":
			f.doubt(i, cause+", so physics can't check it")
		case result.OutputTokens < fewestTokens && result.DecodeTPS+result.TPOTMs+result.ITLMs > 0:
			f.doubt(i, fmt.Sprintf("an output of under %d tokens is too short to time, so physics can't check it", fewestTokens))
		case !result.IsCentral() && f.passesCeiling(i) && f.typicalOf(i) < 0:
			f.doubt(i, "it is a tail beyond the ceiling, with no mean or median that physics could check")
		}
	}
}

func (f *findings) whyUnchecked() string {
	switch c := f.run.Config; {
	case c.ModelFacts == nil:
		return "the catalog lacks the model"
	case c.DeviceFacts == nil:
		return "the catalog has no figures for the device"
	case c.QuantizationFacts == nil && f.sizeGiB == 0:
		return "the catalog lacks the quantization and the run states no size"
	case c.Count > mostInOneMachine:
		return fmt.Sprintf("%d devices are more than one machine holds", c.Count)
	case !c.Offloaded && c.DeviceFacts.MemoryGB > 0:
		largest := slices.Max(append([]float64{c.DeviceFacts.MemoryGB}, c.DeviceFacts.OtherMemoryGB...))
		if f.system.FileBytes()-f.system.LookupBytes > rounding*f.system.Count*largest*physics.GiB {
			return "it fits only in more memory than the " + numfmt.Count(largest) + " GB that the catalog knows for the device"
		}
	}
	return ""
}

// passesCeiling tries the ceilings on a result, and flags nothing.
func (f *findings) passesCeiling(index int) bool {
	unmarked := *f.run
	unmarked.Flagged = nil
	trial := findings{run: &unmarked}
	trial.checkBandwidth(f.system, index, &f.run.Results[index])
	trial.checkCompute(f.system, index, &f.run.Results[index])
	return trial.warnings != nil
}

// typicalOf returns the index of a mean or median of the same requests, or -1.
func (f *findings) typicalOf(index int) int {
	return slices.IndexFunc(f.run.Results, func(other run.Result) bool { return other.IsCentral() && f.sameRequests(&f.run.Results[index], &other) })
}

// doubtTails lets no tail stand whose typical request does not.
func (f *findings) doubtTails() {
	if f.run.Flagged == nil && f.run.Unconfirmed == nil {
		return
	}
	for i := range f.run.Results {
		if f.run.Results[i].IsCentral() || !f.run.Counts(i) {
			continue
		}
		if typical := f.typicalOf(i); typical >= 0 && !f.run.Counts(typical) {
			f.doubt(i, "the "+f.run.Results[typical].Statistic+" of the same requests is "+f.run.Mark(typical))
		}
	}
}
