package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"speedsheet"
	"speedsheet/internal/testkit"
)

func TestTheRequiredCheckIsTheJobsName(t *testing.T) {
	workflow, _ := speedsheet.Builtin.ReadFile(".github/workflows/verify.yml")
	guide, _ := speedsheet.Builtin.ReadFile("CONTRIBUTING.md")
	if job := regexp.MustCompile(`(?m)^    name: (.+?) #`).FindSubmatch(workflow); job == nil || !strings.Contains(string(guide), `"`+string(job[1])+`"`) {
		t.Errorf("CONTRIBUTING.md does not name the job, %s", job)
	}
}

func TestTheLabelHoldsForOneCommit(t *testing.T) {
	workflow, _ := speedsheet.Builtin.ReadFile(".github/workflows/verify.yml")
	step := regexp.MustCompile(`(?s)titles=.*?\n +fi\n`).Find(workflow)
	for _, c := range []struct{ name, addedNow, titles, want string }{
		{"the label is added", "true", "Verify pull request 7", "accepted=true\n"},
		{"another label follows", "false", "Verify pull request 7\nAccept pull request 7", "accepted=true\n"},
		{"a push followed", "false", "Verify pull request 7", ""},
		{"another pull request was accepted", "false", "Accept pull request 71", ""},
	} {
		output := filepath.Join(t.TempDir(), "output")
		shell := exec.CommandContext(t.Context(), testkit.Program(t, "bash"), "-ec", `gh() { echo "$TITLES"; }; `+string(step))
		shell.Env = append(os.Environ(), "NUMBER=7", "ADDED_NOW="+c.addedNow, "TITLES="+c.titles, "GITHUB_OUTPUT="+output)
		err := shell.Run()
		if got, _ := os.ReadFile(output); err != nil || string(got) != c.want {
			t.Errorf("%s: %q, %v", c.name, got, err)
		}
	}
}
