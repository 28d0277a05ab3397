package fit

import (
	"math"
	"slices"
	"strings"

	"speedsheet/internal/estimate"
	"speedsheet/internal/fit/sumfit"
)

// How far a factor is expected to lie from 1 before any run, as the deviation of its logarithm.
// A factor with few runs stays near 1, so a device without runs is judged by its family.
var (
	slight   = 0.06 // physics says nearly all
	moderate = 0.15 // physics gives the size, and kernels differ
	wide     = 0.5  // physics gives only the shape
)

// belief is what is believed of one term before any run.
type belief struct {
	term  string
	usual float64 // its typical factor: times over the time at the hardware's full rate, or else in the term's unit
	width *float64
	// by lists what the term may depend on. Each item is some traits, such as "engine backend", or a size after a star.
	// estimate/traits.go has them all.
	by string
}

// beliefs has a row for each term of each phase, and for the whole time.
var beliefs = [estimate.Phases][]belief{
	estimate.Prefill: {
		{"all", 1, &slight, "publisher, device, model, unrated device, runtime kind, split, laptop, moe engine backend, engine backend format, " +
			"family engine backend, engine backend *age, backend width *old, *limit, moe engine publisher, drafts engine"},
		{"multiply", 1.3, &moderate, "engine, backend, width backend, engine format, engine format family, kind, family, vendor, matrix, matrix vendor, *power, *hidden"},
		{"experts", 1.5, &wide, "engine, engine backend, format, *age"},
		{"attention", 2, &wide, "engine, engine backend, latent, matrix, vendor, model, publisher"},
		{"scores", 20, &wide, "backend"}, // bytes a score
		{"state", 20, &wide, "backend, engine"},
		{"weights", 0.7, &wide, "engine backend, width, width *old"}, // reading overlaps the arithmetic
		{"activations", 100, &wide, "engine, backend, moe, *old"},    // bytes for each hidden value of each layer
		{"layers", 200, &wide, "engine, runtime, moe, publisher"},    // microseconds a layer and pass
		{"tokens", 0.7, &wide, "engine, moe, vendor, moe *age, publisher"},
		{"exchange", 1, &wide, "link, publisher"},
		{"send", 1.3, &wide, "publisher"},
		{"cpu", 2, &wide, ""},
	},
	estimate.Decode: {
		{"all", 1, &slight, "publisher, device, model, runtime kind, split, laptop, moe engine backend, engine backend format, family engine backend, " +
			"engine *age, *limit, publisher sharded, moe engine publisher"},
		{"weights", 1.1, &slight, "engine backend, memory, engine memory, kind, family, dies, moe, quantization, *bandwidth, *bits"},
		{"experts", 0.8, &moderate, "engine"}, // users pick the same experts more often than by chance
		{"cache", 1.1, &wide, "engine backend, flash, kv engine, hybrid engine"},
		{"unpack", 0.5, &wide, "format, quantization, backend, vendor, engine, matrix"},
		{"attention", 2, &wide, "engine, engine backend, flash, latent, model, kv engine, *age, publisher, latent engine, matrix"},
		// The terms of several users don't depend on the file's format, which would let a wider file pass a narrower one.
		{"batch", 1, &wide, "engine, backend, moe"},
		{"narrow", 0.4, &wide, "engine, backend, matrix"},
		{"layers", 40, &moderate, "engine, runtime, engine backend, family, vendor, kind, publisher, moe, moe engine, hybrid, hybrid engine, model, " + // microseconds a layer
			"engine *age, moe *age, dies, flash, *hidden, *bandwidth, matrix, latent engine, moe vendor, engine publisher"},
		{"users", 10, &moderate, "engine, hybrid engine, moe, backend, publisher"},
		{"token", 200, &wide, "runtime, publisher"},
		{"exchange", 20, &wide, "engine, link, publisher, link *shares"},
		{"link", 1, &moderate, "link, publisher"},
		{"ram", 1.35, &slight, "ram, ram publisher, *ram"},
		{"cpu", 1, &wide, "format, publisher"},
		{"visit", 60, &wide, "publisher"},
		// A publisher's text decides how many drafts are accepted.
		{"all", 1, &moderate, "drafts publisher"},
		{"drafter", 1.2, &moderate, ""}, {"drafts", 500, &moderate, ""}, // microseconds a pass
		{"check", 1.1, &moderate, "backend, publisher"}, {"rollback", 75, &moderate, "engine, publisher"},
		{"prompts", 0.45, &slight, "engine, publisher"}, // users who come in a wave are spared half of the others' prompts
	},
	estimate.Wait: {
		{"all", 1, &slight, "publisher, model"},
		{"own", 1, &slight, ""}, {"batch", 1, &slight, ""}, {"room", 0.7, &slight, ""}, {"step", 1, &wide, ""},
		{"start", 15, &wide, "publisher"}, {"admit", 0.5, &wide, "publisher"}, // milliseconds
		// Much is left to the publisher, whose client decides how requests bunch.
		{"few", 1.2, &wide, bunching}, {"wave", 0.2, &wide, bunching},
		{"few-mean", 0.3, &wide, bunching}, {"wave-mean", 0.03, &wide, bunching},
		{"few-tail", 1, &wide, bunching}, {"wave-tail", 0.4, &wide, bunching},
	},
}

