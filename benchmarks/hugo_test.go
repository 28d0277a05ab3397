//go:build linux

package benchmarks

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/synthetic"
)

// BenchmarkAgainstHugo has both programs publish the same runs, by turns. Hugo
// verifies nothing, and writes a small page per run, model and device, one
// index, and each run's two files.
func BenchmarkAgainstHugo(b *testing.B) {
	hugo, program := testkit.Program(b, "hugo"), compile(b)
	for _, size := range []struct {
		name  string
		shape synthetic.Shape
	}{
		{"five-runs-a-configuration", synthetic.Shape{Runs: 10_000, Configs: 2000}},
		{"one-run-a-configuration", synthetic.Shape{Runs: 10_000, Configs: 10_000}},
		{"with-evidence", synthetic.Shape{Runs: 10_000, Configs: 2000, Evidence: true}},
	} {
		b.Run(size.name, func(b *testing.B) {
			site, _ := synthetic.Site(b, size.shape)
			root, hugoRoot := site.Dir(), hugoSite(b, site.Files)
			var ours, theirs []cost
			for b.Loop() {
				ours = append(ours, coldBuild(b, program, root))
				out := b.TempDir()
				theirs = append(theirs, measure(b, hugo, "--quiet", "--source", hugoRoot, "--destination", out, "--cacheDir", b.TempDir()))
				if pages, _ := filepath.Glob(filepath.Join(out, "runs", "*.html")); len(pages) < size.shape.Runs {
					b.Fatalf("Hugo wrote only %d run pages", len(pages))
				}
			}
			speedsheet, peer := medianOf(ours), medianOf(theirs)
			speedsheet.report(b, "")
			peer.report(b, "hugo-")
			b.ReportMetric(speedsheet.wallS/peer.wallS, "time-ratio")
			b.ReportMetric(speedsheet.peakMB/peer.peakMB, "memory-ratio")
		})
	}
}

// hugoSite gives Hugo each run as a page's front matter, and its files as static ones.
func hugoSite(b *testing.B, files fstest.MapFS) string {
	b.Helper()
	site := fstest.MapFS{}
	for name, file := range files {
		if strings.Contains(name, "/evidence/") {
			site["static/evidence/"+path.Base(name)] = file
		}
		if !strings.HasPrefix(name, "runs/") || !strings.HasSuffix(name, ".toml") {
			continue
		}
		r, _ := run.Parse(file.Data)
		id := run.ID(file.Data)
		site["content/runs/"+id+".md"] = &fstest.MapFile{
			Data: fmt.Appendf(nil, "+++\nmodels = [%q]\ndevices = [%q]\n%s+++\n", r.Model.Name, r.Hardware.Device, file.Data),
		}
		site["static/runs/"+id+".toml"], site["static/runs/"+id+".toml"+run.BundleSuffix] = file, files[name+run.BundleSuffix]
	}
	dir := b.TempDir()
	if err := os.CopyFS(dir, site); err != nil {
		b.Fatal(err)
	}
	if err := os.CopyFS(dir, os.DirFS("testdata/hugo")); err != nil {
		b.Fatal(err)
	}
	return dir
}
