package predict

import (
	"math"
	"slices"

	"speedsheet/internal/audit/standing"
	"speedsheet/internal/predict/sumfit"
)

// Newcomers are in neither the shared fit nor the ranges, so they move no other
// device. Their runs anchor their own setups, and scale a device that no
// established voice has run.

// establishedOf returns the series before the first newcomer's, since those come last.
func establishedOf(all []*Series) []*Series {
	if at := slices.IndexFunc(all, func(s *Series) bool { return s.Newcomer }); at >= 0 {
		return all[:at]
	}
	return all
}

// leadersOf returns the series that settle what a case leaves open.
func leadersOf(all []*Series) []*Series {
	if established := establishedOf(all); len(established) > 0 {
		return established
	}
	return all
}

// scaleNewDevices moves each such device toward its newcomers' runs, as far as the fit is unsure of it.
func (p *Predictor) scaleNewDevices() {
	for _, all := range p.byDevice {
		if !all[0].Newcomer {
			continue
		}
		for _, phase := range []Phase{Prefill, Decode} {
			_, votes := standing.Votes(p.departures(all, phase))
			for key, f := range all[0].setup.under(&p.tables.Coefficients).factors(phase) {
				if e := f.effect; votes != nil && e.Term == sumfit.AllTerms && e.Measure == "" && slices.Equal(e.Traits, []string{"device"}) {
					p.tables.Coefficients[phase][string(key)] = [2]float64{roundTo(standing.Median(votes), 1e4), roundTo(e.Deviation*e.Deviation, 1e5)}
				}
			}
		}
	}
}

// departures returns the part of each plain figure's departure from the form that noise does not explain.
func (p *Predictor) departures(all []*Series, phase Phase) (ballots []standing.Ballot) {
	noise := forms[phase].Noise
	for _, s := range all {
		if s.Case.Count > 1 || s.Case.isOffloaded() {
			continue
		}
		form := s.setup.under(&p.tables.Coefficients)
		for _, f := range thinned(s, phase, rowsOfSeries, func(s *Series, f *Figure) bool { return isFitted(s, f) && f.Users == 1 }) {
			e := form.estimate(phase, f.requests)
			unsure := 1 - noise*noise/(e.deviation*e.deviation)
			ballots = append(ballots, standing.Ballot{Voice: s.Voter, Newcomer: true, Value: unsure * math.Log(f.seconds()/e.seconds)})
		}
	}
	return ballots
}

// nearWorkload is the distance within which an established anchor speaks for a newcomer's requests too.
const nearWorkload = 0.7

// sways reports whether two times lie further apart than newcomers may move one.
func sways(a, b float64) bool { return roundTo(math.Abs(a-b)-math.Log(standing.Sway), 1e9) > 0 }

// elect gives each voice's vote on the same requests as one anchor.
func elect(phase Phase, votes []anchor) anchor {
	established := slices.DeleteFunc(slices.Clone(votes), anchor.isNewcomers)
	if len(established) == 0 || len(established) == len(votes) {
		return middleOf(phase, votes)
	}
	shared := middleOf(phase, slices.DeleteFunc(votes, func(a anchor) bool { return !a.isNewcomers() }))
	alone := middleOf(phase, established)
	joined := middleOf(phase, append(established, shared))
	if sways(joined.time, alone.time) {
		return alone
	}
	joined.established = true
	return joined
}

func (a anchor) isNewcomers() bool { return !a.established }

// withoutSwaying drops the newcomers' anchors that would displace an established one nearby.
func withoutSwaying(phase Phase, anchors []anchor) []anchor {
	if !slices.ContainsFunc(anchors, anchor.isNewcomers) {
		return anchors
	}
	established := slices.DeleteFunc(slices.Clone(anchors), anchor.isNewcomers)
	return slices.DeleteFunc(anchors, func(a anchor) bool {
		if a.established || len(established) == 0 {
			return false
		}
		other, apart, same := nearest(phase, established, a.requests)
		if same {
			return sways(a.time, other.time)
		}
		return apart <= nearWorkload && sways(a.time-a.form, other.time-other.form)
	})
}
