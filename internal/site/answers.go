package site

import (
	"cmp"
	"slices"
	"sync"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/market"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/site/grid"
)

// answers opens a device's or a model's page: one answer, and a table of the rest.
type answers struct {
	Best        *grid.Cell    // nil if nothing runs well
	Advice      bestModels    // on a device's page
	Index       *market.Score // likewise
	RAMGB       float64
	TooBig      []answerRow // left out of Rows
	Machine     grid.Machine
	Needs       []grid.Cell // a model at each width
	Rows        []answerRow
	Work, Agent grid.Work
}

// bestModels is what to run on a machine. Either cell may be nil.
type bestModels struct {
	Speed          float64
	Whole, WithRAM *grid.Cell
}

type answerRow struct {
	Name, Note, Path string
	Chat, Agent      grid.Cell
}

// mostDevices is how many of the last column's devices are tried for a model that no column holds.
const mostDevices = 16

func (b *builder) answerRow(model *catalog.Model, machine grid.Machine) answerRow {
	ask := func(w grid.Work) grid.Cell { return grid.Ask(b.predictor(), model, machine, w, grid.Widths[0]) }
	row := answerRow{Chat: ask(grid.Works[0])}
	if row.Agent = row.Chat; row.Chat.Decode != nil {
		row.Agent = ask(grid.Works[1])
	}
	return row
}

// faces gives the advice each row's chat cell, with its model's score and a size by which to rank it.
func (a *answers) faces(g *grid.Grid, size func(*grid.Cell) float64) (faces []map[string]any) {
	for i := range a.Rows {
		face := a.Rows[i].Chat.Face()
		face["size"] = size(&a.Rows[i].Chat)
		if score := g.Score(a.Rows[i].Chat.Model); score != nil {
			face["score"] = score.Value
		}
		faces = append(faces, face)
	}
	return faces
}

// chatAt returns the chat cell at a place that the advice gave, or nil for -1.
func (a *answers) chatAt(place int) *grid.Cell {
	if place < 0 {
		return nil
	}
	return new(a.Rows[place].Chat)
}

func (b *builder) deviceAnswers(d *catalog.Device) (*answers, error) {
	if d == nil || len(b.grid.Models) == 0 {
		return nil, nil
	}
	a := &answers{Machine: b.grid.MachineOf(d), Index: b.scoreIndex(), Work: grid.Works[0], Agent: grid.Works[1]}
	for _, model := range once(b, "leading models", b.grid.Leading) {
		row := b.answerRow(model, a.Machine)
		about, err := once(b, "about "+model.ID, func() func() (string, error) {
			return sync.OnceValues(func() (string, error) { return b.about(model) })
		})()
		if err != nil {
			return nil, err
		}
		row.Name, row.Note, row.Path = model.Name, about, modelPath(model.ID)
		a.Rows = append(a.Rows, row)
	}
	best, err := advise[struct {
		Speed          float64
		Whole, WithRAM int
	}](b, "bestModels", a.faces(b.grid, func(c *grid.Cell) float64 { return c.Model.TotalParamsB }))
	a.Advice, a.RAMGB = bestModels{best.Speed, a.chatAt(best.Whole), a.chatAt(best.WithRAM)}, a.Machine.RAMGB
	a.Best = cmp.Or(a.Advice.Whole, a.Advice.WithRAM)
	return a.withoutTooBig(), err
}

func (b *builder) modelAnswers(model *catalog.Model) (*answers, error) {
	machines := b.grid.Machines()
	if model == nil || machines == nil {
		return nil, nil
	}
	a := &answers{RAMGB: b.grid.RAMGB, Work: grid.Works[0], Agent: grid.Works[1]}
	isHeldWhole := false
	add := func(machine grid.Machine, row answerRow) {
		row.Name, row.Note, row.Path = machine.Name(), machine.Size(), devicePath(machine.ID)
		a.Rows, isHeldWhole = append(a.Rows, row), isHeldWhole || row.Chat.Decode != nil && row.Chat.Offload == nil
	}
	for _, machine := range machines {
		add(machine, b.answerRow(model, machine))
	}
	several := machines[len(machines)-1]
	for !isHeldWhole && several.Device.Kind == catalog.GPU && several.Count < mostDevices {
		several.Count *= 2
		if row := b.answerRow(model, several); row.Chat.Decode != nil {
			add(several, row)
		}
	}
	smallest, err := advise[int](b, "smallestMachine", a.faces(b.grid, func(c *grid.Cell) float64 { return c.Machine.MemoryGB * float64(c.Machine.Count) }))
	a.Best = a.chatAt(smallest)
	whole := machines[0]
	whole.RAMGB = 0
	widths := grid.Widths
	if model.ExpertBits > 0 { // It was released at a few bits, and is no larger in a wider file.
		widths = widths[:1]
	}
	for _, bits := range widths {
		if cell := grid.Ask(b.predictor(), model, whole, a.Work, bits); cell.Memory.Needed > 0 {
			a.Needs = append(a.Needs, cell)
		}
	}
	return a.withoutTooBig(), err
}

func (a *answers) withoutTooBig() *answers {
	a.Rows = slices.DeleteFunc(a.Rows, func(row answerRow) bool {
		if row.Chat.Limit == estimate.Capacity {
			a.TooBig = append(a.TooBig, row)
		}
		return row.Chat.Limit == estimate.Capacity
	})
	return a
}

// description is a page's answer in plain text, for search engines and link previews.
func (a *answers) description() string {
	if a == nil || a.Best == nil {
		return ""
	}
	c := a.Best
	return c.Model.Name + " writes " + c.Decode.Text + " on " + c.Machine.Name() + " (" + c.Setup() + "), in " + numfmt.Text(c.Memory.Needed) + " GiB of its memory. "
}
