package audit

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/trust"
)

// narrow keeps what a whole site's report says of the files, folders and runs
// that the options name.
func narrow(site fs.FS, whole *Report, options Options) (*Report, error) {
	for _, path := range options.Paths {
		if _, err := fs.Lstat(site, path); err != nil {
			return nil, fmt.Errorf("the site has no %s", path)
		}
	}
	for _, id := range options.IDs {
		if !slices.ContainsFunc(whole.Entries, func(e *Entry) bool { return e.ID == id }) {
			return nil, fmt.Errorf("the site has no run with the id %s; an edited file has another id, so give its path instead", id)
		}
	}
	within := func(path string) bool {
		return slices.ContainsFunc(options.Paths, func(p string) bool { return contains(p, path) || p == path+run.BundleSuffix })
	}
	report := &Report{
		Entries: slices.DeleteFunc(whole.Entries, func(e *Entry) bool { return !within(e.Path) && !slices.Contains(options.IDs, e.ID) }),
		Notes:   slices.DeleteFunc(whole.Notes, func(c *Correction) bool { return !within(c.Path) }),
	}
	bearsOn := func(path string, f *File) bool {
		return contains(path, f.Path) || path == trust.SignerPath(f.Folder) || path == trust.RootPath && f.Found("trust.root") != nil
	}
	signed := report.Files()
	report.Others = slices.DeleteFunc(whole.Others, func(other problem.FileError) bool {
		return !within(other.File) && !slices.ContainsFunc(signed, func(f *File) bool { return bearsOn(other.File, f) }) &&
			!slices.ContainsFunc(report.Entries, func(e *Entry) bool { return other.File == e.EvidencePath })
	})
	return report, nil
}

// contains reports whether path is folder or lies below it.
func contains(folder, path string) bool {
	return strings.HasPrefix(path, folder) && (len(path) == len(folder) || path[len(folder)] == '/')
}
