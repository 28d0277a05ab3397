package audit

import (
	"errors"
	"io"
	"io/fs"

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
