package site

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/figure"
	"speedsheet/internal/run"
	"speedsheet/internal/sheet"
)

func init() { register(func(b *builder) error { return each(b.sheet.Configs, b.writeConfig) }) }

// runsPerPage bounds a list of runs.
const runsPerPage = 250

type configView struct {
	*sheet.Config
	Lead        template.HTML
	Table       template.HTML
	Differences string // what its runs disagree on
	Plots       []*plot
	Runs        template.HTML
	Pager       pager
}

func (b *builder) writeConfig(c *sheet.Config) error {
	defer b.advance()
	users, usersErr := concurrencyPlot("../", c)
	depth, depthErr := depthPlot("../", c)
	if err := cmp.Or(usersErr, depthErr); err != nil {
		return err
	}
	lead := fragment(func(m *markup) {
		m.put(`$ · <a href="../$">$</a> · <a href="../$">$</a>`, c.Detail(), modelPath(c.Model.ID), c.Model.Label, devicePath(c.Device.ID), c.Device.Label)
		if address := predictAddress(c.Setup); address != "" {
			m.put(` · <a href="../$">Predict other workloads</a>`, address)
		}
		m.put(` · <a href="../compare/index.html?with=$">Compare</a>`, c.Key)
	})
	return paged(configPath(c.Key), c.Entries, runsPerPage, func(path string, entries []*audit.Entry, at pager) error {
		view := configView{Config: c, Lead: lead, Runs: runTable("../", entries, false), Pager: at}
		if at.Number == 1 && len(c.Figures) > 0 {
			view.Differences, view.Plots = differences(c), plots(users, depth)
			// A concurrency sweep has its own table, beside its charts.
			listed := slices.DeleteFunc(slices.Clone(c.Figures), func(f *sheet.Figure) bool { return f.Concurrency > 1 && users != nil && users.drawn[f] })
			if len(listed) > 0 {
				view.Table = figureTable("../", "Figures", listed)
			}
		}
		return b.page(page{
			Path: path, Template: "config", Title: c.Title() + ", " + c.Detail(), Scripts: scriptsFor(view.Plots), Data: &view,
			Description: "Prefill and decode speed of " + c.Title() + " with " + c.Engine() + ", from " + figure.Plural(len(c.Entries), "signed run") + ".",
		})
	})
}

// pooledSettings may differ between the runs of one configuration.
var pooledSettings = []struct {
	label string
	equal func(a, b *run.Run) bool
}{
	{"runtime version", func(a, b *run.Run) bool { return a.Runtime.Version == b.Runtime.Version }},
	{"model revision", func(a, b *run.Run) bool { return a.Model.Revision == b.Model.Revision }},
	{"file size", func(a, b *run.Run) bool { return a.Model.SizeGiB == b.Model.SizeGiB }},
	{"host", func(a, b *run.Run) bool { return a.Hardware.Host == b.Hardware.Host }},
	{"power", func(a, b *run.Run) bool { return a.Hardware.PowerWatts == b.Hardware.PowerWatts }},
	{"batch size", func(a, b *run.Run) bool {
		return a.Runtime.Batch == b.Runtime.Batch && a.Runtime.UBatch == b.Runtime.UBatch && a.Runtime.Slots == b.Runtime.Slots
	}},
	{"threads", func(a, b *run.Run) bool { return a.Runtime.Threads == b.Runtime.Threads }},
	{"other settings", func(a, b *run.Run) bool { return a.Runtime.SettingsText() == b.Runtime.SettingsText() }},
	{"clock", func(a, b *run.Run) bool { return a.Method.Clock == b.Method.Clock }},
}

func differences(c *sheet.Config) string {
	current := slices.DeleteFunc(slices.Clone(c.Entries), func(e *audit.Entry) bool { return e.Status() != audit.Current })
	var labels []string
	for _, setting := range pooledSettings {
		if slices.ContainsFunc(current, func(e *audit.Entry) bool { return !setting.equal(current[0].Run.Run, e.Run.Run) }) {
			labels = append(labels, setting.label)
		}
	}
	return strings.Join(labels, ", ")
}

// runTable lists runs, with their configurations where those differ.
func runTable(root string, entries []*audit.Entry, withSetup bool) template.HTML {
	return fragment(func(m *markup) {
		m.put(`<form class="picks" action="$compare/index.html"><div class="scroll" role="region" tabindex="0" aria-label="Runs"><table><thead><tr><th scope="col">Run</th>`, root)
		if withSetup {
			m.put(`<th scope="col">Configuration</th>`)
		}
		m.put(`<th scope="col">Date</th><th scope="col">Runtime version</th><th scope="col"><a href="$glossary/index.html#evidence-kinds">Evidence</a></th>`+
			`<th scope="col">Signer</th><th scope="col" class="pick">Compare</th></tr></thead><tbody>`+"\n", root)
		for _, e := range entries {
			m.put(`<tr><th scope="row"><a href="$$"><code>$</code></a>`, root, runPath(e.ID), e.ID)
			m.runTags(e)
			m.put(`</th>`)
			if withSetup {
				m.put(`<td><a href="$$">$</a> <small>$</small></td>`, root, configPath(e.Setup.Key), e.Setup.Title(), e.Setup.Detail())
			}
			m.put(`<td class="date">$</td><td>$</td><td>$`, cmp.Or(string(e.Date), notStated), cmp.Or(e.Runtime.Version, notStated), e.Evidence.Kind)
			if e.Evidence.Kind == run.Cited {
				m.put(` from $`, e.Evidence.Publisher)
			}
			m.put(`</td><td><a href="$$">$</a></td>`, root, signerPath(e.Signer), e.Signer)
			m.pick(e.ID, "run "+e.ID)
			m.put("</tr>\n")
		}
		m.put(`</tbody></table></div><button class="compare">Compare the ticked rows</button></form>`)
	})
}
