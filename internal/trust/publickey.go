// Package trust knows who may sign, makes signatures and checks them. It is
// the only importer of sigstore-go and never opens a connection. A signature is
// a Sigstore bundle holding a message signature over a file's exact bytes; it
// is judged against one signer's keys and identities, never against material
// that the bundle brings along. Import, bench and sign write through it, and
// audit reads through it.
package trust

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"strings"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/signature"
)

// PublicKey is an ECDSA P-256 key that checks signatures.
type PublicKey struct {
	PEM         string // in the one spelling that cosign and openssl write
	Base64      string // of the DER form, on one line
	FileName    string // under which a site offers the key
	Fingerprint string // base64 of the SHA-256 of the DER form; a bundle's key hint

	verifier *verify.Verifier
}

var errNotP256 = errors.New("the key is not ECDSA P-256, the kind that 'speedsheet keygen' and 'cosign generate-key-pair' make")

// ParsePublicKey reads one PEM public key, however it is indented.
func ParsePublicKey(text string) (*PublicKey, error) {
	if strings.Contains(text, "PRIVATE KEY") {
		return nil, errors.New("this is a private key, which must stay secret; give its public half")
	}
	block, rest := pem.Decode(tidyPEM(text))
	if block == nil || block.Type != "PUBLIC KEY" {
		return nil, errors.New("no whole key from -----BEGIN PUBLIC KEY----- to -----END PUBLIC KEY-----")
	}
	if bytes.Contains(rest, []byte("-----BEGIN")) {
		return nil, errors.New("there are several keys here; give each its own entry")
	}
	parsed, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return nil, errors.New("the key is damaged; copy it again")
	}
	key, ok := parsed.(*ecdsa.PublicKey)
	if !ok {
		return nil, errNotP256
	}
	return newPublicKey(key)
}

// tidyPEM undoes what editors and TOML indentation do to a PEM block.
func tidyPEM(text string) []byte {
	var tidy []byte
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" {
			tidy = append(append(tidy, line...), '\n')
		}
	}
	return tidy
}

func newPublicKey(key *ecdsa.PublicKey) (*PublicKey, error) {
	if key.Curve != elliptic.P256() {
		return nil, errNotP256
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return nil, err
	}
	algorithm, err := signature.LoadECDSAVerifier(key, crypto.SHA256)
	if err != nil {
		return nil, err
	}
	// A bundle's hint is not signed, so it never selects the key here.
	material := root.NewTrustedPublicKeyMaterial(func(string) (root.TimeConstrainedVerifier, error) {
		return root.NewExpiringKey(algorithm, time.Time{}, time.Time{}), nil
	})
	verifier, err := verify.NewVerifier(material, verify.WithNoObserverTimestamps())
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(der)
	return &PublicKey{
		PEM:         string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})),
		Fingerprint: base64.StdEncoding.EncodeToString(sum[:]),
		Base64:      base64.StdEncoding.EncodeToString(der),
		FileName:    "key-" + hex.EncodeToString(sum[:8]) + ".pub",
		verifier:    verifier,
	}, nil
}
