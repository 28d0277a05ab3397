package site

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"

	"speedsheet/internal/catalog"
	"speedsheet/internal/site/grid"
	"speedsheet/internal/site/sheet"
)

// frontRows is how many configurations the front page lists before its script loads the rest.
const frontRows = 15

type gridRow struct {
	*catalog.Model
	About string
	Cells []gridCell
}

// gridCell is a cell of the default view, as the advice words it.
type gridCell struct{ Address, Text, Note, Classes string }

func (b *builder) about(model *catalog.Model) (string, error) {
	return advise[string](b, "about", map[string]any{"experts": model.Experts, "active_params_b": model.ActiveParamsB})
}

func (b *builder) gridRow(model *catalog.Model, cells []grid.Cell) (row gridRow, err error) {
	row.Model = model
	for _, c := range cells {
		shown, err := advise[gridCell](b, "faceOf", c.Face(), grid.Metrics[0])
		if err != nil {
			return row, err
		}
		shown.Address = c.Address()
		row.Cells = append(row.Cells, shown)
	}
	row.About, err = b.about(model)
	return row, err
}

type frontView struct {
	*grid.Grid
	Rows    []gridRow
	Leads   map[int]bool // the first column of each group, which a phone shows
	Metrics []grid.Metric
	Works   []grid.Work
	Widths  []int
	Choice  json.RawMessage // for the script

	Table                sheetTable
	Shown, Configs, Runs int
}

func (b *builder) writeFront() error {
	configs := sheet.NewestFirst(b.sheet.Listed())
	view := frontView{
		Grid: b.grid, Leads: map[int]bool{}, Metrics: grid.Metrics, Works: grid.Works, Widths: grid.Widths,
		Shown: min(len(configs), frontRows), Configs: len(configs), Runs: len(b.Set.Current()),
	}
	view.Table = newSheetTable("", configs[:view.Shown])
	column := 0
	for _, group := range b.grid.Groups[:min(len(b.grid.Groups), 3)] {
		view.Leads[column] = true
		column += len(group.Machines)
	}
	ids := []string{}
	for row, model := range b.grid.Models {
		shown, err := b.gridRow(model, b.gridViews()[0].Cells[row])
		if err != nil {
			return err
		}
		view.Rows, ids = append(view.Rows, shown), append(ids, model.ID)
	}
	var err error
	if view.Choice, err = json.Marshal(map[string]any{"models": ids, "groups": append([]grid.Group{}, b.grid.Groups...), "ram_gb": b.grid.RAMGB}); err != nil {
		return err
	}
	return cmp.Or(
		b.page(page{
			Path: "index.html", Template: "front", Title: "LLM inference speed", Description: cmp.Or(b.settings.Description, b.settings.Title), Data: view,
			Scripts: []string{scriptOf("front")},
		}),
		b.page(page{Path: NotFoundPath, Template: "404", Title: "Page not found", Description: "There is no page at this address."}))
}

func (b *builder) gridViews() []grid.View {
	return once(b, "grid", func() []grid.View { return b.grid.Views(b.predictor()) })
}

// writeGridData writes each view ready-made, so that the page needs the runs only of the reader's own machine and model.
func (b *builder) writeGridData() error {
	for _, view := range b.gridViews() {
		if err := b.scriptPart(fmt.Sprintf("data/grid/%s-%d.js", view.Work.ID, view.Bits), "GridViews", view.Faces()); err != nil {
			return err
		}
	}
	return b.stream("data/cheatsheet.csv", func(out *bufio.Writer) error { return grid.WriteCSV(out, b.gridViews()) })
}
