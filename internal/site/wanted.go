package site

import (
	"io/fs"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
)

// sourcePath names the program's repository, in a site that does not hold its source.
const sourcePath = ".github/speedsheet-source"

// wantedModel is a row of the grid, with the machines on which its speed is only estimated.
type wantedModel struct {
	*catalog.Model
	Machines []string
}

func (b *builder) writeWanted() error {
	var wanted []wantedModel
	for row, cells := range b.gridViews()[0].Cells {
		model := wantedModel{Model: b.grid.Models[row]}
		for _, c := range cells {
			if c.Decode != nil && c.Decode.Basis != estimate.Measured {
				model.Machines = append(model.Machines, c.Machine.Name())
			}
		}
		if model.Machines != nil {
			wanted = append(wanted, model)
		}
	}
	return b.page(page{
		Path: "wanted/index.html", Template: "wanted", Title: "Send a run", Scripts: []string{scriptOf("copy")},
		Description: "Measure your machine and publish the run, and see which runs are most wanted.",
		Data: struct {
			Releases string
			Models   []wantedModel
		}{b.releasesAddress(), wanted},
	})
}

// releasesAddress is where the program can be downloaded, or empty if the site does not say.
func (b *builder) releasesAddress() string {
	repository := b.settings.RepositoryURL
	if source, err := fs.ReadFile(b.Files, sourcePath); err == nil {
		repository, _, _ = strings.Cut(strings.TrimSpace(string(source)), " ")
	}
	if repository == "" || CheckAddress(repository) != nil {
		return ""
	}
	return strings.TrimSuffix(strings.TrimRight(repository, "/"), ".git") + "/releases"
}
