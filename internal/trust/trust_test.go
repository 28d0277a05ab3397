package trust_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/problem"
	"speedsheet/internal/trust"
)

var message = []byte("format = 1\nsigner = \"lab\"\n")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func signerWith(keys ...*trust.PrivateKey) *trust.Signer {
	signer := &trust.Signer{ID: "lab"}
	for _, key := range keys {
		signer.Credentials = append(signer.Credentials, &trust.Credential{Key: key.Public})
	}
	return signer
}

func judge(data, bundle []byte, signer *trust.Signer, root *trust.Root) (*trust.Signature, problem.Problem) {
	parsed, problems := trust.ParseBundle(bundle)
	var signature *trust.Signature
	if parsed != nil {
		signature, problems = parsed.Verify(data, sha256.Sum256(data), signer, root)
	}
	if signature != nil {
		return signature, problem.Problem{}
	}
	return nil, problems[0]
}

func TestKeyFileNeedsItsPassword(t *testing.T) {
	key := must(trust.GenerateKey())
	file := must(key.KeyFile([]byte("right")))
	locked := must(trust.ParseKeyFile(bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))))
	if _, err := locked.Unlock([]byte("wrong")); !errors.Is(err, trust.ErrPassword) {
		t.Errorf("a wrong password gave %v", err)
	}
	if again := must(locked.Unlock([]byte("right"))); again.Public.PEM != key.Public.PEM {
		t.Error("the key file holds another key")
	}
	for text, want := range map[string]string{key.Public.PEM: "public key", string(file[:200]): "cut short", "": "not a key"} {
		if _, err := trust.ParseKeyFile([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gave %v, want %q", text, err, want)
		}
	}
}

func TestKeySignatureVerdicts(t *testing.T) {
	first, second, stranger := must(trust.GenerateKey()), must(trust.GenerateKey()), must(trust.GenerateKey())
	signer := signerWith(first, second)
	good, foreign := string(must(second.Sign(message))), string(must(stranger.Sign(message)))
	text := string(message)
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	for _, c := range []struct{ name, data, bundle, rule, says string }{
		{"good", text, good, "", ""},
		{"no hint", text, strings.Replace(good, second.Public.Fingerprint, "", 1), "", ""},
		{"edited", text + "#", good, "signature.changed", ""},
		{"CRLF", windows, good, "signature.converted", "LF to CRLF"},
		{"LF", text, string(must(second.Sign([]byte(windows)))), "signature.converted", "CRLF to LF"},
		{"BOM", "\ufeff" + text, good, "signature.converted", "(BOM) was added"},
		{"newline added", text + "\n", good, "signature.converted", "newline was added"},
		{"all at once", "\ufeff" + strings.TrimSpace(windows), good, "signature.converted", "added and its line ends changed from LF to CRLF and a final newline was removed"},
		{"foreign", text, foreign, "signature.foreign", ""},
		{"foreign with a known hint", text, strings.Replace(foreign, stranger.Public.Fingerprint, second.Public.Fingerprint, 1), "signature.invalid", ""},
		{"cut short", text, good[:100], "signature.bundle", "cut short"},
		{"bundle with BOM", text, "\ufeff" + good, "signature.bundle", "byte-order mark"},
		{"other JSON", text, `{"a":1}`, "signature.bundle", "not a valid Sigstore bundle"},
		{"legacy", text, `{"base64Signature":"AAAA"}`, "signature.legacy", ""},
		{"deeply nested", text, strings.Repeat("[", trust.MaxBundleBytes), "signature.bundle", ""},
	} {
		signature, p := judge([]byte(c.data), []byte(c.bundle), signer, nil)
		if p.Rule != c.rule || !strings.Contains(p.Message, c.says) || c.rule != "" && p.Hint == "" {
			t.Errorf("%s: got %+v, want %q saying %q", c.name, p, c.rule, c.says)
		}
		if c.rule == "" && (signature == nil || signature.Key != second.Public || !signature.Time.IsZero()) {
			t.Errorf("%s: signature %+v, want the second key and no proven time", c.name, signature)
		}
	}
}

func TestAnyChangedByteIsRefused(t *testing.T) {
	key := must(trust.GenerateKey())
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.Byte(), 1, 200).Draw(t, "data")
		bundle := must(key.Sign(data))
		if signature, p := judge(data, bundle, signerWith(key), nil); signature == nil {
			t.Fatal(p)
		}
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] ^= rapid.ByteMin(1).Draw(t, "flip")
		if signature, _ := judge(data, bundle, signerWith(key), nil); signature != nil {
			t.Fatal("a changed file verified")
		}
	})
}

