package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/bench/timing"
	"speedsheet/internal/files"
	"speedsheet/internal/importer"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// originalRun is a run to repeat, with what only its evidence says.
type originalRun struct {
	*run.Run
	id           string
	servedModel  string
	cachedPrompt bool
}

var wholeRunID = regexp.MustCompile(`^[0-9a-fA-F]{12}$`)

// findOriginal reads a run's file, or finds its id in the site. Repeating a run
// takes no trust in it, so its signature is left to verify.
func (a *app) findOriginal(name string) (*originalRun, error) {
	folder, file := os.DirFS(filepath.Dir(name)), filepath.Base(name)
	if _, err := os.Stat(name); err != nil {
		site, err := a.readableSite()
		if err != nil {
			return nil, err
		}
		folder, file = site.files, path.Clean(filepath.ToSlash(name))
		if wholeRunID.MatchString(name) {
			report, _, err := a.check(site, audit.Options{IDs: []string{strings.ToLower(name)}})
			if err != nil {
				return nil, err
			}
			file = report.Entries[0].Path
		}
	}
	data, err := readAtMost(folder, file, tomlfile.MaxBytes+1)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give a run's file, or its id of 12 hexadecimal digits", name, files.Cause(err))
	}
	r, problems := run.Parse(data)
	if err := problem.AsError(name, problems); err != nil {
		return nil, err
	}
	r = cmp.Or(importer.Relabelled(r), r) // an old total without the waits is not the aggregate
	original := &originalRun{Run: r, id: run.ID(data), cachedPrompt: r.IsCached(&r.Results[0])}
	// A run downloaded without its evidence can be repeated all the same.
	if r.Evidence.Tool == timing.Tool && fs.ValidPath(r.Evidence.File) {
		evidence, _ := readAtMost(folder, path.Join(path.Dir(file), r.Evidence.File), importer.MaxEvidenceBytes)
		if record, err := timing.Parse(evidence); err == nil {
			original.servedModel, original.cachedPrompt = record.Model, record.Repeated
		}
	}
	return original, nil
}

func readAtMost(folder fs.FS, name string, limit int64) ([]byte, error) {
	if info, err := fs.Stat(folder, name); errors.Is(err, fs.ErrInvalid) {
		return nil, fs.ErrNotExist
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
