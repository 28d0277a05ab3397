package cli

import (
	"fmt"
	"io"
	"slices"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
)

// mostWarningsShown keeps a large site's old warnings from burying a build's
// messages. Errors are always shown.
const mostWarningsShown = 20

// gate checks a whole site for a command that needs its runs, and prints what it
// found. It fails if anything is refused.
func (a *app) gate(site siteFolder) (*audit.Set, *catalog.Catalog, error) {
	report, cat, err := a.check(site, audit.Options{})
	if err != nil {
		return nil, nil, err
	}
	findings, repeats := withoutRepeatedWarnings(report.Findings())
	if hidden := repeats + printFindings(a.stderr, findings, mostWarningsShown); hidden > 0 {
		a.notef("And %s; 'speedsheet verify' shows all.", numfmt.Plural(hidden, "more warning"))
	}
	if !report.OK() {
		a.notef("%s", tally(report))
		return nil, nil, errReported
	}
	return report.Accepted(), cat, nil
}

// check runs the gate with a progress bar, and prints nothing else.
func (a *app) check(site siteFolder, options audit.Options) (*audit.Report, *catalog.Catalog, error) {
	cat, err := catalog.Load(site.files)
	if err != nil {
		return nil, nil, err
	}
	printFindings(a.stderr, cat.Warnings, mostWarningsShown)
	progress, finish := a.progress("Verifying")
	defer finish()
	options.Progress = progress
	report, err := audit.Check(site.files, cat, options)
	return report, cat, err
}

// withoutRepeatedWarnings keeps the first of the warnings that say the same.
func withoutRepeatedWarnings(findings []problem.FileError) (kept []problem.FileError, dropped int) {
	said := map[string]bool{}
	for _, file := range findings {
		file.Problems = slices.DeleteFunc(slices.Clone(file.Problems), func(p problem.Problem) bool {
			repeat := p.Severity == problem.Warning && said[p.Message]
			if said[p.Message] = true; repeat {
				dropped++
			}
			return repeat
		})
		kept = append(kept, file)
	}
	return kept, dropped
}

// printFindings prints every error, and warnings up to a number. It returns how
// many it left out.
func printFindings(out io.Writer, findings []problem.FileError, mostWarnings int) (hidden int) {
	for _, file := range findings {
		for _, p := range file.Problems {
			if p.Severity == problem.Warning {
				if mostWarnings--; mostWarnings < 0 {
					hidden++
					continue
				}
			}
			fmt.Fprintln(out, p.In(file.File))
		}
	}
	return hidden
}

// tally sums a report up in one line.
func tally(report *audit.Report) string {
	var refused, withdrawn, otherFiles, warnings int
	for _, e := range report.Entries {
		if !e.OK() {
			refused++
		} else if e.Status() != audit.Current {
			withdrawn++
		}
	}
	for _, file := range report.Others {
		if problem.Refused(file.Problems) {
			otherFiles++
		}
	}
	for _, file := range report.Findings() {
		for _, p := range file.Problems {
			if p.Severity == problem.Warning {
				warnings++
			}
		}
	}
	text := "OK: " + numfmt.Plural(len(report.Entries), "run") + " verified"
	if !report.OK() {
		text = fmt.Sprintf("Refused: %d of %s", refused, numfmt.Plural(len(report.Entries), "run"))
	}
	if otherFiles > 0 {
		text += ", and " + numfmt.Plural(otherFiles, "other file")
	}
	if withdrawn > 0 {
		text += fmt.Sprintf("; %d withdrawn or superseded", withdrawn)
	}
	if warnings > 0 {
		text += "; " + numfmt.Plural(warnings, "warning")
	}
	return text + "."
}
