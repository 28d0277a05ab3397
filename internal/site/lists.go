package site

import (
	"cmp"
	"slices"

	"speedsheet/internal/market"
	"speedsheet/internal/site/grid"
	"speedsheet/internal/site/sheet"
)

// listRows bounds a page of the list of models, or of devices.
const listRows = 500

// listRow is a model or a device in its list.
type listRow struct {
	*sheet.Group
	Weight int     // Among the rows that lead, more comes first.
	Leads  bool    // It is shown before the reader filters the list, or asks for all of it.
	Words  string  // by which the filter finds it too
	Score  float64 // of a model
}

// writeModelList leads with the current models, the most downloaded first.
func (b *builder) writeModelList() error {
	var rows []listRow
	current := b.grid.AllModels()
	for _, g := range b.sheet.Models {
		row := listRow{Group: g, Leads: slices.Contains(current, g.Model), Words: modelWords(g.Model)}
		if g.Model != nil {
			row.Weight = g.Model.Downloads
		}
		if score := b.grid.Market.Score(g.ID); score != nil {
			row.Score = score.Value
		}
		rows = append(rows, row)
	}
	return b.writeList("models", "Models", "Every model on this site, with its score, its size and the number of configurations measured.", rows)
}

// writeDeviceList leads with the grid's machines and those that have a street price, the most measured first.
func (b *builder) writeDeviceList() error {
	var rows []listRow
	columns := b.grid.Machines()
	for _, g := range b.sheet.Devices {
		isColumn := slices.ContainsFunc(columns, func(m grid.Machine) bool { return m.ID == g.ID })
		isOnSale := slices.ContainsFunc(b.grid.Market.Prices, func(p market.Price) bool { return p.Device == g.ID && p.Covers != "memory" && p.Covers != "host" })
		rows = append(rows, listRow{Group: g, Leads: isColumn || isOnSale, Weight: len(g.Configs), Words: deviceWords(g.Device)})
	}
	return b.writeList("hardware", "Hardware", "Every device on this site, with its memory, bandwidth and compute.", rows)
}

// writeList keeps the rows that don't lead in their order by name.
func (b *builder) writeList(folder, title, description string, rows []listRow) error {
	rest := slices.DeleteFunc(slices.Clone(rows), func(r listRow) bool { return r.Leads })
	leading := slices.DeleteFunc(rows, func(r listRow) bool { return !r.Leads })
	slices.SortStableFunc(leading, func(a, b listRow) int { return cmp.Compare(b.Weight, a.Weight) })
	return paged(folder+"/index.html", slices.Concat(leading, rest), listRows, func(path string, rows []listRow, at pager) error {
		return b.page(page{Path: path, Template: folder, Title: title, Description: description, Scripts: []string{scriptOf("list")}, Data: struct {
			Groups []listRow
			Index  *market.Score
			Pager  pager
		}{rows, b.scoreIndex(), at}})
	})
}