func TestSignerFileAsPeopleTypeIt(t *testing.T) {
	first, second := must(trust.GenerateKey()), must(trust.GenerateKey())
	indented := "    " + strings.ReplaceAll(first.Public.PEM, "\n", "  \n    ")
	typed := "\ufeff" + strings.ReplaceAll("# ours\nname = ' Лаборатория '\n[[key]]\npublic = '''\n"+indented+"'''", "\n", "\r\n")
	file := trust.AppendKey([]byte(typed), second.Public)
	signer, problems := trust.ParseSigner("lab", file)
	if signer == nil || signer.Name != "Лаборатория" || signer.Credential(first.Public) == nil || signer.Credential(second.Public) == nil {
		t.Fatalf("got %+v, %v", signer, problems)
	}
	if !bytes.HasPrefix(file, []byte(typed)) || bytes.Count(file, []byte("\n")) != bytes.Count(file, []byte("\r\n")) {
		t.Errorf("adding a key rewrote the file or mixed its line ends: %q", file)
	}
}

func TestSignerFileFaults(t *testing.T) {
	key := must(trust.GenerateKey())
	entry := string(trust.AppendKey(nil, key.Public))
	for _, c := range []struct{ id, file, field, says string }{
		{"Lab", entry, "", "cannot be a signer id"},
		{"con", entry, "", "reserved"},
		{"lab", entry + entry, "key[2]", "listed twice"},
		{"lab", entry + `revoke = "lost"`, "key[1].revoke", "unknown key"},
		{"lab", entry + `revoked = "false"`, "key[1].revoked", "would revoke"},
		{"lab", entry + `revoked = true`, "key[1].revoked", "must be text"},
		{"lab", entry + "revoked = 'lost'\nkept = ['3f2a9c01b7de']", "key[1].kept", "whole SHA-256"},
		{"lab", entry + "kept = ['" + strings.Repeat("a", 64) + "']", "key[1].kept", "beside revoked"},
		{"lab", strings.Replace(entry, "MFkw", "AAAA", 1), "key[1].public", "damaged"},
		{"lab", strings.ReplaceAll(entry, "PUBLIC", "PRIVATE"), "key[1].public", "must stay secret"},
		{"lab", "[[identity]]\nissuer = 'https://example.org'", "identity[1]", "subject"},
		{"lab", "url = 'javascript:alert(1)'", "url", "not a web address"},
		{"lab", strings.Repeat(entry, trust.MaxCredentials+1), "", "the limit is 100"},
	} {
		signer, problems := trust.ParseSigner(c.id, []byte(c.file))
		if signer != nil || len(problems) != 1 || problems[0].Field != c.field || !strings.Contains(problems[0].Message, c.says) {
			t.Errorf("want one problem in %q saying %q, got %+v", c.field, c.says, problems)
		}
	}
}

func FuzzParseSigner(f *testing.F) {
	f.Add(trust.AppendKey(trust.NewSignerFile("Lab", true), must(trust.GenerateKey()).Public))
	f.Add([]byte("[[identity]]\nissuer = 'a'\nsubject = 'b'\nrevoked = 'c'\nkept = ['d']"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if signer, problems := trust.ParseSigner("lab", data); (signer == nil) != problem.Refused(problems) {
			t.Errorf("signer %v with problems %v", signer, problems)
		}
	})
}

// FuzzBundle starts from a stranger's bundles, so nothing that it makes may verify.
func FuzzBundle(f *testing.F) {
	key, stranger := must(trust.GenerateKey()), must(trust.GenerateKey())
	foreign := must(stranger.Sign(message))
	f.Add(foreign)
	f.Add(bytes.Replace(foreign, []byte(stranger.Public.Fingerprint), []byte(key.Public.Fingerprint), 1))
	f.Add(bytes.Replace(foreign, []byte(`"publicKey":{"hint"`), []byte(`"certificate":{"rawBytes"`), 1))
	f.Fuzz(func(t *testing.T, bundle []byte) {
		if signature, p := judge(message, bundle, signerWith(key), nil); signature != nil || p.Severity != problem.Error {
			t.Errorf("got %v, %v", signature, p)
		}
	})
}
