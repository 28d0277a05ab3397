package pullrequest

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/correction"
	"speedsheet/internal/trust"
)

// MaintainerFlag is the flag by which a maintainer accepts protected changes.
const MaintainerFlag = "--allow-protected-changes"

// Change is what a pull request does to a site.
type Change struct {
	Base    *Base
	NewRuns []*audit.Entry

	// Findings are errors for protected changes, and warnings for what a
	// maintainer should look at before merging.
	Findings []problem.FileError

	newcomers      []string // the ids of new signers
	touched        map[string]bool
	allowProtected bool
}

// Compare sets a whole site's report against its base. With allowProtected, the
// changes that need a maintainer are only listed.
func Compare(base *Base, report *audit.Report, allowProtected bool) (*Change, error) {
	c := &Change{Base: base, touched: map[string]bool{}, allowProtected: allowProtected}
	present := map[string]bool{}
	for _, f := range report.Files() {
		present[f.Path] = true
		c.compareSigned(f)
	}
	for _, e := range report.Entries {
		if !base.has(e.Path) {
			c.NewRuns = append(c.NewRuns, e)
		}
	}
	for _, note := range report.Notes {
		if !base.has(note.Path) && note.Target != nil {
			c.review(note.Path, "pr.correction", "%s withdraws run %s of %s: %s", note.Folder, note.Target.ID, note.Target.Folder, note.Reason)
		}
	}
	for _, file := range report.TrustFiles {
		present[file.Path] = true
		if err := c.compareTrust(file); err != nil {
			return nil, err
		}
	}
	for _, at := range slices.Sorted(maps.Keys(base.blobs)) {
		if what := protectedKind(at); what != "" && !present[at] {
			c.protect(at, "pr.deleted", "the change deletes or moves %s", what)
		}
	}
	slices.SortStableFunc(c.Findings, func(a, b problem.FileError) int { return strings.Compare(a.File, b.File) })
	return c, nil
}

// Touches reports whether the change adds or alters the file at path.
func (c *Change) Touches(path string) bool { return c.touched[path] || !c.Base.has(path) }

// protectedKind words the role of a merged file that must not vanish. Bundles and
// evidence need no guard, since the gate refuses a run without them.
func protectedKind(at string) string {
	switch parts := strings.Split(at, "/"); {
	case at == trust.RootPath:
		return "the trusted root"
	case path.Ext(at) != ".toml":
	case path.Dir(at) == trust.SignersDir:
		return "a signer"
	case parts[0] == audit.RunsDir && len(parts) == 3:
		return "a merged run"
	case parts[0] == audit.RunsDir && len(parts) == 4 && parts[2] == correction.Dir:
		return "a merged correction"
	}
	return ""
}

func (c *Change) compareSigned(f *audit.File) {
	switch bundle := f.Path + run.BundleSuffix; {
	case c.Base.has(f.Path) && !c.Base.holds(f.Path, f.Bytes):
		c.protect(f.Path, "pr.edited", "the change edits %s", protectedKind(f.Path))
	case c.Base.has(bundle) && !c.Base.holds(bundle, f.Bundle):
		c.protect(f.Path, "pr.edited", "the change replaces or removes the bundle of %s", protectedKind(f.Path))
	case c.Base.has(f.Path):
	// A site builds with these, but nobody should be able to add to them.
	case f.Revoked():
		c.protect(f.Path, "pr.revoked", "the change adds a file signed with a revoked key or identity")
	case f.Found(audit.RuleAliasDuplicate) != nil:
		c.protect(f.Path, "pr.duplicate", "the change adds a run that repeats another's configuration and figures")
	}
}

func (c *Change) compareTrust(file audit.TrustFile) error {
	switch {
	case c.Base.holds(file.Path, file.Bytes):
		return nil
	case file.Path == trust.RootPath:
		c.protect(file.Path, "pr.root", "the change alters the trusted root, by which every keyless signature is judged")
		return nil
	}
	c.touched[file.Path] = true
	id := signerID(file.Path)
	now, _ := trust.ParseSigner(id, file.Bytes) // the gate reports its problems
	if !c.Base.has(file.Path) {
		c.welcome(file.Path, now)
		return nil
	}
	old, err := c.Base.read(file.Path)
	if err != nil {
		return err
	}
	before, _ := trust.ParseSigner(id, old)
	if before == nil || now == nil {
		if !bytes.Equal(old, file.Bytes) {
			c.protect(file.Path, "pr.signer", "the change alters the signer %s, whose file is refused before or after it", id)
		}
		return nil
	}
	for _, difference := range authorityChanges(before, now) {
		c.protect(file.Path, "pr.signer", "for the existing signer %s, the change %s", id, difference)
	}
	if before.Name != now.Name || before.URL != now.URL {
		c.review(file.Path, "pr.renamed", "the signer %s changes from %q %s to %q %s; check that it asked for that", id, before.Name, before.URL, now.Name, now.URL)
	}
	return nil
}

