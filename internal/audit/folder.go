package audit

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"speedsheet/internal/files"
	"speedsheet/internal/problem"
)

// entries lists a folder in name order, without its litter, and notes the
// names and kinds of file that are refused anywhere.
func (l *listing) entries(dir string) []fs.DirEntry {
	entries, refusal := readDir(l.site, dir)
	if refusal != nil {
		l.fault(dir, refusal...)
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return files.IsLitter(entry.Name()) })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	folded := map[string]string{} // only the few names that folding changes
	for _, entry := range entries {
		name := entry.Name()
		if kind := entry.Type(); !kind.IsRegular() && !kind.IsDir() {
			l.unopenable[dir+"/"+name] = true
			l.fault(dir+"/"+name, irregular(kind))
		}
		if isPlain(name) {
			continue
		}
		if !isPortable(name) {
			l.fault(dir+"/"+name, problem.Errorf("file.name", "", "not every system can check out or embed a file of this name").
				Hintf("rename it, using letters, digits, dots and hyphens"))
		}
		key := fold(name)
		if key == name {
			continue
		}
		rival, collides := folded[key]
		if _, exists := slices.BinarySearchFunc(entries, key, func(e fs.DirEntry, want string) int { return strings.Compare(e.Name(), want) }); exists {
			rival, collides = key, true
		}
		if folded[key] = name; collides {
			l.fault(dir+"/"+name, collision(rival))
			l.fault(dir+"/"+rival, collision(name))
		}
	}
	return entries
}

func collision(rival string) problem.Problem {
	return problem.Errorf("file.collision", "", "this name and %q collide on a disk that ignores letter case, as most on macOS and Windows do", rival).Hintf("rename one")
}

func readDir(site fs.FS, dir string) ([]fs.DirEntry, []problem.Problem) {
	file, err := site.Open(dir)
	if err != nil {
		return nil, cannotRead(err)
	}
	defer file.Close()
	folder, ok := file.(fs.ReadDirFile)
	if !ok {
		return nil, cannotRead(errors.New("not a folder"))
	}
	var entries []fs.DirEntry
	for len(entries) <= MaxFolderEntries {
		batch, err := folder.ReadDir(MaxFolderEntries + 1)
		if entries = append(entries, batch...); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, cannotRead(err)
		}
	}
	return nil, []problem.Problem{problem.Errorf("limit.count", "", "the folder holds more than %d files, which is the limit", MaxFolderEntries).
		Hintf("remove what does not belong there")}
}

// isPlain quickly passes the usual names, which are portable and fold to
// themselves. Windows reserves only stems of up to four characters.
func isPlain(name string) bool {
	for i := range len(name) {
		if c := name[i]; (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_' && c != '.' {
			return false
		}
	}
	return strings.IndexByte(name, '.') > 4 && name[len(name)-1] != '.'
}

// isPortable applies the rule of go:embed, which also keeps out what Windows
// cannot store. It sees the name composed, as git on macOS does.
func isPortable(name string) bool { return module.CheckFilePath(norm.NFC.String(name)) == nil }

func fold(name string) string {
	for i := range len(name) {
		if name[i] >= 0x80 {
			return norm.NFC.String(cases.Fold().String(name))
		}
	}
	return strings.ToLower(name)
}
