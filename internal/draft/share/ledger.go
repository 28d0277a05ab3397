package share

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// batch is one branch of runs. It is written down before it is pushed, so that
// after a kill the next call can ask the remote what became of it.
type batch struct {
	Repository string   `json:"repository"`
	Base       string   `json:"base"`
	Remote     string   `json:"remote"` // the repository, or a fork
	Branch     string   `json:"branch"`
	Runs       []string `json:"runs"` // file names
	Title      string   `json:"title"`
	Body       string   `json:"body"`
	Link       string   `json:"link,omitempty"`
	Done       bool     `json:"done"`
}

// ledger lists what has been sent. One process holds it at a time.
type ledger struct {
	Batches []*batch `json:"batches"`

	path string
	lock *flock.Flock
}

func openLedger(dir string) (*ledger, error) {
	l := &ledger{path: filepath.Join(dir, "shared.json"), lock: flock.New(filepath.Join(dir, "shared.lock"))}
	if locked, err := l.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another 'speedsheet share' is running; let it finish")
	}
	if err := readJSON(l.path, l); err != nil {
		l.close()
		return nil, err
	}
	l.forget(nil)
	return l, nil
}

func (l *ledger) close()      { _ = l.lock.Unlock() } // the lock ends with the process anyway
func (l *ledger) save() error { return writeJSON(l.path, l) }

func (l *ledger) forget(b *batch) {
	l.Batches = slices.DeleteFunc(l.Batches, func(other *batch) bool { return other == b })
}

func (l *ledger) of(repository string) []*batch {
	return slices.DeleteFunc(slices.Clone(l.Batches), func(b *batch) bool { return identity(b.Repository) != identity(repository) })
}

func (l *ledger) holds(repository, name string) bool {
	return slices.ContainsFunc(l.of(repository), func(b *batch) bool { return slices.Contains(b.Runs, name) })
}
