package site

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/parallel"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/site/sheet"
)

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

func (b *builder) writeConfigs() error { return parallel.Each(b.sheet.Configs, b.writeConfig) }

func (b *builder) writeConfig(c *sheet.Config) error {
	defer b.advance()
	users, usersErr := concurrencyPlot("../", c)
	depth, depthErr := depthPlot("../", c)
	versions, versionsErr := versionPlot("../", c)
	shown, plotErr := b.render(versions, users, depth)
	lead, leadErr := b.part("config-lead", struct {
		*sheet.Config
		Predict string
	}{c, predictAddress(c.Config.Config)})
	if err := cmp.Or(usersErr, depthErr, versionsErr, plotErr, leadErr); err != nil {
		return err
	}
	return paged(configPath(c.Key), newestRunsFirst(c.Entries), runsPerPage, func(path string, entries []*audit.Entry, at pager) error {
		view := configView{Config: c, Lead: lead, Runs: runTable("../", entries, false), Pager: at}
		if at.Number == 1 && len(c.Figures) > 0 {
			view.Differences, view.Plots = differences(c), shown
			// A sweep has its own table, beside its charts.
			listed := slices.DeleteFunc(slices.Clone(c.Figures), func(f *pool.Figure) bool { return users.lists(f) || depth.lists(f) })
			if len(listed) > 0 {
				view.Table = figureTable("../", "Figures", listed)
			}
		}
		return b.page(page{
			Path: path, Template: "config", Title: c.Title() + ", " + c.Detail(), Scripts: append(slices.Clone(scriptsFor(view.Plots)), scriptOf("yours")), Data: &view,
			Description: "Prefill and decode speed of " + c.Title() + " with " + c.Engine() + ", from " + numfmt.Plural(len(c.Entries), "signed run") + ".",
		})
	})
}

// pooledFields may differ between the runs of one configuration.
var pooledFields = run.FieldsWhere(func(f *run.Field) bool { return f.Role == run.Condition })

func differences(c *sheet.Config) string {
	current := slices.DeleteFunc(slices.Clone(c.Entries), func(e *audit.Entry) bool { return e.Status() != audit.Current })
	var labels []string
	for _, f := range pooledFields {
		if slices.ContainsFunc(current, func(e *audit.Entry) bool { return f.Text(current[0].Run) != f.Text(e.Run) }) {
			labels = append(labels, f.InSentence())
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
		m.put(`<th scope="col"><a href="$glossary/index.html#age">Age</a></th><th scope="col">Runtime version</th><th scope="col"><a href="$glossary/index.html#evidence-kinds">Evidence</a></th>`+
			`<th scope="col">Signer</th><th scope="col" class="pick">Compare</th></tr></thead><tbody>`+"\n", root, root)
		for _, e := range entries {
			m.put(`<tr><th scope="row"><a href="$$"><code>$</code></a>`, root, runPath(e.ID), e.ID)
			m.runTags(e)
			m.put(`</th>`)
			if withSetup {
				m.put(`<td><a href="$$">$</a> <small>$</small></td>`, root, configPath(e.Config.Key), e.Config.Title(), e.Config.Detail())
			}
			m.put(`<td class="date">$</td><td>$</td><td>$`, e.Age().String(), cmp.Or(e.Runtime.Version, notStated), e.Evidence.Kind)
			if e.Evidence.Kind == run.Cited {
				m.put(` from $`, e.Evidence.Publisher)
			}
			if e.IsSecondHand() {
				m.put(`, $`, secondHand)
			}
			m.put(`</td><td><a href="$$">$</a></td>`, root, signerPath(e.Signer), e.Signer)
			m.pick(e.ID, "run "+e.ID)
			m.put("</tr>\n")
		}
		m.put(`</tbody></table></div><button class="compare">Compare the ticked rows</button></form>`)
	})
}
