package share

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/draft"
	"speedsheet/internal/files"
	"speedsheet/internal/importer"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

type keptRun struct {
	*run.Run
	name string
	data []byte
}

func (s *sharing) keptRuns() (runs []keptRun, err error) {
	if waiting, _ := fs.Glob(os.DirFS(s.Kept.TimingsDir()), "*.json"); len(waiting) > 0 {
		s.Notef("Left out for want of a fact: %s in %s. 'speedsheet import FILE' says what is missing.", numfmt.Plural(len(waiting), "measurement"), s.Kept.TimingsDir())
	}
	folder := files.Open(s.Kept.RunsDir())
	names, _ := fs.Glob(folder, "[^.]*.toml") // the pattern is well formed
	for _, name := range names {
		data, err := files.ReadRegular(folder, name, tomlfile.MaxBytes)
		if err != nil {
			return nil, err
		}
		r, problems := run.Parse(data)
		if err := problem.AsError(filepath.Join(s.Kept.RunsDir(), name), problems); err != nil {
			return nil, fmt.Errorf("%w\nMend that file, or delete it", err)
		}
		runs = append(runs, keptRun{r, name, data})
	}
	if len(runs) == 0 || s.Kept.Dir == "" {
		return nil, errors.New("no run is kept yet; 'speedsheet bench' or 'speedsheet import FILE' makes one")
	}
	return runs, nil
}

// proposal is a batch as it stands in the clone, before the user has agreed.
type proposal struct {
	batch
	runs  []keptRun
	paths []string // in the repository, in the order to show them
	notes []string
}

var signerLine = regexp.MustCompile(`(?m)^signer\s*=[^\r\n]*`)

// propose writes the signer, the runs, their evidence and their bundles into the clone.
func (s *sharing) propose(runs []keptRun) (*proposal, error) {
	site := files.Open(s.clone.dir)
	if _, err := fs.Stat(site, "content/site.toml"); err != nil {
		return nil, fmt.Errorf("%s is not a site: its default branch has no content/site.toml; check --repository", shown(s.Repository))
	}
	key := s.Key
	if key == nil {
		var err error
		if key, err = s.profile.key(); err != nil {
			return nil, err
		}
	}
	p := &proposal{batch: batch{Repository: s.Repository, Base: s.clone.base}}
	if err := s.listKey(p, key.Public); err != nil {
		return nil, err
	}
	published, err := draft.OpenFolder(s.clone.dir, s.Signer, nil)
	if err != nil {
		return nil, err
	}
	for _, r := range runs {
		_, held := published.Find(&draft.Draft{Draft: importer.Draft{Run: *r.Run}})
		if _, err := fs.Stat(site, path.Join("runs", s.Signer, r.name)); err == nil || held {
			continue
		}
		if err := s.addRun(p, r, key); err != nil {
			return nil, err
		}
	}
	if len(p.runs) == 0 {
		return p, nil
	}
	p.Branch = "runs-" + s.Signer + "-" + run.ID([]byte(strings.Join(p.Runs, " ")))[:8]
	p.Title = "Add " + numfmt.Plural(len(p.runs), "run") + " by " + s.Signer
	return p, s.check(p)
}

func (s *sharing) write(p *proposal, name string, data []byte) error {
	if !slices.Contains(p.paths, name) {
		p.paths = append(p.paths, name)
	}
	return files.Replace(filepath.Join(s.clone.dir, filepath.FromSlash(name)), data, 0o644)
}

