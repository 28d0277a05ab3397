package audit

import (
	"cmp"
	"slices"

	"speedsheet/internal/parallel"
	"speedsheet/internal/problem"
	"speedsheet/internal/run/correction"
	"speedsheet/internal/trust"
)

// RuleRevoked marks a file whose key or identity was revoked without keeping it.
const RuleRevoked = "signature.revoked"

func revocation(f *File, effect string) problem.Problem {
	return problem.Warningf(RuleRevoked, "", "%s, because the key or identity that signed it was revoked: %s", effect, f.Signature.Revoked).
		Hintf("if the file is genuine, add %q to that entry's kept list in %s", f.SHA256(), trust.SignerPath(f.Folder))
}

// readNotes judges each note by itself, and returns them oldest first.
func (g *gate) readNotes() []*Correction {
	notes := make([]*Correction, len(g.listing.notes))
	parallel.Times(len(notes), func(i int) { notes[i] = parseNote(g.readSigned(g.listing.notes[i])) })
	sortNotes(notes)
	return notes
}

func sortNotes(notes []*Correction) {
	date := func(c *Correction) string {
		if c.Note == nil {
			return ""
		}
		return string(c.Date)
	}
	slices.SortStableFunc(notes, func(a, b *Correction) int { return cmp.Compare(date(a), date(b)) })
}

func parseNote(f File) *Correction {
	c := &Correction{File: f}
	if f.Bytes == nil {
		return c
	}
	var problems []problem.Problem
	c.Note, problems = correction.Parse(f.Bytes)
	if c.add(problems...); c.Note != nil {
		c.checkSigner(c.Signer)
	}
	if c.Revoked() {
		c.add(revocation(&c.File, "the note has no effect"))
	}
	return c
}

// applyNotes withdraws the runs that sound notes name, and returns those notes.
func applyNotes(notes []*Correction, byID map[string]*Entry) (inForce []*Correction) {
	find := func(c *Correction, field, digest string) *Entry {
		if e := byID[digest[:idLength]]; e != nil && e.SHA256() == digest {
			return e
		}
		c.add(problem.Errorf("correction.target", field, "the site has no run with this SHA-256").
			Hintf("a withdrawn run stays in the site: restore it, or remove this note"))
		return nil
	}
	seen := map[[32]byte]bool{}
	for _, c := range notes {
		if c.Note == nil || c.Revoked() {
			continue
		}
		if c.Target = find(c, "withdraws", c.Withdraws); c.SupersededBy != "" {
			c.Successor = find(c, "superseded_by", c.SupersededBy)
		}
		if c.Target != nil && c.SignedBy != nil {
			c.add(MayCorrect(c.SignedBy, c.Target)...)
		}
		if !c.OK() || seen[c.Digest] {
			continue
		}
		seen[c.Digest] = true
		c.Target.Corrections = append(c.Target.Corrections, c)
		if c.Successor != nil && !slices.Contains(c.Successor.Supersedes, c.Target) {
			c.Successor.Supersedes = append(c.Successor.Supersedes, c.Target)
		}
		inForce = append(inForce, c)
	}
	return inForce
}

// MayCorrect says why signer may not withdraw a run, if that is so.
func MayCorrect(signer *trust.Signer, e *Entry) []problem.Problem {
	if signer.Maintainer || signer.ID == e.Folder {
		return nil
	}
	return []problem.Problem{problem.Errorf("correction.authority", "signer", "%s may not withdraw run %s: only its signer, %s, or a maintainer may", signer.ID, e.ID, e.Folder).
		Hintf("dispute it with 'speedsheet reproduce', or ask a maintainer, which is a signer whose file says maintainer = true")}
}
