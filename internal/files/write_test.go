package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestCreateNeverOverwritesAndReplaceDoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	holds := func(want string) {
		t.Helper()
		entries, _ := os.ReadDir(filepath.Dir(path))
		if got, err := os.ReadFile(path); err != nil || string(got) != want || len(entries) != 1 {
			t.Fatalf("got %q among %v, %v", got, entries, err)
		}
	}
	if err := Create(path, []byte("first"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Create(path, []byte("second"), 0o600); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	holds("first")
	if err := Replace(path, []byte("third"), 0o600); err != nil {
		t.Fatal(err)
	}
	holds("third")
}
