package outdir

import (
	"io"
	"os"
	"path/filepath"
	"sync"
)

// folder is a place to make files.
type folder interface {
	createNew(name string) (io.WriteCloser, error)
	Close() error
}

type folderPath string

func (f folderPath) createNew(name string) (io.WriteCloser, error) {
	return os.OpenFile(filepath.Join(string(f), name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

func (folderPath) Close() error { return nil }

// mostHeld keeps a site with a folder for each of many signers within the limit on open files.
const mostHeld = 100

// folders makes each folder of the new site once.
type folders struct {
	mu   sync.Mutex
	made map[string]folder
}

func (f *folders) at(root, name string) (folder, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if made, ok := f.made[name]; ok {
		return made, nil
	}
	path := filepath.Join(root, name)
	var made folder = folderPath(path)
	err := os.MkdirAll(path, 0o755)
	if err == nil && len(f.made) < mostHeld {
		made, err = holdOpen(path)
	}
	if err != nil {
		return nil, err
	}
	f.made[name] = made
	return made, nil
}

func (f *folders) close() {
	for _, made := range f.made {
		_ = made.Close() // nothing was written through it
	}
}
