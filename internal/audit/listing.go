package audit

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"speedsheet/internal/parallel"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/correction"
	"speedsheet/internal/trust"
)

// RunsDir is the folder of a site that holds a folder for each signer.
const RunsDir = "runs"

const evidenceDir = "evidence"

// listing sorts every file under runs/ and trust/ by its role. Nothing is
// passed over in silence, apart from the litter of editors and file managers.
type listing struct {
	site fs.FS

	runs, notes []signedPath
	evidence    map[string]bool
	signers     map[string]bool // by id
	hasRoot     bool

	// faults holds what is wrong with a name or a kind of file, by path.
	faults map[string][]problem.Problem
	// unopenable holds the links and special files, which are never opened.
	unopenable map[string]bool
}

type signedPath struct {
	path, folder string
	hasBundle    bool
}

func newListing(site fs.FS) *listing {
	return &listing{
		site: site, evidence: map[string]bool{}, signers: map[string]bool{},
		faults: map[string][]problem.Problem{}, unopenable: map[string]bool{},
	}
}

func (l *listing) fault(path string, problems ...problem.Problem) {
	l.faults[path] = append(l.faults[path], problems...)
}

func (l *listing) listRuns() {
	var signers []string
	for _, entry := range l.top(RunsDir) {
		switch name := entry.Name(); {
		case l.unopenable[RunsDir+"/"+name]:
		case entry.IsDir():
			signers = append(signers, name)
		default:
			l.stray(RunsDir+"/"+name, entry)
		}
	}
	parts := make([]*listing, len(signers))
	parallel.Times(len(signers), func(i int) {
		parts[i] = newListing(l.site)
		parts[i].runs = parts[i].signedFolder(RunsDir+"/"+signers[i], signers[i], true)
	})
	for _, part := range parts {
		l.runs, l.notes = append(l.runs, part.runs...), append(l.notes, part.notes...)
		maps.Copy(l.evidence, part.evidence)
		maps.Copy(l.unopenable, part.unopenable)
		for path, faults := range part.faults {
			l.fault(path, faults...)
		}
	}
	if count := len(l.runs) + len(l.notes); count > MaxRuns {
		l.fault(RunsDir, problem.Errorf("limit.count", "", "%d runs and notes, and the limit is %d", count, MaxRuns).Hintf("split the site"))
		l.runs, l.notes, l.evidence = nil, nil, nil
	}
	byPath := func(a, b signedPath) int { return strings.Compare(a.path, b.path) }
	slices.SortFunc(l.runs, byPath)
	slices.SortFunc(l.notes, byPath)
}

// signedFolder lists a folder of signed files: a signer's own, or its notes.
func (l *listing) signedFolder(dir, signer string, isSigners bool) (files []signedPath) {
	entries := l.entries(dir)
	// In name order, a bundle comes after its file.
	for _, entry := range entries {
		name := entry.Name()
		at := dir + "/" + name
		signed, isBundle := strings.CutSuffix(at, run.BundleSuffix)
		switch {
		case entry.IsDir() && isSigners && name == evidenceDir:
			l.walk(at, func(file string, _ fs.DirEntry) { l.evidence[file] = true })
		case entry.IsDir() && isSigners && name == correction.Dir:
			l.notes = append(l.notes, l.signedFolder(at, signer, false)...)
		case entry.IsDir():
			l.stray(at, entry)
		case strings.HasSuffix(name, ".toml"):
			files = append(files, signedPath{path: at, folder: signer})
		case isBundle && markBundled(files, signed):
		case isBundle:
			l.fault(at, problem.Errorf("bundle.orphan", "", "this bundle has no run: there is no %s beside it", path.Base(signed)).
				Hintf("restore the run, or name the bundle NAME.toml%s after its run, or remove it", run.BundleSuffix))
		default:
			l.stray(at, entry)
		}
	}
	return files
}

func markBundled(files []signedPath, signed string) bool {
	at := len(files) - 1
	if at < 0 || files[at].path != signed {
		var found bool
		if at, found = slices.BinarySearchFunc(files, signed, func(f signedPath, want string) int { return strings.Compare(f.path, want) }); !found {
			return false
		}
	}
	files[at].hasBundle = true
	return true
}

func (l *listing) listTrust() {
	for _, entry := range l.top(path.Dir(trust.SignersDir)) {
		switch at := "trust/" + entry.Name(); {
		case l.unopenable[at]:
		case at == trust.RootPath:
			l.hasRoot = true
		case at == trust.SignersDir && entry.IsDir():
			l.listSigners()
		default:
			l.stray(at, entry)
		}
	}
}

func (l *listing) listSigners() {
	entries := l.entries(trust.SignersDir)
	if len(entries) > MaxSigners {
		l.fault(trust.SignersDir, problem.Errorf("limit.count", "", "%d signers, and the limit is %d", len(entries), MaxSigners).Hintf("remove those with no runs"))
		return
	}
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".toml"); ok && !entry.IsDir() {
			l.signers[id] = true
		} else {
			l.stray(trust.SignersDir+"/"+entry.Name(), entry)
		}
	}
}

// stray reports a file, or a folder's files, that has no role where it is. One
// that somebody may take for published is an error.
func (l *listing) stray(at string, entry fs.DirEntry) {
	switch name := strings.ToLower(entry.Name()); {
	case l.unopenable[at] || name == "readme.md":
	case entry.IsDir():
		l.walk(at, l.stray)
	case isMisplaceable(name):
		l.fault(at, misplaced(name))
	default:
		l.fault(at, problem.Warningf("file.stray", "", "this is no run, bundle, note or signer, and is not published").
			Hintf("remove it; 'speedsheet import' turns a tool's output into runs"))
	}
}

// isMisplaceable reports whether a name, in lower case, is like a run's, a
// bundle's or a private key's.
func isMisplaceable(name string) bool {
	return strings.Contains(name, ".toml") || strings.Contains(name, ".sigstore") || strings.HasSuffix(name, ".key")
}

func misplaced(name string) problem.Problem {
	if strings.HasSuffix(name, ".key") {
		return problem.Errorf("file.key", "", "this looks like a private key").Hintf("keep it outside the site; if it was ever pushed, revoke it")
	}
	return problem.Errorf("file.misplaced", "", "with this name, in this place, the file would not be read").
		Hintf("a run is runs/SIGNER/NAME.toml, its bundle NAME.toml%s, and a signer %s, with the endings in lower case", run.BundleSuffix, trust.SignerPath("SIGNER"))
}

// walk visits the files in and below dir.
func (l *listing) walk(dir string, visit func(string, fs.DirEntry)) {
	if strings.Count(dir, "/") >= maxFolderDepth {
		l.fault(dir, problem.Errorf("limit.nesting", "", "folders nest more than %d deep, which is the limit", maxFolderDepth).Hintf("move the files up"))
		return
	}
	for _, entry := range l.entries(dir) {
		if at := dir + "/" + entry.Name(); entry.IsDir() {
			l.walk(at, visit)
		} else {
			visit(at, entry)
		}
	}
}

// top lists runs/ or trust/, which a site may lack.
func (l *listing) top(dir string) []fs.DirEntry {
	info, err := fs.Lstat(l.site, dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		l.fault(dir, cannotRead(err)...)
	case info.Mode().IsRegular():
		l.fault(dir, problem.Errorf("file.special", "", "this is a file where a folder belongs").Hintf("remove or rename it"))
	case !info.IsDir():
		l.fault(dir, irregular(info.Mode()))
	default:
		return l.entries(dir)
	}
	return nil
}
