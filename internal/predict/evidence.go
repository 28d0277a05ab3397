package predict

import (
	"cmp"
	"math"
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
)

// Bounds on the measurements that the tables carry.
const (
	maxMeasured = 1000
	maxFigures  = 4000
	mostNearest = 3
)

// Measured is one publisher's figures on one configuration.
type Measured struct {
	Title        string   `json:"title"`
	Publisher    string   `json:"publisher"`
	Model        string   `json:"model"`
	Quantization string   `json:"quantization"`
	Device       string   `json:"device"`
	Count        int      `json:"count"`
	Runtime      string   `json:"runtime"`
	Backend      string   `json:"backend"`
	Flash        string   `json:"flash_attention,omitempty"`
	KVBits       float64  `json:"kv_bits"`
	Figures      []Figure `json:"figures"`

	c *Case
}

// Figure is a rate that a run states.
type Figure struct {
	Run    string  `json:"run"`
	Result int     `json:"result"` // from 1
	Phase  Phase   `json:"phase"`
	Rate   float64 `json:"tps"`
	Prompt float64 `json:"prompt,omitempty"`
	Output float64 `json:"output,omitempty"`
	Depth  float64 `json:"depth,omitempty"`
	Users  int     `json:"users"`
}

// Evidence is a measured configuration, with its figures nearest to a case's workload.
type Evidence struct {
	Title     string   `json:"title"`
	Publisher string   `json:"publisher"`
	Prefill   *Reading `json:"prefill"`
	Decode    *Reading `json:"decode"`
}

// Reading is a measured rate with its conditions.
type Reading struct {
	Run    string  `json:"run"`
	Result int     `json:"result"` // from 1
	Rate   float64 `json:"tps"`
	Text   string  `json:"text"`
}

func listMeasured(all []*series) []Measured {
	list, figures := []Measured{}, 0
	for _, s := range all {
		if len(list) == maxMeasured || figures >= maxFigures {
			break
		}
		var m Measured
		for _, o := range slices.Concat(s.observations(Prefill), s.observations(Decode)) {
			if o.FromWait {
				continue
			}
			c := &o.c
			m = Measured{
				Title: o.Run.Config.Title() + ", " + o.Run.Config.Detail(), Publisher: o.Run.Publisher(),
				Model: c.Model.ID, Quantization: c.Quantization.ID, Device: c.Device.ID, Count: c.Count,
				Runtime: c.Runtime, Backend: c.Backend, Flash: c.FlashAttention, KVBits: physics.KVBits(c.KVCache), c: c,
				Figures: append(m.Figures, o.figure()),
			}
		}
		if m.Figures != nil {
			list, figures = append(list, m), figures+len(m.Figures)
		}
	}
	return list
}

// gap is 0 for equal sizes, and nears 1 as they part.
func gap(a, b float64) float64 { return math.Abs(a-b) / (a + b) }

func unless(same bool, cost float64) float64 {
	if same {
		return 0
	}
	return cost
}

// setupDistance is 0 for the case's own configuration.
func setupDistance(c *Case, m *Measured) float64 {
	model, device := m.c.Model, m.c.Device
	return unless(device.ID == c.Device.ID, 2+2*gap(device.BandwidthGBs, c.Device.BandwidthGBs)) +
		unless(device.Family == c.Device.Family, 1) + unless(device.Kind == c.Device.Kind, 2) +
		unless(model.ID == c.Model.ID, 1+4*gap(model.ActiveParamsB, c.Model.ActiveParamsB)) + unless(model.IsMoE() == c.Model.IsMoE(), 1) +
		unless(m.Quantization == c.Quantization.ID, 0.3+2*gap(m.c.Quantization.BitsPerWeight, c.Quantization.BitsPerWeight)) +
		unless(m.Runtime == c.Runtime, 1) + unless(m.Backend == c.Backend, 1) + unless(m.Count == c.Count, 1) +
		unless(m.KVBits == physics.KVBits(c.KVCache), 0.2) + unless(m.Flash == c.FlashAttention || m.Flash == "" || c.FlashAttention == "", 0.2)
}

// nearestFigure returns the figure of a phase whose workload is most like the case's, or nil.
func nearestFigure(c *Case, m *Measured, phase Phase) (nearest *Figure, distance float64) {
	const short = 1000 // contexts below this behave alike
	distance = 1
	for i := range m.Figures {
		f := &m.Figures[i]
		if f.Phase != phase {
			continue
		}
		d := gap(short+f.Depth+f.Prompt/2, short+c.ContextDepth+c.PromptTokens/2)
		if phase == Decode {
			d = (gap(short+f.Depth+f.Prompt+f.Output/2, short+c.decodeContext()) + 2*gap(float64(f.Users), float64(c.Concurrency))) / 3
		}
		if d = roundTo(d, 1e6); nearest == nil || d < distance {
			nearest, distance = f, d
		}
	}
	return nearest, distance
}

func (f *Figure) reading() *Reading {
	if f == nil {
		return nil
	}
	return &Reading{f.Run, f.Result, f.Rate, numfmt.Text(f.Rate) + " tok/s at " + f.workload()}
}

func (f *Figure) workload() string {
	text := numfmt.Count(f.Prompt) + " in, " + numfmt.Count(f.Output) + " out"
	if f.Depth > 0 {
		text += ", depth " + numfmt.Count(f.Depth)
	}
	if f.Users > 1 {
		text += ", " + numfmt.Count(float64(f.Users)) + " users"
	}
	return text
}

func (o *Observation) figure() Figure {
	return Figure{o.Run.ID, o.Result + 1, o.Phase, numfmt.Round(o.Rate, 4), o.c.PromptTokens, o.c.OutputTokens, o.c.ContextDepth, o.c.Concurrency}
}

// Workload words the lengths and users: "512 in, 128 out, 4 users".
func (o *Observation) Workload() string { return new(o.figure()).workload() }

// evidence returns the runs of the case's own configuration, or else the nearest others.
func (p *Predictor) evidence(c *Case) (own, nearest []Evidence) {
	type candidate struct {
		*Measured
		prefill, decode *Figure
		distance        float64
	}
	var same, others []candidate
	for i := range p.tables.Measured {
		m := &p.tables.Measured[i]
		prefill, prefillGap := nearestFigure(c, m, Prefill)
		decode, decodeGap := nearestFigure(c, m, Decode)
		apart := setupDistance(c, m)
		found := candidate{m, prefill, decode, roundTo(apart+prefillGap/2+decodeGap, 1e6)}
		if apart == 0 {
			same = append(same, found)
		} else {
			others = append(others, found)
		}
	}
	best := func(candidates []candidate) []Evidence {
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
		list := []Evidence{}
		for _, found := range candidates[:min(len(candidates), mostNearest)] {
			list = append(list, Evidence{found.Title, found.Publisher, found.prefill.reading(), found.decode.reading()})
		}
		return list
	}
	if same != nil {
		others = nil
	}
	return best(same), best(others)
}