func (s *sharing) listKey(p *proposal, key *trust.PublicKey) error {
	signer, file, err := audit.ReadSigner(files.Open(s.clone.dir), s.Signer)
	switch {
	case err != nil:
		return err
	case signer == nil:
		file = trust.NewSignerFile(s.Signer, false)
		if s.login != "" && s.login != s.Signer {
			p.notes = append(p.notes, fmt.Sprintf("A new signer's id is checked against the pull request's author, who will be %s, not %s.", s.login, s.Signer))
		}
	case signer.Credential(key) != nil && signer.Credential(key).Revoked != "":
		return fmt.Errorf("your key was revoked (%s); move %s away, and a new one is made", problem.Plain(signer.Credential(key).Revoked), s.profile.keyPath())
	case signer.Credential(key) != nil:
		return nil
	case !s.AddKey && s.login != s.Signer:
		return fmt.Errorf("the site has a signer %s already, and this key is not among theirs\n"+
			"    hint: if that is somebody else, choose another --signer; if it is you, give your key with --key, or add this one with --add-key", s.Signer)
	default:
		p.notes = append(p.notes, "This adds a key to a signer that exists, which a maintainer must accept.")
	}
	return s.write(p, trust.SignerPath(s.Signer), trust.AppendKey(file, key))
}

func (s *sharing) addRun(p *proposal, r keptRun, key *trust.PrivateKey) error {
	folder := path.Join("runs", s.Signer)
	data := signerLine.ReplaceAllLiteral(r.data, fmt.Appendf(nil, "signer = %q", s.Signer))
	bundle, err := key.Sign(data)
	if err != nil {
		return err
	}
	name := path.Join(folder, r.name)
	if err := cmp.Or(s.write(p, name, data), s.write(p, name+run.BundleSuffix, bundle)); err != nil {
		return err
	}
	if r.Evidence.File != "" {
		evidence, err := files.ReadRegular(files.Open(s.Kept.RunsDir()), r.Evidence.File, importer.MaxEvidenceBytes)
		if err == nil {
			err = s.write(p, path.Join(folder, r.Evidence.File), evidence)
		}
		if err != nil {
			return fmt.Errorf("the evidence of %s: %w; delete that run, and make it again", filepath.Join(s.Kept.RunsDir(), r.name), err)
		}
	}
	p.runs, p.Runs = append(p.runs, r), append(p.Runs, r.name)
	p.Body += fmt.Sprintf("- `%s`\n", name)
	return nil
}

// check puts the new runs through the gate, with the repository's own catalog and peers.
func (s *sharing) check(p *proposal) error {
	site := files.Open(s.clone.dir)
	cat, err := catalog.Load(site)
	if err != nil {
		return err
	}
	var options audit.Options
	for _, name := range p.Runs {
		options.Paths = append(options.Paths, path.Join("runs", s.Signer, name))
	}
	report, err := audit.Check(site, cat, options)
	if err != nil {
		return err
	}
	for _, file := range report.Findings() {
		for _, found := range file.Problems {
			p.notes = append(p.notes, found.In(file.File))
		}
	}
	if !report.OK() {
		return fmt.Errorf("the site would refuse this, so nothing was sent\n%s\nMend or delete those runs in %s", strings.Join(p.notes, "\n"), s.Kept.RunsDir())
	}
	return nil
}

// describe words everything that will be public.
func (s *sharing) describe(p *proposal) string {
	var text strings.Builder
	say := func(format string, args ...any) {
		for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
			fmt.Fprintln(&text, problem.Plain(strings.ReplaceAll(line, "\t", "  ")))
		}
	}
	for _, name := range p.paths {
		data, _ := os.ReadFile(filepath.Join(s.clone.dir, filepath.FromSlash(name))) // just written
		if strings.HasSuffix(name, run.BundleSuffix) {
			say("--- %s: your signature of that file\n", name)
		} else {
			say("--- %s\n%s\n", name, strings.TrimSpace(strings.ReplaceAll(string(data), "\r", "")))
		}
	}
	say("These %d files will be public for good, in a pull request to %s:", len(p.paths), shown(s.Repository))
	say("  %q, by %s <%s>, on the branch %s", p.Title, s.Signer, s.email(), p.Branch)
	for _, r := range p.runs {
		say("  %s %s on %s, %s: %s", r.Model.Name, r.Model.Quantization, r.Hardware.Device, r.Runtime.Name, filepath.Join(s.Kept.RunsDir(), r.name))
	}
	say("To leave a run out, answer no and delete its file.")
	if s.login != "" && s.Fork == "" {
		say("If you may not push there, gh forks the repository into the account %s.", s.login)
	}
	for _, note := range p.notes {
		say("%s", note)
	}
	return text.String()
}
