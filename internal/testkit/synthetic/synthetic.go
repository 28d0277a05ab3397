// Package synthetic makes large signed sites of invented, physically plausible
// runs, from a fixed seed. Only tests and benchmarks import it.
package synthetic

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"speedsheet/internal/catalog"
	"speedsheet/internal/importer"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
)

// Shape says what a site holds. Each run has four results.
type Shape struct {
	Runs, Configs int
	Evidence      bool // each run is measured, with llama-bench output of its own
}

const (
	signers   = 50
	deepDepth = 8192
)

// config is a setup whose model fits its device.
type config struct {
	physics.System
	quantization, backend string
	flashAttention        bool
}

// Site returns a site of that shape, and its runs in order.
func Site(t testing.TB, shape Shape) (*audittest.Site, []*run.Run) {
	t.Helper()
	site := audittest.New(t)
	delete(site.Files, audittest.GridPath) // benchmarks build the real one
	random := rand.New(rand.NewPCG(1, 2))  //nolint:gosec // the same site every time is the point
	configs := configsOf(site.Catalog())
	random.Shuffle(len(configs), func(i, j int) { configs[i], configs[j] = configs[j], configs[i] })
	if shape.Configs > len(configs) {
		t.Fatalf("the catalog gives only %d configurations", len(configs))
	}
	runs := make([]*run.Run, shape.Runs)
	for i := range runs {
		runs[i] = configs[i%shape.Configs].run(random, fmt.Sprintf("lab-%02d", random.IntN(signers)))
		if shape.Evidence {
			attachEvidence(t, site, runs[i], i)
		}
		site.Add(fmt.Sprintf("run-%06d", i), runs[i])
	}
	return site, runs
}

func configsOf(cat *catalog.Catalog) (configs []config) {
	for _, model := range cat.Models {
		for _, device := range cat.Devices {
			for _, name := range []string{"Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K", "Q8_0", "F16"} {
				quantization := cat.Quantization(name)
				system := physics.System{
					Weights: physics.WeightsOf(model, quantization, 0), Device: device, Count: 1,
					MemoryGB: device.MemoryGB, Bits: quantization.BitsPerWeight, KVBits: 16,
				}
				if device.TFLOPS == 0 || device.MemoryGB == 0 || model.MaxContext < 2*deepDepth || !system.Holds(2*deepDepth) {
					continue
				}
				for _, backend := range backends[device.Vendor] {
					configs = append(configs, config{system, name, backend, true}, config{system, name, backend, false})
				}
			}
		}
	}
	return configs
}

var backends = map[string][]string{"NVIDIA": {"CUDA", "Vulkan"}, "AMD": {"ROCm", "Vulkan"}, "Intel": {"SYCL", "Vulkan"}, "Apple": {"Metal"}}

func (c *config) run(random *rand.Rand, signer string) *run.Run {
	r := &run.Run{
		Format: run.Format, Signer: signer, Date: "2026-01-15",
		Model:    run.Model{Name: c.Model.ID, Quantization: c.quantization},
		Hardware: run.Hardware{Device: c.Device.ID, Count: 1},
		Runtime:  run.Runtime{Name: "llama.cpp", Version: "b9222", Backend: c.backend, FlashAttention: &c.flashAttention},
		Evidence: run.Evidence{Kind: run.Reported},
	}
	noisy := func(value float64) float64 { return numfmt.Round(value*(0.9+0.2*random.Float64()), 6) }
	for _, depth := range []int{0, deepDepth} {
		shared := run.Result{ContextDepth: depth, Concurrency: 1, Statistic: run.Mean, Samples: 5}
		prefill, decode := shared, shared
		flops := c.PromptFLOPs() + physics.AttentionFLOPs(c.Model, float64(depth), float64(depth)+512)
		prefill.PromptTokens, prefill.PrefillTPS = 512, noisy(0.5*c.Device.TFLOPS*1e12/flops)
		decode.OutputTokens, decode.DecodeTPS = 128, noisy(1/(1/(0.8*c.DecodeCeiling(float64(depth), 1))+60e-6*float64(c.Model.Layers)))
		r.Results = append(r.Results, prefill, decode)
	}
	return r
}

// attachEvidence writes the run as llama-bench would have, and takes its results from there.
func attachEvidence(t testing.TB, site *audittest.Site, r *run.Run, number int) {
	t.Helper()
	var rows []map[string]any
	for _, result := range r.Results {
		rate := result.PrefillTPS + result.DecodeTPS
		ns := int64(1e9 * (result.PromptTokens + result.OutputTokens) / rate)
		rows = append(rows, map[string]any{
			"build_commit": "0000000", "build_number": 9222, "cpu_info": "Test CPU", "gpu_info": r.Hardware.Device, "backends": r.Runtime.Backend,
			"model_filename": r.Model.Name + ".gguf", "model_type": "llama " + r.Model.Quantization, "n_batch": 2048, "n_ubatch": 512, "n_threads": 8,
			"cpu_mask": "0x0", "cpu_strict": false, "poll": 50, "type_k": "f16", "type_v": "f16", "n_gpu_layers": 99, "split_mode": "layer", "main_gpu": 0,
			"no_kv_offload": false, "flash_attn": *r.Runtime.FlashAttention, "tensor_split": "0.00", "use_mmap": true, "embeddings": false,
			"n_prompt": result.PromptTokens, "n_gen": result.OutputTokens, "n_depth": result.ContextDepth, "test_time": "2026-01-15T12:00:00Z",
			"avg_ns": ns, "stddev_ns": 0, "avg_ts": rate, "stddev_ts": 0,
			"samples_ns": []int64{ns, ns, ns, ns, ns}, "samples_ts": []float64{rate, rate, rate, rate, rate},
		})
	}
	output, err := json.MarshalIndent(rows, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	imported, err := importer.Read(output)
	if err != nil {
		t.Fatal(err)
	}
	r.Results = imported.Drafts[0].Run.Results
	r.Evidence = run.Evidence{
		Kind: run.Measured, Tool: imported.Tool, File: fmt.Sprintf("evidence/%06d.json", number), SHA256: fmt.Sprintf("%x", sha256.Sum256(output)),
	}
	site.Put("runs/"+r.Signer+"/"+r.Evidence.File, output)
}
