package cli

import (
	"cmp"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"speedsheet/internal/audit"
	"speedsheet/internal/site"
)

type verifyFlags struct {
	json             bool
	trust, publicKey string
	base             baseFlags
}

func (a *app) verifyCommand() *cobra.Command {
	var flags verifyFlags
	command := &cobra.Command{
		Use:   "verify [PATH|ID...]",
		Short: "Check runs as build does, or check one claim",
		Long: `Check the signature, format, disclosure, evidence and plausibility of every run,
or of those named by file, folder or id. Nothing is written, and no connection is
made. A run named by itself gets six separate verdicts.

Files downloaded from a site are judged by --trust or --public-key, or else by
this site's signers. A run's bundle and evidence lie beside it or are named too.

With --base it also judges a pull request. New runs and a newcomer's own signer
file pass; a change to a merged run, to an existing signer's keys or identities,
or to the trusted root fails unless a maintainer accepts it.`,
		Example: `  speedsheet verify
  speedsheet verify --json runs/my-lab
  speedsheet verify 3f2a9c01b7de
  speedsheet verify --public-key signer.pub ~/Downloads/3f2a9c01b7de.toml
  speedsheet verify --trust downloaded-site/trust downloaded-site/runs/3f2a9c01b7de.toml
  speedsheet verify --base origin/main`,
		RunE: func(command *cobra.Command, args []string) error {
			if err := flags.base.settle(command); err != nil {
				return err
			}
			verify := a.verify
			if flags.base.ref != "" {
				verify = a.verifyChange
			}
			return verify(flags, args)
		},
	}
	command.Flags().BoolVar(&flags.json, "json", false, "print one JSON object")
	command.Flags().StringVar(&flags.trust, "trust", "", "judge downloaded files by the signers in this `folder`")
	command.Flags().StringVar(&flags.publicKey, "public-key", "", "judge downloaded files by the PEM key in this `file`")
	flags.base.register(command)
	command.MarkFlagsMutuallyExclusive("trust", "public-key", "base")
	return command
}

func (a *app) verify(flags verifyFlags, args []string) error {
	report, oneByOne, err := a.verifyNamed(flags, args)
	if err != nil {
		return a.unverified(flags, err)
	}
	if flags.json {
		err = printJSON(a.stdout, report, oneByOne)
	} else {
		printFindings(a.stdout, report.Findings(), math.MaxInt)
		printVerdicts(a.stdout, report, oneByOne)
	}
	return verifyStatus(report, err)
}

// unverified keeps the promise of --json, one object, when nothing could be judged.
func (a *app) unverified(flags verifyFlags, err error) error {
	if flags.json && !isWrongUsage(err) {
		return errors.Join(err, encodeJSON(a.stdout, verifyJSON{Runs: []runJSON{}, Error: err.Error()}))
	}
	return err
}

func verifyStatus(report *audit.Report, err error) error {
	if err == nil && !report.OK() {
		return errReported
	}
	return err
}

// verifyNamed checks what the arguments name. OneByOne is set when each of them
// names a single run.
func (a *app) verifyNamed(flags verifyFlags, args []string) (report *audit.Report, oneByOne bool, err error) {
	ownAuthority := cmp.Or(flags.trust, flags.publicKey) != ""
	if ownAuthority && len(args) == 0 {
		return nil, false, usagef("name the downloaded files to judge")
	}
	site, err := a.readableSite()
	if err != nil {
		return nil, false, err
	}
	named, err := sortArguments(site, args, ownAuthority)
	if err != nil {
		return nil, false, err
	}
	if len(args) == 0 {
		if err := checkSettings(site); err != nil {
			return nil, false, err
		}
	}
	report = &audit.Report{}
	if len(args) == 0 || len(named.inSite.Paths)+len(named.inSite.IDs) > 0 {
		if report, _, err = a.check(site, named.inSite); err != nil {
			return nil, false, err
		}
	}
	if len(named.downloads) > 0 {
		downloaded, err := a.checkDownloads(site, named, flags)
		if err != nil {
			return nil, false, err
		}
		report = &audit.Report{Entries: append(report.Entries, downloaded.Entries...), Others: append(report.Others, downloaded.Others...)}
	}
	return report, len(args) > 0 && !named.hasFolder, nil
}

// checkSettings keeps verify from passing a site.toml that build would refuse.
func checkSettings(folder siteFolder) error {
	_, err := site.LoadSettings(folder.files, "")
	return err
}
