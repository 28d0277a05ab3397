package fit

import "speedsheet/internal/estimate"

// limits holds every judgement that the fit makes, beside the priors.
var limits = struct {
	// voterWeight is the most that one voice counts for, in setups, so that no publisher's habits become everyone's.
	voterWeight float64
	// rowsOfSeries is how many workloads of a series are fitted in each phase. More would only repeat its errors.
	rowsOfSeries int
	// mostFitted bounds the series in the fit, and so the time of a large build. The others still correct the questions near them.
	mostFitted int
	// maxCoefficients bounds a phase's fitted factors, since the work grows with their cube. The least supported stay at their priors.
	maxCoefficients int
	// Publishers are left out in maxFolds groups at most, and in fewFolds on a site with more than mostFitted series.
	maxFolds, fewFolds int
	// mostLeftOut bounds a series' trials against itself in each phase, since each looks at all its figures.
	mostLeftOut int
	// mostRepeats is how many figures of one workload correct an estimate. A newcomer's joins only while there are fewer than mostWithNewcomers.
	mostRepeats, mostWithNewcomers int

	// A series is far from the formula if it departs by farDeviations, about twice the 80% range, and by the phase's
	// farDeparture. Those are factors of 2, 1.6 and 4: twice what two honest publishers of one setup may differ by.
	farDeviations float64
	farDeparture  [estimate.Phases]float64
	// agreeingShare is how much of such a departure a second voice must show to bear it out.
	agreeingShare float64

	// priorVoters is how many voices the prior size of a range counts for, and leastReach keeps a range from closing.
	priorVoters, leastReach float64
}{
	voterWeight: 12, rowsOfSeries: 6, mostFitted: 3000, maxCoefficients: 900,
	maxFolds: 15, fewFolds: 3, mostLeftOut: 12, mostRepeats: 4, mostWithNewcomers: 2,
	farDeviations: 3, farDeparture: [...]float64{estimate.Prefill: 0.7, estimate.Decode: 0.47, estimate.Wait: 1.4}, agreeingShare: 0.5,
	priorVoters: 2, leastReach: 0.15,
}
