package pullrequest

import (
	"fmt"
	"math"
	"slices"

	"speedsheet/internal/figure"
	"speedsheet/internal/run"
	"speedsheet/internal/setup"
)

// family is what two runs must share for one to say anything about the other.
type family struct {
	model, quantization, device string
	count                       int
}

func familyOf(s *setup.Setup) family {
	return family{s.Model.ID, s.Quantization.ID, s.Device.ID, s.Count}
}

type peerIndex map[family][]*setup.Run

func indexPeers(runs []*setup.Run) peerIndex {
	index := peerIndex{}
	for _, r := range runs {
		index[familyOf(r.Setup)] = append(index[familyOf(r.Setup)], r)
	}
	return index
}

// describe pools only like with like. An unlike figure is given alone, with its
// conditions.
func (index peerIndex) describe(r *setup.Run, result *run.Result, metric run.Metric) string {
	var values []float64
	nearest, least := "none", math.Inf(1)
	for _, peer := range index[familyOf(r.Setup)] {
		for i := range peer.Results {
			other := &peer.Results[i]
			alike := other.Statistic == result.Statistic || other.IsCentral() && result.IsCentral()
			if other.Value(metric) == 0 || peer.IsFlagged(i) || !alike {
				continue
			}
			switch gap := distance(r, result, peer, other); {
			case gap == 0:
				values = append(values, other.Value(metric))
			case gap < least:
				least = gap
				nearest = fmt.Sprintf("none; nearest: %s in run %s (%s; %s)", figure.Text(other.Value(metric)), peer.ID, escape(peer.Setup.Detail()), describe(other))
			}
		}
	}
	slices.Sort(values)
	switch n := len(values); n {
	case 0:
		return nearest
	case 1:
		return figure.Text(values[0]) + " (1 result)"
	default:
		return fmt.Sprintf("%s (median of %d, %s to %s)", figure.Text((values[(n-1)/2]+values[n/2])/2), n, figure.Text(values[0]), figure.Text(values[n-1]))
	}
}

// distance is 0 for peers, and grows with the ratios of their loads and lengths.
func distance(a *setup.Run, x *run.Result, b *setup.Run, y *run.Result) float64 {
	const shortLength = 512 // differences well below it matter little
	apart := func(p, q, floor float64) float64 { return math.Abs(math.Log((p + floor) / (q + floor))) }
	gap := 4*apart(float64(x.Concurrency), float64(y.Concurrency), 0) + apart(x.RequestRate, y.RequestRate, 1) +
		apart(x.PromptTokens, y.PromptTokens, shortLength) + apart(x.OutputTokens, y.OutputTokens, shortLength) +
		apart(float64(x.ContextDepth), float64(y.ContextDepth), shortLength)
	if a.Setup.Key != b.Setup.Key {
		gap++
	}
	if (a.Method.PromptCache == run.CacheWarm) != (b.Method.PromptCache == run.CacheWarm) {
		gap++
	}
	if x.Statistic != y.Statistic {
		gap += 0.1
	}
	return gap
}
