package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

const (
	// mostSifted is the number of named runs above which the whole site is read.
	mostSifted = 16
	// mostPeers bounds the runs that are verified only to be compared with the
	// named ones. That comparison can warn, but never refuse.
	mostPeers = 40
)

// checkPart reports on the named runs as a check of the whole site would. For a
// few runs it verifies and parses only those others that could bear on them.
func (g *gate) checkPart(notes []*Correction, options Options) (*Report, error) {
	for _, path := range options.Paths {
		if _, err := fs.Lstat(g.listing.site, path); err != nil {
			return nil, fmt.Errorf("the site has no %s", path)
		}
	}
	s := &sifter{gate: g, contents: make([][]byte, len(g.listing.runs)), entries: make([]*Entry, len(g.listing.runs))}
	named, err := s.withIDs(options.IDs)
	if err != nil {
		return nil, err
	}
	within := func(path string) bool {
		return slices.ContainsFunc(options.Paths, func(p string) bool { return contains(p, path) || p == path+run.BundleSuffix })
	}
	for i, at := range g.listing.runs {
		if within(at.path) {
			named = append(named, i)
		}
	}
	slices.Sort(named)
	named = slices.Compact(named)

	report := &Report{Entries: s.read(named, options.Progress)}
	wanted := func(path string) bool {
		return within(path) || slices.ContainsFunc(report.Entries, func(e *Entry) bool { return contains(path, e.Path) || path == e.EvidencePath })
	}
	report.Notes = slices.DeleteFunc(slices.Clone(notes), func(c *Correction) bool { return !within(c.Path) })
	var others []int
	hasPeers := true
	if len(report.Notes) > 0 || len(named) > mostSifted {
		others = s.unjudged()
	} else if len(named) > 0 {
		others, hasPeers = s.sift(relativesOf(report.Entries, notes, g.resolver))
	}
	s.read(others, options.Progress)
	checked := slices.DeleteFunc(s.entries, func(e *Entry) bool { return e == nil })
	// A reproduction counts only if its own evidence holds.
	g.checkEvidence(slices.DeleteFunc(slices.Clone(checked), func(e *Entry) bool {
		_, isNamed := slices.BinarySearchFunc(report.Entries, e.Path, func(n *Entry, path string) int { return strings.Compare(n.Path, path) })
		return !isNamed && (e.Run.Run == nil || e.Reproduces == "")
	}))
	relate(checked, notes, hasPeers)
	for id, read := range g.trust.signers {
		if within(trust.SignerPath(id)) {
			read()
		}
	}
	if within(trust.RootPath) {
		g.trust.root()
	}
	report.Others = g.others(notes, wanted)
	return report, nil
}

// contains reports whether path is folder or lies below it.
func contains(folder, path string) bool {
	return strings.HasPrefix(path, folder) && (len(path) == len(folder) || path[len(folder)] == '/')
}

// sifter picks runs by their raw bytes. Both slices follow the listing's runs.
type sifter struct {
	*gate
	contents [][]byte // what has been read and kept
	entries  []*Entry // what has been judged
}

// withIDs finds runs by id. It keeps every file, for the search for relatives.
func (s *sifter) withIDs(ids []string) (found []int, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	idOf := make([][idLength]byte, len(s.contents))
	inParallel(len(s.contents), func(i int) {
		if path := s.listing.runs[i].path; !s.listing.unopenable[path] {
			s.contents[i], _ = readFile(s.listing.site, path, tomlfile.MaxBytes) // a file that cannot be read has no id
			sum := sha256.Sum256(s.contents[i])
			hex.Encode(idOf[i][:], sum[:idLength/2])
		}
	})
	for _, id := range ids {
		before := len(found)
		for i := range idOf {
			if string(idOf[i][:]) == id {
				found = append(found, i)
			}
		}
		if len(found) == before {
			return nil, fmt.Errorf("the site has no run with the id %s; an edited file has another id, so give its path instead", id)
		}
	}
	return found, nil
}

// sift looks through the runs that have not been judged. It leaves the peers out
// if they are too many.
func (s *sifter) sift(r *relatives) (found []int, hasPeers bool) {
	isRelative, isPeer := make([]bool, len(s.contents)), make([]bool, len(s.contents))
	var peers atomic.Int64
	inParallel(len(s.contents), func(i int) {
		test := func(data []byte) {
			isRelative[i] = r.mayBe(data)
			if isPeer[i] = peers.Load() <= mostPeers && r.mayBePeer(data); isPeer[i] {
				peers.Add(1)
			}
		}
		switch path := s.listing.runs[i].path; {
		case s.entries[i] != nil || s.listing.unopenable[path]:
		case s.contents[i] != nil:
			test(s.contents[i])
		case !peek(s.listing.site, path, test):
			data, _ := readFile(s.listing.site, path, tomlfile.MaxBytes) // a file that cannot be read bears on no other
			test(data)
		}
	})
	hasPeers = peers.Load() <= mostPeers
	for i := range isRelative {
		if isRelative[i] || isPeer[i] && hasPeers {
			found = append(found, i)
		}
	}
	return found, hasPeers
}

func (s *sifter) unjudged() (indexes []int) {
	for i, e := range s.entries {
		if e == nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (s *sifter) read(indexes []int, progress func(done, total int)) []*Entry {
	paths, contents := make([]signedPath, len(indexes)), make([][]byte, len(indexes))
	for n, i := range indexes {
		paths[n], contents[n] = s.listing.runs[i], s.contents[i]
	}
	entries := s.readRuns(paths, contents, progress)
	for n, i := range indexes {
		s.entries[i] = entries[n]
	}
	return entries
}
