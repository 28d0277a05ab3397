package trust

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

// Where a site keeps its trust, and how much of it a signer may have.
const (
	SignersDir = "trust/signers"
	RootPath   = "trust/sigstore-root.json"

	MaxCredentials = 100
)

// Signer is somebody who may sign runs.
type Signer struct {
	ID, Name, URL string
	Maintainer    bool          // may correct anybody's run
	Established   bool          // a maintainer vouches that its runs are its own and in good faith; every maintainer is
	Credentials   []*Credential // keys first, each kind in the file's order

	// Unlisted marks a signer known only as the holder of a key that an auditor gave.
	Unlisted bool
}

// KeyHolder returns the signer of a file that calls its signer id, when all that
// is known is a key.
func KeyHolder(id string, key *PublicKey) *Signer {
	return &Signer{ID: id, Name: id, Credentials: []*Credential{{Key: key}}, Unlisted: true}
}

// Label gives the name, which anybody may choose, with the id, which is unique.
func (s *Signer) Label() string {
	if s.Name == s.ID {
		return s.ID
	}
	return s.Name + " (" + s.ID + ")"
}

// Credential is one way in which a signer signs: a key, or a keyless identity.
type Credential struct {
	Key             *PublicKey // nil for an identity
	Issuer, Subject string

	Revoked string   // why, or empty
	Kept    []string // SHA-256 of the files that a revocation leaves standing
}

// Name identifies the credential. Equal names mean the same key or identity.
func (c *Credential) Name() string {
	if c.Key != nil {
		return "key " + c.Key.Fingerprint
	}
	return "identity " + c.Subject + " from " + c.Issuer
}

// Vouches reports whether a signature by this credential still counts for the
// file with that SHA-256, in hex.
func (c *Credential) Vouches(digest string) bool {
	return c.Revoked == "" || slices.Contains(c.Kept, digest)
}

// Credential returns the signer's entry for a key, or nil.
func (s *Signer) Credential(key *PublicKey) *Credential {
	for _, c := range s.Credentials {
		if c.Key != nil && c.Key.Fingerprint == key.Fingerprint {
			return c
		}
	}
	return nil
}

// SignerPath returns where a site keeps a signer's file.
func SignerPath(id string) string { return SignersDir + "/" + id + ".toml" }

