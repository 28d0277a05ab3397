package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"speedsheet/internal/importer"
	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
	"speedsheet/internal/trust"
)

// Report is everything that the gate found.
type Report struct {
	Entries []*Entry      // sorted by path
	Notes   []*Correction // oldest first; their problems are among Others

	// Others are the problems of files that are not runs, sorted by path: signers,
	// notes, the trusted root, and whatever is stray.
	Others []problem.FileError

	TrustFiles []TrustFile // every one that was read, sorted by path; nil for a part of a site

	set *Set // nil for a report on part of a site
}

// OK reports whether nothing was refused.
func (r *Report) OK() bool {
	return !slices.ContainsFunc(r.Entries, func(e *Entry) bool { return !e.OK() }) &&
		!slices.ContainsFunc(r.Others, func(f problem.FileError) bool { return problem.Refused(f.Problems) })
}

// Add takes in findings from outside the gate.
func (r *Report) Add(findings []problem.FileError) {
	entries := make(map[string]*Entry, len(r.Entries))
	for _, e := range r.Entries {
		entries[e.Path] = e
	}
	for _, file := range findings {
		at, listed := slices.BinarySearchFunc(r.Others, file.File, func(f problem.FileError, path string) int { return strings.Compare(f.File, path) })
		switch e := entries[file.File]; {
		case e != nil:
			e.add(file.Problems...)
		case listed:
			r.Others[at].Problems = slices.Concat(r.Others[at].Problems, file.Problems)
		default:
			r.Others = slices.Insert(r.Others, at, file)
		}
	}
}

// Files returns the signed files: the runs, then the notes.
func (r *Report) Files() []*File {
	files := make([]*File, 0, len(r.Entries)+len(r.Notes))
	for _, e := range r.Entries {
		files = append(files, &e.File)
	}
	for _, c := range r.Notes {
		files = append(files, &c.File)
	}
	return files
}

// Findings returns every file that has problems: the others, then the runs. A
// correction has answered the doubts about its run's figures, so they are left out.
func (r *Report) Findings() []problem.FileError {
	findings := slices.Clone(r.Others)
	for _, e := range r.Entries {
		problems := e.Problems
		if len(e.Corrections) > 0 {
			problems = slices.DeleteFunc(slices.Clone(problems), func(p problem.Problem) bool { return strings.HasPrefix(p.Rule, plausibleRules) })
		}
		if len(problems) > 0 {
			findings = append(findings, problem.FileError{File: e.Path, Problems: problems})
		}
	}
	return findings
}

// Accepted returns the site's runs, or nil if anything was refused or only a
// part of the site was checked.
func (r *Report) Accepted() *Set {
	if !r.OK() {
		return nil
	}
	return r.set
}

// Set is a whole site's runs, every one of them accepted. Only Check makes one.
type Set struct {
	site        fs.FS
	entries     []*Entry
	corrections []*Correction
	signers     []*trust.Signer
	trustFiles  []TrustFile
}

// TrustFile is a signer's file or the trusted root, as the gate read it.
type TrustFile struct {
	Path  string // trust/…, in a site folder and in the built site alike
	Bytes []byte
}

// Entries returns every run, withdrawn ones too, sorted by path.
func (s *Set) Entries() []*Entry { return s.entries }

// Current returns the runs that still stand: those for tables and the fit.
func (s *Set) Current() []*config.Resolved {
	runs := make([]*config.Resolved, 0, len(s.entries))
	for _, e := range s.entries {
		if e.Status() == Current {
			runs = append(runs, &e.Resolved)
		}
	}
	return runs
}

// Corrections returns the notes in force, oldest first.
func (s *Set) Corrections() []*Correction { return s.corrections }

// Signers returns every signer, sorted by id.
func (s *Set) Signers() []*trust.Signer { return s.signers }

// TrustFiles returns what an auditor needs to judge the site's signatures.
func (s *Set) TrustFiles() []TrustFile { return s.trustFiles }

// Evidence reads a run's raw output again, since the gate keeps none in memory,
// and fails if it is no longer what was verified.
func (s *Set) Evidence(e *Entry) ([]byte, error) {
	data, unreadable := readFile(s.site, e.EvidencePath, importer.MaxEvidenceBytes)
	if unreadable != nil {
		return nil, problem.AsError(e.EvidencePath, unreadable)
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != e.Evidence.SHA256 {
		return nil, fmt.Errorf("%s changed after it was verified; build again", e.EvidencePath)
	}
	return data, nil
}
