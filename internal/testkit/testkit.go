// Package testkit finds what tests need from outside the repository. A test
// whose need is absent skips with a message, unless SPEEDSHEET_NO_SKIP is set,
// as it is in CI. Only tests import this package.
package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips the test, or fails it where skipping is not allowed.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("SPEEDSHEET_NO_SKIP") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Program returns the path of the first of the named programs that is on PATH.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "%s is not on PATH", names[0])
	return ""
}

// Samples returns a path inside the folder of other people's sample files,
// which SPEEDSHEET_SAMPLES names. With no such folder, CI lets the test skip and
// lists it in the file that SPEEDSHEET_LEFT_OUT names.
func Samples(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("SPEEDSHEET_SAMPLES")
	if folder == "" {
		if list, err := os.OpenFile(os.Getenv("SPEEDSHEET_LEFT_OUT"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
			fmt.Fprintln(list, t.Name())
			list.Close()
			t.Skip("there is no samples folder")
		}
	}
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); folder == "" || err != nil {
		Missing(t, "set SPEEDSHEET_SAMPLES to a folder that holds %s", name)
	}
	return path
}

// Root returns the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod at or above the test's folder")
	return ""
}

// startDir is taken before any test changes folder.
var startDir, _ = os.Getwd()

// Glob returns the files that match, and fails the test if none does.
func Glob(t testing.TB, pattern ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	if len(paths) == 0 {
		t.Fatalf("no file matches %s (%v)", filepath.Join(pattern...), err)
	}
	return paths
}
