package audit_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/importer"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

const (
	runPath    = "runs/lab/a.toml"
	bundlePath = runPath + run.BundleSuffix
)

var sample = audittest.Sample

// findings words a report as "path severity rule" lines.
func findings(report *audit.Report) (lines []string) {
	for _, file := range report.Findings() {
		for _, p := range file.Problems {
			lines = append(lines, fmt.Sprint(file.File, " ", p.Severity, " ", p.Rule))
		}
	}
	return lines
}

func want(t *testing.T, report *audit.Report, lines ...string) {
	t.Helper()
	if got := findings(report); !slices.Equal(got, lines) {
		t.Errorf("got  %q\nwant %q", got, lines)
	}
	refused := slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, " error ") })
	if report.OK() == refused || refused && report.Accepted() != nil {
		t.Errorf("OK is %t, and the set %v", report.OK(), report.Accepted())
	}
	for _, file := range report.Findings() {
		for _, p := range file.Problems {
			if p.Hint == "" || p.Field != "" && p.Line == 0 {
				t.Errorf("%s: no remedy or no line in %+v", file.File, p)
			}
		}
	}
}

func whole(s *audittest.Site) *audit.Report { return s.Check(audit.Options{}) }

func TestSignatureVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*audittest.Site)
		verdict audit.Verdict
		want    []string
	}{
		"good":     {func(*audittest.Site) {}, audit.Valid, nil},
		"unsigned": {func(s *audittest.Site) { delete(s.Files, bundlePath) }, audit.Missing, []string{runPath + " error signature.missing"}},
		"edited":   {func(s *audittest.Site) { s.Put(runPath, run.Encode(sample("lab", 136))) }, audit.Invalid, []string{runPath + " error signature.changed"}},
		"signed but not TOML": {func(s *audittest.Site) { s.AddBytes("lab", "a", []byte("= [")) },
			audit.Valid, []string{runPath + " error toml.syntax"}},
		"signed by another signer": {func(s *audittest.Site) {
			bundle, _ := s.Key("other").Sign(s.Files[runPath].Data)
			s.Put(bundlePath, bundle)
		}, audit.Invalid, []string{runPath + " error signature.foreign"}},
		"naming another signer": {func(s *audittest.Site) { s.AddBytes("lab", "a", run.Encode(sample("other", 135))) },
			audit.Valid, []string{runPath + " error signer.mismatch"}},
		"unknown signer": {func(s *audittest.Site) { delete(s.Files, trust.SignerPath("lab")) }, audit.Invalid, []string{runPath + " error signer.unknown"}},
		"broken signer": {func(s *audittest.Site) { s.Put(trust.SignerPath("lab"), []byte("title = 'x'")) },
			audit.Invalid, []string{"trust/signers/lab.toml error key.unknown", runPath + " error signer.unusable"}},
		"broken root": {func(s *audittest.Site) { s.Put(trust.RootPath, []byte("{")) }, audit.Valid, []string{trust.RootPath + " error trust.root"}},
		"large bundle": {func(s *audittest.Site) { s.Put(bundlePath, make([]byte, trust.MaxBundleBytes+1)) },
			audit.Invalid, []string{runPath + " error limit.size"}},
		"large run": {func(s *audittest.Site) { s.Put(runPath, make([]byte, tomlfile.MaxBytes+1)) }, audit.Invalid, []string{runPath + " error limit.size"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := audittest.New(t)
			s.Add("a", sample("lab", 135))
			c.change(s)
			report := whole(s)
			if want(t, report, c.want...); report.Entries[0].Verdict != c.verdict {
				t.Errorf("the signature is %s, want %s", report.Entries[0].Verdict, c.verdict)
			}
		})
	}
}

