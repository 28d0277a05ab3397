package config

import (
	"cmp"
	"time"

	"speedsheet/internal/run"
)

// Age says when a run was measured, as nearly as is known. The zero Age is undated.
type Age struct {
	// Date is the stated day, as YYYY-MM-DD, or else an approximate month, as
	// YYYY-MM. Dates order as text, with the undated first.
	Date  string
	Basis AgeBasis
	// Build is the month of the runtime's build, as YYYY-MM. Where the catalog
	// does not know it, the run's own month stands in.
	Build string
}

// AgeBasis says where an age comes from.
type AgeBasis string

// The bases, the best first.
const (
	Stated    AgeBasis = "stated"
	Built     AgeBasis = "build"
	Published AgeBasis = "publication"
)

// Undated is how an unknown age is shown.
const Undated = "undated"

// Age returns the run's date, else the month of its build, else that of its publication.
func (r *Resolved) Age() Age {
	built := monthOf(r.Config.Catalog.BuildDate(r.Runtime.Name, r.Runtime.Version))
	switch published := monthOf(string(r.Evidence.Published)); {
	case r.Date != "":
		return Age{string(r.Date), Stated, cmp.Or(built, monthOf(string(r.Date)))}
	case built != "":
		return Age{built, Built, built}
	case published != "":
		return Age{published, Published, published}
	}
	return Age{}
}

// IsSecondHand reports whether the figures were read from a copy of what their publisher wrote.
func (r *Resolved) IsSecondHand() bool { return r.Evidence.ReadFrom != "" }

const monthLayout = "2006-01"

func monthOf(date string) string { return date[:min(len(date), len(monthLayout))] }

// IsApproximate reports whether only a month is known, and that by inference.
func (a Age) IsApproximate() bool { return a.Basis == Built || a.Basis == Published }

// String gives "2026-03-30", "≈2024-05" or "undated".
func (a Age) String() string {
	if a.IsApproximate() {
		return "≈" + a.Date
	}
	return cmp.Or(a.Date, Undated)
}

// Ages is the span of several runs' ages. The zero Ages holds no run.
type Ages struct {
	Oldest, Newest           Age    // of the dated runs
	OldestBuild, NewestBuild string // likewise
	SomeUndated              bool
}

// Add widens the span to a run's age.
func (s *Ages) Add(a Age) { s.Join(Ages{a, a, a.Build, a.Build, a.Date == ""}) }

// Join widens the span to hold another.
func (s *Ages) Join(o Ages) {
	s.SomeUndated = s.SomeUndated || o.SomeUndated
	if o.Newest.Date == "" {
		return
	}
	if s.Oldest.Date == "" || o.Oldest.Date < s.Oldest.Date {
		s.Oldest = o.Oldest
	}
	if o.Newest.Date > s.Newest.Date {
		s.Newest = o.Newest
	}
	s.OldestBuild, s.NewestBuild = min(cmp.Or(s.OldestBuild, o.OldestBuild), o.OldestBuild), max(s.NewestBuild, o.NewestBuild)
}

// String gives the one age, or the months that several span: "≈2024-05 to 2026-03".
func (s Ages) String() string {
	text := s.Newest.String()
	if s.Oldest != s.Newest {
		oldest, newest := s.Oldest, s.Newest
		oldest.Date, newest.Date = monthOf(oldest.Date), monthOf(newest.Date)
		if oldest.Date != newest.Date {
			text = oldest.String() + " to " + newest.String()
		} else if s.Oldest.Date != s.Newest.Date {
			text = newest.String()
		}
	}
	if s.SomeUndated && s.Newest.Date != "" {
		text += ", and " + Undated
	}
	return text
}

// MixesBuilds reports whether old and new builds stand together.
func (s Ages) MixesBuilds() bool {
	return MonthNumber(s.NewestBuild)-MonthNumber(s.OldestBuild) > run.LikeBuildMonths
}

// MonthNumber counts the months from January of the year 0 to a date. It is 0 for no date.
func MonthNumber(date string) int {
	month, err := time.Parse(monthLayout, monthOf(date))
	if err != nil {
		return 0
	}
	return 12*month.Year() + int(month.Month()) - 1
}