func signerID(file string) string { return strings.TrimSuffix(path.Base(file), ".toml") }

func (c *Change) welcome(at string, newcomer *trust.Signer) {
	if newcomer == nil {
		return
	}
	names := make([]string, len(newcomer.Credentials))
	for i, credential := range newcomer.Credentials {
		names[i] = credential.Name()
	}
	c.newcomers = append(c.newcomers, newcomer.ID)
	c.review(at, "pr.newcomer", "new signer %s, with %s; check that the name is the author's to use", newcomer.Label(), wordList(names))
	if newcomer.Maintainer {
		c.protect(at, "pr.signer", "the new signer %s makes itself a maintainer, who may withdraw anybody's run", newcomer.ID)
	} else if newcomer.Established {
		c.protect(at, "pr.signer", "the new signer %s calls itself established, which is for a maintainer to say", newcomer.ID)
	}
}

// TieNewcomers holds each new signer's id to the account that opened the pull
// request, which the host has authenticated. With no author it does nothing.
func (c *Change) TieNewcomers(author string) {
	for _, id := range c.newcomers {
		if author == "" || strings.EqualFold(id, author) {
			continue
		}
		c.protect(trust.SignerPath(id), "pr.author", "the new signer's id, %s, is not the name of the pull request's author, %s", id, author)
		if !c.allowProtected {
			c.Findings[len(c.Findings)-1].Problems[0].Hint = "sign as " + strings.ToLower(author) + "; for a lab's or a company's id, ask a maintainer to accept it"
		}
	}
}

func wordList(names []string) string {
	if len(names) == 0 {
		return "no key or identity"
	}
	return strings.Join(names, " and ")
}

// authorityChanges words each difference in what a signer can vouch for.
func authorityChanges(before, now *trust.Signer) (differences []string) {
	if before.Maintainer != now.Maintainer {
		differences = append(differences, fmt.Sprintf("sets maintainer = %t", now.Maintainer))
	} else if before.Established != now.Established {
		differences = append(differences, fmt.Sprintf("sets established = %t", now.Established))
	}
	find := func(s *trust.Signer, like *trust.Credential) *trust.Credential {
		if at := slices.IndexFunc(s.Credentials, func(c *trust.Credential) bool { return c.Name() == like.Name() }); at >= 0 {
			return s.Credentials[at]
		}
		return nil
	}
	for _, credential := range now.Credentials {
		switch old := find(before, credential); {
		case old == nil:
			differences = append(differences, "adds "+credential.Name())
		case old.Revoked == "" && credential.Revoked != "":
			differences = append(differences, "revokes "+credential.Name())
		case old.Revoked != credential.Revoked || !slices.Equal(old.Kept, credential.Kept):
			differences = append(differences, "alters the revocation of "+credential.Name())
		}
	}
	for _, old := range before.Credentials {
		if find(now, old) == nil {
			differences = append(differences, "removes "+old.Name())
		}
	}
	return differences
}

func (c *Change) protect(at, rule, format string, args ...any) {
	p := problem.Errorf(rule, "", format, args...).Hintf("undo it, or ask a maintainer to accept it with %s", MaintainerFlag)
	if strings.HasPrefix(at, audit.RunsDir+"/") && c.Base.has(at) {
		p.Hint += "; 'speedsheet withdraw' corrects a run without rewriting it"
	}
	if c.allowProtected {
		p.Severity, p.Hint = problem.Warning, "accepted with "+MaintainerFlag
	}
	c.note(at, p)
}

func (c *Change) review(at, rule, format string, args ...any) {
	c.note(at, problem.Warningf(rule, "", format, args...).Hintf("for a maintainer's review; this does not fail the check"))
}

func (c *Change) note(at string, p problem.Problem) {
	c.touched[at] = true
	c.Findings = append(c.Findings, problem.FileError{File: at, Problems: []problem.Problem{p}})
}
