package outdir

import (
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

// descriptor is an open file or folder. Making files is a third of a large
// build, and an os.File for each, opened by its whole path, adds a fifth to that.
type descriptor int

func open(within int, path string, flags int) (descriptor, error) {
	for {
		fd, err := unix.Openat(within, path, flags|unix.O_CLOEXEC, 0o644)
		if !errors.Is(err, unix.EINTR) {
			return descriptor(fd), err
		}
	}
}

func (d descriptor) Write(data []byte) (written int, err error) {
	for written < len(data) {
		n, err := unix.Write(int(d), data[written:])
		if err != nil && !errors.Is(err, unix.EINTR) {
			return written, err
		}
		written += max(n, 0)
	}
	return written, nil
}

func (d descriptor) Close() error { return unix.Close(int(d)) }

func (d descriptor) createNew(name string) (io.WriteCloser, error) {
	return open(int(d), name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
}

func holdOpen(path string) (folder, error) {
	return open(unix.AT_FDCWD, path, unix.O_PATH|unix.O_DIRECTORY)
}
