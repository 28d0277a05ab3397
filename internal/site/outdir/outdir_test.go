package outdir

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// stageSite writes a site with one page, and does not commit it.
func stageSite(t *testing.T, target, page string) *Stage {
	t.Helper()
	stage, err := Begin(target, func() {})
	if err != nil {
		panic(err)
	}
	for name, text := range map[string]string{page: page, Marker: `{"generator":"speedsheet"}`, Sums: "0  " + page + "\n0  " + Marker + "\n"} {
		file, err := stage.Create(name)
		must(t, err)
		_, err = io.WriteString(file, text)
		must(t, err)
		must(t, file.Close())
	}
	return stage
}

func publish(t *testing.T, target, page string) (kept []string) {
	t.Helper()
	stage := stageSite(t, target, page)
	defer stage.Close()
	kept, err := stage.Commit()
	must(t, err)
	return kept
}

func wantFiles(t *testing.T, dir string, names ...string) {
	t.Helper()
	got, want := map[string]bool{}, map[string]bool{"out/" + Marker: true, "out/" + Sums: true}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[name] = true
		}
		return err
	}))
	for _, name := range names {
		want["out/"+name] = true
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReplacesItsOwnFilesAndKeepsOthers(t *testing.T) {
	dir := t.TempDir()
	out := filepath.Join(dir, "out")
	publish(t, out, "old/page.html")
	must(t, os.MkdirAll(filepath.Join(out, ".git", "refs"), 0o755))
	for _, name := range []string{"CNAME", ".git/HEAD", "old/mine.txt"} {
		must(t, os.WriteFile(filepath.Join(out, name), nil, 0o644))
	}
	if kept := strings.Join(publish(t, out, "new.html"), " "); kept != ".git CNAME old/mine.txt" {
		t.Errorf("kept %s", kept)
	}
	wantFiles(t, dir, "new.html", "CNAME", ".git/HEAD", "old/mine.txt")
}

func TestRefusesAFolderThatItDidNotWrite(t *testing.T) {
	out := t.TempDir()
	must(t, os.WriteFile(filepath.Join(out, Sums), nil, 0o644))
	if _, err := Begin(out, nil); err == nil || !strings.Contains(err.Error(), "did not write") {
		t.Errorf("got %v", err)
	}
}

func TestAnUnfinishedBuildChangesNothing(t *testing.T) {
	dir := t.TempDir()
	out := filepath.Join(dir, "out")
	publish(t, out, "first.html")
	stageSite(t, out, "abandoned.html").Close()
	wantFiles(t, dir, "first.html")

	stageSite(t, out, "killed.html").unlock()
	publish(t, out, "second.html")
	wantFiles(t, dir, "second.html")
}

func TestSwappingInStepsRecoversFromAKill(t *testing.T) {
	dir := t.TempDir()
	out := filepath.Join(dir, "out")
	publish(t, out, "first.html")
	must(t, os.Rename(out, sibling(out, "old")))
	stage := stageSite(t, out, "second.html")
	if _, err := os.Stat(filepath.Join(out, "first.html")); err != nil {
		t.Errorf("the old site did not come back: %v", err)
	}
	must(t, swapInSteps(stage.staged, stage.target))
	stage.Close()
	wantFiles(t, dir, "second.html")
}

func TestBuildsTakeTurns(t *testing.T) {
	dir := t.TempDir()
	var builds sync.WaitGroup
	for range 8 {
		builds.Go(func() { publish(t, filepath.Join(dir, "out"), "page.html") })
	}
	builds.Wait()
	wantFiles(t, dir, "page.html")
}

func TestNoNameLeavesTheSite(t *testing.T) {
	stage := stageSite(t, filepath.Join(t.TempDir(), "out"), "page.html")
	defer stage.Close()
	for _, name := range []string{"../x", "/x", "a/../../x", "page.html"} {
		if _, err := stage.Create(name); err == nil {
			t.Errorf("created %s", name)
		}
	}
}
