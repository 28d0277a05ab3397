// Package outdir replaces a built site all at once. The new site is written
// beside the old one and swapped in when it is whole, so a refusal, a kill or a
// full disk leaves the old one as it was. It deletes only files that an earlier
// build wrote, and builds into one folder take turns.
package outdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"speedsheet/internal/files"
)

// Stage is a site being written. Any goroutine may call Create.
type Stage struct {
	target, staged string
	unlock         func()
	folders        sync.Map // by name, a function that makes the folder once
}

// Begin starts a site that will replace target. If another build is writing
// there, it calls waiting and waits.
func Begin(target string, waiting func()) (*Stage, error) {
	target, err := Resolve(target)
	if err != nil {
		return nil, err
	}
	if err := checkOurs(target); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return nil, err
	}
	s := &Stage{target: target, staged: sibling(target, "new")}
	if s.unlock, err = lock(sibling(target, "lock"), waiting); err != nil {
		return nil, fmt.Errorf("cannot write beside %s: %w; choose an --out whose parent folder you may write to", target, files.Cause(err))
	}
	if err := errors.Join(recoverSwap(target), os.RemoveAll(s.staged)); err != nil {
		s.unlock()
		return nil, err
	}
	return s, nil
}

// Resolve returns the absolute path of a folder that need not exist, with
// symbolic links followed.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return resolved, err
	}
	parent, err := Resolve(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

func sibling(target, role string) string {
	return filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".speedsheet-"+role)
}

// Create starts a file of the new site, named by a slash-separated path.
func (s *Stage) Create(name string) (io.WriteCloser, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not a path inside the site", name)
	}
	dir, base := filepath.Split(local)
	dir = filepath.Join(s.staged, dir)
	makeOnce, _ := s.folders.LoadOrStore(dir, sync.OnceValue(func() error { return os.MkdirAll(dir, 0o755) }))
	if err := makeOnce.(func() error)(); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(dir, base), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

// Commit puts the new site in the old one's place. It carries over, and
// returns, whatever else people had put there, such as a CNAME file.
func (s *Stage) Commit() (kept []string, err error) {
	if err := checkOurs(s.target); err != nil {
		return nil, err
	}
	if _, err := os.Lstat(s.target); errors.Is(err, fs.ErrNotExist) {
		return nil, os.Rename(s.staged, s.target)
	}
	if kept, err = carryOver(s.target, s.staged); err != nil {
		return nil, err
	}
	if exchange(s.staged, s.target) == nil {
		return kept, nil
	}
	return kept, swapInSteps(s.staged, s.target)
}

// Close removes the site that is not in place, old or unfinished, and lets the next build start.
func (s *Stage) Close() {
	_ = os.RemoveAll(s.staged) // the next build clears what is left
	s.unlock()
}

// swapInSteps is for disks that can't exchange two folders. A kill between the
// first two steps leaves the old site whole under another name, for recoverSwap.
func swapInSteps(staged, target string) error {
	old := sibling(target, "old")
	if err := os.Rename(target, old); err != nil {
		return fmt.Errorf("cannot replace %s: %w; if it is a mount point or in use, give --out a folder inside it", target, files.Cause(err))
	}
	if err := os.Rename(staged, target); err != nil {
		return errors.Join(err, os.Rename(old, target))
	}
	return os.Rename(old, staged)
}

func recoverSwap(target string) error {
	old := sibling(target, "old")
	if _, err := os.Lstat(old); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if _, err := os.Lstat(target); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(old, target)
	}
	return os.RemoveAll(old)
}
