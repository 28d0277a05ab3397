package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"speedsheet/internal/audit"
	"speedsheet/internal/files"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/correction"
	"speedsheet/internal/tomlfile"
)

type withdrawFlags struct{ reason, signer, key, successor string }

func (a *app) withdrawCommand() *cobra.Command {
	var flags withdrawFlags
	command := &cobra.Command{
		Use:   "withdraw RUN --reason TEXT --key FILE",
		Short: "Withdraw or supersede a run, with a signed note",
		Long: `Write and sign a note that withdraws a run, named by id or file. The run keeps
its page, marked with the reason, and leaves the tables and the predictor's fit.
Its own signer may do this, and so may a maintainer.

Without --key the note is written unsigned, for signing with cosign.`,
		Example: `  speedsheet withdraw 3f2a9c01b7de --reason "The card was power-limited." --key ~/my-lab.key
  speedsheet withdraw 3f2a9c01b7de --superseded-by 91c07e55a2b4 --reason "Wrong quantization." --key ~/my-lab.key
  speedsheet withdraw 3f2a9c01b7de --signer maintainers --reason "The source retracted it." --key ~/maintainers.key`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.withdraw(args[0], flags) },
	}
	command.Flags().StringVar(&flags.reason, "reason", "", "why, in `words` that the site shows")
	command.Flags().StringVar(&flags.successor, "superseded-by", "", "the id or file of the `run` that replaces it")
	command.Flags().StringVar(&flags.signer, "signer", "", "the `id` of the note's signer (default: the run's)")
	command.Flags().StringVar(&flags.key, "key", "", "the private key's `file`")
	return command
}

func (a *app) withdraw(name string, flags withdrawFlags) error {
	if tomlfile.IsPlaceholder(flags.reason) {
		return usagef("say why, with --reason")
	}
	site, err := a.writableSite()
	if err != nil {
		return err
	}
	target, note, err := a.draftNote(site, name, flags)
	if err != nil {
		return err
	}
	at, data, begun, err := placeNote(site, target, note)
	if err != nil {
		return err
	}
	if _, problems := correction.Parse(data); problem.Refused(problems) {
		return problem.AsError(at, problems)
	}
	var bundle []byte
	if flags.key != "" {
		key, err := a.signingKey(site, note.Signer, flags.key)
		if err != nil {
			return err
		}
		if bundle, err = key.Sign(data); err != nil {
			return err
		}
	}
	// Interrupted here, it leaves an unsigned note, which the same command then signs.
	if !begun {
		if err := files.Create(filepath.Join(site.dir, at), data, 0o644); err != nil {
			return err
		}
	}
	if bundle == nil {
		a.notef("The note has no effect, and the site does not build, until it is signed as a run would be.")
	} else if err := files.Replace(filepath.Join(site.dir, at+run.BundleSuffix), bundle, 0o644); err != nil {
		return fmt.Errorf("%w; finish with 'speedsheet sign --key KEY %s'", err, at)
	}
	fmt.Fprintln(a.stdout, at)
	return nil
}

// placeNote returns the note's path and bytes. If it was begun before and left
// unsigned, they are that file's, whose date stands.
func placeNote(site siteFolder, target *audit.Entry, note *correction.Note) (at string, data []byte, begun bool, err error) {
	stem := path.Join(audit.RunsDir, note.Signer, correction.Dir, target.ID)
	earlier, _ := fs.Glob(site.files, stem+"*.toml") // ids hold nothing that a pattern would
	for _, at := range earlier {
		if fileExists(filepath.Join(site.dir, at+run.BundleSuffix)) {
			continue
		}
		data, _ := files.ReadRegular(site.files, at, tomlfile.MaxBytes) // what can't be read is not this note
		if old, _ := correction.Parse(data); old != nil {
			sameDay := *note
			if sameDay.Date = old.Date; bytes.Equal(data, correction.Encode(&sameDay)) {
				return at, data, true, nil
			}
		}
		return "", nil, false, fmt.Errorf("%s is an unsigned note that says otherwise, and stops the build; sign it with 'speedsheet sign', or delete it", at)
	}
	if data = correction.Encode(note); len(earlier) > 0 {
		stem += "-" + run.ID(data)
	}
	return stem + ".toml", data, false, nil
}

func (a *app) draftNote(site siteFolder, name string, flags withdrawFlags) (*audit.Entry, *correction.Note, error) {
	target, err := a.oneRun(site, name)
	if err != nil {
		return nil, nil, err
	}
	note := &correction.Note{
		Format: correction.Format, Signer: cmp.Or(flags.signer, target.Folder), Date: tomlfile.DateOf(a.now().UTC()),
		Withdraws: target.SHA256(), Reason: flags.reason,
	}
	if flags.successor != "" {
		successor, err := a.oneRun(site, flags.successor)
		if err != nil {
			return nil, nil, err
		}
		if successor.Status() != audit.Current {
			return nil, nil, fmt.Errorf("run %s is %s itself, so it can replace no other", successor.ID, successor.Status())
		}
		note.SupersededBy = successor.SHA256()
	}
	signer, err := listedSigner(site, note.Signer)
	if err != nil {
		return nil, nil, err
	}
	for _, earlier := range target.Corrections {
		if note.SupersededBy == "" || note.SupersededBy == earlier.SupersededBy {
			return nil, nil, fmt.Errorf("run %s is %s already, by %s", target.ID, target.Status(), earlier.Path)
		}
	}
	return target, note, problem.AsError(target.Path, audit.MayCorrect(signer, target))
}

// oneRun finds a run of the site by its id or file, accepted or not.
func (a *app) oneRun(site siteFolder, name string) (*audit.Entry, error) {
	named, err := sortArguments(site, []string{name}, false)
	if err != nil {
		return nil, err
	}
	if len(named.downloads) == 0 && !named.hasFolder {
		report, _, err := a.check(site, named.inSite)
		if err != nil {
			return nil, err
		}
		if len(report.Entries) > 0 && report.Entries[0].Bytes != nil {
			return report.Entries[0], nil
		}
	}
	return nil, fmt.Errorf("%s is not a run of this site; give a run's id, or its file under runs/", name)
}
