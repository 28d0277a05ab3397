package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"speedsheet"
	"speedsheet/internal/files"
	"speedsheet/internal/site"
	"speedsheet/internal/trust"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init DIR",
		Short: "Start a site of your own",
		Long: `Start a site with the built-in pages, catalog and workflows, and no runs or signers.

DIR may exist, as a fresh clone does, but no file in it is overwritten.`,
		Example: `  speedsheet init our-speeds
  cd our-speeds && speedsheet keygen --signer our-lab --key ~/our-lab.key`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := cmp.Or(append(args, a.rootFlag)...)
			if dir == "" {
				return usagef("name the folder for the new site")
			}
			if err := startSite(dir); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Started a site in %s.\n", dir)
			a.notef("Set its title and address in %s. Then, in that folder:\n  speedsheet keygen --signer ID --key ~/ID.key\n  speedsheet serve\nCONTRIBUTING.md says how to set up the GitHub workflows.", filepath.Join(dir, site.SettingsPath))
			return nil
		},
	}
}

// startSite can finish what a killed one began: a file that is already right is no clash.
func startSite(dir string) error {
	if holdsSite(dir) {
		return fmt.Errorf("%s is a site already; choose a new folder", dir)
	}
	starter, err := starterFiles()
	if err != nil {
		return err
	}
	// The settings make the folder a site, so they come last.
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(starter)), func(name string) bool { return name == site.SettingsPath })
	var absent []string
	for _, name := range append(names, site.SettingsPath) {
		switch old, err := os.ReadFile(filepath.Join(dir, name)); {
		case errors.Is(err, fs.ErrNotExist):
			absent = append(absent, name)
		case err != nil:
			return fmt.Errorf("cannot start a site in %s: %w", dir, files.Cause(err))
		case !bytes.Equal(old, starter[name]):
			return fmt.Errorf("%s exists, and init overwrites nothing; move it away, or choose a new folder", filepath.Join(dir, name))
		}
	}
	for _, name := range absent {
		if err := files.Create(filepath.Join(dir, name), starter[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}

// releaseWorkflow publishes the program, whose source a new site lacks.
const releaseWorkflow = ".github/workflows/release.yml"

func starterFiles() (map[string][]byte, error) {
	starter := map[string][]byte{
		"public/.gitkeep": nil,
		".gitignore":      []byte("/public/*\n!/public/.gitkeep\n/.public.*\n*.key\n.speedsheet-*.tmp\n"),
	}
	for _, top := range []string{"content", "runs/README.md", trust.SignersDir + "/README.md", trust.RootPath, ".gitattributes", ".github", "CONTRIBUTING.md"} {
		err := fs.WalkDir(speedsheet.Builtin, top, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && name != releaseWorkflow {
				starter[name], err = speedsheet.Builtin.ReadFile(name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return starter, nil
}
