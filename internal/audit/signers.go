package audit

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"speedsheet/internal/parallel"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

// trustStore reads each file of a site's trust/ once, when it is first needed.
type trustStore struct {
	listing *listing
	signers map[string]func() *trust.Signer // nil result: the file is refused
	root    func() *trust.Root

	mu     sync.Mutex
	files  map[string][]byte
	faults map[string][]problem.Problem
}

func newTrustStore(l *listing) *trustStore {
	s := &trustStore{listing: l, signers: map[string]func() *trust.Signer{}, files: map[string][]byte{}, faults: map[string][]problem.Problem{}}
	for id := range l.signers {
		s.signers[id] = sync.OnceValue(func() *trust.Signer {
			return load(s, trust.SignerPath(id), func(data []byte) (*trust.Signer, []problem.Problem) { return trust.ParseSigner(id, data) })
		})
	}
	s.root = sync.OnceValue(func() *trust.Root {
		if !l.hasRoot {
			return nil
		}
		return load(s, trust.RootPath, trust.ParseRoot)
	})
	return s
}

func load[T any](s *trustStore, path string, parse func([]byte) (*T, []problem.Problem)) (parsed *T) {
	var data []byte
	var problems []problem.Problem
	if !s.listing.unopenable[path] {
		if data, problems = readFile(s.listing.site, path, tomlfile.MaxBytes); problems == nil {
			parsed, problems = parse(data)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path], s.faults[path] = data, problems
	return parsed
}

// all reads everything, and returns the signers that are not refused.
func (s *trustStore) all() (signers []*trust.Signer, files []TrustFile) {
	ids := slices.Sorted(maps.Keys(s.signers))
	signers = make([]*trust.Signer, len(ids))
	parallel.Times(len(ids), func(i int) { signers[i] = s.signers[ids[i]]() })
	s.root()
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		files = append(files, TrustFile{path, s.files[path]})
	}
	return slices.DeleteFunc(signers, func(signer *trust.Signer) bool { return signer == nil }), files
}

// signer returns a signer, or why there is none to judge by.
func (s *trustStore) signer(id string) (*trust.Signer, []problem.Problem) {
	read, listed := s.signers[id]
	if !listed {
		return nil, []problem.Problem{problem.Errorf("signer.unknown", "", "%q is not a known signer: there is no %s", id, trust.SignerPath(id)).
			Hintf("'speedsheet keygen --signer ID --key FILE' adds one; a run lies in the folder named after its signer")}
	}
	if signer := read(); signer != nil {
		return signer, nil
	}
	return nil, []problem.Problem{unusable(trust.SignerPath(id))}
}

func unusable(signerFile string) problem.Problem {
	return problem.Errorf("signer.unusable", "", "the signature cannot be judged, since %s is refused", signerFile).Hintf("mend that file")
}

// readSigned reads a file and its bundle, and judges the signature.
func (g *gate) readSigned(at signedPath) File {
	l := g.listing
	f := File{Path: at.path, Folder: at.folder, Verdict: Missing, Problems: slices.Clone(l.faults[at.path])}
	if at.hasBundle {
		f.Verdict = Invalid
	}
	if !l.unopenable[at.path] {
		var unreadable []problem.Problem
		f.Bytes, unreadable = readFile(l.site, at.path, tomlfile.MaxBytes)
		f.add(unreadable...)
	}
	if f.Bytes == nil {
		return f
	}
	f.Digest = sha256.Sum256(f.Bytes)
	if bundlePath := at.path + run.BundleSuffix; at.hasBundle {
		unreadable := l.faults[bundlePath]
		if !l.unopenable[bundlePath] {
			f.Bundle, unreadable = readFile(l.site, bundlePath, trust.MaxBundleBytes)
		}
		f.addBundleFaults(unreadable)
	}
	signer, unknown := g.trust.signer(at.folder)
	f.add(unknown...)
	f.judge(signer, g.trust.root)
	return f
}

func (f *File) addBundleFaults(faults []problem.Problem) {
	for _, p := range faults {
		p.Message = "its bundle " + f.Path + run.BundleSuffix + ": " + p.Message
		f.add(p)
	}
}

// judge sets the verdict on a file that has been read. Signer may be nil.
func (f *File) judge(signer *trust.Signer, root func() *trust.Root) {
	if f.Verdict == Missing {
		f.add(problem.Errorf("signature.missing", "", "the file is not signed: there is no bundle (%s) beside it", run.BundleSuffix).
			Hintf("sign it with 'speedsheet sign --key KEY FILE'"))
	}
	if f.Bundle == nil {
		return
	}
	bundle, problems := trust.ParseBundle(f.Bundle)
	if f.add(problems...); bundle == nil {
		return
	}
	if f.Unchanged = bundle.Covers(f.Digest); signer == nil {
		if !f.Unchanged {
			f.add(bundle.ExplainChange(f.Bytes))
		}
		return
	}
	var pinned *trust.Root
	if bundle.Keyless() {
		pinned = root()
	}
	if f.Signature, problems = bundle.Verify(f.Bytes, f.Digest, signer, pinned); f.Signature != nil {
		f.Verdict, f.SignedBy = Valid, signer
	}
	f.add(problems...)
}

// checkSigner compares the signer that a file names with the one that it was
// judged by, which keeps one signer from passing off another's file.
func (f *File) checkSigner(stated string) {
	if stated != "" && stated != f.Folder {
		f.add(problem.Errorf("signer.mismatch", "signer", "the file says %q, but lies in the folder of %q", stated, f.Folder).
			Hintf("move it to its signer's folder, or correct signer and sign it again"))
	}
}

// ReadSigner reads one signer of a site as the gate would. The signer is nil,
// with no error, if the site has no such signer.
func ReadSigner(site fs.FS, id string) (signer *trust.Signer, file []byte, err error) {
	l := newListing(site)
	l.listTrust()
	path := trust.SignerPath(id)
	store := newTrustStore(l)
	if read, listed := store.signers[id]; listed {
		signer = read()
	}
	for _, at := range []string{"trust", trust.SignersDir, path} {
		if err := problem.AsError(at, append(l.faults[at], store.faults[at]...)); err != nil {
			return nil, nil, err
		}
	}
	return signer, store.files[path], nil
}
