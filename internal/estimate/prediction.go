package estimate

import (
	"cmp"
	"math"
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

	Command      string   `json:"command"`      // starts this very setup; empty where none can
	Preparations []string `json:"preparations"` // the caveats to act on before the command is run
	Changes      []Change `json:"changes"`
	UnknownFlags []string `json:"unknown_flags"` // of a command that was read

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

// NearestCommand comes before the command that ends the basis of a setup that can't start.
const NearestCommand = " The nearest that starts: "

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
	Tight          bool    `json:"tight"`      // it fits with less than the margin to spare
	Context        float64 `json:"context"`    // the tokens that one request may hold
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

// Figures gives the same figures without the lists of runs, the room, the changes and the basis, for a table of many cases.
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
	asked = withSoldMemory(asked)
	m := p.place(asked)
	if m == nil {
		return nil, []problem.Problem{problem.Errorf("predict.name", "quantization", "is missing, and the catalog has none for this runtime")}
	}
	q, a := m.requests(), m.unanswered()
	a.Assumed, a.Caveats = assumed(&asked, m), append(a.Caveats, m.notes...)
	var nearest *Prediction
	switch reason, reopen := p.obstacle(m); {
	case reason != "":
		if a.Basis = reason; explained {
			nearest = p.changed(asked, reopen)
		}
	case !m.holds(q) || !m.fitsRAM(q):
		if a.Limit = Capacity; explained {
			for _, r := range p.remedies(asked, m) {
				a.Remedies, nearest = append(a.Remedies, r.text), cmp.Or(nearest, r.answer)
			}
			a.Basis = strings.Join(append([]string{tooBig(a, m)}, a.Caveats...), " ")
		}
	default:
		m.addSpeeds(a)
		a.Command = p.command(m.setup).line
		a.Preparations = preparations(m, a)
	}
	if !explained {
		return a, nil
	}
	a.Measured, a.Older, a.Nearest = p.evidence(m)
	if nearest != nil {
		a.Changes = append(a.Changes, changeTo("nearest", "The nearest setup that starts, "+nearest.Case.Title()+",", nearest))
		a.Basis += when(nearest.Command != "", NearestCommand+nearest.Command)
	}
	if a.Kind == None {
		return a, nil
	}
	m.addRoom(a)
	a.Changes, a.Caveats = p.improvements(m, a), append(append(a.Caveats, a.Preparations...), p.caveats(m, a)...)
	if a.Basis = basis(a); detail == withWorking {
		a.Working = m.workings(a)
	}
	return a, nil
}

// unanswered returns a prediction that holds only the memory. Replicas count together.
func (m *corrected) unanswered() *Prediction {
	q := m.requests()
	h := m.weigh(q)
	gib := func(bytes float64) float64 { return shown(m.replicas * bytes / physics.GiB) }
	a := &Prediction{
		Case: m.Case, Kind: None, Remedies: []string{}, Preparations: []string{}, Caveats: []string{}, Changes: []Change{}, UnknownFlags: append([]string{}, m.unknownFlags...), Offload: m.offload(q),
		Ceilings: Ceilings{shown(m.replicas * m.system.PrefillCeiling()), shown(m.system.DecodeCeiling((q.Depth+q.Prompt)/4, 1))},
		Memory: Memory{
			Weights: gib(h.weights), Cache: gib(h.cache), Overhead: gib(h.overhead), Needed: gib(h.needed()), Usable: gib(h.usable),
			Tight: !h.isRoomy() && m.holds(q), Context: m.slotContext(q),
		},
	}
	if h.usable > 0 || m.IsOffloaded() {
		a.Fits = new(m.holds(q) && !m.IsOffloaded())
	}
	return a
}

// addRoom says how long a context would fit in these slots, and how many users of this length.
func (m *corrected) addRoom(a *Prediction) {
	q, h := m.requests(), m.weigh(m.requests())
	if h.usable > 0 && h.fits() {
		a.Memory.LongestContext = math.Max(m.longestContext(q, held.fits), a.Memory.Context)
		room := h.cache + penalty(m.engine != server)*h.spare
		a.Memory.MostUsers = m.replicas * math.Max(math.Min(math.Floor(room/math.Max(m.userBytes(q.context()), 1)), physics.MaxUsers), 1)
	}
}
