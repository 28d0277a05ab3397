package cli

import (
	"bufio"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"speedsheet"
	"speedsheet/internal/catalog"
	"speedsheet/internal/draft"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

// draftFlags are the flags of every command that makes runs.
type draftFlags struct {
	signer, key      string
	facts, overruled []string
	preview          bool
	noVerdict        bool  // reproduce has no such flag
	parts            []int // import alone has the flag
}

func (f *draftFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.signer, "signer", "", "write the runs into the site under this `id`, as given to keygen (default: keep them for share)")
	flags.StringVar(&f.key, "key", "", "sign the runs with this key `file`")
	flags.StringArrayVar(&f.facts, "set", nil, "state a fact as `KEY=VALUE`, such as model.quantization=Q4_K_M; may be repeated")
	flags.StringSliceVar(&f.overruled, "overrule", nil, "let --set stand against what was detected of these `keys`")
	flags.BoolVar(&f.preview, "preview", false, "print the runs as JSON, and write nothing")
	_ = command.RegisterFlagCompletionFunc("set", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		keys := tomlfile.Keys(&run.Run{})
		for i := range keys {
			keys[i] += "="
		}
		return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
	})
}

func (f *draftFlags) registerVerdict(command *cobra.Command) {
	command.Flags().BoolVar(&f.noVerdict, "no-verdict", false, "don't say whether the speeds are normal, which takes a look at the site's runs")
}

// drafting is a session, and the site whose catalog and runs it goes by.
type drafting struct {
	*draft.Session
	site siteFolder
}

// startDrafting checks the flags, and decides where the runs go.
func (a *app) startDrafting(flags *draftFlags) (*drafting, error) {
	d := &drafting{Session: &draft.Session{Parts: flags.parts, Overruled: flags.overruled, Out: a.stdout, Notef: a.notef, Now: a.now}}
	for _, text := range flags.facts {
		fact, err := draft.ParseFact(text)
		if err != nil {
			return nil, usagef("--set: %w", err)
		}
		if !strings.HasSuffix(strings.TrimSpace(text), "="+fact.Value) && !strings.HasSuffix(strings.TrimSpace(text), "= "+fact.Value) {
			a.notef("--set %s is kept as: %s", fact.Key, fact.Value)
		}
		d.Facts = append(d.Facts, fact)
	}
	signing := !flags.preview && flags.signer != ""
	if !flags.preview && !signing && flags.key != "" {
		return nil, usagef("give --signer ID with --key, or neither to keep the runs for 'speedsheet share'")
	}
	if err := trust.CheckSignerID(flags.signer); signing && err != nil {
		return nil, usagef("--signer: %w", err)
	}
	var err error
	if d.site, err = a.nearestSite(); err == nil {
		d.Catalog, err = catalog.Load(d.site.files)
	}
	if err != nil && !signing { // only the names and the verdict would need it
		a.notef("warning: using the built-in site: %v", err)
		d.site = siteFolder{files: speedsheet.Builtin}
		d.Catalog, err = catalog.Load(d.site.files)
	}
	switch {
	case err != nil:
		return nil, err
	case signing && d.site.dir == "" && flags.key != "":
		return nil, errNoSite
	case signing && d.site.dir == "":
		a.notef("No site folder here or above: the runs are kept for 'speedsheet share --signer %s'.", flags.signer)
		d.Kept = new(draft.FindKept())
	case !signing && !flags.preview:
		d.Kept = new(draft.FindKept())
	}
	d.Person = sync.OnceValue(func() *draft.Asker { return a.asker(d.Catalog) })
	return d, nil
}

// openFolder unlocks any key, and opens the signer's folder if the runs go there.
func (a *app) openFolder(d *drafting, flags *draftFlags) (err error) {
	if flags.preview || d.Kept != nil {
		return nil
	}
	var key *trust.PrivateKey
	if flags.key != "" {
		if key, err = a.signingKey(d.site, flags.signer, flags.key); err != nil {
			return err
		}
	}
	d.Folder, err = draft.OpenFolder(d.site.dir, flags.signer, key)
	return err
}

// asker returns the way to put questions to a person, or nil if nobody is there.
func (a *app) asker(cat *catalog.Catalog) *draft.Asker {
	if !isTerminal(a.stderr) {
		return nil
	}
	terminal := a.stdin
	if !isTerminal(terminal) {
		// Standard input carries a benchmark's output; from the null device, it says not to ask.
		info, err := a.stdin.Stat()
		if err != nil || info.Mode()&os.ModeCharDevice != 0 {
			return nil
		}
		if terminal, err = os.Open("/dev/tty"); err != nil {
			return nil
		}
	}
	return &draft.Asker{In: bufio.NewReader(terminal), Out: a.stderr, Catalog: cat}
}
