package pool

import (
	"slices"

	"speedsheet/internal/audit"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Kinds is a set of evidence kinds.
type Kinds uint8

var kindNames = [...]string{run.Measured, run.Reported, run.Cited}

// Names lists the kinds, the strongest first.
func (k Kinds) Names() []string {
	var names []string
	for i, name := range kindNames {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Origin says what stands behind figures, and from when.
type Origin struct {
	Kinds      Kinds
	Ages       config.Ages
	SecondHand bool // at least one of the runs was read from a copy
}

func originOf(e *audit.Entry) Origin {
	origin := Origin{Kinds: 1 << slices.Index(kindNames[:], e.Evidence.Kind), SecondHand: e.IsSecondHand()}
	origin.Ages.Add(e.Age())
	return origin
}

func (o *Origin) join(other *Origin) {
	o.Kinds, o.SecondHand = o.Kinds|other.Kinds, o.SecondHand || other.SecondHand
	o.Ages.Join(other.Ages)
}

// OriginOf returns what stands behind several figures, of which any may be nil.
func OriginOf(figures ...*Figure) (origin Origin) {
	for _, f := range figures {
		if f != nil {
			origin.join(f.Origin)
		}
	}
	return origin
}
