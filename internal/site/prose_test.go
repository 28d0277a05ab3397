package site

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/site/prose"
	"speedsheet/internal/site/sheet"
	"speedsheet/internal/testkit/audittest"
)

// withShippedRuns is the shipped site in memory, for a test to change.
func withShippedRuns(t *testing.T) *audittest.Site {
	t.Helper()
	s := audittest.New(t)
	for _, folder := range []string{"runs", "trust"} {
		err := fs.WalkDir(speedsheet.Builtin, folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := speedsheet.Builtin.ReadFile(name)
			s.Put(name, data)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func libraryOf(t *testing.T, s *audittest.Site) (*prose.Library, error) {
	t.Helper()
	b := &builder{Input: Input{Files: s.Files, Catalog: s.Catalog(), Set: s.Accepted()}}
	var err error
	if b.theme, err = loadTheme(s.Files); err != nil {
		t.Fatal(err)
	}
	b.sheet = sheet.New(b.pooled(), b.Catalog)
	return b.library()
}

func bodyOf(t *testing.T, library *prose.Library, address string) string {
	t.Helper()
	at := slices.IndexFunc(library.Pages, func(p *prose.Page) bool { return p.Path == address })
	if at < 0 {
		t.Fatalf("there is no page %s", address)
	}
	return string(library.Pages[at].Body)
}

func TestShippedProseHasAllItsRuns(t *testing.T) {
	library, err := libraryOf(t, withShippedRuns(t))
	if err != nil {
		t.Fatal(err)
	}
	guides := 0
	for _, p := range library.Pages {
		for _, line := range p.LeftOut {
			t.Errorf("%s:%d: the shipped runs can't fill this block", p.File, line)
		}
		if path.Dir(p.Path) == "guides" && path.Base(p.Path) != "index.html" {
			if guides++; !p.HasChart {
				t.Errorf("%s has no chart", p.File)
			}
		}
	}
	if guides < 6 {
		t.Errorf("there are %d guides, want at least six", guides)
	}
	for _, want := range []string{">108 tok/s<", ">42.6 tok/s<", ">28.5 tok/s<", ">432 tok/s<", ">447 ms<"} {
		if !strings.Contains(bodyOf(t, library, "guides/one-user-and-many.html"), want) {
			t.Errorf("the sweep lacks %s", want)
		}
	}
	for _, term := range library.Terms {
		if !strings.HasSuffix(term.Definition, ".") {
			t.Errorf("%s does not open with a definition: %q", term.Title, term.Definition)
		}
	}
}

func TestShippedProseBuildsWithOtherRuns(t *testing.T) {
	const sweep = "guides/one-user-and-many.html"
	report, err := shippedReport()
	if err != nil {
		t.Fatal(err)
	}
	ofSource := slices.DeleteFunc(slices.Clone(report.Entries), func(e *audit.Entry) bool { return e.Evidence.Source != "jvr0x-spark" })
	quoted := ofSource[slices.IndexFunc(ofSource, func(e *audit.Entry) bool { return e.Config.Speculative == "MTP-2" })]
	for name, site := range map[string]func() *audittest.Site{
		"no runs": func() *audittest.Site { return audittest.New(t) },
		"a team's own": func() *audittest.Site {
			s := audittest.New(t)
			s.Add("a", audittest.Sample("lab", 135))
			return s
		},
		"one removed": func() *audittest.Site {
			s := audittest.New(t)
			for _, e := range ofSource {
				if e != quoted {
					s.AddBytes("maintainers", e.ID, e.Bytes)
				}
			}
			return s
		},
		"one withdrawn": func() *audittest.Site {
			s := audittest.New(t)
			s.Withdraw("maintainers", s.AddBytes("maintainers", "sweep", quoted.Bytes), "", "misread")
			return s
		},
	} {
		library, err := libraryOf(t, site())
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if body := bodyOf(t, library, sweep); strings.Contains(body, "quoted") || !strings.Contains(body, "This site has no run") {
			t.Errorf("%s: the guide does not fall back:\n%s", name, body)
		}
	}
}

func TestProseQuotesRunsByID(t *testing.T) {
	s := audittest.New(t)
	id := s.Add("a", audittest.Sample("lab", 135))
	s.Withdraw("lab", id, "", "misread")
	s.Put("content/guides/ours.md", []byte("# Ours\n\nIt gave {{decode run="+id+"}}.\n"))
	library, err := libraryOf(t, s)
	if err != nil {
		t.Fatal(err)
	}
	if body := bodyOf(t, library, "guides/ours.html"); !strings.Contains(body, "135 tok/s</a> (withdrawn)") {
		t.Errorf("a withdrawn run is quoted as %s", body)
	}
	s.Put("content/guides/ours.md", []byte("# Ours\n\nIt gave {{decode run=0123456789ab}}.\n"))
	if _, err := libraryOf(t, s); err == nil || !strings.Contains(err.Error(), "content/guides/ours.md:3: error") {
		t.Errorf("a missing run gives %v", err)
	}
}

func TestProseCannotTakeAGeneratedAddress(t *testing.T) {
	for _, file := range []string{"content/index.md", "content/plan.md", "content/models/qwen3-8b.md"} {
		s := audittest.New(t)
		s.Put(file, []byte("# Ours\n"))
		if _, err := libraryOf(t, s); err == nil || !strings.Contains(err.Error(), file+": error: its address") {
			t.Errorf("%s gives %v", file, err)
		}
	}
}
