//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/testkit/benchtest"
)

// Each benchmark is one measurement by each client: run them with -benchtime 1x.

func BenchmarkOneStream(b *testing.B) {
	againstKnownPace(b, timing.Plan{PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Repetitions: 5})
}

func Benchmark256Streams(b *testing.B) {
	againstKnownPace(b, timing.Plan{PromptTokens: 512, OutputTokens: 512, Concurrency: 256, Repetitions: 2})
}

// againstKnownPace uses a server that waits 200 ms and then sends 100 tok/s.
func againstKnownPace(b *testing.B, plan timing.Plan) {
	for _, c := range clients {
		b.Run(c.name, func(b *testing.B) {
			r := c.measure(b, (&benchtest.Server{TTFT: 200 * time.Millisecond, Gap: 10 * time.Millisecond}).Start(b), plan)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(r.decodeTPS-100, "decode-error-%")
			b.ReportMetric(r.ttftMs-200, "ttft-error-ms")
			b.ReportMetric(r.cpuSeconds, "cpu-s")
			b.ReportMetric(r.megabytes, "MB")
		})
	}
}

var serverTimings = regexp.MustCompile(`prompt eval time = +([\d.]+) ms.*\n.* eval time = +([\d.]+) ms / +(\d+) tokens`)

// BenchmarkLlamaServer sets each client's figures beside the server's own
// timings of the same requests. One thread leaves a core to the client.
func BenchmarkLlamaServer(b *testing.B) {
	plan := timing.Plan{PromptTokens: 128, OutputTokens: 128, Concurrency: 1, Repetitions: 3}
	for _, c := range clients {
		b.Run(c.name, func(b *testing.B) {
			log := filepath.Join(b.TempDir(), "server.log")
			r := c.measure(b, benchtest.LlamaServer(b, "--threads", "1", "--log-file", log), plan)
			text, _ := os.ReadFile(log)
			timed := serverTimings.FindAllSubmatch(text, -1)
			if len(timed) < plan.Repetitions {
				b.Fatalf("the server's log holds %d timings", len(timed))
			}
			var prefillMs, stated, afterFirst float64
			for _, match := range timed[len(timed)-plan.Repetitions:] {
				number := func(i int) float64 { value, _ := strconv.ParseFloat(string(match[i]), 64); return value }
				share := 1 / float64(plan.Repetitions)
				prefillMs += share * number(1)
				// The server counts the first token, but starts its clock after it.
				stated += share * 1000 * number(3) / number(2)
				afterFirst += share * 1000 * (number(3) - 1) / number(2)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(r.decodeTPS, "tok/s")
			b.ReportMetric(100*(r.decodeTPS/stated-1), "from-stated-%")
			b.ReportMetric(100*(r.decodeTPS/afterFirst-1), "from-same-span-%")
			b.ReportMetric(r.ttftMs-prefillMs, "ttft-over-prefill-ms")
			if r.headlineTPS > 0 {
				b.ReportMetric(100*(r.headlineTPS/stated-1), "own-tpot-from-stated-%")
			}
		})
	}
}
