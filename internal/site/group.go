package site

import (
	"cmp"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/parallel"
	"speedsheet/internal/site/sheet"
)

// maxContests bounds the comparisons that a model's page draws.
const maxContests = 3

// groupView is the data of a model's or a device's page.
type groupView struct {
	*sheet.Group
	Facts []fact
	Plots []*plot
	Table sheetTable
	Pager pager
}

func (b *builder) writeGroups() error {
	return cmp.Or(parallel.Each(b.sheet.Models, b.writeModel), parallel.Each(b.sheet.Devices, b.writeDevice),
		b.writeGroupIndex("models", "Models", "Every model on this site, with its size and the number of configurations measured.", b.sheet.Models),
		b.writeGroupIndex("hardware", "Hardware", "Every device on this site, with its memory, bandwidth and compute.", b.sheet.Devices))
}

func (b *builder) writeModel(g *sheet.Group) error {
	contests := g.Contests()
	var shown []*plot
	for i, contest := range contests[:min(len(contests), maxContests)] {
		devices, err := devicesPlot("../", contest)
		if err != nil {
			return err
		}
		if shown = append(shown, devices); i == 0 {
			bandwidth, err := bandwidthPlot("../", contest)
			if err != nil {
				return err
			}
			shown = append(shown, bandwidth)
		}
	}
	shown, err := b.render(shown...)
	if err != nil {
		return err
	}
	return b.writeGroup(modelPath(g.ID), "model", g.Label+" inference speed",
		"Prefill and decode speed of "+g.Label+" in "+numfmt.Plural(len(g.Configs), "configuration")+", each with its conditions and source.",
		groupView{Group: g, Facts: modelFacts(g.Model), Plots: shown})
}

func (b *builder) writeDevice(g *sheet.Group) error {
	return b.writeGroup(devicePath(g.ID), "device", g.Label+" LLM speed",
		"Prefill and decode speed on "+g.Label+" in "+numfmt.Plural(len(g.Configs), "configuration")+", each with its conditions and source.",
		groupView{Group: g, Facts: deviceFacts(g.Device)})
}

func (b *builder) writeGroup(first, template, title, description string, view groupView) error {
	return paged(first, sheet.NewestFirst(view.Configs), sheetRows, func(path string, configs []*sheet.Config, at pager) error {
		view.Table, view.Pager = newSheetTable("../", configs), at
		if at.Number > 1 {
			view.Plots = nil
		}
		return b.page(page{Path: path, Template: template, Title: title, Description: description, Scripts: scriptsFor(view.Plots), Data: view})
	})
}

func (b *builder) writeGroupIndex(folder, title, description string, groups []*sheet.Group) error {
	return paged(folder+"/index.html", groups, 500, func(path string, groups []*sheet.Group, at pager) error {
		return b.page(page{Path: path, Template: folder, Title: title, Description: description, Data: struct {
			Groups []*sheet.Group
			Pager  pager
		}{groups, at}})
	})
}
