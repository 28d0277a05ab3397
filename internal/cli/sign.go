package cli

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/files"
	"speedsheet/internal/parallel"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/trust"
)

// parallelWrites is well above the core count, since each write waits for the disk.
const parallelWrites = 16

func (a *app) signCommand() *cobra.Command {
	var keyPath string
	command := &cobra.Command{
		Use:   "sign --key FILE PATH...",
		Short: "Check runs, then sign them",
		Long: `Check each named run, or every run in a named folder, and write its bundle beside
it. If any is refused, none is signed. A run's own file is never changed, and in
a folder, runs that already have a valid signature keep it.

The password comes from SPEEDSHEET_PASSWORD, COSIGN_PASSWORD or a prompt.`,
		Example: `  speedsheet sign --key ~/my-lab.key runs/my-lab/rtx-3090.toml
  speedsheet sign --key ~/my-lab.key runs/my-lab`,
		RunE: func(_ *cobra.Command, args []string) error {
			if keyPath == "" || len(args) == 0 {
				return usagef("give --key, and the files or folders to sign")
			}
			return a.sign(keyPath, args)
		},
	}
	command.Flags().StringVar(&keyPath, "key", "", "the private key's `file`")
	return command
}

// unsigned is a file to be signed.
type unsigned struct {
	*audit.File
	onDisk string
	inSite bool
}

func (a *app) sign(keyPath string, args []string) error {
	site, err := a.writableSite()
	if errors.Is(err, errNoSite) {
		site = siteFolder{files: speedsheet.Builtin}
	} else if err != nil {
		return err
	}
	pending, findings, err := a.filesToSign(site, args)
	if err != nil {
		return err
	}
	printFindings(a.stderr, findings, math.MaxInt)
	if slices.ContainsFunc(findings, func(f problem.FileError) bool { return problem.Refused(f.Problems) }) {
		return errors.New("nothing was signed")
	}
	key, err := a.unlockKey(keyPath)
	if err != nil {
		return err
	}
	pending = slices.DeleteFunc(pending, func(f unsigned) bool {
		return f.Signature != nil && !f.Revoked() && f.Signature.Key != nil && f.Signature.Key.Fingerprint == key.Public.Fingerprint
	})
	if err := checkKeySignsAll(site, key, keyPath, pending); err != nil {
		return fmt.Errorf("%w; nothing was signed", err)
	}
	if len(pending) == 0 {
		a.notef("Nothing to do: every run is signed already.")
		return nil
	}
	return a.writeBundles(key, pending)
}

// filesToSign checks what the arguments name, and picks what needs a signature.
func (a *app) filesToSign(site siteFolder, args []string) (pending []unsigned, findings []problem.FileError, err error) {
	named, err := sortArguments(site, args, false)
	inSite := len(named.inSite.Paths)+len(named.inSite.IDs) > 0
	switch {
	case err != nil:
		return nil, nil, err
	case inSite && site.dir == "":
		return nil, nil, errNoSite
	case len(named.extras) > 0:
		return nil, nil, fmt.Errorf("%s is not a run: a run's file name ends in .toml", named.extras[0])
	}
	if inSite {
		report, _, err := a.check(site, named.inSite)
		if err != nil {
			return nil, nil, err
		}
		signable := report.Files()
		if len(signable) == 0 && report.OK() {
			return nil, nil, fmt.Errorf("no run in %s", strings.Join(args, ", "))
		}
		isSignable := map[string]bool{}
		for _, f := range signable {
			// Signing a folder must not adopt what a revoked key signed.
			if isSignable[f.Path] = true; f.Verdict != audit.Valid || slices.Contains(named.inSite.Paths, f.Path) {
				pending = append(pending, unsigned{f, filepath.Join(site.dir, f.Path), true})
			}
		}
		findings = slices.DeleteFunc(report.Others, func(f problem.FileError) bool { return isSignable[f.File] })
	}
	if len(named.downloads) > 0 {
		cat, err := catalog.Load(site.files)
		if err != nil {
			return nil, nil, err
		}
		for _, e := range audit.CheckDownloads(asDownloads(named.downloads), nil, audit.Authority{}, cat).Entries {
			e.Problems = slices.DeleteFunc(e.Problems, func(p problem.Problem) bool { return p.Rule == "signer.unknown" })
			pending = append(pending, unsigned{&e.File, filepath.FromSlash(e.Path), false})
		}
	}
	for _, f := range pending {
		findings = append(findings, problem.FileError{File: f.Path, Problems: obstaclesToSigning(f.Problems)})
	}
	return pending, findings, nil
}

// obstaclesToSigning drops what a new bundle mends. A duplicate only warns here,
// since a run must be signed before it can supersede the one that it repeats.
func obstaclesToSigning(problems []problem.Problem) (obstacles []problem.Problem) {
	for _, p := range problems {
		if p.Rule == audit.RuleDuplicate {
			p.Severity = problem.Warning
		}
		if !strings.HasPrefix(p.Rule, "signature.") && p.Rule != "trust.root" {
			obstacles = append(obstacles, p)
		}
	}
	return obstacles
}

func checkKeySignsAll(site siteFolder, key *trust.PrivateKey, keyPath string, pending []unsigned) error {
	checked := map[string]bool{}
	for _, f := range pending {
		if !f.inSite || checked[f.Folder] {
			continue
		}
		checked[f.Folder] = true
		signer, err := listedSigner(site, f.Folder)
		if err == nil {
			err = checkKeyIsSigners(key, keyPath, signer)
		}
		if err != nil {
			return fmt.Errorf("cannot sign %s: %w", f.Path, err)
		}
	}
	return nil
}

func (a *app) writeBundles(key *trust.PrivateKey, pending []unsigned) error {
	progress, finish := a.progress("Signing")
	written := make([]bool, len(pending))
	var done atomic.Int64
	err := parallel.Limit(parallelWrites, len(pending), func(i int) error {
		f := pending[i]
		bundle, err := key.Sign(f.Bytes)
		if err == nil {
			err = files.Replace(f.onDisk+run.BundleSuffix, bundle, 0o644)
		}
		written[i] = err == nil
		progress(int(done.Add(1)), len(pending))
		return err
	})
	finish()
	for i, f := range pending {
		if !written[i] {
			continue
		}
		if f.Bundle != nil && !f.Unchanged {
			a.notef("%s had changed since it was last signed.", problem.Plain(f.Path))
		}
		fmt.Fprintln(a.stdout, problem.Plain(fmt.Sprintf("signed %s, id %s", f.Path, run.ID(f.Bytes))))
	}
	return err
}
