package trust_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"speedsheet/internal/testkit"
)

func TestKeylessWorkflowExampleIsWellFormed(t *testing.T) {
	example := filepath.Join(testkit.Root(t), "docs", "examples", "sign-runs.yml")
	if out, err := exec.Command(testkit.Program(t, "actionlint"), example).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
