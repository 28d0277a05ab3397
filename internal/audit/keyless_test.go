package audit_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/site"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/trust"
)

const beaconSigner = `[[identity]]
issuer = "https://token.actions.githubusercontent.com"
subject = "https://github.com/sigstore-conformance/extremely-dangerous-public-oidc-beacon/.github/workflows/extremely-dangerous-oidc-beacon.yml@refs/heads/main"
`

// keylessSite holds a file that Sigstore's public services really signed. It is
// no run, but the signature is judged before the file is parsed.
func keylessSite(t *testing.T) *audittest.Site {
	s, cases := audittest.New(t), filepath.Join(testkit.Samples(t, "sigstore-conformance"), "bundle-verify")
	for path, source := range map[string]string{runPath: "a.txt", bundlePath: "happy-path-v0.3/bundle.sigstore.json"} {
		data, err := os.ReadFile(filepath.Join(cases, source))
		if err != nil {
			t.Fatal(err)
		}
		s.Put(path, data)
	}
	s.Put(trust.SignerPath("lab"), []byte(beaconSigner))
	return s
}

func TestKeylessSignatureNeedsThePinnedRoot(t *testing.T) {
	s := keylessSite(t)
	e := whole(s).Entries[0]
	if known := e.Answers()[1]; e.Verdict != audit.Valid || known.Value != audit.Yes || !strings.Contains(known.Detail, "which the log proves") {
		t.Errorf("%s, %+v, %v", e.Verdict, known, e.Problems)
	}
	delete(s.Files, trust.RootPath)
	if e := whole(s).Entries[0]; e.Verdict != audit.Invalid || e.Found("trust.root") == nil {
		t.Errorf("without a root: %s, %v", e.Verdict, e.Problems)
	}
}

type memorySite struct{ sync.Map }

type memoryFile struct{ bytes.Buffer }

func (*memoryFile) Close() error { return nil }

func (m *memorySite) Create(name string) (io.WriteCloser, error) {
	file := &memoryFile{}
	m.Store(name, file)
	return file, nil
}

// No run can be signed keyless offline, so a run borrows a real signature's facts.
func TestKeylessRunPageShowsProvenTimeAndCosign(t *testing.T) {
	keyless := whole(keylessSite(t)).Entries[0].Signature
	s := audittest.New(t)
	id := s.Add("a", sample("lab", 135))
	set := s.Accepted()
	set.Entries()[0].Signature = keyless
	var built memorySite
	if _, err := site.Build(site.Input{Files: s.Files, Catalog: s.Catalog(), Set: set}, &built); err != nil {
		t.Fatal(err)
	}
	file, _ := built.Load("runs/" + id + ".html")
	page := file.(*memoryFile).String()
	for _, part := range []string{keyless.Time.Format("2006-01-02 15:04:05"), "proven", "--certificate-identity=" + keyless.Subject} {
		if !strings.Contains(page, part) {
			t.Errorf("the page lacks %q", part)
		}
	}
	if _, offered := built.Load("runs/" + keyless.JudgeFile()); !offered || strings.Contains(page, "check-button") {
		t.Errorf("the root is offered: %t; the page must also have no button", offered)
	}
}
