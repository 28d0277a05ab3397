package predict

import (
	"math"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
)

// Prediction answers a case. Its JSON names are public interface. A figure that
// can't be given is nil, and Basis says why.
type Prediction struct {
	Case Case `json:"case"` // with its defaults filled in

	Prefill   *Range `json:"prefill_tps"`
	Decode    *Range `json:"decode_tps"` // for each user
	Aggregate *Range `json:"aggregate_tps"`
	TTFT      *Range `json:"ttft_ms"`
	Total     *Range `json:"total_ms"`

	Fits     *bool    `json:"fits"` // nil if the device's memory is unknown
	Memory   Memory   `json:"memory"`
	Remedies []string `json:"remedies"` // changes that would each make it fit

	Limit        string `json:"limit"` // of decode, else of prefill, or Capacity
	PrefillSplit *Split `json:"prefill_split"`
	DecodeSplit  *Split `json:"decode_split"`

	Basis    string     `json:"basis"`
	Caveats  []string   `json:"caveats"`
	Measured []Evidence `json:"measured"` // runs of this very configuration
	Nearest  []Evidence `json:"nearest"`  // where it has none
}

// Range is a predicted figure, and the bounds that should hold four times in five.
type Range struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Text  string  `json:"text"`       // such as "135 tok/s"
	Spans string  `json:"range_text"` // such as "118 to 150"
}

// Memory is what a case holds, against what there is.
type Memory struct {
	Weights        float64 `json:"weights_gib"`
	Cache          float64 `json:"cache_gib"`
	Overhead       float64 `json:"overhead_gib"`
	Needed         float64 `json:"needed_gib"`
	Usable         float64 `json:"usable_gib"` // 0 if unknown
	LongestContext float64 `json:"longest_context"`
	MostUsers      float64 `json:"most_users"`
}

// Split is where one phase's time per token goes, and its place on the roofline.
type Split struct {
	Limit     string  `json:"limit"`
	Parts     []Part  `json:"parts"`
	Ceiling   float64 `json:"ceiling_tps"` // 0 if unknown
	Intensity float64 `json:"flops_per_byte"`
	TFLOPS    float64 `json:"tflops"` // achieved
}

// Part is one share of a token's time.
type Part struct {
	Label string  `json:"label"`
	Limit string  `json:"limit"`
	Ms    float64 `json:"ms"`
}

func shown(value float64) float64 { return numfmt.Round(value, 4) }

func rateRange(s span) *Range {
	r := &Range{Value: shown(s.value), Low: shown(s.low), High: shown(s.high)}
	r.Text, r.Spans = numfmt.Text(r.Value)+" tok/s", numfmt.Text(r.Low)+" to "+numfmt.Text(r.High)
	return r
}

func timeRange(seconds span) *Range {
	r := &Range{Value: shown(1000 * seconds.value), Low: shown(1000 * seconds.low), High: shown(1000 * seconds.high)}
	r.Text, r.Spans = numfmt.Duration(r.Value), numfmt.Duration(r.Low)+" to "+numfmt.Duration(r.High)
	return r
}

// Predict answers a case, or reports which of its values make no sense.
func (p *Predictor) Predict(c Case) (*Prediction, []problem.Problem) { return p.answer(c, true) }

// Figures is Predict without the search for runs, which takes most of its time.
func (p *Predictor) Figures(c Case) (*Prediction, []problem.Problem) { return p.answer(c, false) }

func (p *Predictor) answer(c Case, withRuns bool) (*Prediction, []problem.Problem) {
	c = c.withDefaults()
	if problems := c.check(); problems != nil {
		return nil, problems
	}
	system := c.system()
	memory := system.Memory(c.context(), float64(c.Concurrency))
	gib := func(bytes float64) float64 { return shown(bytes / physics.GiB) }
	a := &Prediction{
		Case: c, Remedies: []string{}, Caveats: []string{},
		Memory: Memory{gib(memory.Weights), gib(memory.Cache), gib(memory.Overhead), gib(memory.Needed()), gib(memory.Usable), memory.LongestContext, memory.MostUsers},
	}
	if memory.Usable > 0 {
		a.Fits = new(!memory.Exceeded())
	}
	if withRuns {
		a.Measured, a.Nearest = p.evidence(&c)
	}
	if memory.Exceeded() {
		a.Limit, a.Remedies = Capacity, p.remedies(&c, memory)
		a.Basis = "It does not fit: it needs " + numfmt.Text(a.Memory.Needed) + " GiB, and " + numfmt.Text(a.Memory.Usable) +
			" GiB is usable. It would fit with " + strings.Join(a.Remedies, ", or ") + "."
		return a, nil
	}
	if a.Basis = p.declined(&c); a.Basis == "" {
		a.Caveats = p.caveats(&c)
		p.addSpeeds(a, &system)
		a.Basis = p.basis(a)
	}
	return a, nil
}

