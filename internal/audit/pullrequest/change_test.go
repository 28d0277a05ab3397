package pullrequest

import (
	"bytes"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/trust"
)

var sample = audittest.Sample

// merged commits the site as it stands, and returns that as a base.
func merged(t *testing.T, s *audittest.Site, objectFormat string) *Base {
	git, dir := testkit.Program(t, "git"), s.Dir()
	for _, args := range []string{
		"init --object-format=" + objectFormat, "add runs trust",
		"-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit --message base",
	} {
		if out, err := exec.Command(git, append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	base, err := ReadBase(dir, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	return base
}

func TestWhatNeedsAMaintainer(t *testing.T) {
	s := audittest.New(t)
	standing, withdrawn := s.Add("a", sample("lab", 135)), s.Add("b", sample("lab", 134))
	s.Withdraw("lab", withdrawn, "", "A mistake.")
	stolen := s.Add("c", sample("robbed", 133))
	s.Revoke("robbed", "Stolen.")
	bases := []*Base{merged(t, s, "sha1"), merged(t, s, "sha256")}

	lab, note := trust.SignerPath("lab"), "runs/lab/corrections/"+withdrawn+".toml"
	edit := func(path, old, new string) func() {
		return func() { s.Put(path, bytes.Replace(s.Files[path].Data, []byte(old), []byte(new), 1)) }
	}
	remove := func(path string) func() {
		return func() { delete(s.Files, path); delete(s.Files, path+run.BundleSuffix) }
	}
	alias := sample("lab", 135)
	alias.Model.Name = "llama3.1:8b-q4_K_M"
	for name, c := range map[string]struct {
		change func()
		want   []string
	}{
		"nothing":             {func() {}, nil},
		"a new run":           {func() { s.Add("new", sample("lab", 120)) }, nil},
		"a signer's comment":  {edit(lab, "\n", " # ours\r\n"), nil},
		"a signer's name":     {edit(lab, `"lab"`, `"The Lab"`), []string{"warning pr.renamed"}},
		"a withdrawal":        {func() { s.Withdraw("lab", standing, "", "Another.") }, []string{"warning pr.correction"}},
		"a new maintainer":    {func() { s.Key("maintainers") }, []string{"warning pr.newcomer", "error pr.signer"}},
		"a promotion":         {edit(lab, "\n", "\nmaintainer = true\n"), []string{"error pr.signer"}},
		"an identity":         {edit(lab, "\n", "\n[[identity]]\nissuer = 'a'\nsubject = 'b'\n"), []string{"error pr.signer"}},
		"a revocation":        {func() { s.Revoke("lab", "Not mine to revoke.") }, []string{"error pr.signer"}},
		"undoing one":         {edit(trust.SignerPath("robbed"), "revoked", "#"), []string{"error pr.signer"}},
		"keeping a run":       {edit(trust.SignerPath("robbed"), "revoked", "kept = ['"+s.SHA256(stolen)+"']\nrevoked"), []string{"error pr.signer"}},
		"a revoked key's run": {func() { s.Add("new", sample("robbed", 120)) }, []string{"error pr.revoked"}},
		"a copy by alias":     {func() { s.Add("new", alias) }, []string{"error pr.duplicate"}},
		"another bundle":      {edit("runs/lab/a.toml"+run.BundleSuffix, ",", ", "), []string{"error pr.edited"}},
		"a deleted note":      {remove(note), []string{"error pr.deleted"}},
		"a deleted signer":    {func() { remove("runs/robbed/c.toml")(); remove(trust.SignerPath("robbed"))() }, []string{"error pr.deleted", "error pr.deleted"}},
		"a deleted root":      {remove(trust.RootPath), []string{"error pr.deleted"}},
	} {
		original := maps.Clone(s.Files)
		c.change()
		report := s.Check(audit.Options{})
		s.Files = original
		for _, base := range bases {
			change, err := Compare(base, report, false)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, file := range change.Findings {
				got = append(got, fmt.Sprint(file.Problems[0].Severity, " ", file.Problems[0].Rule))
			}
			if !report.OK() || !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q; the gate's findings: %v", name, got, c.want, report.Findings())
			}
		}
	}
}

func TestSummaryPoolsOnlyLikePeers(t *testing.T) {
	s := audittest.New(t)
	for i, decode := range []float64{120, 130, 138} {
		s.Add(fmt.Sprint("peer-", i), sample("lab", decode))
	}
	deep := sample("lab", 100)
	deep.Results[0].ContextDepth, deep.Results[0].PrefillTPS = 8192, 0
	deepID := s.Add("deep", deep)
	base := merged(t, s, "sha1")

	s.Add("new", sample("new", 125))
	deep.Signer, deep.Results[0].ContextDepth = "new", 16384
	s.Add("deeper", deep)
	report := s.Check(audit.Options{})
	change, err := Compare(base, report, false)
	if err != nil {
		t.Fatal(err)
	}
	summary := change.Summary(report, nil, s.Catalog())
	for _, want := range []string{"| **125** mean<br>peers: 130 (median of 3, 120 to 138)<br>", "| **100** mean<br>peers: none; nearest: 100 in run " + deepID} {
		if !strings.Contains(summary, want) {
			t.Errorf("no %q in\n%s", want, summary)
		}
	}
}

func TestSummaryStartsWithWhatTheChangeDoes(t *testing.T) {
	s := audittest.New(t)
	lone := s.Add("lone", sample("early", 150))
	base := merged(t, s, "sha1")

	s.Establish("lab")
	s.Add("a", sample("lab", 60))
	s.ShareKey("one", "two")
	s.Add("b", sample("one", 61))
	s.Add("c", sample("two", 62))
	report := s.Check(audit.Options{})
	change, err := Compare(base, report, false)
	if err != nil {
		t.Fatal(err)
	}
	rest := change.Summary(report, change.Findings, s.Catalog())
	for _, want := range []string{
		"## This change is refused", "### What it does to the site", "**Figures that move: 1.**", "Decode 150 tok/s → **60.8** (-59.5%)",
		"Run " + lone + " of early", "unmarked → **1 result unconfirmed**; decode\\_tps is 150, against the established 60.0",
		"**Keys that are shared: 1.**", "one and two list key ", "every estimate is fitted again", "### Must be mended", "lab calls itself established",
	} {
		_, after, found := strings.Cut(rest, want)
		if !found {
			t.Fatalf("no %q in\n%s", want, rest)
		}
		rest = after
	}
}
