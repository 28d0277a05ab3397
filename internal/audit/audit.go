// Package audit is the one gate between a site's runs/ and everything that
// shows them: only Check can make the Set that a build needs, so build and
// verify cannot disagree. It reads each file once, judges the signature before
// it parses, parses the very bytes that it verified, and reports every problem
// of every file in one pass. What is broken is refused and what is doubtful is
// flagged; no refusal depends on the catalog, so editing that never turns an
// accepted run into a refused one.
package audit

import (
	"encoding/hex"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"speedsheet/internal/catalog"
	"speedsheet/internal/parallel"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/tomlfile"
)

// Options narrow a check, or watch it.
type Options struct {
	// Paths and IDs name the files, folders and runs to report on; with neither,
	// the report is on the whole site. Paths start with runs or trust;
	// "." is the whole site.
	Paths, IDs []string

	// Progress, if set, is called from any goroutine.
	Progress func(done, total int)
}

// gate is one check in progress.
type gate struct {
	catalog  *catalog.Catalog
	resolver *config.Resolver
	listing  *listing
	trust    *trustStore
	near     sync.Map // unknown name to its near matches, which are slow to find
}

func newGate(cat *catalog.Catalog) *gate {
	return &gate{catalog: cat, resolver: config.NewResolver(cat)}
}

// Check judges a site's runs. Bad files are findings in the report; the error is
// for options that name something the site lacks.
func Check(site fs.FS, cat *catalog.Catalog, options Options) (*Report, error) {
	g := newGate(cat)
	g.listing = newListing(site)
	g.listing.listTrust()
	g.listing.listRuns()
	g.trust = newTrustStore(g.listing)
	notes := g.readNotes()
	entries := g.readRuns(g.listing.runs, options.Progress)
	g.checkEvidence(entries)
	g.checkUnusedEvidence(entries)
	set := &Set{site: site, entries: entries, corrections: relate(entries, notes)}
	set.signers, set.trustFiles = g.trust.all()
	report := &Report{Entries: entries, Notes: notes, Others: g.others(notes), TrustFiles: set.trustFiles, set: set}
	if len(options.Paths)+len(options.IDs) > 0 && !slices.Contains(options.Paths, ".") {
		return narrow(site, report, options)
	}
	return report, nil
}

// readRuns judges each run by itself.
func (g *gate) readRuns(paths []signedPath, progress func(done, total int)) []*Entry {
	entries := make([]*Entry, len(paths))
	var done atomic.Int64
	parallel.Times(len(paths), func(i int) {
		entries[i] = g.parse(g.readSigned(paths[i]))
		if progress != nil {
			progress(int(done.Add(1)), len(paths))
		}
	})
	return entries
}

// parse reads a file whose signature has been judged, whatever the verdict, so
// that its author learns of every problem at once.
func (g *gate) parse(f File) *Entry {
	e := &Entry{File: f}
	if f.Bytes == nil {
		return e
	}
	e.ID = hex.EncodeToString(f.Digest[:idLength/2])
	if e.Revoked() {
		e.add(revocation(&e.File, "the run is withdrawn"))
	}
	parsed, problems := run.Parse(f.Bytes)
	if e.add(problems...); parsed == nil {
		return e
	}
	e.Run, e.Maintainer = parsed, e.SignedBy != nil && e.SignedBy.Maintainer
	e.checkSigner(parsed.Signer)
	if !problem.Refused(problems) {
		e.Config = g.resolver.Resolve(parsed)
		g.checkNames(e)
	}
	return e
}

// relate applies the checks that look at several runs, and returns the notes in
// force.
func relate(entries []*Entry, notes []*Correction) []*Correction {
	byID := indexByID(entries)
	inForce := applyNotes(notes, byID)
	var current []*Entry
	for _, e := range entries {
		if e.Config != nil && e.Status() == Current {
			current = append(current, e)
		}
	}
	assignVoices(entries)
	// Of two copies the first counts, so a newcomer's must come last.
	slices.SortStableFunc(current, newcomersLast)
	isCopy := checkDuplicates(current)
	checkPlausible(entries, func(e *Entry) bool { return e.Status() == Current && !isCopy[e] })
	for e := range isCopy {
		e.Flagged = slices.Repeat([]bool{true}, len(e.Results))
	}
	linkReproductions(entries, byID)
	for _, e := range entries {
		tomlfile.Sorted(e.Problems)
	}
	return inForce
}

// others gathers the problems that belong to no run.
func (g *gate) others(notes []*Correction) []problem.FileError {
	faults := maps.Clone(g.listing.faults)
	for _, at := range g.listing.runs {
		if len(faults) > 0 {
			delete(faults, at.path)
		}
	}
	for _, note := range notes {
		faults[note.Path] = note.Problems
	}
	for path, problems := range g.trust.faults {
		faults[path] = append(faults[path], problems...)
	}
	var others []problem.FileError
	for _, path := range slices.Sorted(maps.Keys(faults)) {
		if len(faults[path]) > 0 {
			others = append(others, problem.FileError{File: path, Problems: faults[path]})
		}
	}
	return others
}
