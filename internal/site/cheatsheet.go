package site

import (
	"cmp"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/site/sheet"
)

// indexBytes bounds the first page's rows, however long the names in them.
const indexBytes = 400_000

func (b *builder) writeCheatsheet() error {
	type view struct {
		Table                sheetTable
		Shown, Configs, Runs int
		Pager                pager
	}
	configs := sheet.NewestFirst(b.sheet.Listed())
	home := view{Shown: min(len(configs), sheetRows), Configs: len(configs), Runs: len(b.Set.Current())}
	if home.Shown < home.Configs {
		home.Shown = 100
	}
	for home.Table = newSheetTable("", configs[:home.Shown]); len(home.Table.Rows) > indexBytes; {
		home.Shown = home.Shown * 3 / 4
		home.Table = newSheetTable("", configs[:home.Shown])
	}
	return cmp.Or(
		b.page(page{
			Path: "index.html", Template: "cheatsheet", Title: "LLM inference speed", Description: cmp.Or(b.settings.Description, b.settings.Title), Data: home,
			Scripts: []string{"data/sheet.js", scriptOf("cheatsheet")},
		}),
		b.page(page{Path: NotFoundPath, Template: "404", Title: "Page not found", Description: "There is no page at this address."}),
		paged("configs/index.html", configs, sheetRows, func(path string, configs []*sheet.Config, at pager) error {
			return b.page(page{
				Path: path, Template: "configs", Title: "All configurations", Description: "Prefill and decode speed of every configuration, as plain tables.",
				Data: view{Table: newSheetTable("../", configs), Pager: at},
			})
		}))
}

// sheetData is data/sheet.js. Its rows are arrays, and name their texts by
// position, to stay small; sheet-query.js documents them.
type sheetData struct {
	Texts []string    `json:"texts"`
	Rows  [][]any     `json:"rows"`
	Ages  [][4]string `json:"ages"`

	positions    map[string]int
	agePositions map[config.Ages]int
}

func (d *sheetData) age(ages config.Ages) int {
	position, ok := d.agePositions[ages]
	if !ok {
		position = len(d.Ages)
		d.agePositions[ages], d.Ages = position, append(d.Ages, packAges(ages))
	}
	return position
}

func (d *sheetData) text(text string) int {
	position, ok := d.positions[text]
	if !ok {
		position = len(d.Texts)
		d.positions[text], d.Texts = position, append(d.Texts, text)
	}
	return position
}

func (b *builder) writeSheetData() error {
	d := sheetData{
		Texts: []string{""}, Rows: [][]any{}, Ages: [][4]string{},
		positions: map[string]int{"": 0}, agePositions: map[config.Ages]int{},
	}
	type shape struct {
		run.Workload
		metric int
	}
	wordings := map[shape][2]int{}
	cell := func(f *sheet.Figure) any {
		if f == nil {
			return 0
		}
		wording, ok := wordings[shape{f.Workload, int(f.Metric)}]
		if !ok {
			wording = [2]int{d.text(conditionsText(f)), d.text(f.Metric.Label() + ": " + f.Band().String())}
			wordings[shape{f.Workload, int(f.Metric)}] = wording
		}
		marks, spread := 0, ""
		if f.Derived {
			marks |= 1
		}
		if f.Flagged {
			marks |= 2
		}
		if f.Runs > 1 {
			spread = spreadText(f)
		}
		return []any{numfmt.Round(f.Value, 3), f.Entry.ID, f.Result + 1, wording[0], wording[1], marks, spread}
	}
	for _, c := range sheet.NewestFirst(b.sheet.Listed()) {
		fullName := ""
		if c.DeviceFacts != nil {
			fullName = c.DeviceFacts.Vendor + " " + c.DeviceFacts.Name
		}
		row := []any{
			c.Key, d.text(c.Model.ID), d.text(c.Model.Label), d.text(c.Quantization.Label), d.text(c.Device.ID), d.text(c.Device.Label), d.text(fullName),
			c.Count, numfmt.Round(c.MemoryGB*float64(c.Count), 4), d.text(c.Runtime.Label), d.text(c.Detail()), d.text(configStanding(c)),
		}
		for _, view := range c.Rows {
			if view == nil {
				row = append(row, 0)
				continue
			}
			f := view.Figures()
			row = append(row, []any{d.text(originText(view.Origin)), cell(f[0]), cell(f[1]), cell(f[2]), cell(f[3]), d.age(view.Ages)})
		}
		d.Rows = append(d.Rows, row)
	}
	return b.script("data/sheet.js", "SheetData", d)
}
