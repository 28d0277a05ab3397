package trust_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"speedsheet"
	"speedsheet/internal/testkit"
	"speedsheet/internal/trust"
)

// conformanceCase is one of Sigstore's public bundle cases.
type conformanceCase struct {
	name                   string
	mustPass               bool
	artifact, bundle, root []byte
	signerFile             []byte
}

func conformanceCases(t *testing.T) (cases []conformanceCase) {
	dir := testkit.Samples(t, "sigstore-conformance")
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }
	for _, line := range strings.Split(strings.TrimSpace(string(read("index.tsv"))), "\n")[1:] {
		cells := strings.Split(line, "\t")
		name, expected, artifact, subject, issuer, key, root := cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6]
		c := conformanceCase{
			name: name, mustPass: expected == "pass", artifact: read(artifact), bundle: read("bundle-verify/" + name + "/bundle.sigstore.json"),
			root: read(root), signerFile: fmt.Appendf(nil, "[[identity]]\nissuer = %q\nsubject = %q\n", issuer, subject),
		}
		if key != "-" {
			c.signerFile = fmt.Appendf(nil, "[[key]]\npublic = %q\n", read(key))
		}
		// Cases from the public instance are judged by the root that ships.
		if strings.HasPrefix(root, "public-good") {
			c.root = must(fs.ReadFile(speedsheet.Builtin, trust.RootPath))
		}
		cases = append(cases, c)
	}
	return cases
}

func (c conformanceCase) judge() (signature *trust.Signature, rule string) {
	signer, problems := trust.ParseSigner("lab", c.signerFile)
	if signer == nil {
		return nil, problems[0].Rule
	}
	root, _ := trust.ParseRoot(c.root)
	signature, p := judge(c.artifact, c.bundle, signer, root)
	return signature, p.Rule
}

func TestConformance(t *testing.T) {
	var passed, attestations, refused int
	for _, c := range conformanceCases(t) {
		switch signature, rule := c.judge(); {
		case !c.mustPass && signature == nil:
			refused++
		case !c.mustPass:
			t.Errorf("%s verified, but must fail", c.name)
		case bytes.Contains(c.bundle, []byte("dsseEnvelope")) && rule == "signature.dsse":
			attestations++
		case signature == nil:
			t.Errorf("%s must pass, but got %s", c.name, rule)
		case signature.Key == nil && signature.Time.Before(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)):
			t.Errorf("%s has the proven time %v", c.name, signature.Time)
		default:
			passed++
		}
	}
	t.Logf("%d passed, %d refused, %d sound attestations refused by design", passed, refused, attestations)
	if passed == 0 || refused == 0 || attestations == 0 {
		t.Error("a kind of case is missing")
	}
}

func caseNamed(t *testing.T, name string) conformanceCase {
	for _, c := range conformanceCases(t) {
		if c.name == name {
			return c
		}
	}
	t.Fatalf("no case %s", name)
	return conformanceCase{}
}

func TestIdentityIsMatchedExactly(t *testing.T) {
	good := caseNamed(t, "happy-path-v0.3")
	for old, wrong := range map[string]string{"heads/main": "heads/mai", "refs/heads/main": ".*", "sigstore-conformance": "Sigstore-Conformance", "token.actions": "other.actions"} {
		c := good
		c.signerFile = bytes.Replace(c.signerFile, []byte(old), []byte(wrong), 1)
		if _, rule := c.judge(); rule != "signature.foreign" {
			t.Errorf("with %q for %q: got %q", wrong, old, rule)
		}
	}
	good.root = []byte("{}")
	if _, rule := good.judge(); rule != "trust.root" {
		t.Errorf("with a broken root: got %q", rule)
	}
}

func TestCosignCommandChecksKeylessSignatures(t *testing.T) {
	testkit.Program(t, "cosign")
	for _, name := range []string{"happy-path-v0.3-new-mediaType", "rekor2-happy-path", "managed-key-happy-path"} {
		c := caseNamed(t, name)
		signature, _ := c.judge()
		dir, judgeBy := t.TempDir(), c.root
		if signature.Key != nil {
			judgeBy = []byte(signature.Key.PEM)
		}
		const file = `it's $(a) \run`
		for _, artifact := range [][]byte{c.artifact, append(bytes.Clone(c.artifact), '!')} {
			for name, data := range map[string][]byte{file: artifact, "bundle.json": c.bundle, signature.JudgeFile(): judgeBy} {
				if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			shell := exec.Command("sh", "-c", signature.CosignCommand(file, "bundle.json"))
			shell.Dir = dir
			if out, err := shell.CombinedOutput(); (err == nil) != bytes.Equal(artifact, c.artifact) {
				t.Errorf("%s, %d bytes: %v\n%s", name, len(artifact), err, out)
			}
		}
	}
}
