package audit_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"speedsheet/internal/testkit/audittest"
)

func TestNoFileIsPassedOverInSilence(t *testing.T) {
	for path, finding := range map[string]string{
		"runs/README.md": "", "trust/signers/README.md": "", "runs/lab/.DS_Store": "", "runs/lab/._a.toml": "",
		"runs/lab/.speedsheet-123.tmp": "", "runs/lab/a.toml~": "", "runs/lab/.a.toml.swp": "", "runs/lab/evidence/.gitkeep": "",

		"runs/a.toml":                  "error file.misplaced",
		"runs/lab/2026/b.toml":         "error file.misplaced",
		"runs/lab/b.TOML":              "error file.misplaced",
		"runs/lab/b.toml.txt":          "error file.misplaced",
		"runs/lab/a.toml.sigstore":     "error file.misplaced",
		"runs/lab/evidence/b.toml":     "error file.misplaced",
		"trust/lab.toml":               "error file.misplaced",
		"runs/lab/a.sigstore.json":     "error bundle.orphan",
		"runs/lab/lab.key":             "error file.key",
		"runs/lab/bench.json":          "warning file.stray",
		"trust/signers/lab.pub":        "warning file.stray",
		"runs/lab/evidence/unused.txt": "warning evidence.unused",
	} {
		t.Run(path, func(t *testing.T) {
			s := audittest.New(t)
			s.Add("a", sample("lab", 135))
			if s.Put(path, []byte("x")); finding == "" {
				want(t, whole(s))
			} else {
				want(t, whole(s), path+" "+finding)
			}
		})
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct{ first, second, rule string }{
		{"Run-1", "run-1", "file.collision"},
		{"RUN", "Run", "file.collision"},
		{"cafe\u0301", "caf\u00e9", "file.collision"},
		{"a:b", "aux", "file.name"},
		{"a\x1b[2J", "it's", "file.name"},
		{"My Run (2)", "測定", ""},
	} {
		s := audittest.New(t)
		s.Add(c.first, sample("lab", 135))
		s.Add(c.second, sample("lab", 130))
		if c.rule == "" {
			want(t, whole(s))
			continue
		}
		for _, e := range whole(s).Entries {
			if e.Found(c.rule) == nil {
				t.Errorf("%q: got %v, want %s", e.Path, e.Problems, c.rule)
			}
		}
	}
}

func TestLinksAndSpecialFiles(t *testing.T) {
	for mode, rule := range map[fs.FileMode]string{fs.ModeSymlink: "file.symlink", fs.ModeNamedPipe: "file.special"} {
		for _, path := range []string{
			runPath, bundlePath, evidencePath, "runs/lab/evidence", "runs/lab", "runs", "trust", "trust/signers", "trust/signers/lab.toml", "trust/sigstore-root.json",
		} {
			s := audittest.New(t)
			s.Add("a", measured(t, s))
			// The link leads to what was there, so only refusing it can fail the site.
			for name, file := range s.Files {
				if name == path || strings.HasPrefix(name, path+"/") {
					delete(s.Files, name)
					s.Files["elsewhere/"+name] = file
				}
			}
			s.Files[path] = &fstest.MapFile{Mode: mode, Data: []byte(strings.Repeat("../", strings.Count(path, "/")) + "elsewhere/" + path)}
			if got := strings.Join(findings(whole(s)), "\n"); !strings.Contains(got, "error "+rule) {
				t.Errorf("%s as %v: got %q", path, mode, got)
			}
		}
	}
}

func TestFolderDepthIsLimited(t *testing.T) {
	s := audittest.New(t)
	s.Put("runs/lab/evidence/"+strings.Repeat("d/", 20)+"out.txt", nil)
	want(t, whole(s), "runs/lab/evidence/d/d/d/d/d/d error limit.nesting")
}
