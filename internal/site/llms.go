package site

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"speedsheet/internal/site/grid"
)

// writeLLMsText writes llms.txt in the form of llmstxt.org: a title, a summary, free text, and then lists of links.
func (b *builder) writeLLMsText() error {
	return b.stream("llms.txt", func(out *bufio.Writer) error {
		line := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		fmt.Fprintf(out, "# %s\n\n> %s\n\n", line(b.settings.Title), line(cmp.Or(b.settings.Description, "LLM inference speed.")))
		fmt.Fprintf(out, "Quote a figure with its model, machine, quantization, runtime and lengths, and say whether it is measured or estimated. "+
			"A signature shows who vouches for a run, not that it is true. Data: %s.\n\n", line(cmp.Or(b.settings.DataLicence, "no licence is stated")))
		fmt.Fprintf(out, "Decode in tokens a second: %s, with %d-bit weights. ~ marks an estimate, and a month a measurement. "+
			"With RAM, part of the model is in %g GB of system RAM.\n\n", grid.Works[0].About, grid.Widths[0], b.grid.RAMGB)
		for row, model := range b.grid.Models {
			var cells []string
			shown, err := b.gridRow(model, b.gridViews()[0].Cells[row])
			if err != nil {
				return err
			}
			for column, machine := range b.grid.Machines() {
				face := shown.Cells[column]
				cells = append(cells, line(machine.Name()+" "+machine.Size()+": "+face.Text+strings.TrimSuffix(" ("+face.Note+")", " ()")))
			}
			fmt.Fprintf(out, "- %s. %s.\n", line(model.Name), strings.Join(cells, "; "))
		}
		out.WriteString("\n## Data and pages\n\n")
		base := ""
		if b.settings.published() {
			base = b.settings.BaseURL
		}
		for _, link := range [][3]string{
			{"The grid", "data/cheatsheet.csv", "every model, machine, kind of work and bit width, with its basis and its runs"},
			{"Results", "data/results.csv", "every measured result, with its conditions and source"},
			{"Runs", "data/runs.json", "every signed run, whole"},
			{"Models", "models/index.html", "what each model needs, at models/ID.html"},
			{"Hardware", "hardware/index.html", "what runs on each device, at hardware/ID.html"},
			{"Accuracy", "accuracy/index.html", "how far off the estimates tend to be"},
		} {
			fmt.Fprintf(out, "- [%s](%s%s): %s\n", link[0], base, link[1], link[2])
		}
		return nil
	})
}
