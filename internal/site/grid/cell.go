package grid

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/predict"
)

// Cell is the answer for one model on one machine.
type Cell struct {
	*predict.Prediction
	Model   *catalog.Model
	Machine Machine
	Work    Work
	Bits    int
}

// Ask leaves the runtime and the file to the predictor, so that all cells are alike.
func Ask(p *predict.Predictor, model *catalog.Model, m Machine, w Work, bits int) Cell {
	c := predict.Case{
		Model: model, Device: m.Device, Count: m.Count, MemoryGB: m.MemoryGB, RAMGB: m.RAMGB, Bits: bits,
		PromptTokens: w.Prompt, OutputTokens: w.Output, ContextDepth: w.Depth, Concurrency: w.Users,
	}
	answer, _ := p.Figures(c)
	if answer == nil { // the catalog has no file of that width
		answer = &predict.Prediction{Case: c, Kind: predict.None}
	}
	return Cell{answer, model, m, w, bits}
}

// Address opens Predict on the same question, from the site's top.
func (c Cell) Address() string {
	address := "predict/index.html?model=" + url.QueryEscape(c.Model.ID) + "&device=" + url.QueryEscape(c.Machine.ID) + "&bits=" + strconv.Itoa(c.Bits)
	add := func(name string, value, usual float64) {
		if value != usual {
			address += "&" + name + "=" + numfmt.Exact(value)
		}
	}
	add("count", float64(c.Machine.Count), 1)
	add("memory_gb", c.Machine.MemoryGB, 0)
	add("ram_gb", c.Machine.RAMGB, 0)
	add("prompt", c.Work.Prompt, predict.UsualPrompt)
	add("output", c.Work.Output, predict.UsualOutput)
	add("depth", c.Work.Depth, 0)
	add("concurrency", float64(c.Work.Users), 1)
	return address
}

// Face is what a cell shows.
type Face struct{ Text, Note, Class string }

var lastMonth = regexp.MustCompile(`.*(\d{4}-\d\d).*`)

// Face shows the decode speed, the default view's metric.
func (c Cell) Face() Face {
	r := c.Decode
	if r == nil {
		return Face{c.Lack(), "", "none"}
	}
	shade := 0
	for _, step := range Metrics[0].Steps {
		if r.Value >= step {
			shade++
		}
	}
	face := Face{Text: strings.TrimSuffix(r.Text, " tok/s"), Class: "estimated"}
	if r.Basis == predict.Measured {
		face.Class, face.Note = "measured", lastMonth.ReplaceAllString(r.Dated, "$1")
	}
	if face.Class += " shade" + strconv.Itoa(shade); c.Offload != nil {
		face.Class, face.Note = face.Class+" offload", "with RAM"
	}
	return face
}

// Lack says why a cell has no figure.
func (c Cell) Lack() string {
	if c.Limit == predict.Capacity {
		return "too big"
	}
	return "no figure"
}

// Setup names the file and the runtime.
func (c Cell) Setup() string {
	if c.Case.Quantization == nil {
		return ""
	}
	return c.Case.Quantization.ID + ", " + c.Case.Runtime
}

// Command serves the cell's case.
func (c Cell) Command() string { return Command(c.Prediction) }

// Files leads to the model's published files.
func (c Cell) Files() string {
	if c.Model.HFRepo == "" {
		return ""
	}
	return filesAddress + url.QueryEscape(c.Model.HFRepo)
}

// About is such as "MoE, 3B active".
func About(m *catalog.Model) string {
	if m.IsMoE() {
		return "MoE, " + numfmt.Count(max(m.ActiveParamsB, 1)) + "B active"
	}
	return "dense"
}

// Advice is what to run on a machine.
type Advice struct {
	Speed   float64 // the best of goodSpeeds that any model reaches
	Whole   *Cell   // the largest that reaches it in the machine's own memory, or nil
	WithRAM *Cell   // a still larger one that reaches it with offload, or nil
}

// Advise picks among one machine's cells.
func Advise(cells []Cell) (a Advice) {
	for _, a.Speed = range goodSpeeds {
		largest := func(offloaded bool, over *Cell) (best *Cell) {
			for i := range cells {
				c, least := &cells[i], cmp.Or(best, over)
				if c.Decode != nil && c.Decode.Value >= a.Speed && (c.Offload != nil) == offloaded && (least == nil || c.Model.TotalParamsB > least.Model.TotalParamsB) {
					best = c
				}
			}
			return best
		}
		a.Whole = largest(false, nil)
		if a.WithRAM = largest(true, a.Whole); a.Whole != nil || a.WithRAM != nil {
			break
		}
	}
	return a
}

// Smallest returns the machine with the least memory that holds the model wholly, or nil.
func Smallest(cells []Cell) (best *Cell) {
	memory := func(c *Cell) float64 { return c.Machine.MemoryGB * float64(c.Machine.Count) }
	for i := range cells {
		if c := &cells[i]; c.Decode != nil && c.Offload == nil && (best == nil || memory(c) < memory(best)) {
			best = c
		}
	}
	return best
}
