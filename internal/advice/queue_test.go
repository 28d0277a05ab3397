package advice_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/testkit/scripttest"
)

type settled struct{ Throughput, Blocked, Mean, Median, P95 float64 }

// settler settles a server whose requests take so long however many share it, so that the textbook's results hold.
func settler(t *testing.T) func(slots int, seconds, prefill float64, traffic map[string]float64) *settled {
	t.Helper()
	s := scripttest.Load(t, "Queue", "advice/queue.js")
	return func(slots int, seconds, prefill float64, traffic map[string]float64) *settled {
		return scripttest.Eval[*settled](s, `(slots, seconds, prefill, traffic) => {
			const state = Queue.settle({rungs: [{users: 1, seconds}, {users: slots, seconds}], prefill, copies: 1, output: 1e9}, traffic);
			return state && {...state, mean: state.wait(0), median: state.wait(50), p95: state.wait(95)};
		}`, slots, seconds, prefill, traffic)
	}
}

func TestTheQueueAgreesWithTheTextbook(t *testing.T) {
	settle := settler(t)
	near := func(name string, got, want float64) {
		if math.Abs(got/want-1) > 0.001 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	erlang := settle(2, 1, 0, map[string]float64{"rate": 1})
	near("Erlang's C for one erlang on two slots", erlang.Blocked, 1./3)
	near("its mean wait", erlang.Mean, 1./3)
	near("the throughput of two people at one slot", settle(1, 1, 0, map[string]float64{"people": 2, "think": 4}).Throughput, 5./13)
	near("M/D/1's mean time, half busy", settle(100, 1, 1, map[string]float64{"rate": 0.5}).Mean, 1.5)
	if over := settle(2, 1, 0, map[string]float64{"rate": 2}); over != nil {
		t.Errorf("a load at capacity settles: %+v", over)
	}
}

func TestWaitsKeepTheirOrderAndGrowWithTheLoad(t *testing.T) {
	settle := settler(t)
	for seed := range 40 {
		slots, share := rapid.IntRange(1, 256).Example(seed), rapid.Float64Range(0.01, 0.8).Example(seed)
		at := func(share float64) *settled {
			return settle(slots, 10, 5/float64(slots), map[string]float64{"rate": share * float64(slots) / 10})
		}
		if light, heavy := at(share), at(share+0.15); light.Median > light.P95 || light.P95 > heavy.P95 || light.Mean > heavy.Mean {
			t.Errorf("%d slots at %v: %+v, then %+v", slots, share, light, heavy)
		}
	}
}

// cssnoeasy ran Qwen3-32B on an A100 with 512 tokens in and 256 out, both in closed loops and at fixed rates:
// github.com/cssnoeasy/a100-vllm-benchmark-blog. The queue gets the first, and must give the second.
func TestTheQueueTurnsPublishedClosedLoopsIntoTheirOpenOnes(t *testing.T) {
	s := scripttest.Load(t, "Queue", "advice/queue.js")
	// These are tokens a second at 4, 16 and 32 users, and the seconds in which 32 prompts that came at once were read.
	bf16, gptq := []float64{79.43, 264.83, 444.29, 5.179}, []float64{95.91, 312.9, 494.32, 6.6}
	for _, c := range []struct {
		closed             []float64
		rate, decode, wait float64 // the last two at p99
	}{{bf16, 0.6, 16.74, 0.481}, {bf16, 0.8, 15.95, 0}, {gptq, 1.3, 17.08, 0.753}, {gptq, 1.4, 16.41, 0}} {
		got := scripttest.Eval[[2]float64](s, `(closed, rate) => {
			const rungs = [4, 16, 32].map((users, i) => ({users, seconds: (256 * users) / closed[i]}));
			const state = Queue.settle({rungs, prefill: closed[3] / 32, copies: 1, output: 256}, {rate});
			return [1 / state.gap(99), state.wait(99)];
		}`, c.closed, c.rate)
		t.Logf("at %v a second: %.1f tok/s against %v, and %.2f s against %v", c.rate, got[0], c.decode, got[1], c.wait)
		if math.Abs(got[0]/c.decode-1) > 0.1 || c.wait > 0 && math.Abs(got[1]/c.wait-1) > 0.2 {
			t.Error("that is too far off")
		}
	}
}
