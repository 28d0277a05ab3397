package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
	"speedsheet/internal/run/correction"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

// Verdict is the judgement of a file's signature. The values are public interface.
type Verdict string

// The verdicts.
const (
	Valid   Verdict = "valid"
	Invalid Verdict = "invalid"
	Missing Verdict = "missing"
)

// File is a signed file, a run or a note, and what the gate found in it.
type File struct {
	Path   string // runs/<signer>/<name>.toml, for a run in a site
	Folder string // the signer by whom it is judged
	Bytes  []byte // exactly what was verified; nil if it could not be read
	Digest [sha256.Size]byte
	Bundle []byte

	Verdict   Verdict
	SignedBy  *trust.Signer    // nil unless Verdict is Valid
	Signature *trust.Signature // likewise
	Unchanged bool             // the bundle is for these bytes, whoever signed it

	Problems []problem.Problem
}

// SHA256 returns the file's digest in hex.
func (f *File) SHA256() string { return hex.EncodeToString(f.Digest[:]) }

// OK reports whether the gate accepts the file.
func (f *File) OK() bool { return !problem.Refused(f.Problems) }

// Revoked reports whether the file's signature no longer counts.
func (f *File) Revoked() bool {
	return f.Signature != nil && f.Signature.Revoked != "" && !f.Signature.Vouches(f.SHA256())
}

// Found returns the problems whose rule starts with one of the prefixes.
func (f *File) Found(prefixes ...string) []problem.Problem {
	var found []problem.Problem
	for _, p := range f.Problems {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(p.Rule, prefix) }) {
			found = append(found, p)
		}
	}
	return found
}

func (f *File) add(problems ...problem.Problem) {
	if len(problems) > 0 {
		f.Problems = append(f.Problems, tomlfile.LinesOf(f.Bytes).Place(slices.Clone(problems))...)
	}
}

// Entry is one run file and the gate's verdict on it.
type Entry struct {
	config.Resolved // Run is nil when the file could not be parsed, and Config unless it is well formed
	File

	Downloaded    bool // judged outside any site, so with no knowledge of other runs
	PeersCompared bool // set against every other run of its configuration

	EvidencePath string // where the site folder holds the raw output; empty if there is none
	Recomputed   bool   // every stated figure follows from that output

	Corrections []*Correction // the notes that withdraw this run, oldest first
	Supersedes  []*Entry

	Original      *Entry          // the run that this one says it reproduces, if the site has it
	Reproductions []*Reproduction // the runs that say so of this one
}

// Status says whether a run still stands. The values are public interface.
type Status string

// A run that is not Current keeps its page, and leaves the tables and the fit.
const (
	Current    Status = "current"
	Withdrawn  Status = "withdrawn" // by a note, or by the revocation of its key
	Superseded Status = "superseded"
)

// Status returns the run's standing.
func (e *Entry) Status() Status {
	switch {
	case slices.ContainsFunc(e.Corrections, func(c *Correction) bool { return c.SupersededBy != "" }):
		return Superseded
	case len(e.Corrections) > 0 || e.Revoked():
		return Withdrawn
	}
	return Current
}

// Successor returns the run that the latest note puts in this one's place, or nil.
func (e *Entry) Successor() *Entry {
	for _, c := range slices.Backward(e.Corrections) {
		if c.Successor != nil {
			return c.Successor
		}
	}
	return nil
}

// Correction is one signed note and the gate's verdict on it.
type Correction struct {
	*correction.Note // nil when the file could not be parsed
	File

	Target, Successor *Entry
}

// Address returns where a built site publishes the note; its bundle lies beside it.
func (c *Correction) Address() string {
	return correction.Dir + "/" + c.Withdraws[:idLength] + "-" + c.SHA256()[:idLength] + ".toml"
}

const idLength = 12
