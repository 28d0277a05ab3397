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
		sendWeights:     {"send", "Weights in system RAM", Host},
		promptOnHost:    {"cpu", "Weights in system RAM", Host},
	},
	Effects: slices.Concat(
		effects(sumfit.AllTerms, by{
			"publisher": 0.045, "device": 0.04, "moe engine backend": 0.15, "unrated device": 0.15, "model": 0.08, "runtime kind": 0.1, "split": 0.1, "laptop": 0.15,
			"engine backend format": 0.08, "family engine backend": 0.1, "engine backend *age": 0.2, "backend width *old": 0.2, "*limit": 0.3, "moe engine publisher": 0.12,
		}),
		effects(multiply, by{
			"": 0.2, "engine": 0.2, "backend": 0.15, "width backend": 0.2, "engine format": 0.15, "engine format family": 0.12, "engine backend format": 0.1, "kind": 0.2, "family": 0.2,
			"vendor": 0.4, "matrix": 0.3, "matrix vendor": 0.3, "*power": 0.15, "*hidden": 0.1, "*compute": 0.05,
		}),
		effects(padExperts, by{"": 0.3, "engine": 0.4, "engine backend": 0.4, "format": 0.2, "*age": 0.5}),
		effects(attendPrompt, by{"": 0.3, "engine": 0.3, "engine backend": 0.4, "latent": 0.3, "matrix": 0.3, "vendor": 0.5, "model": 0.2, "publisher": 0.2}),
		effects(spillScores, by{"": 0.4, "backend": 0.3}),
		effects(scanState, by{"": 0.7, "backend": 0.5, "engine": 0.5}),
		effects(streamWeights, by{"": 0.3, "engine backend": 0.4, "width": 0.3, "width *old": 0.8}),
		effects(moveActivations, by{"": 0.3, "engine": 0.4, "backend": 0.2, "moe": 0.3, "*old": 0.4}),
		effects(launchBatches, by{"": 0.4, "engine": 0.5, "runtime": 0.4, "moe": 0.3, "publisher": 0.6}),
		effects(passLayers, by{"": 0.3, "engine": 0.3, "moe": 0.3, "vendor": 0.7, "moe *age": 0.6, "publisher": 0.5}),
		effects(exchangeBatches, by{"": 0.5, "link": 0.5, "publisher": 0.3}),
		effects(sendWeights, by{"": 0.3, "publisher": 0.3}),
		effects(promptOnHost, by{"": 0.3}),
	),
	Noise: 0.08,
	skew:  0.3, // a slow kernel or a busy server only ever adds time
	priors: map[string]float64{
		// Times over those at the kernel rate. A card short of power runs below its clock.
		"multiply": 1.3, "multiply *power": 0.7, "multiply engine=server format=fp8": 0.65, "multiply engine=server format=fp4": 0.65,
		"experts": 1.5, "experts engine=server": 0.5, "attention": 2, "state": 20,
		"weights": 0.7, // reading weights overlaps the arithmetic
		"send":    1.3, "cpu": 2,
		// Bytes for each hidden value of each layer, and for each score.
		"activations": 100, "activations moe=yes": 1.5, "activations engine=server": 0.5, "scores": 20,
		// Microseconds for each layer, per pass and per token.
		"layers": 200, "tokens": 0.7, "tokens moe=yes": 3, "tokens engine=server": 0.2,
	},
}
