package estimate

import (
	"cmp"
	"math"
	"slices"

	"speedsheet/internal/physics"
	"speedsheet/internal/run"
)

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

// addSpeeds gives prefill, decode and the first token, and the figures that follow from those.
func (m *corrected) addSpeeds(a *Prediction) {
	q, w := m.requests(), &m.system
	var wait Span
	if q.Prompt >= 1 {
		at := func(statistic string) Timing {
			asked := q
			asked.Statistic = statistic
			return m.time(Wait, asked)
		}
		prefill, typical := m.time(Prefill, q), m.time(Wait, q)
		tail, mean := typical, typical
		if q.Users > 1 {
			tail, mean = at("p95"), at(run.Mean)
		}
		tokens, flops := m.passTokens(q.Prompt), w.PromptFLOPs()+physics.AttentionFLOPs(m.Model, q.Depth, q.Depth+q.Prompt)
		a.Prefill, a.TTFT, a.TTFTP95, wait = prefill.Shown(Prefill), typical.Shown(Wait), tail.Shown(Wait), mean.Span
		a.PrefillSplit = splitOf(Prefill, &prefill, flops, w.StepBytes(tokens)/tokens)
		a.Limit = a.PrefillSplit.Limit
	}
	if q.Output >= 1 {
		m.addDecode(a, wait)
	}
	a.Kind = cmp.Or(when(m.IsOffloaded(), Offloaded), when(cmp.Or(a.Decode, a.Prefill).Basis == Measured, Measured), Estimated)
}

func (m *corrected) addDecode(a *Prediction, wait Span) {
	q, w := m.requests(), &m.system
	decode := new(m.time(Decode, q))
	a.Decode, a.Queued = decode.Shown(Decode), math.Max(q.Users-m.replicas*math.Floor(m.admitted(q)), 0)
	users, context := m.admitted(q), q.decodeContext()
	flops := users * (w.TokenFLOPs() + physics.AttentionFLOPs(m.Model, context, context))
	a.DecodeSplit = splitOf(Decode, decode, flops, w.StepBytes(users)+users*w.KVBytes(context))
	a.Limit = a.DecodeSplit.Limit

	streamed := q.Output // with a prompt, the first token comes from prefill
	if q.Prompt >= 1 {
		streamed--
	}
	total := Span{wait.Value + streamed*decode.Value, wait.Low + streamed*decode.Low, wait.High + streamed*decode.High}
	basis := cmp.Or(when(decode.Basis != Estimated, Anchored), Estimated)
	a.Total, a.Aggregate = timeRange(total, basis), rateRange(total.inverse().times(q.Users*q.Output), basis)
}

// splitOf takes the operations and bytes of one token's time.
func splitOf(phase Phase, t *Timing, flops, bytes float64) *Split {
	s := &Split{Ceiling: shown(t.formula.Ceiling), Intensity: shown(flops / bytes), TFLOPS: shown(flops / t.Value / 1e12)}
	byLimit := map[string]float64{}
	for k, term := range Terms[phase] {
		seconds := t.formula.terms[k] * t.Value / t.formula.Seconds
		if seconds <= 0 {
			continue
		}
		at := slices.IndexFunc(s.Parts, func(p Part) bool { return p.Label == term.Label })
		if at < 0 {
			at, s.Parts = len(s.Parts), append(s.Parts, Part{Label: term.Label, Limit: term.Limit})
		}
		s.Parts[at].Ms += 1000 * seconds
		if byLimit[term.Limit] += seconds; byLimit[term.Limit] >= byLimit[s.Limit] {
			s.Limit = term.Limit
		}
	}
	for i := range s.Parts {
		s.Parts[i].Ms = shown(s.Parts[i].Ms)
	}
	return s
}