// Result predicts one result of a run, if the predictor covers its setup.
func (p *Predictor) Result(r *config.Resolved, index int) (*Prediction, bool) {
	c, ok := caseOf(r)
	if !ok {
		return nil, false
	}
	prediction, _ := p.Predict(c.withWorkload(&r.Results[index]))
	return prediction, prediction != nil
}

func (p *Predictor) addSpeeds(a *Prediction, s *physics.System) {
	c := &a.Case
	users, prompt, output := float64(c.Concurrency), c.PromptTokens, c.OutputTokens
	prefill := p.estimate(Prefill, c, 0)
	reading := prefill.rate(p.tables.Phases[Prefill].Reach[0])
	queue := p.tables.Queueing
	if c.Load == Batch {
		queue = [3]float64{1, 1, 1}
	}
	wait := span{prompt / reading.value * math.Pow(users, queue[1]), prompt / reading.high * math.Pow(users, queue[0]), prompt / reading.low * math.Pow(users, queue[2])}
	if prompt >= 1 && p.knowsPrefill(c) {
		tokens := passTokens(c)
		flops := s.PromptFLOPs() + physics.AttentionFLOPs(c.Model, c.ContextDepth, c.ContextDepth+prompt)
		a.Prefill, a.TTFT = rateRange(reading), timeRange(wait)
		a.PrefillSplit = splitOf(Prefill, &prefill, flops, s.StepBytes(tokens)/tokens)
		a.Limit = a.PrefillSplit.Limit
	}
	if output < 1 {
		return
	}

	decode := p.estimate(Decode, c, prefill.seconds)
	writing := decode.rate(p.tables.Phases[Decode].Reach[min(c.Concurrency-1, 1)])
	flops := users * (s.TokenFLOPs() + physics.AttentionFLOPs(c.Model, c.decodeContext(), c.decodeContext()))
	a.Decode, a.DecodeSplit = rateRange(writing), splitOf(Decode, &decode, flops, s.StepBytes(users)+users*s.KVBytes(c.decodeContext()))
	a.Limit = a.DecodeSplit.Limit

	streamed := output // with a prompt, the first token comes from prefill
	if prompt >= 1 {
		streamed--
	}
	total := span{wait.value + streamed/writing.value, wait.low + streamed/writing.high, wait.high + streamed/writing.low}
	if prompt >= 1 && a.Prefill == nil {
		return
	}
	a.Total, a.Aggregate = timeRange(total), rateRange(span{users * output / total.value, users * output / total.high, users * output / total.low})
	if c.Load == Batch { // timed from the end of the prompts, as batch benchmarks do
		a.Aggregate = rateRange(span{users * writing.value, users * writing.low, users * writing.high})
	}
}

// splitOf takes the operations and bytes of one token's time.
func splitOf(phase Phase, e *estimate, flops, bytes float64) *Split {
	s := &Split{Ceiling: shown(e.ceiling), Intensity: shown(flops / bytes), TFLOPS: shown(flops / e.seconds / 1e12)}
	byLimit := map[string]float64{}
	for k, term := range forms[phase].Terms {
		if e.terms[k] == 0 {
			continue
		}
		at := slices.IndexFunc(s.Parts, func(p Part) bool { return p.Label == term.Label })
		if at < 0 {
			at, s.Parts = len(s.Parts), append(s.Parts, Part{Label: term.Label, Limit: term.Limit})
		}
		s.Parts[at].Ms += 1000 * e.terms[k]
		if byLimit[term.Limit] += e.terms[k]; byLimit[term.Limit] >= byLimit[s.Limit] {
			s.Limit = term.Limit
		}
	}
	for i := range s.Parts {
		s.Parts[i].Ms = shown(s.Parts[i].Ms)
	}
	return s
}

// basis says in one line what the figures rest on, and why any is missing.
func (p *Predictor) basis(a *Prediction) string {
	var sentences []string
	runOf := func(e Evidence) string {
		if e.Decode != nil && (a.Decode != nil || e.Prefill == nil) {
			return e.Decode.Run
		}
		return e.Prefill.Run
	}
	if len(a.Measured) > 0 {
		sentences = append(sentences, "Predicted; this setup is measured in run "+runOf(a.Measured[0])+".")
	} else if len(a.Nearest) > 0 {
		sentences = append(sentences, "Predicted; the nearest run is "+runOf(a.Nearest[0])+".")
	}
	if a.Case.PromptTokens < 1 {
		sentences = append(sentences, "No prefill without a prompt.")
	} else if a.Prefill == nil {
		sentences = append(sentences, "No prefill: "+deviceName(&a.Case)+" has no TFLOPS figure and no prefill run.")
	}
	if a.Decode == nil {
		sentences = append(sentences, "No decode without an output.")
	}
	return strings.Join(append(sentences, a.Caveats...), " ")
}
