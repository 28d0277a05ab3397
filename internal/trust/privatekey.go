package trust

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"

	"github.com/secure-systems-lab/go-securesystemslib/encrypted"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	"github.com/sigstore/sigstore-go/pkg/sign"
	"google.golang.org/protobuf/encoding/protojson"
)

// The PEM types of cosign's key files, today's and those before cosign 2.
const (
	keyFileType    = "ENCRYPTED SIGSTORE PRIVATE KEY"
	oldKeyFileType = "ENCRYPTED COSIGN PRIVATE KEY"
)

// ErrPassword is returned by Unlock for a wrong password.
var ErrPassword = errors.New("wrong password")

// PrivateKey signs files. Any goroutine may use it.
type PrivateKey struct {
	Public *PublicKey

	secret *ecdsa.PrivateKey
}

// GenerateKey makes a new key.
func GenerateKey() (*PrivateKey, error) {
	secret, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	return newPrivateKey(secret)
}

func newPrivateKey(secret *ecdsa.PrivateKey) (*PrivateKey, error) {
	public, err := newPublicKey(&secret.PublicKey)
	if err != nil {
		return nil, err
	}
	return &PrivateKey{Public: public, secret: secret}, nil
}

// KeyFile returns the key encrypted in cosign's format.
func (k *PrivateKey) KeyFile(password []byte) ([]byte, error) {
	der, err := x509.MarshalPKCS8PrivateKey(k.secret)
	if err != nil {
		return nil, err
	}
	sealed, err := encrypted.Encrypt(der, password)
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: keyFileType, Bytes: sealed}), nil
}

// LockedKey is a key file that has been recognised but not decrypted, so that
// a wrong file is refused before anybody is asked for a password.
type LockedKey struct{ sealed []byte }

// ParseKeyFile reads a key file in cosign's format.
func ParseKeyFile(data []byte) (LockedKey, error) {
	block, _ := pem.Decode(tidyPEM(string(data)))
	switch {
	case block == nil:
		return LockedKey{}, errors.New("not a key file, or cut short; 'speedsheet keygen' makes one")
	case block.Type == "PUBLIC KEY":
		return LockedKey{}, errors.New("this is the public key; signing needs the private one")
	case block.Type != keyFileType && block.Type != oldKeyFileType:
		return LockedKey{}, errors.New("not a key in cosign's format; make one with 'speedsheet keygen', or convert a P-256 key with 'cosign import-key-pair'")
	case !json.Valid(block.Bytes):
		return LockedKey{}, errors.New("the key file is damaged; restore it from a copy")
	}
	return LockedKey{block.Bytes}, nil
}

// Unlock decrypts the key.
func (l LockedKey) Unlock(password []byte) (*PrivateKey, error) {
	der, err := encrypted.Decrypt(l.sealed, password)
	if err != nil {
		return nil, ErrPassword
	}
	parsed, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		return nil, err
	}
	secret, ok := parsed.(*ecdsa.PrivateKey)
	if !ok {
		return nil, errNotP256
	}
	return newPrivateKey(secret)
}

// Sign returns the bundle for a file that holds exactly data.
func (k *PrivateKey) Sign(data []byte) ([]byte, error) {
	signed, err := sign.Bundle(&sign.PlainData{Data: data}, keypair{k}, sign.BundleOptions{})
	if err != nil {
		return nil, err
	}
	spaced, err := protojson.Marshal(signed)
	if err != nil {
		return nil, err
	}
	// protojson varies its spacing on purpose.
	var compact bytes.Buffer
	if err := json.Compact(&compact, spaced); err != nil {
		return nil, err
	}
	return append(compact.Bytes(), '\n'), nil
}

// keypair presents a stored key to sigstore-go, which only ships ephemeral ones.
type keypair struct{ key *PrivateKey }

func (keypair) GetHashAlgorithm() protocommon.HashAlgorithm {
	return protocommon.HashAlgorithm_SHA2_256
}

func (keypair) GetSigningAlgorithm() protocommon.PublicKeyDetails {
	return protocommon.PublicKeyDetails_PKIX_ECDSA_P256_SHA_256
}

func (keypair) GetKeyAlgorithm() string            { return "ECDSA" }
func (p keypair) GetHint() []byte                  { return []byte(p.key.Public.Fingerprint) }
func (p keypair) GetPublicKey() crypto.PublicKey   { return p.key.secret.Public() }
func (p keypair) GetPublicKeyPem() (string, error) { return p.key.Public.PEM, nil }

// SignData signs deterministically (RFC 6979), so signing a file twice gives
// the same bundle.
func (p keypair) SignData(_ context.Context, data []byte) (signature, digest []byte, err error) {
	sum := sha256.Sum256(data)
	signature, err = p.key.secret.Sign(nil, sum[:], crypto.SHA256)
	return signature, sum[:], err
}
