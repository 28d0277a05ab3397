package pullrequest

import (
	"fmt"
	"io"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/problem"
)

// Relevant returns every error, and the warnings on files that the change touches.
func (c *Change) Relevant(report *audit.Report) (findings []problem.FileError) {
	for _, file := range report.Findings() {
		if problem.Refused(file.Problems) || c.Touches(file.File) {
			findings = append(findings, file)
		}
	}
	return findings
}

var (
	escapeData     = strings.NewReplacer("%", "%25")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Annotate writes findings as GitHub workflow commands, one a line. A stranger's
// text can end neither the line nor a property.
func (c *Change) Annotate(out io.Writer, findings []problem.FileError) {
	for _, file := range findings {
		for _, p := range file.Problems {
			text := p.Message
			if p.Field != "" {
				text = p.Field + ": " + text
			}
			if text = escapeData.Replace(problem.Plain(text)); p.Hint != "" {
				text += "%0Ahint: " + escapeData.Replace(problem.Plain(p.Hint))
			}
			fmt.Fprintf(out, "::%s file=%s,line=%d,title=%s::%s\n", p.Severity,
				escapeProperty.Replace(problem.Plain(c.Base.Prefix+file.File)), max(p.Line, 1), escapeProperty.Replace(p.Rule), text)
		}
	}
}
