// Package audittest makes signed sites for tests, with keys made at run time.
// Only tests import it.
package audittest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
	"speedsheet/internal/run/correction"
	"speedsheet/internal/trust"
)

// Site is a site folder in memory. Tests may change Files as they like.
type Site struct {
	Files fstest.MapFS

	t    testing.TB
	keys map[string]*trust.PrivateKey
}

// GridPath holds a grid of one cell. A test that deletes it gets the built-in grid.
const GridPath = "content/grid.toml"

// New returns a site with the built-in content, catalog and trusted root, and
// no runs or signers.
func New(t testing.TB) *Site {
	t.Helper()
	s := &Site{Files: fstest.MapFS{}, t: t, keys: map[string]*trust.PrivateKey{}}
	s.copyBuiltin("content", trust.RootPath)
	// Every catalog entry's page answers for the whole grid, which would be most of a small site's build.
	s.Put(GridPath, []byte("models = ['llama-3.1-8b']\nram_gb = 64\n[[group]]\nname = 'Cards'\nmachines = ['rtx-3090']\n"))
	return s
}

// Shipped returns the maintainers' part of the shipped site, so that no contributor's run can fail a test.
func Shipped(t testing.TB) *Site {
	t.Helper()
	s := New(t)
	s.copyBuiltin("runs/maintainers", trust.SignerPath("maintainers"))
	return s
}

func (s *Site) copyBuiltin(tops ...string) {
	s.t.Helper()
	for _, top := range tops {
		s.must(fs.WalkDir(speedsheet.Builtin, top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(speedsheet.Builtin, path)
			s.Put(path, data)
			return err
		}))
	}
}

// Sample returns a valid reported run of a catalog model and device, with one
// result. Runs that differ in decode are not duplicates.
func Sample(signer string, decode float64) *run.Run {
	return &run.Run{
		Format: run.Format, Signer: signer, Date: "2026-01-15",
		Model:    run.Model{Name: "Llama 3.1 8B", Quantization: "Q4_K_M"},
		Hardware: run.Hardware{Device: "RTX 3090", Count: 1},
		Runtime:  run.Runtime{Name: "llama.cpp", Version: "b9222", Backend: "CUDA"},
		Evidence: run.Evidence{Kind: run.Reported},
		Results:  []run.Result{{PromptTokens: 512, OutputTokens: 128, Concurrency: 1, Statistic: run.Mean, Samples: 5, PrefillTPS: 4000, DecodeTPS: decode}},
	}
}

// Put writes a file.
func (s *Site) Put(path string, data []byte) {
	s.Files[path] = &fstest.MapFile{Data: data, Mode: 0o644}
}

// Key returns a signer's key, and adds the signer on first use. The signer
// called maintainers is a maintainer.
func (s *Site) Key(signer string) *trust.PrivateKey {
	s.t.Helper()
	if s.keys[signer] == nil {
		key, err := trust.GenerateKey()
		s.must(err)
		s.keys[signer] = key
		s.Put(trust.SignerPath(signer), trust.AppendKey(trust.NewSignerFile(signer, signer == "maintainers"), key.Public))
	}
	return s.keys[signer]
}

// ShareKey adds the signer other, who signs with the key of signer.
func (s *Site) ShareKey(signer, other string) {
	s.keys[other] = s.Key(signer)
	s.Put(trust.SignerPath(other), trust.AppendKey(trust.NewSignerFile(other, false), s.keys[other].Public))
}

// Establish marks a signer as established. Call it once for each.
func (s *Site) Establish(signer string) {
	s.Key(signer)
	s.Put(trust.SignerPath(signer), append([]byte("established = true\n"), s.Files[trust.SignerPath(signer)].Data...))
}

// Add signs a run as runs/<its signer>/<name>.toml and returns its id.
func (s *Site) Add(name string, r *run.Run) string {
	s.t.Helper()
	return s.AddBytes(r.Signer, name, run.Encode(r))
}

// AddBytes signs any bytes as runs/<signer>/<name>.toml and returns their id.
func (s *Site) AddBytes(signer, name string, data []byte) string {
	s.t.Helper()
	bundle, err := s.Key(signer).Sign(data)
	s.must(err)
	path := "runs/" + signer + "/" + name + ".toml"
	s.Put(path, data)
	s.Put(path+run.BundleSuffix, bundle)
	return run.ID(data)
}

// Withdraw signs a note on the run with that id. Successor is an id, or empty.
func (s *Site) Withdraw(signer, id, successor, reason string) {
	s.t.Helper()
	note := &correction.Note{Format: correction.Format, Signer: signer, Date: "2026-02-01", Withdraws: s.SHA256(id), Reason: reason}
	if successor != "" {
		note.SupersededBy = s.SHA256(successor)
	}
	s.AddBytes(signer, correction.Dir+"/"+id, correction.Encode(note))
}

// Revoke revokes a signer's key, keeping the runs with the given ids.
func (s *Site) Revoke(signer, reason string, kept ...string) {
	s.t.Helper()
	text := fmt.Sprintf("%srevoked = %q\n", s.Files[trust.SignerPath(signer)].Data, reason)
	if len(kept) > 0 {
		digests := make([]string, len(kept))
		for i, id := range kept {
			digests[i] = s.SHA256(id)
		}
		text += `kept = ["` + strings.Join(digests, `", "`) + "\"]\n"
	}
	s.Put(trust.SignerPath(signer), []byte(text))
}

// SHA256 returns the whole digest of the file with that id.
func (s *Site) SHA256(id string) string {
	s.t.Helper()
	for _, file := range s.Files {
		if digest := fmt.Sprintf("%x", sha256.Sum256(file.Data)); strings.HasPrefix(digest, id) {
			return digest
		}
	}
	s.t.Fatalf("no file has the id %s", id)
	return ""
}

// Dir writes the site to a new temporary folder and returns its path.
func (s *Site) Dir() string {
	s.t.Helper()
	dir := s.t.TempDir()
	made := map[string]bool{}
	for path, file := range s.Files {
		path = filepath.Join(dir, filepath.FromSlash(path))
		if parent := filepath.Dir(path); !made[parent] {
			made[parent] = true
			s.must(os.MkdirAll(parent, 0o755))
		}
		s.must(os.WriteFile(path, file.Data, 0o644))
	}
	return dir
}

// Catalog loads the site's catalog.
func (s *Site) Catalog() *catalog.Catalog {
	s.t.Helper()
	cat, err := catalog.Load(s.Files)
	s.must(err)
	return cat
}

// Check puts the site through the gate.
func (s *Site) Check(options audit.Options) *audit.Report {
	s.t.Helper()
	report, err := audit.Check(s.Files, s.Catalog(), options)
	s.must(err)
	return report
}

// Accepted returns the site's runs, and fails the test if any is refused.
func (s *Site) Accepted() *audit.Set {
	s.t.Helper()
	report := s.Check(audit.Options{})
	if !report.OK() {
		for _, file := range report.Findings() {
			s.t.Error(file.Error())
		}
		s.t.FailNow()
	}
	return report.Accepted()
}

func (s *Site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
