// Package rebuild holds a copy of a built site against a fresh build of its
// source. It believes nothing in the copy, least of all its SHA256SUMS: every
// file is hashed, and set against the hash of what the build would write.
package rebuild

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"slices"
	"sync"

	"speedsheet/internal/site"
	"speedsheet/internal/site/outdir"
)

// Kind is a way in which a copy's file departs from the build.
type Kind string

// The kinds. The values are public interface.
const (
	Differs Kind = "differs"
	Missing Kind = "missing" // the build writes it, and the copy lacks it
	Extra   Kind = "extra"   // the copy has it, and no build writes it
)

// Difference is one file that departs from the build.
type Difference struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
}

// Expected is a site.Output that keeps only each file's size and digest.
type Expected struct {
	mu    sync.Mutex
	files map[string]*fingerprint
}

type fingerprint struct {
	size   int64
	digest [sha256.Size]byte
}

// Create implements site.Output.
func (e *Expected) Create(name string) (io.WriteCloser, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.files == nil {
		e.files = map[string]*fingerprint{}
	}
	e.files[name] = &fingerprint{}
	return &hasher{e.files[name], sha256.New()}, nil
}

type hasher struct {
	*fingerprint
	hash hash.Hash
}

func (h *hasher) Write(data []byte) (int, error) {
	h.size += int64(len(data))
	return h.hash.Write(data)
}

func (h *hasher) Close() error {
	h.hash.Sum(h.digest[:0])
	return nil
}

// Compare names each file in which the copy departs from a finished build, in
// path order. Progress may be nil.
func (e *Expected) Compare(copied fs.FS, progress func(done, total int)) (differences []Difference, err error) {
	seen := map[string]bool{}
	buffer := make([]byte, 64<<10)
	err = fs.WalkDir(copied, ".", func(path string, entry fs.DirEntry, err error) error {
		switch want := e.files[path]; {
		case err != nil:
			return err
		case path == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || want == nil && isHostsOwn(path, entry):
		case want == nil:
			differences = append(differences, Difference{path, Extra})
		default:
			if seen[path] = true; progress != nil {
				progress(len(seen), len(e.files))
			}
			same, err := matches(copied, path, entry, want, buffer)
			if err == nil && !same {
				differences = append(differences, Difference{path, Differs})
			}
			return err
		}
		return nil
	})
	for path := range e.files {
		if !seen[path] {
			differences = append(differences, Difference{path, Missing})
		}
	}
	slices.SortFunc(differences, func(a, b Difference) int { return cmp.Compare(a.Path, b.Path) })
	return differences, err
}

// isHostsOwn knows the files that hosts, git and file managers keep beside a site.
func isHostsOwn(path string, entry fs.DirEntry) bool {
	return entry.Name() == ".DS_Store" || slices.Contains([]string{".git", ".gitkeep", ".nojekyll", "CNAME"}, path)
}

// matches opens only a regular file of the right size.
func matches(copied fs.FS, path string, entry fs.DirEntry, want *fingerprint, buffer []byte) (bool, error) {
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() || info.Size() != want.size {
		return false, err
	}
	file, err := copied.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.CopyBuffer(sum, io.LimitReader(file, want.size+1), buffer)
	return [sha256.Size]byte(sum.Sum(nil)) == want.digest, err
}

// BaseURL returns the address that a copy says it was built for, or "". It is the
// one input of a build that the source may lack.
func BaseURL(copied fs.FS) (string, error) {
	const maxManifestBytes = 64 << 10
	var manifest site.Manifest
	if info, err := fs.Lstat(copied, outdir.Marker); err == nil && info.Mode().IsRegular() && info.Size() < maxManifestBytes {
		// A manifest that is damaged shows up as a file that differs.
		data, _ := fs.ReadFile(copied, outdir.Marker)
		_ = json.Unmarshal(data, &manifest)
	}
	if err := site.CheckAddress(manifest.BaseURL); err != nil {
		return "", fmt.Errorf("the copy's %s gives a base address that no build accepts: %w", outdir.Marker, err)
	}
	return manifest.BaseURL, nil
}
