//go:build unix

package files

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReadSmallTakesOnlyWholeRegularFiles(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	if err := errors.Join(os.WriteFile(at("small"), []byte("abc"), 0o644), os.WriteFile(at("empty"), nil, 0o644),
		os.WriteFile(at("large"), []byte("12345678"), 0o644), os.Symlink("small", at("link")), syscall.Mkfifo(at("pipe"), 0o644)); err != nil {
		t.Fatal(err)
	}
	buffer := make([]byte, 8)
	for name, want := range map[string]string{"small": "abc", "empty": ""} {
		if length, ok := Open(dir).ReadSmall(name, buffer); !ok || string(buffer[:length]) != want {
			t.Errorf("%s: got %q, %t", name, buffer[:length], ok)
		}
	}
	for _, name := range []string{"large", "link", "pipe", "absent", ".", "../" + filepath.Base(dir) + "/small"} {
		if _, ok := Open(dir).ReadSmall(name, buffer); ok {
			t.Errorf("%s was read", name)
		}
	}
}
