package predict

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

// addSpeeds gives prefill, decode and the first token, and the figures that follow from those if explained.
func (m *machine) addSpeeds(a *Prediction, explained bool) {
	q, w := m.requests(), &m.system
	var wait span
	if q.Prompt >= 1 {
		prefill, typical := m.time(Prefill, q), m.time(Wait, q)
		a.Prefill, a.TTFT, a.Kind = prefill.shown(Prefill), typical.shown(Wait), prefill.basis
		if explained {
			tokens, flops := m.passTokens(q.Prompt), w.PromptFLOPs()+physics.AttentionFLOPs(m.Model, q.Depth, q.Depth+q.Prompt)
			a.PrefillSplit = splitOf(Prefill, &prefill, flops, w.StepBytes(tokens)/tokens)
			at := func(statistic string) timing {
				asked := q
				asked.Statistic = statistic
				return m.time(Wait, asked)
			}
			tail := at("p95")
			if tail.value < typical.value && !isTail(q.Statistic) {
				tail = typical
			}
			a.Limit, a.TTFTP95, wait = a.PrefillSplit.Limit, tail.shown(Wait), at(run.Mean).span
		}
	}
	if q.Output >= 1 {
		decode := m.time(Decode, q)
		a.Decode, a.Kind, a.Queued = decode.shown(Decode), decode.basis, math.Max(q.Users-m.replicas*math.Floor(m.admitted(q)), 0)
		if explained {
			m.explainDecode(a, &decode, wait)
		}
	}
	if m.isOffloaded() {
		a.Kind = Offloaded
	} else if a.Kind != Measured {
		a.Kind = Estimated
	}
}

func (m *machine) explainDecode(a *Prediction, decode *timing, wait span) {
	q, w := m.requests(), &m.system
	users, context := m.admitted(q), q.decodeContext()
	flops := users * (w.TokenFLOPs() + physics.AttentionFLOPs(m.Model, context, context))
	a.DecodeSplit = splitOf(Decode, decode, flops, w.StepBytes(users)+users*w.KVBytes(context))
	a.Limit = a.DecodeSplit.Limit

	streamed := q.Output // with a prompt, the first token comes from prefill
	if q.Prompt >= 1 {
		streamed--
	}
	total := span{wait.value + streamed*decode.value, wait.low + streamed*decode.low, wait.high + streamed*decode.high}
	// Those who queue produce nothing meanwhile, however short their wait is thought to be.
	busy := math.Max(1, m.usersEach(q)/users*streamed*decode.value/total.value) / (q.Users * q.Output)
	basis := cmp.Or(when(decode.basis != Estimated, Anchored), Estimated)
	a.Total, a.Aggregate = timeRange(total, basis), rateRange(span{total.value * busy, total.low * busy, total.high * busy}.inverse(), basis)
}

// splitOf takes the operations and bytes of one token's time.
func splitOf(phase Phase, t *timing, flops, bytes float64) *Split {
	s := &Split{Ceiling: shown(t.form.ceiling), Intensity: shown(flops / bytes), TFLOPS: shown(flops / t.value / 1e12)}
	byLimit := map[string]float64{}
	for k, term := range forms[phase].Terms {
		seconds := t.form.terms[k] * t.value / t.form.seconds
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
