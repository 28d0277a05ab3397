package site

import (
	"slices"
	"testing/fstest"

	"speedsheet"
	"speedsheet/internal/site/prose"
)

const (
	creditsFile = "content/credits.md"
	creditsPath = "credits/index.html"
)

// writeMissingCredits gives a site without a credits page the built-in one,
// since it uses the built-in facts and every footer leads there.
func (b *builder) writeMissingCredits(own *prose.Library) error {
	if slices.ContainsFunc(own.Pages, func(p *prose.Page) bool { return p.Path == creditsPath }) {
		return nil
	}
	text, err := speedsheet.Builtin.ReadFile(creditsFile)
	if err != nil {
		return err
	}
	library, err := prose.Build(fstest.MapFS{creditsFile: {Data: text}}, prose.Data{})
	if err != nil {
		return err
	}
	p := library.Pages[0]
	return b.page(page{
		Path: p.Path, Template: "prose", Title: p.Title, Description: p.Description,
		Styles: []string{"assets/prose.css"}, Data: newProseView(library, p),
	})
}