func TestEveryProblemOfEveryFileInOnePass(t *testing.T) {
	s := audittest.New(t)
	incomplete := sample("other", 135)
	incomplete.Model.Quantization = "TODO"
	s.Add("good", sample("lab", 120))
	s.Put(runPath, run.Encode(incomplete))
	s.Put("runs/lab/b.toml", nil)
	s.Put("runs/lab/gone.toml"+run.BundleSuffix, []byte("{}"))
	got := findings(whole(s))
	for _, line := range []string{
		runPath + " error signature.missing", runPath + " error signer.mismatch", runPath + " error disclosure.missing",
		"runs/lab/b.toml error disclosure.missing", "runs/lab/gone.toml.sigstore.json error bundle.orphan",
	} {
		if !slices.Contains(got, line) {
			t.Errorf("%q is not among %q", line, got)
		}
	}
}

func TestUnknownNamesOnlyWarn(t *testing.T) {
	s := audittest.New(t)
	odd, hosted := sample("lab", 135), sample("lab", 90)
	odd.Hardware.Device = "RTX 3099"
	hosted.Hardware.Device, hosted.Hardware.Hosted = "Example Cloud", new(true)
	s.Add("a", odd)
	s.Add("b", hosted)
	report := whole(s)
	if want(t, report, runPath+" warning catalog.unknown"); !strings.Contains(report.Entries[0].Problems[0].Hint, "rtx-3090") {
		t.Errorf("no near name in %+v", report.Entries[0].Problems)
	}
}

func TestImplausibleRunIsFlaggedAndPublished(t *testing.T) {
	s := audittest.New(t)
	s.Add("a", sample("lab", 2000))
	if want(t, whole(s), runPath+" warning plausibility.bandwidth"); !s.Accepted().Current()[0].IsFlagged(0) {
		t.Error("the result is not flagged")
	}
}

func TestDuplicates(t *testing.T) {
	twoResults := func(signer string) *run.Run {
		r := sample(signer, 135)
		r.Results = append(r.Results, run.Result{OutputTokens: 256, Concurrency: 1, Statistic: run.Median, DecodeTPS: 130})
		return r
	}
	refused := []string{runPath + " error duplicate.figures", "runs/other/b.toml error duplicate.figures"}
	for name, c := range map[string]struct {
		change func(*run.Run)
		want   []string
	}{
		"another signer":    {func(*run.Run) {}, refused},
		"date and notes":    {func(r *run.Run) { r.Date, r.Notes, r.Results[0].Samples = "2026-03-03", "mine", 9 }, refused},
		"results reordered": {func(r *run.Run) { slices.Reverse(r.Results) }, refused},
		"catalog ids":       {func(r *run.Run) { r.Model.Name, r.Hardware.Device = "llama-3.1-8b", "rtx-3090" }, refused},
		"as tools print it": {func(r *run.Run) {
			r.Model = run.Model{Name: "meta-llama/Meta-Llama-3.1-8B-Instruct", Quantization: "q4_k_m"}
			r.Hardware.Device, r.Runtime.Name = "NVIDIA GeForce RTX3090", "llama-server"
		}, refused},
		"only the catalog knows": {func(r *run.Run) { r.Model.Name = "llama3.1:8b-instruct-q4_K_M" },
			[]string{runPath + " warning duplicate.alias", "runs/other/b.toml warning duplicate.alias"}},
		"another figure":  {func(r *run.Run) { r.Results[1].DecodeTPS = 130.1 }, nil},
		"another device":  {func(r *run.Run) { r.Hardware.Device = "RTX 4090" }, nil},
		"another setting": {func(r *run.Run) { r.Runtime.UBatch = 256 }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := audittest.New(t)
			s.Add("a", twoResults("lab"))
			copied := twoResults("other")
			c.change(copied)
			s.Add("b", copied)
			report := whole(s)
			want(t, report, c.want...)
			if flagged := report.Entries[1].IsFlagged(0); flagged != (c.want != nil) || report.Entries[0].IsFlagged(0) {
				t.Errorf("the second is left out of rankings: %t; exactly one of a pair must count", flagged)
			}
			if without, _ := audit.Check(s.Files, &catalog.Catalog{}, audit.Options{}); without.OK() != report.OK() {
				t.Error("the verdict depends on the catalog")
			}
		})
	}
}

