package trust_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"speedsheet/internal/testenv"
)

func TestKeylessWorkflowExampleIsWellFormed(t *testing.T) {
	example := filepath.Join(testenv.Root(t), "docs", "examples", "sign-runs.yml")
	if out, err := exec.Command(testenv.Program(t, "actionlint"), example).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
