package predict

import (
	"slices"

	"speedsheet/internal/predict/sumfit"
)

// decodeForm is the time of one decode step, in which every user gets a token.
var decodeForm = form{
	Terms: []term{
		readWeights:    {"weights", "Reading weights", Bandwidth},
		readExperts:    {"experts", "Reading weights", Bandwidth},
		readCache:      {"cache", "Reading the KV cache", Bandwidth},
		unpack:         {"unpack", "Arithmetic", Compute},
		attend:         {"attention", "Arithmetic", Compute},
		multiplyBatch:  {"batch", "Arithmetic", Compute},
		widenBatch:     {"narrow", "Arithmetic", Compute},
		launchLayers:   {"layers", "Fixed overhead", Overhead},
		serveUsers:     {"users", "Fixed overhead", Overhead},
		pickToken:      {"token", "Fixed overhead", Overhead},
		exchange:       {"exchange", "Between devices", Interconnect},
		exchangeBytes:  {"link", "Between devices", Interconnect},
		readHost:       {"ram", "Weights in system RAM", Host},
		multiplyOnHost: {"cpu", "Weights in system RAM", Host},
		visitHost:      {"visit", "Weights in system RAM", Host},
		readPrompts:    {"prompts", "Other users' prompts", Compute},
	},
	Effects: slices.Concat(
		effects(sumfit.AllTerms, by{
			"publisher": 0.035, "device": 0.02, "moe engine backend": 0.06, "model": 0.03, "runtime kind": 0.06, "split": 0.02,
			"engine backend format": 0.05, "family engine backend": 0.04, "engine *age": 0.08, "*limit": 0.3, "laptop": 0.1,
			"publisher sharded": 0.2, "moe engine publisher": 0.12,
		}),
		effects(readWeights, by{
			"": 0.1, "engine backend": 0.05, "memory": 0.08, "engine memory": 0.06, "kind": 0.08, "family": 0.05,
			"dies": 0.1, "moe": 0.07, "quantization": 0.04, "*bandwidth": 0.05, "*bits": 0.08,
		}),
		effects(readExperts, by{"": 0.2, "engine": 0.2}),
		effects(readCache, by{"": 0.2, "engine backend": 0.25, "flash": 0.3, "kv engine": 0.3, "hybrid engine": 0.3}),
		effects(unpack, by{"": 0.5, "format": 0.4, "quantization": 0.3, "backend": 0.4, "vendor": 0.4, "engine": 0.5, "matrix": 0.4}),
		effects(attend, by{"": 0.5, "engine": 0.5, "engine backend": 0.5, "flash": 0.3, "latent": 0.4, "model": 0.3, "kv engine": 0.4, "*age": 0.5, "publisher": 0.4, "latent engine": 0.4, "matrix": 0.3}),
		effects(multiplyBatch, by{"": 0.5, "engine": 0.4, "backend": 0.5, "moe": 0.5, "format": 0.4}),
		effects(widenBatch, by{"": 0.5, "engine": 0.5, "backend": 0.5, "matrix": 0.5, "format": 0.3}),
		effects(launchLayers, by{
			"": 0.4, "engine": 0.3, "runtime": 0.2, "engine backend": 0.3, "family": 0.15, "vendor": 0.4, "kind": 0.3, "publisher": 0.15,
			"moe": 0.3, "moe engine": 0.2, "hybrid": 0.3, "hybrid engine": 0.2, "model": 0.2, "engine *age": 0.4, "moe *age": 0.4, "dies": 0.2, "flash": 0.1, "*hidden": 0.2,
			"*bandwidth": 0.15, "matrix": 0.2, "latent engine": 0.4, "moe vendor": 0.2, "engine publisher": 0.12,
		}),
		effects(serveUsers, by{"": 0.5, "engine": 0.7, "hybrid engine": 0.7, "moe": 0.5, "backend": 0.5, "publisher": 1.2}),
		effects(pickToken, by{"": 0.5, "runtime": 0.4, "publisher": 0.5}),
		effects(exchange, by{"": 0.5, "engine": 0.4, "link": 0.5, "publisher": 0.3, "link *shares": 0.3}),
		effects(exchangeBytes, by{"": 0.5, "link": 0.5, "publisher": 0.3}),
		effects(readHost, by{"": 0.15, "ram": 0.3, "ram publisher": 0.3, "*ram": 0.15}),
		effects(multiplyOnHost, by{"": 0.4, "format": 0.4, "publisher": 0.4}),
		effects(visitHost, by{"": 0.5, "publisher": 0.4}),
		effects(readPrompts, by{"": 0.05, "engine": 0.05, "format": 0.2, "publisher": 0.3}),
	),
	Noise: 0.05,
	priors: map[string]float64{
		// Times over those at full bandwidth. HBM is hard to keep busy, and a CPU's cores harder.
		"weights": 1.08, "weights memory=hbm": 1.2, "weights kind=cpu": 1.3, "ram": 1.35,
		"experts": 0.8, // users pick the same experts more often than chance
		"cache":   1.1, "cache flash=off": 1.5,
		// Times over those at the vector rate.
		"unpack": 0.5, "unpack engine=server": 0.3, "cpu": 1,
		"attention": 2, "attention engine=server": 0.4,
		"narrow": 0.4, "narrow engine=server": 0.1,
		// Microseconds, for each layer or for each token.
		"layers": 40, "layers engine=server": 0.6, "layers moe=yes": 1.6, "layers hybrid=yes": 1.3, "layers kind=unified": 1.8,
		"users": 10, "users engine=server": 0.4, "token": 200,
		// Prompts delay everyone when users have spread out, and half as much when they come in a wave.
		// llama.cpp's slots finish together, so its waves last.
		"prompts": 0.6, "prompts engine=ggml": 0.6,
		"exchange": 20, "exchange link=NVLink": 0.5, "exchange link=network": 5, "visit": 60,
	},
}
