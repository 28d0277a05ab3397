// Package fitcache keeps fits in the user's cache folder, so that a second
// question is answered without verifying and fitting again. A fit's key is the
// content of every file that it rests on, and the program. Only commands that
// answer a question use it: build and verify never do. It is only a shortcut, so
// whatever goes wrong with it is a miss.
package fitcache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/files"
	"speedsheet/internal/fit"
	"speedsheet/internal/parallel"
)

// kept is how many fits stay, for someone who works on a few sites.
const kept = 4

// Cache is the place of one site's fit. The zero Cache holds nothing.
type Cache struct {
	site fs.FS
	path string
}

// For finds the place of a site's fit.
func For(site fs.FS) Cache {
	dir, dirErr := os.UserCacheDir()
	key, err := keyOf(site)
	if dirErr != nil || err != nil {
		return Cache{}
	}
	return Cache{site, filepath.Join(dir, "speedsheet", "fits", key+".json")}
}

func keyOf(site fs.FS) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(program)
	if err != nil {
		return "", err
	}
	var names []string
	for _, top := range []string{"runs", "trust", path.Dir(catalog.DevicesFile)} {
		err := fs.WalkDir(site, top, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	digests := make([][sha256.Size]byte, len(names))
	err = parallel.Limit(runtime.GOMAXPROCS(0), len(names), func(i int) error {
		data, err := files.ReadRegular(site, names[i], 64<<20)
		digests[i] = sha256.Sum256(data)
		return err
	})
	hash := sha256.New()
	fmt.Fprintln(hash, program, info.Size(), info.ModTime().UnixNano())
	for i, name := range names {
		fmt.Fprintf(hash, "%q %x\n", name, digests[i])
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// seal is a file's first line. It covers the file's name too, so that neither damage nor another site's fit passes.
func (c Cache) seal(data []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(filepath.Base(c.path)), data...)))
}

// Load returns the stored fit, or nil.
func (c Cache) Load(cat *catalog.Catalog) *estimate.Estimator {
	stored, err := os.ReadFile(c.path)
	seal, data, _ := bytes.Cut(stored, []byte("\n"))
	if err != nil || string(seal) != c.seal(data) {
		return nil
	}
	predictor, _ := fit.Restore(cat, data)
	return predictor
}

// Store keeps a fit, unless the site changed while it was made, and drops the oldest others.
func (c Cache) Store(p *fit.Fit) {
	if c.path == "" || For(c.site).path != c.path {
		return
	}
	data, err := p.Snapshot()
	if err != nil || files.Replace(c.path, append([]byte(c.seal(data)+"\n"), data...), 0o600) != nil {
		return
	}
	stored, _ := filepath.Glob(filepath.Join(filepath.Dir(c.path), "*.json"))
	written := func(name string) int64 {
		if info, err := os.Stat(name); err == nil {
			return info.ModTime().UnixNano()
		}
		return 0
	}
	slices.SortFunc(stored, func(a, b string) int { return cmp.Compare(written(b), written(a)) })
	for _, name := range stored[min(len(stored), kept):] {
		os.Remove(name)
	}
}
