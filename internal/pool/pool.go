// Package pool decides, once, which results are one setup and workload, and gives them one figure.
//
// It comes after audit, and takes only accepted runs. The site's tables, Compare, the fit and
// the estimate all read what it hands on. A figure is the median of its voices' votes, over the
// runs of the newest builds. Everything is ordered, so equal runs give equal figures.
package pool

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"speedsheet/internal/audit"
	"speedsheet/internal/estimate"
	"speedsheet/internal/parallel"
	"speedsheet/internal/run/config"
)

// Config is a configuration with its runs and their pooled figures.
type Config struct {
	*config.Config
	Entries []*audit.Entry // withdrawn ones too
	Figures []*Figure      // by workload, then metric
}

// Configs pools runs by configuration, in the order in which those first appear.
func Configs(entries []*audit.Entry) (all []*Config) {
	byKey := map[string]*Config{}
	for _, e := range entries {
		if byKey[e.Config.Key] == nil {
			byKey[e.Config.Key] = &Config{Config: e.Config}
			all = append(all, byKey[e.Config.Key])
		}
		byKey[e.Config.Key].Entries = append(byKey[e.Config.Key].Entries, e)
	}
	parallel.Times(len(all), func(i int) { all[i].Figures = Figures(all[i].Entries) })
	return all
}

// likeAge is how many years apart two builds may be and still be pooled. Speeds change little within a few months.
const likeAge = 0.3

// buildAge is how old a run's software is, by its version or else by its date.
func buildAge(e *audit.Entry) float64 {
	cat := e.Config.Catalog
	return estimate.AgeOn(cat, cmp.Or(cat.BuildDate(e.Runtime.Name, e.Runtime.Version), string(e.Date), string(e.Evidence.Published)))
}

// newestFirst puts established voices before newcomers, so that no newcomer makes an established run look old.
func newestFirst(a, b *audit.Entry) int {
	return cmp.Or(compareFlags(a.Newcomer, b.Newcomer), cmp.Compare(buildAge(a), buildAge(b)), compareVersions(b.Runtime.Version, a.Runtime.Version),
		cmp.Compare(b.Date, a.Date), cmp.Compare(a.ID, b.ID))
}

// current keeps the samples that speak for today: those of the newest run's setup on builds
// about as new, and of each voice only its newest version.
func current(samples []sample) []sample {
	slices.SortStableFunc(samples, func(a, b sample) int { return newestFirst(a.entry, b.entry) })
	lead, versions := samples[0].entry, map[string]string{}
	return slices.DeleteFunc(samples, func(s sample) bool {
		e := s.entry
		isLikeLead := buildAge(e) <= buildAge(lead)+likeAge+1e-9 || e.Runtime.Version == lead.Runtime.Version && e.Runtime.Version != ""
		if !isLikeLead || !estimate.SameSetup(lead.Run, e.Run) {
			return true
		}
		if _, voted := versions[e.Voter()]; !voted {
			versions[e.Voter()] = e.Runtime.Version
		}
		return versions[e.Voter()] != e.Runtime.Version
	})
}

var digitRuns = regexp.MustCompile(`\d+`)

// compareVersions orders by the numbers in them, so that 0.10 follows 0.9.
func compareVersions(a, b string) int {
	if a == b {
		return 0
	}
	return slices.CompareFunc(digitRuns.FindAllString(a, 6), digitRuns.FindAllString(b, 6), func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
}

func compareFlags(a, b bool) int { return cmp.Compare(penalty(a), penalty(b)) }

func penalty(unusual bool) float64 {
	if unusual {
		return 1
	}
	return 0
}

// isSame allows for the last bits.
func isSame(a, b float64) bool { return math.Abs(a-b) <= 1e-9*a }
