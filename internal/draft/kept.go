package draft

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"speedsheet/internal/files"
	"speedsheet/internal/run"
)

// keptSigner stands in a kept run until it is shared.
const keptSigner = "kept"

// Kept is the user's data folder, where runs wait to be shared.
type Kept struct{ Dir string }

// FindKept returns the folder, which need not exist yet. Its Dir is empty for a user with no home.
func FindKept() Kept {
	dir, err := os.Getenv("XDG_DATA_HOME"), error(nil)
	switch {
	case filepath.IsAbs(dir):
	case runtime.GOOS == "darwin" || runtime.GOOS == "windows":
		dir, err = os.UserConfigDir()
	default:
		dir, err = os.UserHomeDir()
		dir = filepath.Join(dir, ".local", "share")
	}
	if err != nil {
		return Kept{}
	}
	return Kept{filepath.Join(dir, "speedsheet")}
}

// Open makes the folder, for the user alone, and notes the runs in it.
func (k Kept) Open() (*Folder, error) {
	if k.Dir == "" {
		return nil, errors.New("there is no home folder to keep runs in; set XDG_DATA_HOME")
	}
	if err := os.MkdirAll(k.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot keep runs in %s: %w; XDG_DATA_HOME moves that folder", k.Dir, files.Cause(err))
	}
	return OpenFolder(k.Dir, keptSigner, nil)
}

// RunsDir holds the runs, and their evidence/.
func (k Kept) RunsDir() string { return filepath.Join(k.Dir, "runs", keptSigner) }

// TimingsDir holds the measurements that lack a fact to become runs.
func (k Kept) TimingsDir() string { return filepath.Join(k.Dir, "timings") }

// TimingsPath is the place of one such measurement.
func (k Kept) TimingsPath(evidence []byte) string {
	return filepath.Join(k.TimingsDir(), run.ID(evidence)+".json")
}

// KeepTimings stores a measurement that could not become a run.
func (k Kept) KeepTimings(evidence []byte) error {
	if err := files.Create(k.TimingsPath(evidence), evidence, 0o600); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
