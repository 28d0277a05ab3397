package outdir

import (
	"os"
	"runtime"

	"github.com/gofrs/flock"
)

// lock takes a lock that the system releases if the process dies. Its file is
// removed on release, so a waiter checks that it locked the file now at path.
func lock(path string, waiting func()) (unlock func(), err error) {
	for {
		file := flock.New(path)
		locked, err := file.TryLock()
		if err == nil && !locked {
			waiting()
			waiting = func() {}
			err = file.Lock()
		}
		if err != nil {
			return nil, err
		}
		held, heldErr := file.Stat()
		named, namedErr := os.Stat(path)
		if heldErr == nil && namedErr == nil && os.SameFile(held, named) {
			return func() { release(file) }, nil
		}
		if err := file.Unlock(); err != nil {
			return nil, err
		}
	}
}

// release ignores failures: a lock file left behind does no harm.
func release(file *flock.Flock) {
	if runtime.GOOS == "windows" { // an open file can't be removed there
		_ = file.Unlock()
	}
	_ = os.Remove(file.Path())
	_ = file.Unlock()
}
