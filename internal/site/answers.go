package site

import (
	"cmp"
	"slices"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/predict"
	"speedsheet/internal/site/grid"
)

// answers opens a device's or a model's page: one answer, and a table of the rest.
type answers struct {
	Best        *grid.Cell  // nil if nothing runs well
	Advice      grid.Advice // on a device's page
	RAMGB       float64
	TooBig      []answerRow // left out of Rows
	Machine     grid.Machine
	Needs       []grid.Cell // a model at each width
	Rows        []answerRow
	Work, Agent grid.Work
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

func (a *answers) chatCells() (cells []grid.Cell) {
	for _, row := range a.Rows {
		cells = append(cells, row.Chat)
	}
	return cells
}

func (b *builder) deviceAnswers(d *catalog.Device) *answers {
	if d == nil {
		return nil
	}
	a := &answers{Machine: b.grid.MachineOf(d), Work: grid.Works[0], Agent: grid.Works[1]}
	for _, model := range b.grid.AllModels() {
		row := b.answerRow(model, a.Machine)
		row.Name, row.Note, row.Path = model.Name, grid.About(model), modelPath(model.ID)
		a.Rows = append(a.Rows, row)
	}
	a.Advice, a.RAMGB = grid.Advise(a.chatCells()), a.Machine.RAMGB
	a.Best = cmp.Or(a.Advice.Whole, a.Advice.WithRAM)
	return a.withoutTooBig()
}

func (b *builder) modelAnswers(model *catalog.Model) *answers {
	machines := b.grid.Machines()
	if model == nil || machines == nil {
		return nil
	}
	a := &answers{RAMGB: b.grid.RAMGB, Work: grid.Works[0], Agent: grid.Works[1]}
	add := func(machine grid.Machine, row answerRow) {
		row.Name, row.Note, row.Path = machine.Name(), machine.Size(), devicePath(machine.ID)
		a.Rows = append(a.Rows, row)
	}
	for _, machine := range machines {
		add(machine, b.answerRow(model, machine))
	}
	several := machines[len(machines)-1]
	for grid.Smallest(a.chatCells()) == nil && several.Device.Kind == catalog.GPU && several.Count < mostDevices {
		several.Count *= 2
		if row := b.answerRow(model, several); row.Chat.Decode != nil {
			add(several, row)
		}
	}
	a.Best = grid.Smallest(a.chatCells())
	whole := machines[0]
	whole.RAMGB = 0
	widths := grid.Widths
	if model.ExpertBits > 0 { // released at a few bits, and no larger in a wider file
		widths = widths[:1]
	}
	for _, bits := range widths {
		if cell := grid.Ask(b.predictor(), model, whole, a.Work, bits); cell.Memory.Needed > 0 {
			a.Needs = append(a.Needs, cell)
		}
	}
	return a.withoutTooBig()
}

func (a *answers) withoutTooBig() *answers {
	a.Rows = slices.DeleteFunc(a.Rows, func(row answerRow) bool {
		if row.Chat.Limit == predict.Capacity {
			a.TooBig = append(a.TooBig, row)
		}
		return row.Chat.Limit == predict.Capacity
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
