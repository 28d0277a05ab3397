package site

import (
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/files"

	"speedsheet"
)

const maxTemplateBytes = 16 << 20

// theme is the built-in templates folder, with the site's own files laid over it.
type theme struct {
	files   map[string][]byte // by path under templates/
	builtin map[string][]byte // without the site's files
	own     []string          // the site's files
	shared  *template.Template
	pages   map[string]*template.Template
	frames  sync.Map // frameKey to *frame
}

// isModule reports whether a file is bundled. A site's other scripts are published as they are.
func (t *theme) isModule(name string) bool {
	return path.Ext(name) == ".js" && t.builtin[name] != nil
}

func loadTheme(site fs.FS) (*theme, error) {
	builtin, builtinErr := Templates(speedsheet.Builtin)
	own, err := Templates(site)
	if err := errors.Join(builtinErr, err); err != nil {
		return nil, err
	}
	t := &theme{files: maps.Clone(builtin), builtin: builtin, own: slices.Sorted(maps.Keys(own))}
	maps.Copy(t.files, own)
	if err := t.parse(); err != nil {
		return nil, fmt.Errorf("under templates/: %w; mend that file, or delete it to get the built-in one", err)
	}
	return t, nil
}

func (t *theme) parse() error {
	t.pages = map[string]*template.Template{}
	t.shared = template.New("").Funcs(templateFuncs)
	names := slices.Sorted(maps.Keys(t.files))
	for _, name := range names {
		if name == "layout.html" || path.Dir(name) == "parts" {
			if _, err := t.shared.New(name).Parse(string(t.files[name])); err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if path.Dir(name) != "pages" {
			continue
		}
		// Cloned now, since a set that has been executed can't be.
		set, err := t.shared.Clone()
		if err != nil {
			return err
		}
		if t.pages[strings.TrimSuffix(path.Base(name), ".html")], err = set.New(name).Parse(string(t.files[name])); err != nil {
			return err
		}
	}
	return nil
}

// Templates reads the files under a site's templates/, without any litter.
func Templates(site fs.FS) (map[string][]byte, error) {
	found := map[string][]byte{}
	info, err := fs.Lstat(site, "templates")
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	if err == nil && !info.IsDir() {
		return nil, errors.New("templates is a link or a file; make it an ordinary folder")
	}
	return found, fs.WalkDir(site, "templates", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch isLitter := files.IsLitter(entry.Name()) || files.IsBackup(entry.Name()); {
		case entry.IsDir() && isLitter:
			return fs.SkipDir
		case entry.IsDir() || isLitter || strings.HasPrefix(entry.Name(), "."):
			return nil
		case strings.ContainsAny(name, "\\\r\n"):
			return fmt.Errorf("%q can't be published under that name; rename it", name)
		}
		found[strings.TrimPrefix(name, "templates/")], err = files.ReadRegular(site, name, maxTemplateBytes)
		return err
	})
}

// warnOfUnused names each of the site's own files that replaces no built-in one, unless it is of a kind that a site may add.
func (b *builder) warnOfUnused() {
	for _, name := range b.theme.own {
		isAddition := path.Dir(name) == "styles" || name == stylesPath || strings.HasPrefix(name, "assets/") && !slices.Contains([]string{".js", ".css"}, path.Ext(name))
		if b.theme.builtin[name] == nil && !isAddition {
			b.warnf("templates/%s: warning: this matches no built-in file, so it overrides nothing; rename or delete it, unless a template of yours uses it", name)
		}
	}
}
