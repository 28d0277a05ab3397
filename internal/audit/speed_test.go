package audit_test

import (
	"fmt"
	"io/fs"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/files"
	"speedsheet/internal/testkit/audittest"
)

const benchmarkRuns = 10_000

// largeSite holds key-signed runs of four results, from 100 signers.
func largeSite(b *testing.B) (site *audittest.Site, folder fs.FS, lastID string) {
	site = audittest.New(b)
	cat := site.Catalog()
	for i := range benchmarkRuns {
		r := audittest.Sample(fmt.Sprintf("lab-%d", i%100), 5+float64(i)/1000)
		r.Hardware.Device = cat.Devices[i%len(cat.Devices)].Name
		r.Results[0].PrefillTPS = 100
		for _, depth := range []int{1024, 2048, 4096} {
			deeper := r.Results[0]
			deeper.ContextDepth = depth
			r.Results = append(r.Results, deeper)
		}
		lastID = site.Add(fmt.Sprintf("run-%d", i), r)
	}
	return site, files.Open(site.Dir()), lastID
}

func BenchmarkCheck(b *testing.B) {
	site, folder, lastID := largeSite(b)
	cat := site.Catalog()
	site.Files = nil
	for _, c := range []struct {
		name    string
		options audit.Options
		want    int
	}{
		{"site", audit.Options{}, benchmarkRuns},
		{"path", audit.Options{Paths: []string{"runs/lab-7/run-7.toml"}}, 1},
		{"id", audit.Options{IDs: []string{lastID}}, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if report, err := audit.Check(folder, cat, c.options); err != nil || !report.OK() || len(report.Entries) != c.want {
					b.Fatal("the site was not accepted:", err)
				}
			}
			b.ReportMetric(float64(c.want*b.N)/b.Elapsed().Seconds(), "runs/s")
		})
	}
}
