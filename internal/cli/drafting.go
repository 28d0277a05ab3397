package cli

import (
	"bufio"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"speedsheet/internal/catalog"
	"speedsheet/internal/draft"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

// draftFlags are the flags of every command that makes runs.
type draftFlags struct {
	signer, key string
	facts       []string
	preview     bool
	parts       []int // import alone has the flag
}

func (f *draftFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.signer, "signer", "", "the `id` of who vouches for the runs, as given to keygen")
	flags.StringVar(&f.key, "key", "", "sign the runs with this key `file`")
	flags.StringArrayVar(&f.facts, "set", nil, "state a fact as `KEY=VALUE`, such as model.quantization=Q4_K_M; may be repeated")
	flags.BoolVar(&f.preview, "preview", false, "print the runs as JSON, and write nothing")
	_ = command.RegisterFlagCompletionFunc("set", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		keys := tomlfile.Keys(&run.Run{})
		for i := range keys {
			keys[i] += "="
		}
		return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
	})
}

// startDrafting does all that can fail before any work: flags, site and key.
func (a *app) startDrafting(flags *draftFlags) (*draft.Session, error) {
	d := &draft.Session{Parts: flags.parts, Out: a.stdout, Notef: a.notef, Now: a.now}
	for _, text := range flags.facts {
		fact, err := draft.ParseFact(text)
		if err != nil {
			return nil, usagef("--set: %w", err)
		}
		d.Facts = append(d.Facts, fact)
	}
	if flags.preview {
		return d, nil
	}
	if flags.signer == "" {
		return nil, usagef("give --signer ID to write runs, or --preview to only see them")
	}
	if err := trust.CheckSignerID(flags.signer); err != nil {
		return nil, usagef("--signer: %w", err)
	}
	site, err := a.writableSite()
	if err != nil {
		return nil, err
	}
	cat, err := catalog.Load(site.files)
	if err != nil {
		return nil, err
	}
	d.Person = sync.OnceValue(func() *draft.Asker { return a.asker(cat) })
	var key *trust.PrivateKey
	if flags.key != "" {
		if key, err = a.signingKey(site, flags.signer, flags.key); err != nil {
			return nil, err
		}
	}
	d.Folder, err = draft.OpenFolder(site.dir, flags.signer, key)
	return d, err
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