func TestCopiedFile(t *testing.T) {
	s := audittest.New(t)
	s.Add("a", sample("lab", 135))
	s.Files["runs/lab/b.toml"] = s.Files[runPath]
	want(t, whole(s), "runs/lab/b.toml error signature.missing", "runs/lab/b.toml error duplicate.file")
	s.Files["runs/lab/b.toml"+run.BundleSuffix] = s.Files[bundlePath]
	want(t, whole(s), runPath+" error duplicate.file", "runs/lab/b.toml error duplicate.file")
}

const (
	evidencePath = "runs/lab/evidence/out.txt"
	toolOutput   = `| model | size | params | backend | ngl | test | t/s |
| --- | ---: | ---: | --- | --: | ---: | ---: |
| llama 8B Q4_K - Medium | 4.58 GiB | 8.03 B | CUDA | 99 | tg128 | 135.25 ± 0.10 |
`
)

func measured(t *testing.T, s *audittest.Site) *run.Run {
	imported, err := importer.Read([]byte(toolOutput))
	if err != nil {
		t.Fatal(err)
	}
	r := &imported.Drafts[0].Run
	r.Format, r.Signer, r.Date, r.Model.Name, r.Model.Quantization, r.Hardware.Device = run.Format, "lab", "2026-01-15", "Llama 3.1 8B", "Q4_K_M", "RTX 3090"
	r.Evidence.File, r.Evidence.SHA256 = "evidence/out.txt", fmt.Sprintf("%x", sha256.Sum256([]byte(toolOutput)))
	s.Put(evidencePath, []byte(toolOutput))
	return r
}

func TestEvidence(t *testing.T) {
	at := func(file string) func(*audittest.Site, *run.Run) {
		return func(_ *audittest.Site, r *run.Run) { r.Evidence.File = file }
	}
	holding := func(text string) func(*audittest.Site, *run.Run) {
		return func(s *audittest.Site, _ *run.Run) { s.Put(evidencePath, []byte(text)) }
	}
	for name, c := range map[string]struct {
		change     func(*audittest.Site, *run.Run)
		rule, says string
	}{
		"figure edited and signed again": {func(_ *audittest.Site, r *run.Run) { r.Results[0].DecodeTPS = 145.25 }, "evidence.mismatch", "135.25"},
		"evidence edited":                {holding(strings.Replace(toolOutput, "135", "145", 1)), "evidence.digest", "not the file"},
		"line ends converted":            {holding(strings.ReplaceAll(toolOutput, "\n", "\r\n")), "evidence.digest", "CRLF"},
		"too large":                      {holding(strings.Repeat(" ", importer.MaxEvidenceBytes+1)), "limit.size", "16 MiB"},
		"absent":                         {at("evidence/Out.txt"), "evidence.missing", ""},
		"above":                          {at("evidence/../../other/evidence/out.txt"), "evidence.path", ""},
		"above, as on Windows":           {at(`evidence\..\..\out.txt`), "evidence.path", ""},
		"absolute":                       {at("/evidence/out.txt"), "evidence.path", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := audittest.New(t)
			r := measured(t, s)
			c.change(s, r)
			s.Add("a", r)
			report := whole(s)
			if want(t, report, runPath+" error "+c.rule); !strings.Contains(report.Findings()[0].Error(), c.says) || report.Entries[0].Recomputed {
				t.Errorf("want %q, and nothing recomputed: %v", c.says, report.Findings())
			}
		})
	}
}

func TestEvidenceIsCheckedAgainWhenPublished(t *testing.T) {
	s := audittest.New(t)
	s.Add("a", measured(t, s))
	set := s.Accepted()
	e := set.Entries()[0]
	if data, err := set.Evidence(e); !e.Recomputed || err != nil || !bytes.Equal(data, []byte(toolOutput)) {
		t.Errorf("recomputed %t, %q, %v", e.Recomputed, data, err)
	}
	s.Put(evidencePath, []byte("swapped"))
	if _, err := set.Evidence(e); err == nil {
		t.Error("evidence that changed after the check was handed out")
	}
}
