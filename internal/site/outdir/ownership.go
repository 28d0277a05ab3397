package outdir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"speedsheet/internal/files"
)

// A built site is known by its Marker, a JSON object whose "generator" is
// Generator, and lists its files in Sums.
const (
	Marker    = "data/site.json"
	Generator = "speedsheet"
	Sums      = "SHA256SUMS"
)

// harmless are the files that an otherwise empty folder may hold.
var harmless = []string{".gitkeep", ".DS_Store", "Thumbs.db"}

func checkOurs(target string) error {
	entries, err := os.ReadDir(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot build into %s: %w; give --out a new or empty folder", target, files.Cause(err))
	}
	at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return !slices.Contains(harmless, e.Name()) })
	if at < 0 {
		return nil
	}
	var marker struct{ Generator string }
	if data, err := os.ReadFile(filepath.Join(target, Marker)); err == nil && json.Unmarshal(data, &marker) == nil && marker.Generator == Generator {
		return nil
	}
	return fmt.Errorf("%s holds files that speedsheet did not write, such as %q; give --out a new or empty folder", target, entries[at].Name())
}

// carryOver links into the new site each file of the old folder that no build
// wrote, and returns the topmost ones.
func carryOver(old, staged string) (kept []string, err error) {
	written := writtenIn(old)
	err = fs.WalkDir(os.DirFS(old), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || written[name] {
			return err
		}
		from, to := filepath.Join(old, name), filepath.Join(staged, name)
		if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
			return err // the new site has its own
		}
		if written[path.Dir(name)] && !slices.Contains(harmless, entry.Name()) {
			kept = append(kept, name)
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
			return err
		}
		return duplicate(from, to, entry)
	})
	return kept, err
}

// writtenIn returns the files and folders that the last build wrote.
func writtenIn(site string) map[string]bool {
	written := map[string]bool{".": true, Sums: true}
	sums, _ := os.ReadFile(filepath.Join(site, Sums)) // without it, everything is kept
	for line := range strings.Lines(string(sums)) {
		_, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "  ")
		for name = path.Clean(name); !written[name]; name = path.Dir(name) {
			written[name] = true
		}
	}
	return written
}

func duplicate(from, to string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.IsDir():
		return os.Mkdir(to, info.Mode().Perm()|0o700)
	case entry.Type() == fs.ModeSymlink:
		destination, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(destination, to)
	}
	if err = os.Link(from, to); err == nil || !entry.Type().IsRegular() {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode().Perm())
}
