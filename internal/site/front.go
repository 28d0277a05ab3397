package site

import (
	"bufio"
	"cmp"
	"fmt"

	"speedsheet/internal/catalog"
	"speedsheet/internal/market"
	"speedsheet/internal/numfmt"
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

// about words a model's score and kind, as templates/assets/front/grid.js does.
func (b *builder) about(model *catalog.Model) (string, error) {
	kind, err := advise[string](b, "about", map[string]any{"experts": model.Experts, "active_params_b": model.ActiveParamsB})
	if score := b.grid.Score(model); score != nil {
		return "score " + numfmt.Count(score.Value) + " · " + kind, err
	}
	return kind, err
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
	Index   *market.Score // any score of the index that the rows show
	Metrics []grid.Metric
	Works   []grid.Work
	Widths  []int

	Table                sheetTable
	Shown, Configs, Runs int
}

func (b *builder) writeFront() error {
	configs := sheet.NewestFirst(b.sheet.Listed())
	view := frontView{
		Grid: b.grid, Index: b.scoreIndex(), Metrics: grid.Metrics, Works: grid.Works, Widths: grid.Widths,
		Shown: min(len(configs), frontRows), Configs: len(configs), Runs: len(b.Set.Current()),
	}
	view.Table = newSheetTable("", configs[:view.Shown])
	for row, model := range b.grid.Models {
		shown, err := b.gridRow(model, b.gridViews()[0].Cells[row])
		if err != nil {
			return err
		}
		view.Rows = append(view.Rows, shown)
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
	return cmp.Or(b.script(gridChoicePath, "SiteGrid", b.gridChoice()),
		b.stream("data/cheatsheet.csv", func(out *bufio.Writer) error { return grid.WriteCSV(out, b.gridViews()) }))
}

const gridChoicePath = "data/grid/choice.js"

// gridChoice gives the browser the rows, the columns, and the models among which a page advises.
func (b *builder) gridChoice() map[string]any {
	scores := map[string]float64{}
	for _, model := range b.Catalog.Models {
		if score := b.grid.Score(model); score != nil {
			scores[model.ID] = score.Value
		}
	}
	return map[string]any{
		"models": idsOf(b.grid.Models), "current": idsOf(b.grid.AllModels()), "scores": scores,
		"groups": append([]grid.Group{}, b.grid.Groups...), "ram_gb": b.grid.RAMGB,
	}
}

func idsOf(models []*catalog.Model) []string {
	ids := []string{}
	for _, model := range models {
		ids = append(ids, model.ID)
	}
	return ids
}

// scoreIndex returns a score of the index that pages show, for its name, date and source, or nil.
func (b *builder) scoreIndex() *market.Score {
	if len(b.grid.Market.Scores) == 0 {
		return nil
	}
	return &b.grid.Market.Scores[0]
}
