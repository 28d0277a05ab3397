package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
	"speedsheet/internal/site"
	"speedsheet/internal/site/rebuild"
)

func (a *app) rebuildCommand() *cobra.Command {
	var baseURL string
	var asJSON bool
	command := &cobra.Command{
		Use:   "rebuild COPY",
		Short: "Build the site again, and name each file in which a copy differs",
		Long: `Verify the source, build it again in memory, and compare every file of a
downloaded copy with the result. An edited page is caught even if SHA256SUMS was
edited to match. Nothing is written.

Use the commit that the copy was built from, and the program as it was then.`,
		Example: `  speedsheet rebuild ~/Downloads/site
  speedsheet rebuild --root ~/src/speedsheet --base-url https://example.org/speed/ ~/Downloads/site`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := site.CheckAddress(baseURL); err != nil {
				return usagef("--base-url: %v", err)
			}
			differences, files, err := a.rebuild(args[0], baseURL)
			if err != nil {
				return err
			}
			return a.printDifferences(differences, files, asJSON)
		},
	}
	command.Flags().StringVar(&baseURL, "base-url", "", "the `address` that the copy is from (default: the one that the copy states)")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}

func (a *app) rebuild(dir, baseURL string) (differences []rebuild.Difference, files int, err error) {
	copied := os.DirFS(dir)
	if info, err := fs.Stat(copied, "."); err != nil || !info.IsDir() || holdsSite(dir) {
		return nil, 0, fmt.Errorf("%s is not a built site; give the folder that holds index.html, and the source as --root", dir)
	}
	folder, err := a.readableSite()
	if err != nil {
		return nil, 0, err
	}
	if baseURL == "" {
		if baseURL, err = a.statedBaseURL(folder, copied); err != nil {
			return nil, 0, err
		}
	}
	set, cat, err := a.gate(folder)
	if err != nil {
		return nil, 0, err
	}
	var expected rebuild.Expected
	progress, finish := a.progress("Building")
	summary, err := site.Build(site.Input{Files: folder.files, Catalog: cat, Set: set, BaseURL: baseURL, Progress: progress}, &expected)
	if finish(); err != nil {
		return nil, 0, err
	}
	progress, finish = a.progress("Comparing")
	defer finish()
	differences, err = expected.Compare(copied, progress)
	return differences, summary.Files, err
}

// statedBaseURL takes the copy's word for its address, and says so where the
// source has another.
func (a *app) statedBaseURL(folder siteFolder, copied fs.FS) (string, error) {
	stated, err := rebuild.BaseURL(copied)
	settings, settingsErr := site.LoadSettings(folder.files, "")
	if err := cmp.Or(err, settingsErr); err != nil {
		return "", err
	}
	if stated != "" && stated != settings.BaseURL {
		a.notef("The copy says that it was built for %s, and its citations point there. If you got it elsewhere, give --base-url.", stated)
	}
	return stated, nil
}

func (a *app) printDifferences(differences []rebuild.Difference, files int, asJSON bool) error {
	var err error
	switch {
	case asJSON:
		err = json.NewEncoder(a.stdout).Encode(struct {
			OK          bool                 `json:"ok"`
			Files       int                  `json:"files"`
			Differences []rebuild.Difference `json:"differences"`
		}{len(differences) == 0, files, append([]rebuild.Difference{}, differences...)})
	case len(differences) == 0:
		fmt.Fprintf(a.stdout, "OK: all %s are what the source builds.\n", numfmt.Plural(files, "file"))
	default:
		for _, d := range differences {
			fmt.Fprintf(a.stdout, "%-8s %s\n", d.Kind+":", problem.Plain(d.Path))
		}
		fmt.Fprintf(a.stdout, "Not the same: %s. The source builds %s.\n", numfmt.Plural(len(differences), "difference"), numfmt.Plural(files, "file"))
	}
	if len(differences) > files/2 {
		a.notef("So many differences suggest another commit, program version or base address.")
	}
	if err == nil && len(differences) > 0 {
		return errReported
	}
	return err
}
