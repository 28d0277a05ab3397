package physics

import (
	"math"
	"testing"

	"speedsheet/internal/testkit/catalogtest"
)

func wantNear(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*want) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// The sizes are those of published files.
func TestEstimatedFileSizes(t *testing.T) {
	c := catalogtest.Builtin(t)
	for _, file := range []struct {
		model, quantization string
		gib                 float64
	}{
		{"llama-2-7b", "Q4_0", 3.56}, {"llama-3-8b", "Q4_K_M", 4.58}, {"llama-3-70b", "F16", 131.42},
		{"qwen3-coder-30b-a3b", "Q8_0", 30.25}, {"gpt-oss-120b", "MXFP4", 59.02}, {"qwen3-1.7b", "Q4_K_M", 1.03},
	} {
		w := WeightsOf(c.Model(file.model), c.Quantization(file.quantization), 0)
		wantNear(t, file.model, w.FileBytes()/GiB, file.gib, 0.03)
	}
}

func TestATokenReadsOnlyActiveWeights(t *testing.T) {
	c := catalogtest.Builtin(t)
	dense := WeightsOf(c.Model("llama-3-8b"), c.Quantization("F16"), 0)
	wantNear(t, "all but the input table", dense.StepBytes(1), 2*(8.03e9-128256*4096), 1e-9)
	sparse := WeightsOf(c.Model("qwen3-30b-a3b"), c.Quantization("F16"), 0)
	wantNear(t, "8 of 128 experts", sparse.StepBytes(1), 2*(3.35e9-151936*2048), 0.01)
	wantNear(t, "a large batch", sparse.StepBytes(1000), sparse.FileBytes()-sparse.LookupBytes, 1e-9)
}

func TestKVCacheByKindOfAttention(t *testing.T) {
	c := catalogtest.Builtin(t)
	for model, values := range map[string]float64{
		"llama-3-8b":    32 * 2 * 8 * 128 * 10000,
		"gpt-oss-20b":   12 * 2 * 8 * 64 * (10000 + 128),
		"qwen3.5-9b":    8 * 2 * 4 * 256 * 10000,
		"glm-4.7-flash": 47 * 576 * 10000,
		"gemma-4-31b":   10*2*4*512*10000 + 50*2*16*256*1024,
	} {
		wantNear(t, model, KVValues(c.Model(model), 10000), values, 0)
	}
}

func TestAttentionIsTheMeanOverItsTokens(t *testing.T) {
	m := catalogtest.Builtin(t).Model("gemma-3-4b")
	for _, span := range [][2]float64{{0, 500}, {600, 3000}, {5000, 5100}} {
		sum := 0.0
		for at := span[0] + 0.5; at < span[1]; at++ {
			sum += AttentionFLOPs(m, at, at)
		}
		wantNear(t, "mean", AttentionFLOPs(m, span[0], span[1]), sum/(span[1]-span[0]), 1e-9)
	}
}

func TestOffloadedWeightsAreReadAtTheHostsSpeed(t *testing.T) {
	c := catalogtest.Builtin(t)
	s := System{Weights: WeightsOf(c.Model("llama-3.3-70b"), c.Quantization("Q4_K_M"), 0), Device: c.Device("rtx-4090"), Count: 1, KVBits: 16, HostGBs: 50}
	whole := s.DecodeCeiling(0, 1)
	// -ngl counts the output table, so 41 leaves half of the 80 layers, 20.5 GB, in RAM.
	if s.Offload(new(41), 0); s.HostLayers != 0.5 || s.DecodeCeiling(0, 1) < 2.2 || s.DecodeCeiling(0, 1) > 2.4 || whole < 23 {
		t.Errorf("%v of the layers give %v tok/s, and none %v", s.HostLayers, s.DecodeCeiling(0, 1), whole)
	}
}

func TestAMacOffersWhatMetalReports(t *testing.T) {
	for gb, want := range map[float64]float64{32: 25.0, 64: 51.9} {
		s := System{Device: catalogtest.Builtin(t).Device("m1-max"), Count: 1, MemoryGB: gb}
		if got := s.UsableBytes() / GiB; math.Abs(got-want) > 0.1 {
			t.Errorf("%v GB offers %v GiB, want %v", gb, got, want)
		}
	}
}
