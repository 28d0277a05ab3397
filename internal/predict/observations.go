package predict

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"

	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Bounds on the fit's work, whatever the size of the site.
const (
	maxObservations = 1000 // in each phase
	maxWorkloads    = 24   // of one publisher's configuration, in each phase
)

// shortestTimedPrompt is the shortest prompt whose wait is mostly prefill.
const shortestTimedPrompt = 256

// Observation is one publisher's rate for one workload on one configuration:
// the median of their results.
type Observation struct {
	Run    *config.Resolved // holds the median result
	Result int
	Phase  Phase
	Rate   float64
	// FromWait marks a prefill rate worked out from the time to first token.
	FromWait bool

	c      Case
	weight float64
}

// series is one publisher's results on one configuration.
type series struct {
	voter   string
	order   uint64
	pools   [phases][]*pool
	medians [phases][]*Observation // made when first asked for
}

type seriesKey struct{ signer, publisher, setup string }

// pool gathers the results of one workload.
type pool struct {
	poolKey
	members []member
}

type poolKey struct {
	requests run.Workload
	ubatch   int
	load     string
	fromWait bool
}

type member struct {
	run    *config.Resolved
	result int
	rate   float64
}

// ratesIn returns the rates in a result that the form describes, or zeros.
func ratesIn(r *config.Resolved, result *run.Result) (rates [phases]float64, fromWait bool) {
	// Under arrivals at a set rate, nothing says how many users overlapped.
	if !result.IsCentral() || result.RequestRate > 0 && result.Concurrency > 1 {
		return rates, false
	}
	rates[Decode] = result.DecodeTPS
	if rates[Decode] == 0 && result.TPOTMs > 0 {
		rates[Decode] = 1000 / result.TPOTMs
	}
	if result.Concurrency > 1 || r.IsCached(result) {
		return rates, false
	}
	rates[Prefill] = result.PrefillTPS
	if rates[Prefill] == 0 && result.TTFTMs > 0 && result.PromptTokens >= shortestTimedPrompt && result.CachedTokens == nil {
		rates[Prefill], fromWait = 1000*result.PromptTokens/result.TTFTMs, true
	}
	return rates, fromWait
}

// gather pools the usable results, and deals the series out one voter at a
// time, so that a cut at any length is fair to small publishers.
func gather(runs []*config.Resolved) []*series {
	byKey := map[seriesKey]*series{}
	byVoter := map[string][]*series{}
	for _, r := range runs {
		c, ok := caseOf(r)
		if !ok {
			continue
		}
		key := seriesKey{r.Signer, r.Publisher(), r.Config.Key}
		s := byKey[key]
		if s == nil {
			hash := fnv.New64a()
			hash.Write([]byte(key.publisher + "\n" + key.signer + "\n" + key.setup))
			s = &series{voter: r.Voter(), order: hash.Sum64()}
			byKey[key], byVoter[s.voter] = s, append(byVoter[s.voter], s)
		}
		for index := range r.Results {
			if !r.IsFlagged(index) {
				s.add(c.withWorkload(&r.Results[index]), r, index)
			}
		}
	}
	rounds := make(map[*series]int, len(byKey))
	all := make([]*series, 0, len(byKey))
	for _, own := range byVoter {
		slices.SortFunc(own, func(a, b *series) int { return cmp.Compare(a.order, b.order) })
		for round, s := range own {
			rounds[s], all = round, append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b *series) int {
		return cmp.Or(cmp.Compare(rounds[a], rounds[b]), cmp.Compare(a.order, b.order))
	})
	return all
}

func (s *series) add(c Case, r *config.Resolved, index int) {
	rates, fromWait := ratesIn(r, &r.Results[index])
	for phase, rate := range rates {
		if rate <= 0 || math.IsInf(rate, 0) {
			continue
		}
		key := poolKey{r.Workload(&r.Results[index]).Requests(), c.UBatch, c.Load, fromWait && Phase(phase) == Prefill}
		at := slices.IndexFunc(s.pools[phase], func(p *pool) bool { return p.poolKey == key })
		if at < 0 {
			if at = len(s.pools[phase]); at == maxWorkloads {
				continue
			}
			s.pools[phase] = append(s.pools[phase], &pool{poolKey: key})
		}
		s.pools[phase][at].members = append(s.pools[phase][at].members, member{r, index, rate})
	}
}

// observations returns the series' medians in one phase.
func (s *series) observations(phase Phase) []*Observation {
	if s.medians[phase] != nil {
		return s.medians[phase]
	}
	var all []*Observation
	for _, p := range s.pools[phase] {
		slices.SortFunc(p.members, func(a, b member) int {
			return cmp.Or(cmp.Compare(a.rate, b.rate), cmp.Compare(a.run.ID, b.run.ID), cmp.Compare(a.result, b.result))
		})
		median := p.members[(len(p.members)-1)/2]
		c, _ := caseOf(median.run)
		c = c.withWorkload(&median.run.Results[median.result]).withDefaults()
		if c.check() == nil {
			all = append(all, &Observation{Run: median.run, Result: median.result, Phase: phase, Rate: median.rate, FromWait: p.fromWait, c: c})
		}
	}
	slices.SortFunc(all, func(a, b *Observation) int {
		return cmp.Or(cmp.Compare(a.Run.ID, b.Run.ID), cmp.Compare(a.Result, b.Result))
	})
	s.medians[phase] = all
	return all
}

// voterWeight is the most that one voter counts for, in configurations.
const voterWeight = 25

// observe picks what one phase is fitted on. A configuration's workloads share
// their errors, so together they count as the fourth root of their number.
func observe(all []*series, phase Phase) (picked []*Observation) {
	totals := map[string]float64{}
	for _, s := range all {
		if len(picked)+len(s.pools[phase]) > maxObservations {
			break
		}
		own := s.observations(phase)
		for _, o := range own {
			o.weight = math.Pow(float64(len(own)), -0.75)
			totals[s.voter] += o.weight
		}
		picked = append(picked, own...)
	}
	for _, o := range picked {
		o.weight *= math.Min(1, voterWeight/totals[o.Run.Voter()])
	}
	return picked
}
