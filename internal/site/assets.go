package site

import (
	"maps"
	"path"
	"slices"
	"strings"

	"speedsheet"
	"speedsheet/internal/scripts"
)

// stylesPath is where the files of templates/styles are joined.
const stylesPath = "assets/site.css"

func (b *builder) writeAssets() error {
	var styles []byte
	for _, name := range slices.Sorted(maps.Keys(b.theme.files)) {
		if path.Dir(name) == "styles" && strings.EqualFold(path.Ext(name), ".css") {
			styles = append(append(styles, b.theme.files[name]...), '\n')
		} else if strings.HasPrefix(name, "assets/") && !b.theme.isModule(name) {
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

// entryName is the module of a page's folder that is bundled, under its own path.
const entryName = "main.js"

// scriptOf returns the bundle of a folder under templates/assets.
func scriptOf(folder string) string { return "assets/" + folder + "/" + entryName }

func (b *builder) writeScripts() error {
	entries := slices.DeleteFunc(slices.Sorted(maps.Keys(b.theme.files)), func(name string) bool {
		return !b.theme.isModule(name) || path.Base(name) != entryName
	})
	bundles, err := scripts.Bundle(b.theme.files, entries, "")
	for _, entry := range entries {
		if err == nil {
			err = b.file(entry, bundles[entry])
		}
	}
	return err
}
