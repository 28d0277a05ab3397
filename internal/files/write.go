package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Create writes a new file, and its folders. It never overwrites: if path
// exists, the error matches fs.ErrExist.
func Create(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, func(temporary string) error {
		err := os.Link(temporary, path)
		if err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
		// Some disks have no hard links; there the check and the move are two steps.
		if _, err := os.Lstat(path); err == nil {
			return fs.ErrExist
		}
		return os.Rename(temporary, path)
	})
}

// Replace writes a file, and its folders, over any old one.
func Replace(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, func(temporary string) error { return os.Rename(temporary, path) })
}

// write syncs the bytes to a hidden file before they get their name, so a kill
// or a full disk never leaves half a file under a real name.
func write(path string, data []byte, perm fs.FileMode, publish func(temporary string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".speedsheet-*.tmp")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	for _, next := range []error{file.Chmod(perm), file.Sync(), file.Close()} {
		if err == nil {
			err = next
		}
	}
	if err == nil {
		err = publish(file.Name())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	return nil
}

// Cause strips the operation and path from a file error, for messages that
// name the file themselves.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
