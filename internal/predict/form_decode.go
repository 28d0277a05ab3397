package predict

import (
	"slices"

	"speedsheet/internal/predict/sumfit"
)

// decodeForm is the time of one decode step, in which every user gets a token.
var decodeForm = form{
	Terms: []term{
		readWeights:   {"weights", "Reading weights", Bandwidth},
		readExperts:   {"experts", "Reading weights", Bandwidth},
		readCache:     {"cache", "Reading the KV cache", Bandwidth},
		unpack:        {"unpack", "Arithmetic", Compute},
		attend:        {"attention", "Arithmetic", Compute},
		multiplyBatch: {"batch", "Arithmetic", Compute},
		launchLayers:  {"layers", "Fixed overhead", Overhead},
		serveUsers:    {"users", "Fixed overhead", Overhead},
		exchange:      {"exchange", "Between devices", Interconnect},
		readPrompts:   {"prompts", "Other users' prompts", Compute},
	},
	Effects: slices.Concat(
		effects(sumfit.AllTerms, by{
			"publisher": 0.04, "device": 0.02, "device backend": 0.03, "model": 0.03, "runtime": 0.08,
			"engine backend format": 0.06, "family backend": 0.04, "age backend": 0.08,
		}),
		effects(readWeights, by{
			"": 0.1, "engine backend": 0.05, "memory": 0.08, "engine memory": 0.06, "age memory": 0.1, "kind": 0.08, "family": 0.05,
			"dies": 0.1, "moe": 0.07, "quantization moe": 0.06,
		}),
		effects(readExperts, by{"": 0.2, "engine": 0.2}),
		effects(readCache, by{"": 0.2, "engine backend": 0.3, "flash": 0.3, "kv": 0.3, "hybrid engine": 0.4}),
		effects(unpack, by{"": 0.5, "format": 0.5, "backend": 0.4, "vendor": 0.4}),
		effects(attend, by{"": 0.5, "engine backend": 0.5, "flash": 0.3, "latent": 0.4, "model": 0.3}),
		effects(multiplyBatch, by{"": 0.5, "engine": 0.4, "backend": 0.5, "matrix": 0.5}),
		effects(launchLayers, by{
			"": 0.4, "engine": 0.3, "engine backend": 0.3, "family backend": 0.15, "vendor": 0.3, "kind": 0.3,
			"moe": 0.3, "hybrid": 0.3, "model": 0.25, "age backend": 0.3, "dies": 0.2, "flash": 0.1,
		}),
		effects(serveUsers, by{"": 0.5, "engine load": 0.7, "hybrid engine": 0.7}),
		effects(exchange, by{"": 0.5, "engine": 0.5}),
		effects(readPrompts, by{"": 0.15, "engine": 0.2}),
	),
	Noise: 0.04,
	priors: map[string]float64{
		// Times over those at full bandwidth. HBM is hard to keep busy, and a CPU's cores harder.
		"weights": 1.08, "weights memory=hbm": 1.3, "weights engine=server memory=hbm": 0.85, "weights kind=cpu": 1.3,
		"experts": 0.8, // users pick the same experts more often than chance
		"cache":   1.1, "cache flash=off": 1.5,

		// Times over those at the vector rate.
		"unpack": 0.5, "unpack backend=CPU": 0.4,
		"attention": 1.2, "attention engine=server backend=CUDA": 0.4,
		"batch": 0.4, "batch engine=server": 0.25, "batch matrix=none": 2.5, "batch backend=Metal": 2,

		// Microseconds for each layer.
		"layers": 40, "layers moe=yes": 1.6, "layers hybrid=yes": 1.4, "layers flash=off": 1.1,
		"layers vendor=apple": 2.5, "layers vendor=amd": 2, "layers vendor=intel": 3,
		"layers age=old backend=CUDA": 1.4, "layers age=old backend=Metal": 1.4,
		"users": 10, "users engine=server load=steady": 0.3, "users engine=ggml load=steady": 3,
		"exchange": 30,
	},
}
