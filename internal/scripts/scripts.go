// Package scripts bundles the browser's ES modules with esbuild, and is its only
// importer. Each page gets one classic script, since modules fail on a page
// opened from disk. It reads only what it is given, so equal sources give equal
// bytes on every machine.
package scripts

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"speedsheet"
	"speedsheet/internal/catalog"
	"speedsheet/internal/catalog/hfconfig"
	"speedsheet/internal/estimate"
	"speedsheet/internal/physics"
	"speedsheet/internal/run"
	"speedsheet/internal/site/grid"
)

// goModules hand Go's own tables to the scripts, so that no list is typed twice.
// The .d.ts files of webtest/ have their types.
var goModules = map[string]func() map[string]any{
	"go:fields":   run.ScriptRules,
	"go:names":    catalog.ScriptRules,
	"go:grid":     grid.ScriptRules,
	"go:hfconfig": hfconfig.ScriptRules,
	"go:physics":  physics.ScriptRules,
	"go:estimate": estimate.ScriptRules,
}

const namespace = "templates"

// Bundle returns a minified script for each entry, by its path. Sources and
// entries are paths under templates/. With a global, a script leaves its entry's
// exports under that name.
func Bundle(sources map[string][]byte, entries []string, global string) (map[string][]byte, error) {
	options := api.BuildOptions{
		Bundle: true, Format: api.FormatIIFE, GlobalName: global, Target: api.ES2022, Charset: api.CharsetUTF8,
		MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true, Banner: map[string]string{"js": `"use strict";`},
		Outdir: "out", TsconfigRaw: "{}", LogLevel: api.LogLevelSilent,
		LogOverride: map[string]api.LogLevel{"import-is-undefined": api.LogLevelError},
		Plugins:     []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) { serve(build, sources) }}},
	}
	for i, entry := range entries {
		options.EntryPointsAdvanced = append(options.EntryPointsAdvanced, api.EntryPoint{InputPath: entry, OutputPath: strconv.Itoa(i)})
	}
	result := api.Build(options)
	var faults []error
	for _, m := range result.Errors {
		if at := m.Location; at != nil {
			m.Text = fmt.Sprintf("%s:%d: %s", strings.Replace(at.File, ":", "/", 1), at.Line, m.Text)
		}
		faults = append(faults, errors.New(m.Text))
	}
	bundles := map[string][]byte{}
	for _, file := range result.OutputFiles {
		i, err := strconv.Atoi(strings.TrimSuffix(filepath.Base(file.Path), ".js"))
		faults, bundles[entries[i]] = append(faults, err), file.Contents
	}
	return bundles, errors.Join(faults...)
}

// Builtin bundles one built-in module of templates/assets, and leaves its exports under a global name.
func Builtin(module, global string) (string, error) {
	sources := map[string][]byte{}
	err := fs.WalkDir(speedsheet.Builtin, "templates/assets", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) == ".js" {
			sources[strings.TrimPrefix(name, "templates/")], err = speedsheet.Builtin.ReadFile(name)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	bundles, err := Bundle(sources, []string{"assets/" + module}, global)
	return string(bundles["assets/"+module]), err
}

// serve answers every import from the sources, so that esbuild never looks at the disk.
func serve(build api.PluginBuild, sources map[string][]byte) {
	build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		name := args.Path
		if goModules[name] == nil {
			if name = path.Join(path.Dir(args.Importer), name); sources[name] == nil {
				return api.OnResolveResult{}, fmt.Errorf("there is no templates/%s; import a module by its relative path", name)
			}
		}
		return api.OnResolveResult{Path: name, Namespace: namespace}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: ".*"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		if rules := goModules[args.Path]; rules != nil {
			data, err := json.Marshal(rules())
			return api.OnLoadResult{Contents: new(string(data)), Loader: api.LoaderJSON}, err
		}
		return api.OnLoadResult{Contents: new(string(sources[args.Path])), Loader: api.LoaderJS}, nil
	})
}
