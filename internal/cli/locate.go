package cli

import (
	"os"
	"path/filepath"
)

// locate returns a path's name within the site, if it lies there. The path need
// not exist. It compares folders, not spellings, so it sees through links above
// the site and through letter case.
func (s siteFolder) locate(path string) (within string, inside bool) {
	root, err := os.Stat(s.dir)
	if err != nil {
		return "", false
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", false
	}
	for _, spelling := range []string{absolute, withoutLinks(absolute)} {
		for dir := spelling; ; dir = filepath.Dir(dir) {
			if info, err := os.Stat(dir); err == nil && os.SameFile(info, root) {
				within, err := filepath.Rel(dir, spelling)
				return filepath.ToSlash(within), err == nil
			}
			if dir == filepath.Dir(dir) {
				break
			}
		}
	}
	return "", false
}

// withoutLinks resolves the links in as much of an absolute path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(withoutLinks(parent), filepath.Base(path))
	}
	return path
}
