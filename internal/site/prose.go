package site

import (
	"cmp"
	"fmt"
	"html/template"
	"path"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/files"
	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
	"speedsheet/internal/site/prose"
	"speedsheet/internal/site/sheet"
)

// generated lists what other stages write at the site's top, where prose can't go.
var generated = strings.Fields(`index.html accuracy assets badges claim compare configs corrections data diagnose evidence
	hardware models plan predict runs search signers simulate trust verify wanted`)

// proseView is the data of a page made from Markdown.
type proseView struct {
	*prose.Page
	Terms          []prose.Term  // on the glossary, from A to Z
	Children       []*prose.Page // on a folder's index
	Previous, Next *prose.Page   // within its folder
}

// library renders content/ with this site's runs.
func (b *builder) library() (*prose.Library, error) {
	data := prose.Data{Runs: b.Set.Current(), Charts: map[string]prose.Chart{
		"load":      b.proseChart(ofFirstConfig(concurrencyPlot)),
		"depth":     b.proseChart(ofFirstConfig(depthPlot)),
		"devices":   b.proseChart(ofWidestContest(devicesPlot)),
		"bandwidth": b.proseChart(ofWidestContest(bandwidthPlot)),
	}}
	for _, e := range b.Set.Entries() {
		if e.Status() != audit.Current {
			data.Withdrawn = append(data.Withdrawn, &e.Resolved)
		}
	}
	library, err := prose.Build(b.Files, data)
	if err != nil {
		return nil, err
	}
	for _, p := range library.Pages {
		if top, _, _ := strings.Cut(p.Path, "/"); slices.Contains(generated, top) {
			return nil, problem.AsError(p.File, []problem.Problem{
				problem.Errorf("prose.address", "", "its address, %s, is among the site's own pages", p.Path).Hintf("rename it, or move it to content/guides/"),
			})
		}
	}
	return library, nil
}

// writeProse also writes the search page, which lists the prose.
func (b *builder) writeProse() error {
	library, err := b.library()
	if err != nil {
		return err
	}
	for _, p := range library.Pages {
		shown := page{
			Path: p.Path, Template: "prose", Title: p.Title, Description: p.Description,
			Styles: []string{"assets/prose.css"}, Data: newProseView(library, p),
		}
		if p.Damage != "" {
			b.warnf("%s: warning: %s; %s", p.File, p.Damage, files.SaveAsUTF8)
		}
		if p.HasChart {
			shown.Scripts = chartScripts
		}
		if err := b.page(shown); err != nil {
			return fmt.Errorf("%s: %w", p.File, err)
		}
	}
	return b.writeSearch(library)
}

func newProseView(library *prose.Library, p *prose.Page) proseView {
	view := proseView{Page: p}
	if p.Path == prose.GlossaryPath {
		view.Terms = slices.SortedStableFunc(slices.Values(library.Terms), func(a, b prose.Term) int {
			return cmp.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title))
		})
	}
	siblings := slices.DeleteFunc(slices.Clone(library.Pages), func(other *prose.Page) bool {
		return path.Dir(other.Path) != path.Dir(p.Path) || path.Base(other.Path) == "index.html"
	})
	at := slices.Index(siblings, p)
	if at < 0 {
		view.Children = siblings
		return view
	}
	if at > 0 {
		view.Previous = siblings[at-1]
	}
	if at+1 < len(siblings) {
		view.Next = siblings[at+1]
	}
	return view
}

// configsPlot draws some configurations, or returns nil if they give it nothing to draw.
type configsPlot func(root string, configs []*sheet.Config) (*plot, error)

func (b *builder) proseChart(draw configsPlot) prose.Chart {
	return func(p *prose.Page, runs []*config.Resolved) (template.HTML, error) {
		keys := map[string]bool{}
		for _, r := range runs {
			keys[r.Config.Key] = true
		}
		drawn, err := draw(p.Root(), slices.DeleteFunc(b.sheet.Listed(), func(c *sheet.Config) bool { return !keys[c.Key] }))
		if drawn == nil || err != nil {
			return "", err
		}
		return b.part("plot", drawn)
	}
}

func ofFirstConfig(draw func(string, *sheet.Config) (*plot, error)) configsPlot {
	return func(root string, configs []*sheet.Config) (*plot, error) {
		for _, c := range configs {
			p, err := draw(root, c)
			if p != nil {
				p.Note = strings.TrimSpace(c.Title() + ", " + c.Detail() + ". " + p.Note)
			}
			if p != nil || err != nil {
				return p, err
			}
		}
		return nil, nil
	}
}

// ofWidestContest keeps to the first model, since a contest compares devices alone.
func ofWidestContest(draw func(string, *sheet.Contest) (*plot, error)) configsPlot {
	return func(root string, configs []*sheet.Config) (*plot, error) {
		var model sheet.Group
		for _, c := range configs {
			if c.Model.ID == configs[0].Model.ID {
				model.Configs = append(model.Configs, c)
			}
		}
		contests := model.Contests()
		if len(contests) == 0 {
			return nil, nil
		}
		p, err := draw(root, contests[0])
		if p != nil {
			p.Title = configs[0].Model.Label + " " + p.Title
		}
		return p, err
	}
}
