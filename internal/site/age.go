package site

import (
	"cmp"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/pool"
	"speedsheet/internal/run/config"
)

const secondHand = "second-hand"

// ageText words a run's age with what it rests on.
func ageText(age config.Age) string {
	switch age.Basis {
	case config.Stated:
		return age.Date + ", self-declared"
	case config.Built:
		return age.String() + ", the month of the runtime’s build; the run states no date"
	case config.Published:
		return age.String() + ", the month of its publication; the run states no date"
	}
	return config.Undated + ": the run states no date, and its build’s is not known"
}

// originText words the kinds of evidence behind figures: "cited, second-hand".
func originText(origin pool.Origin) string {
	names := origin.Kinds.Names()
	if origin.SecondHand {
		names = append(names, secondHand)
	}
	return strings.Join(names, ", ")
}

// ageNote words the age of figures, and marks second-hand ones.
func ageNote(origin pool.Origin) string {
	if origin.SecondHand {
		return origin.Ages.String() + ", " + secondHand
	}
	return origin.Ages.String()
}

// mixedBuildsNote warns of a ranking whose builds lie far apart, or is empty.
func mixedBuildsNote(ages config.Ages) string {
	if !ages.MixesBuilds() {
		return ""
	}
	return " Old and new builds are mixed, from " + ages.OldestBuild + " to " + ages.NewestBuild + ", and older ones are often slower."
}

// packAges gives a span as templates/assets/lib/age.js reads it.
func packAges(ages config.Ages) [4]string {
	return [...]string{ages.String(), ages.Newest.Date, ages.OldestBuild, ages.NewestBuild}
}

// newestRunsFirst returns the runs by age, the undated last, and the corrected after all others.
func newestRunsFirst(entries []*audit.Entry) []*audit.Entry {
	dates := make(map[*audit.Entry]string, len(entries))
	for _, e := range entries {
		if !isWithdrawn(e) {
			dates[e] = cmp.Or(e.Age().Date, "0")
		}
	}
	return slices.SortedStableFunc(slices.Values(entries), func(a, b *audit.Entry) int { return cmp.Compare(dates[b], dates[a]) })
}

// recency says how recent the site's runs are, or is empty. A build reads no clock, so it gives dates.
func (b *builder) recency() string {
	return once(b, "recency", func() string {
		var dates []string
		for _, e := range b.Set.Current() {
			if date := e.Age().Date; date != "" {
				dates = append(dates, date)
			}
		}
		if dates == nil {
			return ""
		}
		slices.Sort(dates)
		middleMonth := dates[len(dates)/2][:len("2006-01")]
		return "The newest run is from " + dates[len(dates)-1] + ", and half are from " + middleMonth + " or later."
	})
}
