package draft

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"speedsheet/internal/catalog"
	"speedsheet/internal/importer"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// Session takes runs to a preview, to the data folder, or to a signer's folder.
type Session struct {
	Facts []Fact
	Parts []int // the runs to take of each source, from 1; all if empty
	// Overruled are the keys whose stated values stand against detected ones.
	Overruled []string
	Catalog   *catalog.Catalog
	// Runs go to the Folder, or else are Kept; with neither, they are previewed.
	Folder *Folder
	Kept   *Kept
	// Runs are those that Finish has seen, with the facts known by then.
	Runs []*run.Run

	Out    io.Writer // for the preview, or the paths that were written
	Notef  func(format string, args ...any)
	Now    func() time.Time
	Person func() *Asker // returns nil when nobody is there to answer
}

// Source is one file's import, with a name for messages.
type Source struct {
	Name     string
	Imported *importer.Import
}

// UsageError is a mistake in what was asked for, not in a file.
type UsageError struct{ error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Previews reports whether nothing is to be written.
func (s *Session) Previews() bool { return s.Folder == nil && s.Kept == nil }

// ReadSource reads a tool's output.
func ReadSource(name string, data []byte) (Source, error) {
	imported, err := importer.Read(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return Source{name, imported}, err
}

// AskAhead gets the facts that a run about to be measured would lack, so that
// no measurement is made in vain; one to be kept may go without. It adds them, and those of --set, to planned.
func (s *Session) AskAhead(planned *run.Run, suggestions map[string][]string) error {
	if err := ApplyTo(planned, s.Facts); err != nil || s.Previews() || s.Kept != nil && s.Person() == nil {
		return err
	}
	ahead := &Draft{Draft: importer.Draft{Run: *planned, Suggestions: suggestions}, Source: "the run"}
	ahead.Run.Results = nil
	if err := s.ask(Questions([]*Draft{ahead}), func(fact Fact) { s.Facts = append(s.Facts, fact) }); err != nil {
		return err
	}
	return ApplyTo(planned, s.Facts)
}

func (s *Session) ask(questions []Question, answered func(Fact)) error {
	if len(questions) == 0 {
		return nil
	}
	if s.Person() == nil {
		return MissingError(questions)
	}
	for _, question := range questions {
		fact, err := s.Person().Ask(question)
		if err != nil {
			return err
		}
		answered(fact)
	}
	return nil
}

// Finish previews the runs, or completes, checks and stores them: all or none.
func (s *Session) Finish(sources ...Source) error {
	var drafts []*Draft
	var warnings []string
	for _, source := range sources {
		for _, part := range s.Parts {
			if part < 1 || part > len(source.Imported.Drafts) {
				return Usagef("--part %d: %s holds runs 1 to %d", part, source.Name, len(source.Imported.Drafts))
			}
		}
		drafts = append(drafts, slices.DeleteFunc(From(source.Name, source.Imported), func(one *Draft) bool {
			return len(s.Parts) > 0 && !slices.Contains(s.Parts, one.Number)
		})...)
		for _, warning := range source.Imported.Warnings {
			s.Notef("%s: warning: %s", source.Name, warning)
			if len(sources) > 1 {
				warning = source.Name + ": " + warning
			}
			warnings = append(warnings, warning)
		}
	}
	for _, one := range drafts {
		if err := s.CheckAgainst(&one.Run); err != nil {
			return err
		}
	}
	for _, fact := range s.Facts {
		if fact.HidesDifference(drafts) {
			warnings = append(warnings, "--set gives one "+fact.Key+" to runs that seem to differ in it; --part chooses runs")
			s.Notef("warning: %s", warnings[len(warnings)-1])
		}
		if err := fact.Apply(drafts); err != nil {
			return fmt.Errorf("--set %w", err)
		}
	}
	for _, one := range drafts {
		s.Runs = append(s.Runs, &one.Run)
	}
	if s.Previews() {
		return Preview(s.Out, sources[0].Imported.Tool, warnings, drafts)
	}
	return s.store(drafts)
}

func (s *Session) store(drafts []*Draft) (err error) {
	if s.Kept != nil {
		if s.Folder, err = s.Kept.Open(); err != nil {
			return err
		}
	}
	fresh, err := s.withoutStored(drafts)
	if err != nil || len(fresh) == 0 {
		return err
	}
	if err := s.complete(fresh); err != nil {
		return err
	}
	return s.save(fresh)
}

func (s *Session) withoutStored(drafts []*Draft) (fresh []*Draft, err error) {
	for _, one := range drafts {
		file, stored := s.Folder.Find(one)
		if !stored {
			fresh = append(fresh, one)
			continue
		}
		if key := file.Contradicts(s.Facts); key != "" {
			return nil, fmt.Errorf("%s is in %s already, with another %s, and is never overwritten\n"+
				"    hint: delete that file and its bundle, then import again; if it is published, use 'speedsheet withdraw'", one.Label(), fromHere(file.Path), key)
		}
		signed, err := s.Folder.SignIfUnsigned(one, file)
		switch {
		case err != nil:
			return nil, err
		case s.Kept != nil:
			s.Notef("%s is kept already, in %s.", one.Label(), file.Path)
		case signed:
			s.Notef("%s is in %s already, and is now signed.", one.Label(), fromHere(file.Path))
		case !file.IsSigned():
			s.Notef("%s is in %s already; sign it with 'speedsheet sign'.", one.Label(), fromHere(file.Path))
		default:
			s.Notef("%s is in %s already.", one.Label(), fromHere(file.Path))
		}
		if stored, _ := run.Parse(file.data); stored != nil {
			one.Run = *stored // with the facts that were given then
		}
	}
	return fresh, nil
}

func (s *Session) complete(drafts []*Draft) error {
	questions := Questions(drafts)
	undated := slices.DeleteFunc(slices.Clone(drafts), func(one *Draft) bool { return one.Run.Date != "" || one.Run.Evidence.Kind == run.Cited })
	// The date is not required, so it alone never starts a conversation.
	if len(undated) > 0 && len(questions) > 0 && s.Person() != nil {
		today := string(tomlfile.DateOf(s.Now()))
		questions = append(questions, Question{Key: "date", Drafts: undated, Suggestions: []string{today}})
	}
	if err := s.ask(questions, func(Fact) {}); err != nil {
		return err
	}
	var refusals []error
	for _, one := range drafts {
		refusals = append(refusals, s.Folder.Check(one))
	}
	if err := errors.Join(refusals...); err != nil {
		return fmt.Errorf("nothing was written\n%w", err)
	}
	if len(undated) > 0 && undated[0].Run.Date == "" {
		s.Notef("warning: the output does not say when it was measured, and the site will show that; --set date=YYYY-MM-DD states it")
	}
	return nil
}

func (s *Session) save(drafts []*Draft) error {
	saved := 0
	for _, one := range drafts {
		if _, twice := s.Folder.Find(one); twice {
			continue // two of the files hold it
		}
		if other, alike := s.Folder.FindAlike(one); alike {
			s.Notef("warning: %s has the same figures as %s; if they are one benchmark in two forms, delete one of them", one.Label(), fromHere(other.Path))
		}
		file, err := s.Folder.Save(one)
		if err != nil {
			return err
		}
		saved++
		if s.Kept == nil {
			fmt.Fprintln(s.Out, fromHere(file.Path))
			continue
		}
		s.Notef("Kept %s", file.Path)
		if one.evidence != nil {
			_ = os.Remove(s.Kept.TimingsPath(one.evidence.data)) // if they were waiting for a fact
		}
	}
	switch runs := numfmt.Plural(saved, "run"); {
	case s.Kept != nil:
		s.Notef("Nothing has left this machine. 'speedsheet share' shows what would be public, and asks.")
	case s.Folder.key == nil:
		s.Notef("Wrote %s, unsigned. Next: speedsheet sign --key FILE runs/%s", runs, s.Folder.signer)
	default:
		s.Notef("Wrote and signed %s. Read the files, as they will be public; 'speedsheet verify' checks them.", runs)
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
