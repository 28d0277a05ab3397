package plausible

import (
	"cmp"
	"slices"

	"speedsheet/internal/audit/standing"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

const (
	// A reference needs so many voters, or else so many figures from one.
	fewestVoters  = 3
	fewestFigures = 4
)

// farFactor is how many times faster or slower than its peers a figure may be.
// Prefill differs more between builds and drivers.
var farFactor = [...]float64{run.Prefill: 3, run.Decode: 2}

// peerGroup is one metric of one workload on one configuration.
type peerGroup struct {
	setup    string
	workload run.Workload
	metric   run.Metric
}

type claim struct {
	standing.Ballot
	findings *findings
	index    int
}

// checkPeers gives each voter one vote, so that no signer can outvote the
// others by sending more runs.
func checkPeers(all []findings) {
	var groups [][]claim
	places := map[peerGroup]int{}
	var metrics []run.Metric
	for i := range all {
		r := all[i].run
		if r.Config.Offloaded || r.Config.Speculative != "" {
			continue
		}
		for index := range r.Results {
			result := &r.Results[index]
			for _, metric := range [...]run.Metric{run.Prefill, run.Decode} {
				if result.Value(metric) == 0 || !result.IsCentral() || r.IsFlagged(index) || r.IsCached(result) {
					continue
				}
				key := peerGroup{r.Config.Key, r.Workload(result).Requests(), metric}
				place, seen := places[key]
				if !seen {
					place, places[key] = len(groups), len(groups)
					groups, metrics = append(groups, nil), append(metrics, metric)
				}
				groups[place] = append(groups[place], claim{r.Ballot(result.Value(metric)), &all[i], index})
			}
		}
	}
	for place, claims := range groups {
		if len(claims) >= fewestVoters {
			judge(claims, metrics[place])
		}
	}
}

// judge sets established claims against established voices alone, so that no
// newcomer can get one flagged, and newcomers' claims against everybody.
func judge(claims []claim, metric run.Metric) {
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.Voice, b.Voice) })
	var ballots []standing.Ballot
	for _, c := range claims {
		if c.findings.run.Counts(c.index) {
			ballots = append(ballots, c.Ballot)
		}
	}
	established, newcomers := standing.Votes(ballots)
	byEstablished, byAll := consensusOf(established), consensusOf(standing.Joined(established, newcomers))
	for start, end := 0, 1; start < len(claims); end++ {
		if end < len(claims) && claims[end].Voice == claims[start].Voice {
			continue
		}
		own, reference, peers := claims[start:end], byEstablished, " publishers"
		if start = end; own[0].Newcomer {
			reference = byAll
		}
		if reference.count < fewestVoters {
			if reference, peers = ownConsensus(own), " results of this publisher"; reference.count < fewestFigures {
				continue
			}
		}
		if reference.agreed {
			flagFar(own, metric, reference.median, numfmt.Count(float64(reference.count))+peers)
		}
	}
}

// consensus is the median of some values, and whether most stand near it.
type consensus struct {
	median float64
	count  int
	agreed bool
}

func consensusOf(ascending []float64) consensus {
	c, near := consensus{count: len(ascending)}, 0
	for _, value := range ascending {
		if c.median = ascending[c.count/2]; value < 1.5*c.median && 1.5*value > c.median {
			near++
		}
	}
	c.agreed = 2*near > c.count
	return c
}

func ownConsensus(own []claim) consensus {
	var values []float64
	for _, c := range own {
		if c.findings.run.Counts(c.index) {
			values = append(values, c.Value)
		}
	}
	slices.Sort(values)
	return consensusOf(values)
}

func flagFar(claims []claim, metric run.Metric, reference float64, peers string) {
	for _, c := range claims {
		if ratio := c.Value / reference; ratio > farFactor[metric] || ratio*farFactor[metric] < 1 {
			c.findings.flag(c.index, metric, warning(RulePeers, "%s tok/s is %s times the median of %s for the same setup and workload, %s tok/s",
				numfmt.Text(c.Value), numfmt.Text(ratio), peers, numfmt.Text(reference)).
				Hintf("look for CPU offload, a power limit, a shared machine or speculative decoding, and state it"))
		}
	}
}
