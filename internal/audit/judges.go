package audit

import (
	"maps"
	"path"
	"slices"
	"sync"

	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

// judges finds the signers that downloads name, in an Authority.
type judges struct {
	by   Authority
	root func() *trust.Root

	mu      sync.Mutex
	signers map[string]*trust.Signer
	faults  map[string][]problem.Problem // by file name
}

func newJudges(by Authority) *judges {
	j := &judges{by: by, signers: map[string]*trust.Signer{}, faults: map[string][]problem.Problem{}}
	j.root = sync.OnceValue(func() *trust.Root {
		if by.Root == nil {
			return nil
		}
		root, problems := trust.ParseRoot(by.Root)
		j.mu.Lock()
		defer j.mu.Unlock()
		j.faults[path.Base(trust.RootPath)] = problems
		return root
	})
	return j
}

func (j *judges) signer(id string) (*trust.Signer, []problem.Problem) {
	if j.by.Key != nil {
		return trust.KeyHolder(id, j.by.Key), nil
	}
	file := Download{Files: j.by.Folder, Path: id + ".toml"}
	if j.by.Folder == nil || trust.CheckSignerID(id) != nil || !file.has(file.Path) {
		return nil, []problem.Problem{problem.Errorf("signer.unknown", "", "the trust folder has no signer %.80q", id).
			Hintf("give --trust the trust folder of the site that the run is from, or --public-key the signer's key")}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	signer, read := j.signers[id]
	if !read {
		data, problems := file.read(file.Path, tomlfile.MaxBytes)
		if problems == nil {
			signer, problems = trust.ParseSigner(id, data)
		}
		j.signers[id], j.faults[file.Path] = signer, problems
	}
	if signer == nil {
		return nil, []problem.Problem{unusable(file.Path)}
	}
	return signer, nil
}

func (j *judges) findings() (findings []problem.FileError) {
	for _, name := range slices.Sorted(maps.Keys(j.faults)) {
		if len(j.faults[name]) > 0 {
			findings = append(findings, problem.FileError{File: name, Problems: j.faults[name]})
		}
	}
	return findings
}
