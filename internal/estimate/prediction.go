package estimate

import (
	"strings"

	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
)

// Prediction answers a case. Its JSON names are public interface. A figure that
// can't be given is nil, and Basis says why.
type Prediction struct {
	Case Case   `json:"case"` // with its defaults filled in
	Kind string `json:"kind"` // Measured, Estimated, Offloaded or None

	Prefill   *Range `json:"prefill_tps"`
	Decode    *Range `json:"decode_tps"` // for each user
	Aggregate *Range `json:"aggregate_tps"`
	TTFT      *Range `json:"ttft_ms"` // at the case's statistic
	TTFTP95   *Range `json:"ttft_p95_ms"`
	Total     *Range `json:"total_ms"`

	Fits     *bool    `json:"fits"` // wholly on the devices; nil if their memory is unknown
	Memory   Memory   `json:"memory"`
	Offload  *Offload `json:"offload"`
	Queued   float64  `json:"queued"`   // users who wait for room in the KV cache
	Remedies []string `json:"remedies"` // changes that would each make it fit, the best first

	Limit        string   `json:"limit"` // of decode, else of prefill, or Capacity
	Ceilings     Ceilings `json:"ceilings"`
	PrefillSplit *Split   `json:"prefill_split"`
	DecodeSplit  *Split   `json:"decode_split"`

	Command string `json:"command"` // starts this very setup; empty where none can

	Basis    string     `json:"basis"`
	Assumed  []string   `json:"assumed"` // the defaults that matter, in words
	Caveats  []string   `json:"caveats"`
	Measured []Evidence `json:"measured"` // runs of this very configuration
	Older    []Evidence `json:"older"`    // those that differ from the figure: other versions, and runs that nobody bears out
	Nearest  []Evidence `json:"nearest"`  // where it has none

	Working []Working `json:"working,omitempty"` // only from Explain
}

// Kinds of answer, beside Measured and Estimated.
const (
	Offloaded = "offload"
	None      = "none"
)

// Ceilings are rates that no software can pass on the hardware, or 0 where unknown. They err on the high side.
type Ceilings struct {
	Prefill float64 `json:"prefill_tps"`
	Decode  float64 `json:"decode_tps"` // for one user, without speculation, and with a 4-bit KV cache
}

// Memory is what a case holds on its devices, against what there is.
type Memory struct {
	Weights        float64 `json:"weights_gib"`
	Cache          float64 `json:"cache_gib"`
	Overhead       float64 `json:"overhead_gib"`
	Needed         float64 `json:"needed_gib"`
	Usable         float64 `json:"usable_gib"` // 0 if unknown
	LongestContext float64 `json:"longest_context"`
	MostUsers      float64 `json:"most_users"`
}

// How much of an answer is wanted.
const (
	figuresAlone = iota
	inWords
	withWorking
)

// Predict answers a case, or reports which of its values make no sense.
func (p *Estimator) Predict(c Case) (*Prediction, []problem.Problem) { return p.answer(c, inWords) }

// Figures gives the same figures without the lists of runs, the remedies and the basis, for a table of many cases.
func (p *Estimator) Figures(c Case) (*Prediction, []problem.Problem) {
	return p.answer(c, figuresAlone)
}

// Explain is Predict with the working of each figure.
func (p *Estimator) Explain(c Case) (*Prediction, []problem.Problem) { return p.answer(c, withWorking) }

// Result predicts one result of a run, if the estimate covers its setup.
func (p *Estimator) Result(r *config.Resolved, index int) (*Prediction, bool) {
	c, ok := CaseOf(p.catalog, r)
	if !ok {
		return nil, false
	}
	c.Ask(RequestsOf(r.Run, &r.Results[index]))
	prediction, _ := p.Predict(c)
	return prediction, prediction != nil
}

func (p *Estimator) answer(asked Case, detail int) (*Prediction, []problem.Problem) {
	explained := detail > figuresAlone
	asked = asked.spelt(p.catalog)
	if problems := asked.check(p.catalog); problems != nil {
		return nil, problems
	}
	m := p.place(withSoldMemory(asked))
	if m == nil {
		return nil, []problem.Problem{problem.Errorf("predict.name", "quantization", "is missing, and the catalog has none for this runtime")}
	}
	q, a := m.requests(), m.weigh()
	a.Assumed, a.Caveats = assumed(&asked, m), append(a.Caveats, m.notes...)
	switch declined := p.declined(m); {
	case declined != "":
		a.Basis = declined
	case !m.holds(q) && !m.IsOffloaded():
		if a.Limit = Capacity; explained {
			a.Remedies = p.remedies(m)
			a.Basis = strings.Join(append([]string{tooBig(a, m)}, a.Caveats...), " ")
		}
	default:
		m.addSpeeds(a)
		a.Command = commandFor(a)
	}
	if explained {
		a.Measured, a.Older, a.Nearest = p.evidence(m)
	}
	if explained && a.Kind != None {
		a.Caveats = append(a.Caveats, p.caveats(m, a)...)
		a.Basis = basis(a)
	}
	if detail == withWorking {
		a.Working = m.workings(a)
	}
	return a, nil
}

// weigh returns a prediction that holds only the memory fit. Replicas count together.
func (m *corrected) weigh() *Prediction {
	q := m.requests()
	memory := m.memory(q)
	gib := func(bytes float64) float64 { return shown(m.replicas * bytes / physics.GiB) }
	a := &Prediction{
		Case: m.Case, Kind: None, Remedies: []string{}, Caveats: []string{}, Offload: m.offload(q),
		Ceilings: Ceilings{shown(m.replicas * m.system.PrefillCeiling()), shown(m.system.DecodeCeiling((q.Depth+q.Prompt)/4, 1))},
		Memory: Memory{
			gib(memory.Weights), gib(memory.Cache), gib(memory.Overhead), gib(memory.Needed()), gib(memory.Usable),
			m.system.LongestContext(m.usersEach(q)), m.replicas * memory.MostUsers,
		},
	}
	if memory.Usable > 0 || m.IsOffloaded() {
		a.Fits = new(m.holds(q) && !m.IsOffloaded())
	}
	return a
}
