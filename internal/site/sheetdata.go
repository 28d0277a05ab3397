package site

import (
	"cmp"

	"speedsheet/internal/estimate"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/parallel"
	"speedsheet/internal/physics"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/site/sheet"
)

// sheetData is data/sheet.js, or one model's or device's part of it. Its rows are arrays, and name their texts by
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

// writeSheetData writes the table's rows, which the front page loads when a reader filters it.
func (b *builder) writeSheetData() error {
	parts := func(kind string, groups []*sheet.Group) error {
		return parallel.Each(groups, func(g *sheet.Group) error {
			if len(g.Configs) == 0 {
				return nil
			}
			return b.scriptPart("data/sheet/"+kind+"/"+g.ID+".js", "SheetParts", packSheet(g.Configs))
		})
	}
	listed := b.sheet.Listed()
	return cmp.Or(b.script("data/sheet.js", "SheetData", packSheet(listed)), b.script("data/sheet/choices.js", "SheetChoices", sheetChoices(listed)),
		parts("model", b.sheet.Models), parts("hardware", b.sheet.Devices))
}

// sheetChoices gives each filter's labels by their values. Those of age are the months that have figures.
func sheetChoices(configs []*sheet.Config) map[string]map[string]string {
	choices := map[string]map[string]string{"model": {}, "hardware": {}, "quantization": {}, "runtime": {}, "age": {}}
	for _, c := range configs {
		choices["model"][c.Model.ID], choices["hardware"][c.Device.ID] = c.Model.Label, c.Device.Label
		choices["quantization"][c.Quantization.Label], choices["runtime"][c.Runtime.Label] = c.Quantization.Label, c.Runtime.Label
		for _, row := range c.Rows {
			if row != nil && row.Ages.Newest.Date != "" {
				choices["age"][row.Ages.Newest.Date[:7]] = ""
			}
		}
	}
	return choices
}

// leastMemory is the smallest size of a configuration's devices that holds its model.
func leastMemory(c *sheet.Config) float64 {
	least := c.MemoryGB
	if c.DeviceFacts != nil && c.ModelFacts != nil && c.QuantizationFacts != nil {
		system := physics.System{Weights: physics.WeightsOf(c.ModelFacts, c.QuantizationFacts, 0), Device: c.DeviceFacts, Count: float64(c.Count), KVBits: 16}
		for _, system.MemoryGB = range c.DeviceFacts.Sizes() {
			if system.MemoryGB > 0 && system.MemoryGB < least && system.Holds(estimate.UsualPrompt+estimate.UsualOutput) {
				least = system.MemoryGB
			}
		}
	}
	return numfmt.Round(least*float64(c.Count), 4)
}

func packSheet(configs []*sheet.Config) sheetData {
	d := sheetData{
		Texts: []string{""}, Rows: [][]any{}, Ages: [][4]string{},
		positions: map[string]int{"": 0}, agePositions: map[config.Ages]int{},
	}
	type shape struct {
		run.Workload
		metric int
	}
	wordings := map[shape][2]int{}
	cell := func(f *pool.Figure) any {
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
		} else if !f.Counts() {
			marks |= 4
		}
		if f.Runs > 1 {
			spread = spreadText(f)
		}
		return []any{numfmt.Round(f.Value, 3), f.Entry.ID, f.Result + 1, wording[0], wording[1], marks, spread}
	}
	for _, c := range sheet.NewestFirst(configs) {
		row := []any{
			c.Key, d.text(c.Model.ID), d.text(c.Model.Label), d.text(c.Quantization.Label), d.text(c.Device.ID), d.text(c.Device.Label), d.text(deviceWords(c.DeviceFacts)),
			c.Count, leastMemory(c), d.text(c.Runtime.Label), d.text(c.Detail()), d.text(configStanding(c)), d.text(chartsText(c)), d.text(modelWords(c.ModelFacts)),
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
	return d
}
