package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"speedsheet/internal/site/outdir"
)

func TestABuildWarnsBeforeItOutgrowsPages(t *testing.T) {
	stage, err := outdir.Begin(filepath.Join(t.TempDir(), "site"), func() {})
	if err != nil {
		t.Fatal(err)
	}
	defer stage.Close()
	out := &weighedOutput{Output: stage}
	out.bytes.Store(pagesWarningBytes - 1)
	file, err := out.Create("index.html")
	if err != nil || out.warning() != "" {
		t.Fatal(err, out.warning())
	}
	defer file.Close()
	if _, err := file.Write([]byte("x")); err != nil || !strings.Contains(out.warning(), "0.80 GB") {
		t.Errorf("%v: %q", err, out.warning())
	}
}
