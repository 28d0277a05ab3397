package audit

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"

	"speedsheet/internal/files"
	"speedsheet/internal/problem"
)

// Limits of the gate's own, well above real use. Those on a TOML file's size
// and shape are tomlfile's, those on bundles trust's, and that on evidence importer's.
const (
	MaxRuns          = 250_000
	MaxFolderEntries = 2*MaxRuns + 100
	MaxSigners       = 20_000
	maxFolderDepth   = 8
)

// readFile reads a file that a listing showed to be regular.
func readFile(site fs.FS, path string, limit int) ([]byte, []problem.Problem) {
	if data, ok := readSmall(site, path); ok {
		return data, nil
	}
	file, err := site.Open(path)
	if err != nil {
		return nil, cannotRead(err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, cannotRead(err)
	case !info.Mode().IsRegular():
		return nil, []problem.Problem{irregular(info.Mode())}
	case info.Size() > int64(limit):
		return nil, []problem.Problem{files.TooLarge(info.Size(), limit)}
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, cannotRead(err)
	}
	return data, nil
}

// smallFileBytes is below every limit on a file's size.
const smallFileBytes = 32 << 10

var smallBuffers = sync.Pool{New: func() any { return new([smallFileBytes]byte) }}

// readSmall reads a small file, if the site has a cheap way to.
func readSmall(site fs.FS, path string) ([]byte, bool) {
	cheap, ok := site.(interface {
		ReadSmall(path string, buffer []byte) (length int, ok bool)
	})
	if !ok {
		return nil, false
	}
	buffer := smallBuffers.Get().(*[smallFileBytes]byte)
	defer smallBuffers.Put(buffer)
	length, ok := cheap.ReadSmall(path, buffer[:])
	return slices.Clone(buffer[:length]), ok
}

func cannotRead(err error) []problem.Problem {
	p := problem.Errorf("file.unreadable", "", "cannot be read: %v", files.Cause(err))
	if errors.Is(err, fs.ErrPermission) {
		return []problem.Problem{p.Hintf("give yourself permission to read it")}
	}
	return []problem.Problem{p.Hintf("restore it, then try again")}
}

func irregular(mode fs.FileMode) problem.Problem {
	switch {
	case mode&fs.ModeSymlink != 0:
		return problem.Errorf("file.symlink", "", "this is a symbolic link, which could lead anywhere").Hintf("put the file or folder itself here")
	case mode.IsDir():
		return problem.Errorf("file.special", "", "this is a folder where a file belongs").Hintf("remove or rename it")
	}
	return problem.Errorf("file.special", "", "this is a pipe, socket or device, not a regular file").Hintf("remove it")
}
