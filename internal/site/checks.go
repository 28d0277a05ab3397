package site

import "cmp"

const checkStyles = "assets/check.css"

// writeChecks writes the two entrances of the page that sets a sentence's figures against the estimate.
func (b *builder) writeChecks() error {
	return cmp.Or(b.page(page{
		Path: "diagnose/index.html", Template: "check", Data: "diagnose", Title: "Why is mine slower?",
		Description: "See whether your tokens per second are normal for your setup, and the likely causes if not.",
		Styles:      []string{checkStyles}, Scripts: []string{predictorDataPath, scriptOf("check")},
	}), b.page(page{
		Path: "claim/index.html", Template: "check", Data: "claim", Title: "Check a claim",
		Description: "Set a speed claim from elsewhere against physics and measured runs, and see what it leaves out.",
		Styles:      []string{checkStyles}, Scripts: []string{predictorDataPath, scriptOf("check")},
	}))
}
