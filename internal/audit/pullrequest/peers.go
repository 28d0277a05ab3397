package pullrequest

import (
	"fmt"
	"math"
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// family is what two runs must share for one to say anything about the other.
type family struct {
	model, quantization, device string
	count                       int
}

func familyOf(s *config.Config) family {
	return family{s.Model.ID, s.Quantization.ID, s.Device.ID, s.Count}
}

type peerIndex map[family][]*config.Resolved

func indexPeers(runs []*config.Resolved) peerIndex {
	index := peerIndex{}
	for _, r := range runs {
		index[familyOf(r.Config)] = append(index[familyOf(r.Config)], r)
	}
	return index
}

// describe pools only like with like. An unlike figure is given alone, with its
// conditions.
func (index peerIndex) describe(r *config.Resolved, result *run.Result, metric run.Metric) string {
	var values []float64
	nearest, least := "none", math.Inf(1)
	for _, peer := range index[familyOf(r.Config)] {
		for i := range peer.Results {
			other := &peer.Results[i]
			alike := other.Statistic == result.Statistic || other.IsCentral() && result.IsCentral()
			if other.Value(metric) == 0 || !peer.Counts(i) || !alike {
				continue
			}
			switch gap := distance(r, result, peer, other); {
			case gap == 0:
				values = append(values, other.Value(metric))
			case gap < least:
				least = gap
				nearest = fmt.Sprintf("none; nearest: %s in run %s (%s; %s)", numfmt.Text(other.Value(metric)), peer.ID, escape(peer.Config.Detail()), describe(other))
			}
		}
	}
	slices.Sort(values)
	switch n := len(values); n {
	case 0:
		return nearest
	case 1:
		return numfmt.Text(values[0]) + " (1 result)"
	default:
		return fmt.Sprintf("%s (median of %d, %s to %s)", numfmt.Text((values[(n-1)/2]+values[n/2])/2), n, numfmt.Text(values[0]), numfmt.Text(values[n-1]))
	}
}

// distance is 0 for the same configuration and workload, and grows with the ratios of their loads and lengths.
func distance(a *config.Resolved, ours *run.Result, b *config.Resolved, theirs *run.Result) float64 {
	const shortLength = 512 // differences well below it matter little
	x, y := a.Workload(ours), b.Workload(theirs)
	apart := func(p, q, floor float64) float64 { return math.Abs(math.Log((p + floor) / (q + floor))) }
	gap := 4*apart(float64(x.Concurrency), float64(y.Concurrency), 0) + apart(x.Rate, y.Rate, 1) + apart(x.Burstiness, y.Burstiness, 1) +
		apart(x.Prompt, y.Prompt, shortLength) + apart(x.Output, y.Output, shortLength) + apart(float64(x.Depth), float64(y.Depth), shortLength)
	if a.Config.Key != b.Config.Key {
		gap++
	}
	if x.Cached != y.Cached {
		gap++
	}
	if x.Statistic != y.Statistic {
		gap += 0.1
	}
	return gap
}
