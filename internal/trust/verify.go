package trust

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"speedsheet/internal/problem"
)

// MaxBundleBytes bounds a bundle. A keyless one has about 10 KB.
const MaxBundleBytes = 128 << 10

const signAgain = "sign the file again with 'speedsheet sign --key KEY FILE'"

// Signature is what a valid bundle proves.
type Signature struct {
	*Credential

	// Time is when a transparency log or timestamp authority saw the signature.
	// It is zero for a key signature, whose date is only the signer's word.
	Time time.Time

	der         []byte // of a key signature
	timestamped bool   // a timestamp authority vouches for a keyless one
}

// Bundle is a parsed message-signature bundle that has not been judged yet.
type Bundle struct{ parsed bundle.Bundle }

// ParseBundle reads a bundle, or says why it is not one that Speedsheet takes.
func ParseBundle(data []byte) (*Bundle, []problem.Problem) {
	var b Bundle
	err := contained(func() error { return b.parsed.UnmarshalJSON(data) })
	if err == nil && b.parsed.GetMessageSignature() != nil {
		return &b, nil
	}
	return nil, []problem.Problem{explainBundle(data, err)}
}

func explainBundle(data []byte, parseErr error) problem.Problem {
	const instead = "sign the file itself, with 'speedsheet sign', or with 'cosign sign-blob --bundle FILE.sigstore.json FILE' from cosign 3"
	var members map[string]json.RawMessage
	jsonErr := json.Unmarshal(data, &members)
	switch {
	case members["dsseEnvelope"] != nil || members["payloadType"] != nil:
		return problem.Errorf("signature.dsse", "", "the bundle holds a DSSE attestation, as 'cosign attest-blob' makes, not a signature over the file").Hintf(instead)
	case members["base64Signature"] != nil:
		return problem.Errorf("signature.legacy", "", "the bundle is in cosign's legacy format").Hintf("%s; cosign 2 needs --new-bundle-format", instead)
	case bytes.HasPrefix(data, byteOrderMark):
		return problem.Errorf("signature.bundle", "", "the bundle starts with a byte-order mark, which an editor added and cosign refuses").
			Hintf("save it as UTF-8 without BOM, or %s", signAgain)
	case jsonErr != nil:
		return problem.Errorf("signature.bundle", "", "the bundle is cut short or is not a JSON object").Hintf("restore it, or %s", signAgain)
	}
	return problem.Errorf("signature.bundle", "", "the bundle is not a valid Sigstore bundle: %s", brief(parseErr)).Hintf("restore it, or %s", signAgain)
}

// Covers reports whether the bundle claims to be for the file with that digest.
// The claim is not signed: it only tells a changed file from a foreign signer.
func (b *Bundle) Covers(digest [sha256.Size]byte) bool {
	return bytes.Equal(b.claimedDigest(), digest[:])
}

func (b *Bundle) claimedDigest() []byte {
	return b.parsed.GetMessageSignature().GetMessageDigest().GetDigest()
}

// Verify judges the bundle as signer's signature over data, whose SHA-256 is
// digest. A revoked credential verifies: see Credential.Vouches. Root may be
// nil, which refuses keyless signatures.
func (b *Bundle) Verify(data []byte, digest [sha256.Size]byte, signer *Signer, root *Root) (*Signature, []problem.Problem) {
	if !b.Covers(digest) {
		return nil, []problem.Problem{b.ExplainChange(data)}
	}
	artifact := verify.WithArtifactDigest("sha256", digest[:])
	if b.Keyless() {
		return b.verifyKeyless(artifact, signer, root)
	}
	return b.verifyKey(artifact, signer)
}

// Keyless reports whether the bundle holds a certificate, not a key's hint.
func (b *Bundle) Keyless() bool { return b.parsed.GetVerificationMaterial().GetPublicKey() == nil }

func (b *Bundle) verifyKey(artifact verify.ArtifactPolicyOption, signer *Signer) (*Signature, []problem.Problem) {
	hint := b.parsed.GetVerificationMaterial().GetPublicKey().GetHint()
	signedBy := func(c *Credential) bool {
		return c.Key != nil && nil == contained(func() error {
			_, err := c.Key.verifier.Verify(&b.parsed, verify.NewPolicy(artifact, verify.WithKey()))
			return err
		})
	}
	for _, c := range signer.Credentials {
		if c.Key == nil || c.Key.Fingerprint != hint {
			continue
		}
		if signedBy(c) {
			return &Signature{Credential: c, der: b.parsed.GetMessageSignature().GetSignature()}, nil
		}
		return nil, []problem.Problem{problem.Errorf("signature.invalid", "", "the bundle names a key of %s, but that key did not sign these bytes", signer.ID).
			Hintf("the bundle is damaged or forged; if the run is yours, %s", signAgain)}
	}
	// The bundle format leaves the hint to the signing tool, and lets it be empty.
	for _, c := range signer.Credentials {
		if signedBy(c) {
			return &Signature{Credential: c, der: b.parsed.GetMessageSignature().GetSignature()}, nil
		}
	}
	if signer.Unlisted {
		return nil, []problem.Problem{problem.Errorf("signature.foreign", "", "not signed with the key that you gave").Hintf("check that it is the signer's key")}
	}
	return nil, []problem.Problem{problem.Errorf("signature.foreign", "", "signed with a key that is not one of %s's", signer.ID).
		Hintf("sign with a key listed in %s, or have a maintainer add this one", SignerPath(signer.ID))}
}

// contained turns a panic of the library on a stranger's bundle into a refusal
// of that one file.
func contained(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("malformed content (%v)", cause)
		}
	}()
	return step()
}

// brief shortens a library's error, which may quote the whole input.
func brief(err error) string {
	text := []rune(fmt.Sprint(err))
	if len(text) > 240 {
		return string(text[:240]) + "…"
	}
	return string(text)
}
