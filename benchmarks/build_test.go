//go:build linux

// Package benchmarks measures whole builds as separate processes, with their
// peak memory. docs/performance.md has the commands and the figures.
package benchmarks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/synthetic"
)

// cost is what one process took.
type cost struct{ wallS, cpuS, peakMB float64 }

// measure runs a command under GNU time. A child of this process would inherit
// its peak memory, which the synthetic site makes large.
func measure(b *testing.B, args ...string) cost {
	b.Helper()
	report := filepath.Join(b.TempDir(), "time")
	syscall.Sync() // so that the last command's writes don't slow this one
	command := exec.Command(testkit.Program(b, "time"), slices.Concat([]string{"-o", report, "-f", "%e %U %S %M"}, args)...)
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%.2000s", strings.Join(args, " "), err, output)
	}
	text, err := os.ReadFile(report)
	if err != nil {
		b.Fatal(err)
	}
	var wall, user, system, peakKB float64
	if _, err := fmt.Sscan(string(text), &wall, &user, &system, &peakKB); err != nil {
		b.Fatal(err)
	}
	return cost{wall, user + system, peakKB / 1024}
}

func medianOf(costs []cost) cost {
	middle := func(of func(cost) float64) float64 {
		values := make([]float64, len(costs))
		for i, c := range costs {
			values[i] = of(c)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return cost{middle(func(c cost) float64 { return c.wallS }), middle(func(c cost) float64 { return c.cpuS }), middle(func(c cost) float64 { return c.peakMB })}
}

func (c cost) report(b *testing.B, prefix string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.wallS, prefix+"s")
	b.ReportMetric(c.cpuS, prefix+"cpu-s")
	b.ReportMetric(c.peakMB, prefix+"MB")
}

func compile(b *testing.B) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "speedsheet")
	if output, err := exec.Command("go", "build", "-o", program, "speedsheet/cmd/speedsheet").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return program
}

// coldBuild builds into a new folder.
func coldBuild(b *testing.B, program, root string) cost {
	b.Helper()
	return measure(b, program, "build", "--root", root, "--out", filepath.Join(b.TempDir(), "public"))
}

func benchmarkBuild(b *testing.B, program, root string) {
	var costs []cost
	for b.Loop() {
		costs = append(costs, coldBuild(b, program, root))
	}
	medianOf(costs).report(b, "")
}

func BenchmarkShippedSite(b *testing.B) {
	program := compile(b)
	b.Run("as-it-is", func(b *testing.B) { benchmarkBuild(b, program, testkit.Root(b)) })
	for _, times := range []int{5, 10} {
		b.Run(fmt.Sprintf("times-%d", times), func(b *testing.B) { benchmarkBuild(b, program, synthetic.ShippedTimes(b, times).Dir()) })
	}
}

// BenchmarkPredictAgainstBuild asks one question of the shipped site: first with no fit kept, then with it.
func BenchmarkPredictAgainstBuild(b *testing.B) {
	program, root := compile(b), testkit.Root(b)
	b.Setenv("XDG_CACHE_HOME", b.TempDir())
	ask := func() cost {
		return measure(b, program, "predict", "--root", root, "--model", "qwen3-8b", "--device", "rtx-4070")
	}
	first := ask()
	var builds, answers []cost
	for b.Loop() {
		builds, answers = append(builds, coldBuild(b, program, root)), append(answers, ask())
	}
	first.report(b, "first-")
	medianOf(answers).report(b, "")
	medianOf(builds).report(b, "build-")
	b.ReportMetric(medianOf(answers).wallS/medianOf(builds).wallS, "time-ratio")
}

func BenchmarkScale(b *testing.B) {
	program := compile(b)
	for _, size := range []struct {
		name  string
		shape synthetic.Shape
	}{
		{"1k", synthetic.Shape{Runs: 1000, Configs: 200}},
		{"10k", synthetic.Shape{Runs: 10_000, Configs: 2000}},
		{"100k", synthetic.Shape{Runs: 100_000, Configs: 20_000}},
	} {
		b.Run(size.name, func(b *testing.B) {
			site, _ := synthetic.Site(b, size.shape)
			benchmarkBuild(b, program, site.Dir())
		})
	}
}
