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

	"speedsheet"

	"speedsheet/internal/disk"
)

func init() { register((*builder).writeAssets) }

const maxTemplateBytes = 16 << 20

// theme is the built-in templates folder, with the site's own files laid over it.
type theme struct {
	files  map[string][]byte // by path under templates/
	shared *template.Template
	pages  map[string]func() (*template.Template, error)
	frames sync.Map // frameKey to *frame
}

func loadTheme(site fs.FS) (*theme, error) {
	t := &theme{files: map[string][]byte{}, pages: map[string]func() (*template.Template, error){}}
	if err := errors.Join(t.overlay(speedsheet.Builtin), t.overlay(site)); err != nil {
		return nil, err
	}
	t.shared = template.New("").Funcs(templateFuncs)
	names := slices.Sorted(maps.Keys(t.files))
	for _, name := range names {
		if name == "layout.html" || path.Dir(name) == "parts" {
			if _, err := t.shared.New(name).Parse(string(t.files[name])); err != nil {
				return nil, err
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
			return nil, err
		}
		t.pages[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValues(func() (*template.Template, error) {
			return set.New(name).Parse(string(t.files[name]))
		})
	}
	return t, nil
}

func (t *theme) overlay(files fs.FS) error {
	info, err := fs.Lstat(files, "templates")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && !info.IsDir() {
		return errors.New("templates is a link or a file; make it an ordinary folder")
	}
	return fs.WalkDir(files, "templates", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		if strings.ContainsAny(name, "\\\r\n") {
			return fmt.Errorf("%q can't be published under that name; rename it", name)
		}
		t.files[strings.TrimPrefix(name, "templates/")], err = disk.ReadRegular(files, name, maxTemplateBytes)
		return err
	})
}

// stylesPath is where the files of templates/styles are joined.
const stylesPath = "assets/site.css"

func (b *builder) writeAssets() error {
	var styles []byte
	for _, name := range slices.Sorted(maps.Keys(b.theme.files)) {
		if path.Dir(name) == "styles" {
			styles = append(append(styles, b.theme.files[name]...), '\n')
		} else if strings.HasPrefix(name, "assets/") {
			if err := b.file(name, b.theme.files[name]); err != nil {
				return err
			}
		}
	}
	if _, replaced := b.theme.files[stylesPath]; !replaced {
		if err := b.file(stylesPath, styles); err != nil {
			return err
		}
	}
	for from, to := range map[string]string{
		"echarts.common.min.js": "echarts.min.js",
		"LICENSE":               "echarts.LICENSE.txt",
		"NOTICE":                "echarts.NOTICE.txt",
		"LICENSE-d3":            "echarts.LICENSE-d3.txt",
	} {
		data, err := speedsheet.Builtin.ReadFile("third_party/echarts/" + from)
		if err == nil {
			err = b.file("assets/"+to, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
