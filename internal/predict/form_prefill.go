package predict

import (
	"slices"

	"speedsheet/internal/predict/sumfit"
)

// prefillForm is the mean time of one token of a prompt.
var prefillForm = form{
	Terms: []term{
		multiply:        {"multiply", "Multiplying by weights", Compute},
		padExperts:      {"experts", "Multiplying by weights", Compute},
		attendPrompt:    {"attention", "Attention", Compute},
		scanState:       {"state", "Attention", Compute},
		spillScores:     {"scores", "Memory traffic", Bandwidth},
		streamWeights:   {"weights", "Memory traffic", Bandwidth},
		moveActivations: {"activations", "Memory traffic", Bandwidth},
		launchBatches:   {"layers", "Fixed overhead", Overhead},
		passLayers:      {"tokens", "Fixed overhead", Overhead},
		exchangeBatches: {"exchange", "Between devices", Interconnect},
	},
	Effects: slices.Concat(
		effects(sumfit.AllTerms, by{
			"publisher": 0.05, "device": 0.04, "device backend": 0.05, "unrated device": 0.2, "model": 0.04, "runtime": 0.1,
			"engine backend format": 0.1, "family backend": 0.1, "age": 0.05, "age vendor backend kernel": 0.15,
		}),
		effects(multiply, by{
			"": 0.2, "engine": 0.2, "backend": 0.15, "kernel backend": 0.2, "engine format": 0.1, "kind": 0.15, "family": 0.12,
			"vendor": 0.2, "matrix": 0.2, "matrix vendor": 0.2, "*power": 0.15, "*hidden": 0.1, "*compute": 0.05,
		}),
		effects(padExperts, by{"": 0.3, "engine backend": 0.3, "format": 0.2, "age": 0.3}),
		effects(attendPrompt, by{
			"": 0.3, "engine": 0.3, "engine backend": 0.4, "latent": 0.3, "matrix": 0.3, "vendor": 0.3,
		}),
		effects(spillScores, by{"": 0.4, "backend": 0.3}),
		effects(scanState, by{"": 0.7, "backend": 0.5}),
		effects(streamWeights, by{"": 0.3, "engine backend": 0.3, "width": 0.3, "kernel width": 0.3}),
		effects(moveActivations, by{"": 0.3, "engine": 0.4, "backend": 0.2, "moe": 0.3}),
		effects(launchBatches, by{"": 0.4, "engine": 0.5, "moe": 0.3}),
		effects(passLayers, by{"": 0.3, "engine": 0.3, "moe": 0.3, "vendor": 0.4}),
		effects(exchangeBatches, by{"": 0.5, "engine": 0.5}),
	),
	Noise: 0.08,
	priors: map[string]float64{
		"all age=old": 1.15, "all age=aging vendor=amd backend=Vulkan kernel=quantized": 1.5,

		// Times over those at the kernel rate, which supposes NVIDIA's ratio of
		// matrix to vector units. A card short of power runs below its clock.
		"multiply": 1.1, "multiply *power": 0.7,
		"multiply vendor=amd": 2.2, "multiply matrix=none vendor=amd": 0.45, "multiply vendor=intel": 2,
		"multiply engine=server format=fp8": 0.65, "multiply engine=server format=fp4": 0.65,
		"experts": 2, "experts age=aging": 1.8,
		"experts engine=ggml backend=Metal": 0.45, "experts engine=mlx backend=Metal": 0.5, "experts engine=server backend=CUDA": 0.5,
		"attention": 2, "attention vendor=amd": 3,
		"state": 20,

		// Reading weights overlaps the arithmetic, unless they are first expanded to floats.
		"weights": 0.6, "weights kernel=float width=quantized": 7,
		"weights engine=ggml backend=ROCm": 1.6, "weights engine=ggml backend=Vulkan": 1.6,

		// Bytes for each hidden value of each layer.
		"activations": 100, "activations moe=yes": 1.5, "activations engine=server": 0.5,
		"scores":   20, // bytes for each score
		"exchange": 2,

		// Microseconds for each layer, per pass and per token.
		"layers": 150,
		"tokens": 0.6, "tokens moe=yes": 3, "tokens engine=server": 0.2, "tokens vendor=amd": 3, "tokens vendor=intel": 3,
	},
}
