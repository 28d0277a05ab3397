package site

import "cmp"

const checkStyles = "assets/check.css"

// writeChecks writes the two pages that set a sentence's figures against the estimate.
func (b *builder) writeChecks() error {
	return cmp.Or(b.page(page{
		Path: "diagnose/index.html", Template: "diagnosis", Title: "Why is mine slower?",
		Description: "See whether your tokens per second are normal for your setup, and the likely causes if not.",
		Styles:      []string{checkStyles}, Scripts: []string{predictorDataPath, scriptOf("diagnose")},
	}), b.page(page{
		Path: "claim/index.html", Template: "claim-check", Title: "Check a claim",
		Description: "Set a speed claim from elsewhere against physics and measured runs, and see what it leaves out.",
		Styles:      []string{checkStyles}, Scripts: []string{predictorDataPath, scriptOf("claim")},
	}))
}
