package site

import (
	"cmp"
	"slices"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/parallel"
	"speedsheet/internal/site/sheet"
)

// maxContests bounds the comparisons that a model's page draws.
const maxContests = 3

// groupView is the data of a model's or a device's page.
type groupView struct {
	*sheet.Group
	Answers  *answers
	Variants []*catalog.Device // of a chip, by their GPU cores
	Facts    []fact
	Plots    []*plot
	Table    sheetTable
	Pager    pager
}

func (b *builder) writeGroups() error {
	return cmp.Or(parallel.Each(b.sheet.Models, b.writeModel), parallel.Each(b.sheet.Devices, b.writeDevice),
		b.writeModelList(), b.writeDeviceList())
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
	answers, err := b.modelAnswers(g.Model)
	if err != nil {
		return err
	}
	view := groupView{Group: g, Answers: answers, Facts: modelFacts(g.Model), Plots: shown}
	return b.writeGroup(modelPath(g.ID), "model", g.Label+" inference speed",
		view.Answers.description()+"What "+g.Label+" needs and how fast it runs, with "+numfmt.Plural(len(g.Configs), "measured configuration")+".", view)
}

func (b *builder) writeDevice(g *sheet.Group) error {
	answers, err := b.deviceAnswers(g.Device)
	if err != nil {
		return err
	}
	view := groupView{Group: g, Answers: answers, Facts: deviceFacts(g.Device)}
	for _, d := range b.Catalog.Devices {
		if g.Device != nil && slices.Contains(g.Device.Variants, d.ID) {
			view.Variants = append(view.Variants, d)
		}
	}
	return b.writeGroup(devicePath(g.ID), "device", g.Label+" LLM speed",
		view.Answers.description()+"What runs well on "+g.Label+", with "+numfmt.Plural(len(g.Configs), "measured configuration")+".", view)
}

func (b *builder) writeGroup(first, template, title, description string, view groupView) error {
	return paged(first, sheet.NewestFirst(view.Configs), sheetRows, func(path string, configs []*sheet.Config, at pager) error {
		view.Table, view.Pager = newSheetTable("../", configs), at
		if at.Number > 1 {
			view.Answers, view.Plots = nil, nil
		}
		scripts := append(slices.Clone(scriptsFor(view.Plots)), scriptOf("copy"), scriptOf("yours"))
		return b.page(page{Path: path, Template: template, Title: title, Description: description, Scripts: scripts, Data: view})
	})
}
