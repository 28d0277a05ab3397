package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/site"
	"speedsheet/internal/site/outdir"
)

func (a *app) buildCommand() *cobra.Command {
	var out, baseURL string
	command := &cobra.Command{
		Use:   "build",
		Short: "Verify every run, then write the site",
		Long: `Verify every run, then write the site.

A refusal leaves the old output as it was. The output folder must be new, empty
or an earlier build; files that others put in an earlier build are kept.`,
		Example: `  speedsheet build
  speedsheet build --out /tmp/site --base-url https://example.org/speed/`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := site.CheckAddress(baseURL); err != nil {
				return usagef("--base-url: %v", err)
			}
			folder, err := a.readableSite()
			if err != nil {
				return err
			}
			out = cmp.Or(out, filepath.Join(folder.dir, "public"))
			summary, err := a.build(folder, out, baseURL)
			if err == nil {
				fmt.Fprintf(a.stdout, "Built %s from %s in %s: %s.\n", out,
					numfmt.Plural(summary.Runs, "verified run"), numfmt.Plural(summary.Configs, "configuration"), numfmt.Plural(summary.Files, "file"))
			}
			return err
		},
	}
	command.Flags().StringVar(&out, "out", "", "the `folder` to write (default: public in the site folder)")
	command.Flags().StringVar(&baseURL, "base-url", "", "the `address` at which the site will be published, in place of the one in site.toml")
	return command
}

// build verifies a site and replaces out with it.
func (a *app) build(folder siteFolder, out, baseURL string) (site.Summary, error) {
	if err := checkOutside(folder, out); err != nil {
		return site.Summary{}, err
	}
	set, cat, err := a.gate(folder)
	if err != nil {
		return site.Summary{}, err
	}
	stage, err := outdir.Begin(out, func() { a.notef("Waiting for another build of %s to finish.", out) })
	if err != nil {
		return site.Summary{}, err
	}
	defer stage.Close()

	progress, finish := a.progress("Writing")
	weighed := &weighedOutput{Output: stage}
	summary, err := site.Build(site.Input{Files: folder.files, Catalog: cat, Set: set, BaseURL: baseURL, Progress: progress}, weighed)
	finish()
	if err != nil {
		return summary, fmt.Errorf("%w\n%s is unchanged", err, out)
	}
	for _, warning := range summary.Warnings {
		a.notef("%s", warning)
	}
	if warning := weighed.warning(); warning != "" {
		a.notef("%s", warning)
	}
	if summary.OutgrewBadges {
		a.notef("Past %d runs, badges are in the run pages and have no files. If others link to them, set badges = true in %s.", site.MostBadgeFiles, site.SettingsPath)
	}
	kept, err := stage.Commit()
	if len(kept) > 0 {
		a.notef("Kept what no build wrote in %s: %s", out, strings.Join(kept[:min(len(kept), 10)], ", "))
	}
	return summary, err
}

// sourceFolders are the parts of a site folder that a build reads.
var sourceFolders = []string{"runs", "trust", "content", "templates"}

// checkOutside refuses an output folder that the next build would read.
func checkOutside(folder siteFolder, out string) error {
	target, err := outdir.Resolve(out)
	if err != nil || folder.dir == "" {
		return err
	}
	for _, source := range sourceFolders {
		dir, err := outdir.Resolve(filepath.Join(folder.dir, source))
		if err != nil {
			return err
		}
		if inside, err := filepath.Rel(dir, target); err == nil && filepath.IsLocal(inside) {
			return fmt.Errorf("%s is inside the site's %s folder; give --out a folder of its own", out, source)
		}
	}
	return nil
}
