package audit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/importer"
	"speedsheet/internal/parallel"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/trust"
)

// checkEvidence reads each evidence file once, for all the runs that name it.
func (g *gate) checkEvidence(entries []*Entry) {
	users := map[string][]*Entry{}
	for _, e := range entries {
		if e.Run != nil && e.Evidence.Kind == run.Reported {
			e.Run = cmp.Or(importer.Relabelled(e.Run), e.Run)
		}
		if e.Run != nil && e.Evidence.File != "" && g.locateEvidence(e) {
			users[e.EvidencePath] = append(users[e.EvidencePath], e)
		}
	}
	paths := slices.Sorted(maps.Keys(users))
	parallel.Times(len(paths), func(i int) {
		data, unreadable := readFile(g.listing.site, paths[i], importer.MaxEvidenceBytes)
		if unreadable == nil {
			judgeEvidence(paths[i], data, users[paths[i]])
		}
		for _, e := range users[paths[i]] {
			e.addEvidenceFaults(paths[i], unreadable)
		}
	})
}

// locateEvidence sets EvidencePath, if the run names a file that may be read.
// It goes by the listing, which never follows a link.
func (g *gate) locateEvidence(e *Entry) bool {
	const field = "evidence.file"
	name := strings.TrimPrefix(strings.ReplaceAll(e.Evidence.File, `\`, "/"), "./")
	at := RunsDir + "/" + e.Folder + "/" + name
	switch {
	case !strings.HasPrefix(name, evidenceDir+"/") || path.Clean(name) != name:
		e.add(problem.Errorf("evidence.path", field, "%.200q is not a path inside the signer's %s folder", e.Evidence.File, evidenceDir).
			Hintf("put the file in %s/%s/%s/ and write %s/NAME", RunsDir, e.Folder, evidenceDir, evidenceDir))
	case g.listing.unopenable[at]:
		e.addEvidenceFaults(at, g.listing.faults[at])
	case !g.listing.evidence[at]:
		e.add(problem.Errorf("evidence.missing", field, "there is no file %s", at).Hintf("add it, under exactly that name; .gitignore may be hiding it"))
	case e.Evidence.SHA256 == "":
		if len(e.Found("disclosure.missing")) == 0 {
			e.add(problem.Errorf("evidence.digest", "evidence.sha256", "the run names an evidence file but not its digest").Hintf("add sha256, as 'sha256sum' prints it"))
		}
	default:
		e.EvidencePath = at
	}
	return e.EvidencePath != ""
}

func (e *Entry) addEvidenceFaults(at string, faults []problem.Problem) {
	for _, p := range faults {
		p.Field, p.Message = "evidence.file", at+": "+p.Message
		e.add(p)
	}
}

// judgeEvidence checks one file's digest, and recomputes the measured runs from it.
func judgeEvidence(at string, data []byte, users []*Entry) {
	sum := sha256.Sum256(data)
	digest := hex.EncodeToString(sum[:])
	parsed := sync.OnceValue(func() *importer.Evidence { return importer.ReadEvidence(data) })
	for _, e := range users {
		switch {
		case e.Evidence.SHA256 != digest:
			e.add(explainEvidence(at, data, digest, e.Evidence.SHA256))
		case e.Evidence.Kind == run.Measured && e.Config != nil:
			found := parsed().Judge(e.Run)
			e.add(found.Problems...)
			e.Recomputed, e.Misread = !problem.Refused(found.Problems), found.Misread
			e.Run = cmp.Or(found.Corrected, e.Run)
		}
	}
}

func explainEvidence(at string, data []byte, digest, stated string) problem.Problem {
	want, _ := hex.DecodeString(stated) // a malformed digest matches nothing
	if how, found := trust.Conversion(data, want); found {
		return problem.Errorf("evidence.digest", "evidence.sha256", "%s no longer has this digest: %s", at, how).Hintf(trust.ConversionHint)
	}
	return problem.Errorf("evidence.digest", "evidence.sha256", "%s has the digest %s, so it is not the file that was signed for", at, digest).
		Hintf("restore the original output")
}

func (g *gate) checkUnusedEvidence(entries []*Entry) {
	unused := maps.Clone(g.listing.evidence)
	unsure := map[string]bool{} // signers with a run whose evidence is not known
	for _, e := range entries {
		if delete(unused, e.EvidencePath); e.Run == nil || e.Evidence.File != "" && e.EvidencePath == "" {
			unsure[e.Folder] = true
		}
	}
	for at := range unused {
		switch name := strings.ToLower(path.Base(at)); {
		case g.listing.unopenable[at] || name == "readme.md":
		case isMisplaceable(name):
			g.listing.fault(at, misplaced(name))
		case !unsure[strings.Split(at, "/")[1]]:
			g.listing.fault(at, problem.Warningf("evidence.unused", "", "no run names this file, so it is not published").Hintf("remove it"))
		}
	}
}
