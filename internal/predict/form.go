package predict

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/predict/sumfit"
)

// Phase is one of the three times that are fitted.
type Phase int

// The phases. Each builds on those before it.
const (
	Prefill Phase = iota
	Decode
	Wait // for the first token
	phases
)

func (p Phase) String() string { return [...]string{"prefill", "decode", "wait"}[p] }

// What can limit a speed.
const (
	Compute      = "compute"
	Bandwidth    = "bandwidth"
	Capacity     = "capacity"
	Overhead     = "overhead"
	Interconnect = "interconnect"
	Host         = "host"
)

// form is how one phase's time is built: a sum of physical terms, each scaled
// by the factors of the effects that choose the case. A factor with few runs
// stays near its prior, so an unseen device is predicted by its family.
type form struct {
	Terms   []term   `json:"terms"`
	Effects []effect `json:"effects"`
	Noise   float64  `json:"noise"` // the scatter of log time that nothing explains
	skew    float64  // how much wider it is on the slow side, as a share
	// priors gives, by key, the factors believed before any run; others are 1.
	priors map[string]float64

	once           sync.Once
	asCoefficients map[string][2]float64
}

type term struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Limit string `json:"limit"`
}

// effect gives a term one fitted factor for each combination of some traits.
type effect struct {
	Term      int      `json:"term"` // sumfit.AllTerms for the whole time
	Traits    []string `json:"traits"`
	Measure   string   `json:"measure,omitempty"` // makes the factor a power of this size
	Deviation float64  `json:"deviation"`         // of the factor's logarithm, before any run
}

// by gives the deviation of the effect of each set of traits, such as
// "engine backend", of each measure, such as "*hidden", and of "", which is
// every case.
type by map[string]float64

func effects(term int, deviations by) (all []effect) {
	for _, key := range slices.Sorted(maps.Keys(deviations)) {
		names, measure, _ := strings.Cut(key, "*")
		all = append(all, effect{term, append([]string{}, strings.Fields(names)...), measure, deviations[key]})
	}
	return all
}

// factor is one coefficient as it bears on one case.
type factor struct {
	effect *effect
	x      float64
}

// description is all of a setup that chooses and sizes its factors.
type description struct {
	traits   traits
	measures map[string]float64
}

// factors yields the coefficients that bear on a case, by keys such as
// "layers engine=ggml backend=CUDA". The next key overwrites the last.
func (f *form) factors(of *description) iter.Seq2[[]byte, factor] {
	return func(yield func([]byte, factor) bool) {
		key := make([]byte, 0, 128)
	effects:
		for i := range f.Effects {
			e, x := &f.Effects[i], 1.0
			key = append(key[:0], f.termName(e.Term)...)
			for _, name := range e.Traits {
				value := of.traits[name]
				if value == "" {
					continue effects
				}
				key = append(append(append(append(key, ' '), name...), '='), value...)
			}
			if e.Measure != "" {
				key, x = append(append(key, " *"...), e.Measure...), of.measures[e.Measure]
			}
			if x != 0 && !yield(key, factor{e, x}) {
				return
			}
		}
	}
}

func (f *form) prior(key string, e *effect) sumfit.Prior {
	// A publisher who is off throughout then moves their own factor, not everyone's.
	prior := sumfit.Prior{Deviation: e.Deviation, Heavy: slices.Contains(e.Traits, "publisher")}
	if believed, ok := f.priors[key]; ok {
		prior.Mean = math.Log(believed)
	}
	return prior
}

var forms = [phases]*form{Prefill: &prefillForm, Decode: &decodeForm, Wait: &waitForm}

// chooses reports whether a key names one of an effect's coefficients.
func (f *form) chooses(e effect, key string) bool {
	words := strings.Fields(key)
	for i, word := range words {
		words[i], _, _ = strings.Cut(word, "=")
	}
	own := append([]string{f.termName(e.Term)}, e.Traits...)
	if e.Measure != "" {
		own = append(own, "*"+e.Measure)
	}
	return slices.Equal(words, own)
}

func (f *form) termName(term int) string {
	if term == sumfit.AllTerms {
		return "all"
	}
	return f.Terms[term].Name
}

// believed returns the priors as coefficients.
func (f *form) believed() map[string][2]float64 {
	f.once.Do(func() {
		f.asCoefficients = map[string][2]float64{}
		for key, believed := range f.priors {
			if at := slices.IndexFunc(f.Effects, func(e effect) bool { return f.chooses(e, key) }); at >= 0 {
				f.asCoefficients[key] = [2]float64{roundTo(math.Log(believed), 1e4), roundTo(f.Effects[at].Deviation*f.Effects[at].Deviation, 1e5)}
			}
		}
	})
	return f.asCoefficients
}
