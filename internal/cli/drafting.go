package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"speedsheet/internal/catalog"
	"speedsheet/internal/draft"
	"speedsheet/internal/figure"
	"speedsheet/internal/importer"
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

// drafting takes runs to a preview, or to a signer's folder.
type drafting struct {
	*app
	flags   *draftFlags
	facts   []draft.Fact
	folder  *draft.Folder // nil in a preview
	catalog *catalog.Catalog
	answers *bufio.Reader
}

// source is one file's import, with a name for messages.
type source struct {
	name     string
	imported *importer.Import
}

// startDrafting does all that can fail before any work: flags, site and key.
func (a *app) startDrafting(flags *draftFlags) (*drafting, error) {
	d := &drafting{app: a, flags: flags}
	for _, text := range flags.facts {
		fact, err := draft.ParseFact(text)
		if err != nil {
			return nil, usagef("--set: %w", err)
		}
		d.facts = append(d.facts, fact)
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
	if d.catalog, err = catalog.Load(site.files); err != nil {
		return nil, err
	}
	var key *trust.PrivateKey
	if flags.key != "" {
		if key, err = a.signingKey(site, flags.signer, flags.key); err != nil {
			return nil, err
		}
	}
	d.folder, err = draft.OpenFolder(site.dir, flags.signer, key)
	return d, err
}

// askAhead gets the facts that a run about to be measured would lack, so that
// no measurement is made in vain. It adds them, and those of --set, to planned.
func (d *drafting) askAhead(planned *run.Run, suggestions map[string][]string) error {
	if err := draft.ApplyTo(planned, d.facts); err != nil || d.folder == nil {
		return err
	}
	ahead := &draft.Draft{Draft: importer.Draft{Run: *planned, Suggestions: suggestions}, Source: "the run"}
	ahead.Run.Results = nil
	if err := d.ask(draft.Questions([]*draft.Draft{ahead}), func(fact draft.Fact) { d.facts = append(d.facts, fact) }); err != nil {
		return err
	}
	return draft.ApplyTo(planned, d.facts)
}

func (d *drafting) ask(questions []draft.Question, answered func(draft.Fact)) error {
	if len(questions) == 0 {
		return nil
	}
	if !d.findTerminal() {
		return draft.MissingError(questions)
	}
	for _, question := range questions {
		fact, err := draft.Asker{In: d.answers, Out: d.stderr, Catalog: d.catalog}.Ask(question)
		if err != nil {
			return err
		}
		answered(fact)
	}
	return nil
}

// findTerminal reports whether a person is there to answer.
func (d *drafting) findTerminal() bool {
	if d.answers != nil || !isTerminal(d.stderr) {
		return d.answers != nil
	}
	if isTerminal(d.stdin) {
		d.answers = bufio.NewReader(d.stdin)
	} else if info, err := d.stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice == 0 {
		// Standard input carries a benchmark's output; from the null device, it says not to ask.
		if controlling, err := os.Open("/dev/tty"); err == nil {
			d.answers = bufio.NewReader(controlling)
		}
	}
	return d.answers != nil
}

// finish previews the runs, or completes, checks and stores them: all or none.
func (d *drafting) finish(sources ...source) error {
	var drafts []*draft.Draft
	var warnings []string
	for _, s := range sources {
		for _, part := range d.flags.parts {
			if part < 1 || part > len(s.imported.Drafts) {
				return usagef("--part %d: %s holds runs 1 to %d", part, s.name, len(s.imported.Drafts))
			}
		}
		drafts = append(drafts, slices.DeleteFunc(draft.From(s.name, s.imported), func(one *draft.Draft) bool {
			return len(d.flags.parts) > 0 && !slices.Contains(d.flags.parts, one.Number)
		})...)
		for _, warning := range s.imported.Warnings {
			d.notef("%s: warning: %s", s.name, warning)
			if len(sources) > 1 {
				warning = s.name + ": " + warning
			}
			warnings = append(warnings, warning)
		}
	}
	for _, fact := range d.facts {
		if fact.Blurs(drafts) {
			warnings = append(warnings, "--set gives one "+fact.Key+" to runs that seem to differ in it; --part chooses runs")
			d.notef("warning: %s", warnings[len(warnings)-1])
		}
		if err := fact.Apply(drafts); err != nil {
			return fmt.Errorf("--set %w", err)
		}
	}
	if d.folder == nil {
		return draft.Preview(d.stdout, sources[0].imported.Tool, warnings, drafts)
	}
	fresh, err := d.withoutStored(drafts)
	if err != nil || len(fresh) == 0 {
		return err
	}
	if err := d.complete(fresh); err != nil {
		return err
	}
	return d.save(fresh)
}

func (d *drafting) withoutStored(drafts []*draft.Draft) (fresh []*draft.Draft, err error) {
	for _, one := range drafts {
		file, stored := d.folder.Find(one)
		if !stored {
			fresh = append(fresh, one)
			continue
		}
		if key := file.Contradicts(d.facts); key != "" {
			return nil, fmt.Errorf("%s is in %s already, with another %s, and is never overwritten\n"+
				"    hint: delete that file and its bundle, then import again; if it is published, use 'speedsheet withdraw'", one.Label(), fromHere(file.Path), key)
		}
		signed, err := d.folder.SignIfUnsigned(one, file)
		switch {
		case err != nil:
			return nil, err
		case signed:
			d.notef("%s is in %s already, and is now signed.", one.Label(), fromHere(file.Path))
		case !file.IsSigned():
			d.notef("%s is in %s already; sign it with 'speedsheet sign'.", one.Label(), fromHere(file.Path))
		default:
			d.notef("%s is in %s already.", one.Label(), fromHere(file.Path))
		}
	}
	return fresh, nil
}

func (d *drafting) complete(drafts []*draft.Draft) error {
	questions := draft.Questions(drafts)
	undated := slices.DeleteFunc(slices.Clone(drafts), func(one *draft.Draft) bool { return one.Run.Date != "" || one.Run.Evidence.Kind == run.Cited })
	// The date is not required, so it alone never starts a conversation.
	if len(undated) > 0 && len(questions) > 0 && d.findTerminal() {
		today := string(tomlfile.DateOf(d.now()))
		questions = append(questions, draft.Question{Key: "date", Drafts: undated, Suggestions: []string{today}})
	}
	if err := d.ask(questions, func(draft.Fact) {}); err != nil {
		return err
	}
	var refusals []error
	for _, one := range drafts {
		refusals = append(refusals, d.folder.Check(one))
	}
	if err := errors.Join(refusals...); err != nil {
		return fmt.Errorf("nothing was written\n%w", err)
	}
	if len(undated) > 0 && undated[0].Run.Date == "" {
		d.notef("warning: the output does not say when it was measured, and the site will show that; --set date=YYYY-MM-DD states it")
	}
	return nil
}

func (d *drafting) save(drafts []*draft.Draft) error {
	saved := 0
	for _, one := range drafts {
		if _, twice := d.folder.Find(one); twice {
			continue // two of the files hold it
		}
		if other, alike := d.folder.FindAlike(one); alike {
			d.notef("warning: %s has the same figures as %s; if they are one benchmark in two forms, delete one of them", one.Label(), fromHere(other.Path))
		}
		file, err := d.folder.Save(one)
		if err != nil {
			return err
		}
		saved++
		fmt.Fprintln(d.stdout, fromHere(file.Path))
	}
	runs := figure.Plural(saved, "run")
	if d.flags.key == "" {
		d.notef("Wrote %s, unsigned. Next: speedsheet sign --key FILE runs/%s", runs, d.flags.signer)
	} else {
		d.notef("Wrote and signed %s. Read the files, as they will be public; 'speedsheet verify' checks them.", runs)
	}
	return nil
}

// fromHere shortens a path that lies below the current folder.
func fromHere(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
