package plausible

import (
	"cmp"
	"slices"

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
	findings *findings
	index    int
	voter    string
	value    float64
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
		voter := r.Voter()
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
				groups[place] = append(groups[place], claim{&all[i], index, voter, result.Value(metric)})
			}
		}
	}
	for place, claims := range groups {
		if len(claims) >= fewestVoters {
			judge(claims, metrics[place])
		}
	}
}

func judge(claims []claim, metric run.Metric) {
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Or(cmp.Compare(a.voter, b.voter), cmp.Compare(a.value, b.value)) })
	var voters [][]claim
	var votes []float64
	for start, end := 0, 1; start < len(claims); end++ {
		if end == len(claims) || claims[end].voter != claims[start].voter {
			voters, votes = append(voters, claims[start:end]), append(votes, claims[(start+end-1)/2].value)
			start = end
		}
	}
	if len(voters) >= fewestVoters {
		if reference, agreed := consensus(votes); agreed {
			flagFar(claims, metric, reference, numfmt.Count(float64(len(voters)))+" publishers")
		}
		return
	}
	for _, own := range voters {
		values := make([]float64, len(own))
		for i, c := range own {
			values[i] = c.value
		}
		if reference, agreed := consensus(values); agreed && len(own) >= fewestFigures {
			flagFar(own, metric, reference, numfmt.Count(float64(len(own)))+" results of this publisher")
		}
	}
}

// consensus returns the median, and whether most values stand near it.
func consensus(values []float64) (median float64, agreed bool) {
	slices.Sort(values)
	median = values[len(values)/2]
	near := 0
	for _, value := range values {
		if value < 1.5*median && 1.5*value > median {
			near++
		}
	}
	return median, 2*near > len(values)
}

func flagFar(claims []claim, metric run.Metric, reference float64, peers string) {
	for _, c := range claims {
		if ratio := c.value / reference; ratio > farFactor[metric] || ratio*farFactor[metric] < 1 {
			c.findings.flag(c.index, metric, warning(RulePeers, "%s tok/s is %s times the median of %s for the same setup and workload, %s tok/s",
				numfmt.Text(c.value), numfmt.Text(ratio), peers, numfmt.Text(reference)).
				Hintf("look for CPU offload, a power limit, a shared machine or speculative decoding, and state it"))
		}
	}
}
