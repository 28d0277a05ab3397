package preview

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle is how long the files must stay still, as a save or an import is several writes.
const settle = 150 * time.Millisecond

// Watcher notices changes under some of a folder's subfolders.
type Watcher struct {
	events  *fsnotify.Watcher
	root    string
	folders []string
}

// Watch starts watching the named folders of root, which need not exist yet.
func Watch(root string, folders []string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{events, root, folders}
	if err := errors.Join(events.Add(root), w.addFolders()); err != nil {
		events.Close()
		return nil, err
	}
	return w, nil
}

// Close stops watching.
func (w *Watcher) Close() error { return w.events.Close() }

// Wait returns when something has changed and settled, or with ctx's error.
func (w *Watcher) Wait(ctx context.Context) error {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case event := <-w.events.Events:
			if event.Op != fsnotify.Chmod && w.concerns(event.Name) {
				settled = time.After(settle)
			}
		case <-w.events.Errors: // events were lost, so something changed
			settled = time.After(settle)
		case <-settled:
			return w.addFolders()
		}
	}
}

func (w *Watcher) concerns(path string) bool {
	inside, _ := filepath.Rel(w.root, path)
	top, _, _ := strings.Cut(filepath.ToSlash(inside), "/")
	return slices.Contains(w.folders, top)
}

// addFolders watches each folder, new ones too, since fsnotify does not descend.
func (w *Watcher) addFolders() error {
	for _, folder := range w.folders {
		err := filepath.WalkDir(filepath.Join(w.root, folder), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				err = w.events.Add(path)
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
