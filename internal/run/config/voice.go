package config

import (
	"cmp"

	"speedsheet/internal/audit/standing"
	"speedsheet/internal/run"
)

// IsFlagged reports whether the result at index is implausible.
func (r *Resolved) IsFlagged(index int) bool { return index < len(r.Flagged) && r.Flagged[index] }

// WhyUnconfirmed says why nothing bears out the result at index. It is empty for
// one that counts, and for a flagged one.
func (r *Resolved) WhyUnconfirmed(index int) string {
	if index >= len(r.Unconfirmed) || r.IsFlagged(index) {
		return ""
	}
	return r.Unconfirmed[index]
}

// IsUnconfirmed reports whether nothing bears out the result at index, though it is not flagged.
func (r *Resolved) IsUnconfirmed(index int) bool { return r.WhyUnconfirmed(index) != "" }

// Doubt is an unconfirmed result. Its JSON names are public interface.
type Doubt struct {
	Result int    `json:"result"` // from 1
	Reason string `json:"reason"`
}

// Doubts returns the run's unconfirmed results.
func (r *Resolved) Doubts() (doubts []Doubt) {
	for i := range r.Unconfirmed {
		if reason := r.WhyUnconfirmed(i); reason != "" {
			doubts = append(doubts, Doubt{i + 1, reason})
		}
	}
	return doubts
}

// Counts reports whether the result at index may be ranked, anchor an estimate or speak against another.
func (r *Resolved) Counts(index int) bool { return !r.IsFlagged(index) && !r.IsUnconfirmed(index) }

// Mark returns "flagged" or "unconfirmed" for the result at index, or nothing if it counts.
func (r *Resolved) Mark(index int) string { return MarkOf(r.IsFlagged(index), r.IsUnconfirmed(index)) }

// MarkOf words a standing.
func MarkOf(flagged, unconfirmed bool) string {
	switch {
	case flagged:
		return "flagged"
	case unconfirmed:
		return "unconfirmed"
	}
	return ""
}

// Publisher names whose measurement this is, for readers: the cited publisher,
// else the signer. Anybody can type a publisher's name, so a newcomer's own id stays beside it.
func (r *Resolved) Publisher() string {
	switch {
	case r.Evidence.Kind != run.Cited:
		return r.Signer
	case r.Newcomer:
		return r.Evidence.Publisher + ", cited by " + r.Signer
	}
	return r.Evidence.Publisher
}

// Voter names the run's voice. Each publisher that a maintainer cites has one.
// Any other signer has one in all, whatever publishers it names, and no id can
// pass for a publisher.
func (r *Resolved) Voter() string {
	if r.Maintainer && r.Evidence.Kind == run.Cited {
		return r.Evidence.Publisher
	}
	return "signer " + cmp.Or(r.FirstID, r.Signer)
}

// Ballot returns a figure of the run as its voice's.
func (r *Resolved) Ballot(value float64) standing.Ballot {
	return standing.Ballot{Voice: r.Voter(), Newcomer: r.Newcomer, Value: value}
}