var (
	signerID  = regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]{0,62}[a-z0-9])?$`)
	sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// CheckSignerID says why id cannot name a signer's file, folder and page.
func CheckSignerID(id string) error {
	if !signerID.MatchString(id) {
		return fmt.Errorf("%q cannot be a signer id: use up to 64 lower-case letters, digits and inner hyphens, as in my-lab", id)
	}
	if module.CheckFilePath(id) != nil || id == "index" || id == "readme" {
		return fmt.Errorf("%q cannot be a signer id: that file name is reserved", id)
	}
	return nil
}

// signerFile is trust/signers/<id>.toml.
type signerFile struct {
	Name        string          `toml:"name"`
	URL         string          `toml:"url,long"`
	Maintainer  *bool           `toml:"maintainer"`
	Established *bool           `toml:"established"`
	Keys        []keyEntry      `toml:"key"`
	Identities  []identityEntry `toml:"identity"`
}

type keyEntry struct {
	Public  string   `toml:"public,long"`
	Revoked string   `toml:"revoked,long"`
	Kept    []string `toml:"kept"`
}

type identityEntry struct {
	Issuer  string   `toml:"issuer,long"`
	Subject string   `toml:"subject,long"`
	Revoked string   `toml:"revoked,long"`
	Kept    []string `toml:"kept"`
}

// ParseSigner reads a signer's file. It returns nil if the problems refuse it.
func ParseSigner(id string, data []byte) (*Signer, []problem.Problem) {
	var file signerFile
	lines, problems := tomlfile.Decode(data, &file)
	if err := CheckSignerID(id); err != nil {
		problems = append(problems, problem.Errorf("signer.id", "", "%v", err).Hintf("rename the file and the signer's folder under runs/"))
	}
	if count := len(file.Keys) + len(file.Identities); count > MaxCredentials {
		return nil, append(problems, problem.Errorf("limit.count", "", "%d keys and identities; the limit is %d", count, MaxCredentials).
			Hintf("remove those that signed nothing"))
	}
	reader := signerReader{lines: lines, problems: problems}
	signer := reader.signer(id, &file)
	lines.Place(reader.problems)
	if problem.Refused(reader.problems) {
		return nil, reader.problems
	}
	return signer, reader.problems
}

type signerReader struct {
	lines    tomlfile.Lines
	problems []problem.Problem
}

func (r *signerReader) refuse(field, hint, format string, args ...any) {
	r.problems = append(r.problems, problem.Errorf("signer.file", field, format, args...).Hintf("%s", hint))
}

func (r *signerReader) signer(id string, file *signerFile) *Signer {
	signer := &Signer{ID: id, Name: cmp.Or(file.Name, id), URL: file.URL, Maintainer: file.Maintainer != nil && *file.Maintainer}
	signer.Established = signer.Maintainer || file.Established != nil && *file.Established
	if err := checkWebAddress(file.URL); err != nil {
		r.refuse("url", "give an address that starts with https://, or leave url out", "%v", err)
	}
	for i, entry := range file.Keys {
		field := fmt.Sprintf("key[%d]", i+1)
		key, err := ParsePublicKey(entry.Public)
		if err != nil {
			r.refuse(field+".public", "'cosign public-key --key FILE' prints the text to put between the triple quotes", "%v", err)
			continue
		}
		r.add(signer, field, &Credential{Key: key, Revoked: entry.Revoked, Kept: entry.Kept})
	}
	for i, entry := range file.Identities {
		field := fmt.Sprintf("identity[%d]", i+1)
		if entry.Issuer == "" || entry.Subject == "" {
			r.refuse(field, "give both exactly as the certificate has them; patterns are not matched", "an identity needs an issuer and a subject")
			continue
		}
		r.add(signer, field, &Credential{Issuer: entry.Issuer, Subject: entry.Subject, Revoked: entry.Revoked, Kept: entry.Kept})
	}
	return signer
}

func (r *signerReader) add(signer *Signer, field string, c *Credential) {
	if slices.ContainsFunc(signer.Credentials, func(other *Credential) bool { return other.Name() == c.Name() }) {
		r.refuse(field, "keep one entry, so that revoking it revokes it for good", "%s is listed twice", c.Name())
	}
	switch reason := strings.ToLower(c.Revoked); {
	case reason == "false" || reason == "no":
		r.refuse(field+".revoked", "leave revoked out while the key or identity is in use", "revoked holds a reason, so %q would revoke it", c.Revoked)
	case reason == "" && len(c.Kept) > 0:
		r.refuse(field+".kept", `add revoked = "why", or remove kept`, "kept only has a meaning beside revoked")
	}
	for i, digest := range c.Kept {
		c.Kept[i] = strings.ToLower(digest)
		if !sha256Hex.MatchString(c.Kept[i]) {
			r.refuse(field+".kept", "'speedsheet verify' prints each withdrawn file's digest; an id is short enough for a key's thief to match",
				"%q is not a whole SHA-256 of 64 hex digits", digest)
		}
	}
	signer.Credentials = append(signer.Credentials, c)
}

func checkWebAddress(text string) error {
	address, err := url.Parse(text)
	if text != "" && (err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http") {
		return errors.New("not a web address")
	}
	return nil
}

// NewSignerFile returns the start of a signer's file, for AppendKey.
func NewSignerFile(name string, maintainer bool) []byte {
	file := signerFile{Name: name}
	if maintainer {
		file.Maintainer = &maintainer
	}
	return tomlfile.Encode(&file)
}

// AppendKey returns a signer's file with one more key. Comments and layout stay
// as their author left them.
func AppendKey(file []byte, key *PublicKey) []byte {
	text := string(file)
	entry := "\n[[key]]\npublic = \"\"\"\n" + key.PEM + "\"\"\"\n"
	if !strings.HasSuffix(text, "\n") {
		entry = "\n" + entry
	}
	if strings.Contains(text, "\r\n") {
		entry = strings.ReplaceAll(entry, "\n", "\r\n")
	}
	return []byte(text + entry)
}
