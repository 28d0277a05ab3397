package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"speedsheet/internal/testkit"
)

// scratchShell runs a script in a home folder of its own, and returns its output.
func scratchShell(t *testing.T, home, script string, variables ...string) (string, error) {
	t.Helper()
	testkit.Program(t, "git")
	shell := exec.CommandContext(t.Context(), testkit.Program(t, "sh"), "-ec", script)
	shell.Dir = home
	shell.Env = variables
	shell.Env = append(shell.Env, "PATH="+os.Getenv("PATH"), "HOME="+home, "SPEEDSHEET_SERVERS=", "REPO="+testkit.Root(t), "SPEEDSHEET_PASSWORD=only for tests",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	output, err := shell.CombinedOutput()
	return string(output), err
}

func repositoryFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testkit.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestContributingLeadsToAPullRequestThatTheWorkflowsPass(t *testing.T) {
	home := t.TempDir()
	script := `
		cp "$REPO/internal/importer/testdata/real/llama-bench.json" bench.json
		cp "$REPO/internal/importer/testdata/real/ollama-verbose.txt" ollama.txt
		git init -q --bare -b main origin.git
		speedsheet init site && cd site
		git init -q -b main && git add . && git commit -qm Start
		git remote add origin ../origin.git && git push -q origin main
	`
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(repositoryFile(t, "CONTRIBUTING.md"), -1) {
		script += block[1]
	}
	if output, err := scratchShell(t, home, script); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	// The workflows' own command lines, in the folders that their checkouts make.
	step := func(workflow string) string {
		return strings.Join(regexp.MustCompile(`"\$RUNNER_TEMP/bin/speedsheet" .*\n`).FindAllString(repositoryFile(t, ".github/workflows/"+workflow), -1), "")
	}
	job := func(script, accepted string) (string, error) {
		return scratchShell(t, home, script, "RUNNER_TEMP="+filepath.Join(home, "runner"), "BASE=origin/main", "ACCEPTED="+accepted, "BASE_URL=https://example.com/site/")
	}
	output, err := job(`mkdir -p runner/bin && ln -s "$(command -v speedsheet)" runner/bin/ && git clone -q -b my-runs origin.git proposed`+"\n"+step("verify.yml")+
		`ls proposed/runs/my-lab/*.toml | wc -l | grep -qx ' *2'
		cd proposed && git push -q origin my-runs:main`+"\n"+step("pages.yml")+
		`grep -q https://example.com/site/ "$RUNNER_TEMP/site/sitemap.xml"`, "false")
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if output, err := job("rm -r proposed/runs/my-lab\n"+step("verify.yml"), "false"); err == nil {
		t.Errorf("deleting merged runs passed:\n%s", output)
	}
	if output, err := job(step("verify.yml"), "true"); err != nil {
		t.Errorf("a maintainer could not accept the change: %v\n%s", err, output)
	}
}

func TestWorkflowsPassActionlint(t *testing.T) {
	testkit.Program(t, "actionlint")
	if output, err := scratchShell(t, t.TempDir(), `cd "$REPO" && actionlint .github/workflows/*.yml`); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	if check := repositoryFile(t, ".github/workflows/verify.yml"); regexp.MustCompile(`secrets\.|pull_request_target|: write`).MatchString(check) {
		t.Error("the job that reads a stranger's files has secrets or may write")
	}
}

func TestASiteWithoutSourceBuildsThePinnedCommit(t *testing.T) {
	cache, err := exec.CommandContext(t.Context(), testkit.Program(t, "go"), "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	const install = `sh "$REPO/.github/install-speedsheet.sh" site bin`
	if output, err := scratchShell(t, home, "mkdir -p site/.github && "+install); err == nil || !strings.Contains(output, ".github/speedsheet-source") {
		t.Errorf("with no source named: %v\n%s", err, output)
	}
	output, err := scratchShell(t, home, `
		mkdir -p source/cmd/speedsheet && cd source && git init -q && echo 'module example' >go.mod
		version() { echo "package main; func main() { println(\"$1\") }" >cmd/speedsheet/main.go && git add . && git commit -qm "$1"; }
		version pinned && echo "file://$PWD $(git rev-parse HEAD)" >../site/.github/speedsheet-source
		version later && cd ..
		`+install+" && bin/speedsheet", "GOTOOLCHAIN=local", "GOCACHE="+strings.TrimSpace(string(cache)))
	if err != nil || output != "pinned\n" {
		t.Errorf("%v\n%s", err, output)
	}
}
