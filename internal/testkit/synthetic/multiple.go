package synthetic

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
)

// ShippedTimes returns the shipped site grown to so many times its runs: further
// established signers each repeat every current run, a little slower.
func ShippedTimes(t testing.TB, times int) *audittest.Site {
	t.Helper()
	site := audittest.Shipped(t)
	delete(site.Files, audittest.GridPath)
	originals := site.Accepted().Current()
	random := rand.New(rand.NewPCG(3, 4)) //nolint:gosec // the same site every time is the point
	for lab := 1; lab < times; lab++ {
		signer := fmt.Sprintf("lab-%02d", lab)
		site.Establish(signer)
		for _, original := range originals {
			r := *original.Run
			r.Signer, r.Evidence, r.Results = signer, run.Evidence{Kind: run.Reported}, slices.Clone(r.Results)
			share := 1 - (float64(lab)+random.Float64()/2)/100
			for i := range r.Results {
				for _, metric := range run.Metrics {
					value := r.Results[i].Value(metric)
					if metric.Unit() == "ms" {
						value /= share * share
					}
					r.Results[i].SetValue(metric, numfmt.Round(value*share, 6))
				}
			}
			site.Add(original.ID, &r)
		}
	}
	return site
}
