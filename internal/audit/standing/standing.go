// Package standing is the rule by which runs that disagree become one figure.
//
// A voice is a publisher whom a maintainer cites, or else a signer together with
// every id that signs with one of its keys. It has one vote, however many runs it
// sends. A voice is established if a maintainer says so, and else a newcomer.
// Keys cost nothing, so beside an established voice all newcomers share one vote.
//
// The gate marks what may not vote (audit/plausible). The pool and the flags then
// count votes here.
package standing

import (
	"cmp"
	"slices"
)

// Sway is the greatest factor by which newcomers move an established figure.
const Sway = 1.1

// Ballot is one figure, and whose it is.
type Ballot struct {
	Voice    string
	Newcomer bool
	Value    float64
}

// Votes returns each voice's median in ascending order: those of the
// established voices, and those of the newcomers. It reorders the ballots.
func Votes(ballots []Ballot) (established, newcomers []float64) {
	slices.SortFunc(ballots, func(a, b Ballot) int { return cmp.Or(cmp.Compare(a.Voice, b.Voice), cmp.Compare(a.Value, b.Value)) })
	for start, end := 0, 1; start < len(ballots); end++ {
		if end < len(ballots) && ballots[end].Voice == ballots[start].Voice {
			continue
		}
		vote := (ballots[(start+end-1)/2].Value + ballots[(start+end)/2].Value) / 2
		if ballots[start].Newcomer {
			newcomers = append(newcomers, vote)
		} else {
			established = append(established, vote)
		}
		start = end
	}
	slices.Sort(established)
	slices.Sort(newcomers)
	return established, newcomers
}

// Joined returns the votes that decide a figure, in ascending order.
func Joined(established, newcomers []float64) []float64 {
	switch {
	case len(newcomers) == 0:
		return established
	case len(established) == 0:
		return newcomers
	}
	shared := Median(newcomers)
	at, _ := slices.BinarySearch(established, shared)
	return slices.Insert(slices.Clone(established), at, shared)
}

// Median returns the middle of ascending votes.
func Median(votes []float64) float64 { return (votes[(len(votes)-1)/2] + votes[len(votes)/2]) / 2 }

// Sways reports whether a newcomer's vote would move the established figure by more than Sway.
func Sways(established []float64, vote float64) bool {
	return Apart(Median(Joined(established, []float64{vote})), Median(established), Sway)
}

// Apart reports whether one value is more than factor times the other.
func Apart(a, b, factor float64) bool { return a > factor*b || b > factor*a }
