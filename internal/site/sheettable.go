package site

import (
	"html/template"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/site/sheet"
)

// sheetRows is the most rows that a cheatsheet table has on one page.
const sheetRows = 360

// sheetTable is the dot of the "sheet" part: a row per configuration.
type sheetTable struct {
	Root string
	Rows template.HTML
}

func (b *builder) writeConfigList() error {
	return paged("configs/index.html", sheet.NewestFirst(b.sheet.Listed()), sheetRows, func(path string, configs []*sheet.Config, at pager) error {
		return b.page(page{
			Path: path, Template: "configs", Title: "All configurations", Description: "Prefill and decode speed of every configuration, as plain tables.",
			Data: struct {
				Table sheetTable
				Pager pager
			}{newSheetTable("../", configs), at},
		})
	})
}

// chartsText names the charts on a configuration's page, if it has any.
func chartsText(c *sheet.Config) string {
	if len(c.Sweeps) == 0 {
		return ""
	}
	return "charts by " + strings.Join(c.Sweeps, ", ")
}

// newSheetTable writes rows as templates/assets/front/table-rows.js does.
func newSheetTable(root string, configs []*sheet.Config) sheetTable {
	return sheetTable{root, fragment(func(m *markup) {
		for _, c := range configs {
			m.sheetRow(root, c)
		}
	})}
}

func (m *markup) sheetRow(root string, c *sheet.Config) {
	row := c.Row()
	m.put(`<tr><th scope="row"><a href="$$">$</a> <small>$</small></th><td><a href="$$">$</a> <small><a href="$$">$</a></small>`,
		root, modelPath(c.Model.ID), c.Model.Label, c.Quantization.Label,
		root, devicePath(c.Device.ID), c.Hardware(), root, configPath(c.Key), c.Detail())
	if charts := chartsText(c); charts != "" {
		m.put(` <small><a href="$$#charts">$</a></small>`, root, configPath(c.Key), charts)
	}
	m.put(`</td>`)
	for column, f := range row.Figures() {
		if f == nil {
			m.put(`<td class="$"></td>`, metricClasses[column])
			continue
		}
		m.put(`<td class="$">`, metricClasses[column])
		m.figureLink(root, f)
		if f.Runs > 1 {
			m.put(` <small>$</small>`, spreadText(f))
		}
		m.put(` <small>$</small></td>`, conditionsText(f))
	}
	m.put(`<td>$ <small>$</small>`, row.Ages.String(), originText(row.Origin))
	if standing := configStanding(c); standing != "" {
		m.put(` <small>$</small>`, standing)
	}
	m.put(`</td>`)
	m.pick(c.Key, c.Title())
	m.put("</tr>\n")
}

// pick writes the cell that adds a run or a configuration to a comparison.
func (m *markup) pick(id, name string) {
	m.put(`<td class="pick"><input type="checkbox" name="with" value="$" aria-label="Compare $"></td>`, id, name)
}

// configStanding says whether other signers reproduced or disputed a configuration's runs.
func configStanding(c *sheet.Config) string {
	var standings []string
	for _, e := range c.Entries {
		if standing := e.Reproducibility(); standing != "" && e.Status() == audit.Current {
			standings = append(standings, standing)
		}
	}
	if len(standings) == 0 {
		return ""
	}
	return slices.Min(standings) // "disputed" comes before "reproduced"
}
