package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"speedsheet/internal/audit"
	"speedsheet/internal/audit/pullrequest"
	"speedsheet/internal/catalog"
	"speedsheet/internal/files"
)

// baseFlags are verify's flags for a pull request.
type baseFlags struct {
	ref, summary, author        string
	allowProtected, annotations bool
}

var maintainerFlag = strings.TrimPrefix(pullrequest.MaintainerFlag, "--")

func (f *baseFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.ref, "base", "", "also judge what has changed since this git `ref`, as for a pull request")
	flags.BoolVar(&f.allowProtected, maintainerFlag, false, "with --base, for maintainers: accept changes to merged runs, existing signers and the trusted root")
	flags.StringVar(&f.author, "author", "", "with --base, the `account` that opened the pull request; a new signer of another id then needs a maintainer")
	flags.BoolVar(&f.annotations, "annotations", false, "with --base, print GitHub annotations (default: on in GitHub Actions)")
	flags.StringVar(&f.summary, "summary", "", "with --base, append the Markdown summary to this `file` (default: $GITHUB_STEP_SUMMARY, else standard output)")
}

// settle fills in what the environment decides.
func (f *baseFlags) settle(command *cobra.Command) error {
	given := command.Flags().Changed
	if f.ref == "" && (given("base") || given(maintainerFlag) || given("author") || given("annotations") || given("summary")) {
		return usagef("give --base the branch or commit that the change is for")
	}
	if !given("annotations") {
		f.annotations = os.Getenv("GITHUB_ACTIONS") == "true"
	}
	f.summary = cmp.Or(f.summary, os.Getenv("GITHUB_STEP_SUMMARY"))
	return nil
}

// judgedChange is a pull request with the gate's verdicts.
type judgedChange struct {
	*pullrequest.Change
	whole, shown *audit.Report // shown is narrower if runs were named
	catalog      *catalog.Catalog
}

func (a *app) judgeChange(flags verifyFlags, args []string) (c judgedChange, err error) {
	site, err := a.writableSite()
	if err != nil {
		return c, err
	}
	base, err := pullrequest.ReadBase(site.dir, flags.base.ref)
	if err := cmp.Or(err, checkSettings(site)); err != nil {
		return c, err
	}
	if c.whole, c.catalog, err = a.check(site, audit.Options{}); err != nil {
		return c, err
	}
	if c.Change, err = pullrequest.Compare(base, c.whole, flags.base.allowProtected); err != nil {
		return c, err
	}
	c.TieNewcomers(flags.base.author)
	// Naming runs narrows the gate's report, never the judgement of the change.
	if c.shown = c.whole; len(args) > 0 {
		if c.shown, _, err = a.verifyNamed(flags, args); err != nil {
			return c, err
		}
	}
	c.shown.Add(c.Findings)
	return c, nil
}

func (a *app) verifyChange(flags verifyFlags, args []string) error {
	change, err := a.judgeChange(flags, args)
	if err != nil {
		return a.unverified(flags, err)
	}
	report := change.shown
	findings := change.Relevant(report)

	besides := a.stdout // where annotations and the summary go
	if flags.json {
		besides, err = a.stderr, printJSON(a.stdout, report, false)
	} else {
		printFindings(a.stdout, findings, math.MaxInt)
		printVerdicts(a.stdout, report, false)
	}
	if flags.base.annotations {
		change.Annotate(besides, findings)
	}
	switch file := flags.base.summary; {
	case file != "" && file != "-":
		err = errors.Join(err, appendTo(file, change.Summary(change.whole, findings, change.catalog)))
	case file == "-" || !flags.json:
		fmt.Fprint(besides, "\n"+change.Summary(change.whole, findings, change.catalog))
	}
	return verifyStatus(report, err)
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = io.WriteString(file, text)
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, files.Cause(err))
	}
	return nil
}
