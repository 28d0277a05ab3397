package pullrequest

import (
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/problem"
)

func TestAnnotationsStayWithinWhatGitHubShows(t *testing.T) {
	findings := []problem.FileError{
		{File: "a.toml", Problems: slices.Repeat([]problem.Problem{problem.Warningf("catalog.unknown", "", "unknown")}, 30)},
		{File: "b.toml", Problems: slices.Repeat([]problem.Problem{problem.Errorf("signature.missing", "", "unsigned")}, 10)},
		{File: "c.toml", Problems: []problem.Problem{problem.Warningf("pr.newcomer", "", "new")}},
	}
	var out strings.Builder
	(&Change{Base: &Base{}}).Annotate(&out, findings)
	text := out.String()
	if strings.Count(text, "::error file") != 10 || strings.Count(text, "::warning") != 10 || !strings.Contains(text, "pr.newcomer") || !strings.Contains(text, "and 22 more") {
		t.Error(text)
	}
}
