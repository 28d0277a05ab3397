package estimate

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Series is one publisher's figures on one setup and version. It is all that an estimate knows of their runs.
type Series struct {
	Title     string   `json:"title"`
	Publisher string   `json:"publisher"`
	Voter     string   `json:"voter"`
	Newcomer  bool     `json:"newcomer,omitempty"`
	Dated     string   `json:"dated"` // its age in words
	Age       float64  `json:"age"`   // of its software, in years
	Case      Case     `json:"case"`  // with no requests
	Figures   []Figure `json:"figures"`

	setup  *setup
	family string
}

// Figure is a publisher's pooled figure for some requests.
type Figure struct {
	Requests
	Phase  Phase   `json:"phase"`
	Value  float64 `json:"value"` // tok/s, or ms for a wait
	Run    string  `json:"run"`
	Result int     `json:"result"` // from 1
	// FromWait marks a prefill rate worked out from the time to first token.
	FromWait bool `json:"from_wait,omitempty"`
	// Shown says that the run shows this very number, and Leads that the site's tables do too.
	Shown bool `json:"shown,omitempty"`
	Leads bool `json:"leads,omitempty"`

	// Departure is the logarithm of its time over the formula's.
	Departure float64 `json:"departure"`
	// Aside says that it lies far from the formula and no second voice agrees, so it corrects nothing.
	Aside bool `json:"aside,omitempty"`
}

// Seconds is the time that the formula describes: of a token, or of the wait.
func (f *Figure) Seconds() float64 {
	if f.Phase == Wait {
		return f.Value / 1000
	}
	return 1 / f.Value
}

// NewSeries returns a run's series, still without figures, or nil if the estimate can't describe its setup.
func NewSeries(cat *catalog.Catalog, r *config.Resolved, age float64) *Series {
	c, ok := CaseOf(cat, r)
	if !ok || c.check(cat) != nil {
		return nil
	}
	c.PromptTokens, c.OutputTokens, c.Concurrency = 0, 0, 0
	s := &Series{Title: r.Config.Title() + ", " + r.Config.Detail(), Publisher: r.Publisher(), Voter: r.Voter(), Newcomer: r.Newcomer, Dated: r.Age().String(), Age: age, Case: c}
	s.prepare(cat)
	return s
}

func (s *Series) prepare(cat *catalog.Catalog) {
	s.setup = newSetup(cat, s.Case, s.Age)
	s.Case, s.family, s.setup.isRun = s.setup.Case, FamilyOf(s.Case.Device), true
}

// ReadSeries reads series back from their JSON, with the catalog that they were made with.
func ReadSeries(cat *catalog.Catalog, data []byte) (all []*Series, err error) {
	var stored []struct {
		Series
		Case struct {
			Case
			Names
		} `json:"case"`
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	for i := range stored {
		s, names := &stored[i].Series, stored[i].Case.Names
		s.Case = stored[i].Case.Case
		s.Case.Model, s.Case.Device, s.Case.Quantization = cat.Model(names.Model), cat.Device(names.Device), cat.QuantizationOrWidth(names.Quantization)
		if s.Case.Model == nil || s.Case.Device == nil || s.Case.Quantization == nil {
			return nil, errors.New("the series are of another catalog")
		}
		s.prepare(cat)
		all = append(all, s)
	}
	return all, nil
}

// Engine returns the family of the series' runtime.
func (s *Series) Engine() string { return s.setup.engine }

// Formula returns the series' setup under some tables, with its publisher's own factors or else a stranger's.
func (s *Series) Formula(tables *Tables, asPublisher bool) *Formula {
	return s.setup.under(tables, cmp.Or(when(asPublisher, "of "+s.Voter), unseen))
}

// CaseOf returns the case that a run describes, with the usual requests. There is none
// if the catalog lacks one of its names, or the run does not say what it offloaded.
func CaseOf(cat *catalog.Catalog, r *config.Resolved) (c Case, ok bool) {
	s := r.Config
	if s.ModelFacts == nil || s.DeviceFacts == nil || s.QuantizationFacts == nil {
		return c, false
	}
	c = NewCase()
	for _, in := range Inputs {
		if field := run.FieldOf(in.Run); in.Run != "" && field.Text(r.Run) != "" {
			in.SetText(&c, field.Text(r.Run))
		}
	}
	// The configuration has these as the catalog resolves them.
	c.Model, c.Quantization, c.Device, c.Count, c.MemoryGB = s.ModelFacts, s.QuantizationFacts, s.DeviceFacts, s.Count, s.MemoryGB
	if cat.KVBits(c.KVCache) == 0 {
		c.KVCache = ""
	}
	if kind := strings.ToLower(c.PromptKind); kind != prose && kind != code {
		c.PromptKind = ""
	}
	if c = c.spelt(cat); !c.IsOffloaded() {
		c.RAMGB, c.RAMBandwidthGBs = 0, 0
	}
	return c, c.IsOffloaded() || !s.Offloaded || c.Device.Kind == catalog.CPU
}

// RequestsOf counts a result's cached tokens as depth. A single pass with several users is one batch.
func RequestsOf(r *run.Run, result *run.Result) Requests {
	w := r.Workload(result)
	asked := Requests{Prompt: w.Prompt, Output: w.Output, Depth: float64(w.Depth), Users: float64(w.Concurrency)}
	if result.CachedTokens != nil && w.Cached {
		cached := math.Min(*result.CachedTokens, w.Prompt)
		asked.Prompt, asked.Depth = w.Prompt-cached, asked.Depth+cached
	}
	if asked.Batch = w.Statistic == run.Single && w.Concurrency > 1; w.Statistic != run.Single {
		asked.Statistic = w.Statistic
	}
	return asked
}

// For returns the requests without what does not bear on a phase.
func (q Requests) For(phase Phase) Requests {
	if phase == Prefill {
		q.Users, q.Batch = 1, false
	}
	if phase != Wait || q.Users == 1 || q.Batch {
		q.Statistic = ""
	}
	if phase != Decode && q.Users == 1 {
		q.Output = 0
	}
	return q
}
