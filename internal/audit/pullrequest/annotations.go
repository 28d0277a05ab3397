package pullrequest

import (
	"fmt"
	"io"
	"slices"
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

// mostAnnotations is how many of one level GitHub shows. It drops the rest in silence.
const mostAnnotations = 10

// Annotate writes findings as GitHub workflow commands, one a line, and counts
// those past GitHub's limit. What a maintainer must review comes first. A
// stranger's text can end neither the line nor a property.
func (c *Change) Annotate(out io.Writer, findings []problem.FileError) {
	for _, level := range []problem.Severity{problem.Error, problem.Warning} {
		var forReview, others []string
		for _, file := range findings {
			for _, p := range file.Problems {
				switch {
				case p.Severity != level:
				case isForReview(p):
					forReview = append(forReview, c.annotation(file.File, p))
				default:
					others = append(others, c.annotation(file.File, p))
				}
			}
		}
		lines := slices.Concat(forReview, others)
		if shown := mostAnnotations - 1; len(lines) > mostAnnotations {
			lines = append(lines[:shown], fmt.Sprintf("::%s title=more::and %d more, which the job's summary and log list\n", level, len(lines)-shown))
		}
		fmt.Fprint(out, strings.Join(lines, ""))
	}
}

func isForReview(p problem.Problem) bool { return strings.HasPrefix(p.Rule, "pr.") }

func (c *Change) annotation(file string, p problem.Problem) string {
	text := p.Message
	if p.Field != "" {
		text = p.Field + ": " + text
	}
	if text = escapeData.Replace(problem.Plain(text)); p.Hint != "" {
		text += "%0Ahint: " + escapeData.Replace(problem.Plain(p.Hint))
	}
	return fmt.Sprintf("::%s file=%s,line=%d,title=%s::%s\n", p.Severity,
		escapeProperty.Replace(problem.Plain(c.Base.Prefix+file)), max(p.Line, 1), escapeProperty.Replace(p.Rule), text)
}