const bunching = "engine, class, publisher, engine publisher"

// specialFactors are believed before any run, because leaving one out costs a point of error.
var specialFactors = [estimate.Phases]map[string]float64{
	// A server multiplies in the narrow formats themselves, and has little work for each token.
	estimate.Prefill: {"multiply engine=server format=fp8": 0.65, "multiply engine=server format=fp4": 0.65, "tokens engine=server": 0.2},
	// Published gains on Metal are about 1.03, where CUDA's are 1.9: its kernels take nearly as long for each further token.
	estimate.Decode: {"check backend=Metal": 10},
	// llama.cpp's slots finish together, so its requests stay in waves.
	estimate.Wait: {"wave engine=ggml": 3},
}

// noise is the scatter of log time that nothing explains, about what two publishers of one setup show.
var noise = [estimate.Phases]float64{estimate.Prefill: 0.08, estimate.Decode: 0.05, estimate.Wait: 0.15}

// priorForm is a phase before any run.
func priorForm(phase estimate.Phase) estimate.Form {
	form := estimate.Form{Coefficients: map[string][2]float64{}, Noise: noise[phase]}
	believe := func(key string, factor, width float64) {
		form.Coefficients[key] = [2]float64{estimate.RoundTo(math.Log(factor), 1e4), estimate.RoundTo(width*width, 1e5)}
	}
	for _, b := range beliefs[phase] {
		term := slices.IndexFunc(estimate.Terms[phase], func(t estimate.Term) bool { return t.Name == b.term })
		items := strings.Split(strings.TrimSuffix(", "+b.by, ", "), ", ")
		if term < 0 {
			term, items = estimate.MaxTerms, items[1:]
		} else {
			believe(b.term, b.usual, *b.width)
		}
		for _, item := range items {
			traits, measure, _ := strings.Cut(item, "*")
			form.Effects = append(form.Effects, estimate.Effect{Term: term, Traits: append([]string{}, strings.Fields(traits)...), Measure: measure, Deviation: *b.width})
		}
		for key, factor := range specialFactors[phase] {
			if strings.HasPrefix(key, b.term+" ") {
				believe(key, factor, *b.width)
			}
		}
	}
	return form
}

// priorOf lets a publisher's factor be anywhere, so that one who is off throughout moves their own factor and not everyone's.
func priorOf(form *estimate.Form, key string, e *estimate.Effect) sumfit.Prior {
	return sumfit.Prior{Mean: form.Coefficients[key][0], Deviation: e.Deviation, Heavy: slices.Contains(e.Traits, "publisher")}
}
