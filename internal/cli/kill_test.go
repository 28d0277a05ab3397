package cli

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"speedsheet/internal/testkit/synthetic"
)

func TestAKilledBuildLeavesTheOldSiteWhole(t *testing.T) {
	source, _ := synthetic.Site(t, synthetic.Shape{Runs: 300, Configs: 100})
	dir := source.Dir()
	build := func() *exec.Cmd { return exec.Command("speedsheet", "build", "--root", dir) } // TestMain put it on PATH
	if output, err := build().CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	sums, _ := os.ReadFile(filepath.Join(dir, "public", "SHA256SUMS"))

	doomed := build()
	if err := doomed.Start(); err != nil {
		t.Fatal(err)
	}
	for range 10_000 { // until it has begun to write
		if _, err := os.Stat(filepath.Join(dir, ".public.speedsheet-new")); err == nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	_ = doomed.Process.Kill()
	_ = doomed.Wait()

	for line := range strings.Lines(string(sums)) {
		digest, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if data, err := os.ReadFile(filepath.Join(dir, "public", name)); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != digest {
			t.Fatalf("%s is damaged: %v", name, err)
		}
	}
	if output, err := build().CombinedOutput(); err != nil {
		t.Fatalf("the next build: %v\n%s", err, output)
	}
	again, _ := os.ReadFile(filepath.Join(dir, "public", "SHA256SUMS"))
	if litter, _ := filepath.Glob(filepath.Join(dir, ".public*")); len(sums) == 0 || !bytes.Equal(sums, again) || len(litter) > 0 {
		t.Errorf("the next build differs, or left %v", litter)
	}
}
