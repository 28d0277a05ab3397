package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"speedsheet"
	"speedsheet/internal/files"
)

// siteFolder is the site that a command works on.
type siteFolder struct {
	dir   string // empty for the built-in copy
	files fs.FS
}

var errNoSite = errors.New("no content/site.toml here or above; go to a site's folder, give --root, or start one with 'speedsheet init DIR'")

// writableSite finds the site on disk.
func (a *app) writableSite() (siteFolder, error) {
	dir, err := filepath.Abs(a.rootFlag)
	if err != nil {
		return siteFolder{}, err
	}
	for !holdsSite(dir) {
		if a.rootFlag != "" {
			return siteFolder{}, fmt.Errorf("%s holds no content/site.toml; give --root a site's folder, or start one with 'speedsheet init'", a.rootFlag)
		}
		if dir == filepath.Dir(dir) {
			return siteFolder{}, errNoSite
		}
		dir = filepath.Dir(dir)
	}
	return siteFolder{dir: dir, files: files.Open(dir)}, nil
}

// nearestSite finds the site on disk, or else gives the built-in one.
func (a *app) nearestSite() (siteFolder, error) {
	site, err := a.writableSite()
	if errors.Is(err, errNoSite) {
		return siteFolder{files: speedsheet.Builtin}, nil
	}
	return site, err
}

// readableSite is nearestSite, and says so if it uses the built-in one.
func (a *app) readableSite() (siteFolder, error) {
	site, err := a.nearestSite()
	if err == nil && site.dir == "" {
		a.notef("No site folder here or above: using the built-in site.")
	}
	return site, err
}

func holdsSite(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "content", "site.toml"))
	return err == nil
}
