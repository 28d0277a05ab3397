package trust

import (
	"slices"
	"time"

	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"speedsheet/internal/problem"
)

// Root is a pinned Sigstore trusted root: the certificate authorities, logs and
// timestamp authorities by which keyless signatures are judged.
type Root struct{ verifier *verify.Verifier }

// ParseRoot reads a trusted root. It returns nil if the problems refuse it.
func ParseRoot(data []byte) (*Root, []problem.Problem) {
	parsed := &Root{}
	err := contained(func() error {
		material, err := root.NewTrustedRootFromJSON(data)
		if err != nil {
			return err
		}
		parsed.verifier, err = verify.NewVerifier(material,
			verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1), verify.WithSignedCertificateTimestamps(1))
		return err
	})
	if err != nil {
		return nil, []problem.Problem{problem.Errorf("trust.root", "", "not a Sigstore trusted root: %s", brief(err)).
			Hintf("restore it, or fetch it anew as docs/signing.md describes")}
	}
	return parsed, nil
}

func (b *Bundle) verifyKeyless(artifact verify.ArtifactPolicyOption, signer *Signer, root *Root) (*Signature, []problem.Problem) {
	const remedy = "sign again with 'cosign sign-blob --bundle FILE.sigstore.json FILE'; if Sigstore's keys have changed, a maintainer must refresh " + RootPath
	if signer.Unlisted {
		return nil, []problem.Problem{problem.Errorf("signature.foreign", "", "the signature is keyless, so no key can judge it").Hintf("give --trust the site's trust folder instead")}
	}
	claimed, err := b.claimedIdentity()
	if err != nil {
		return nil, []problem.Problem{problem.Errorf("signature.bundle", "", "the bundle's certificate cannot be read: %s", brief(err)).Hintf(remedy)}
	}
	credential := signer.identity(claimed.Issuer, claimed.SubjectAlternativeName)
	if credential == nil {
		return nil, []problem.Problem{problem.Errorf("signature.foreign", "", "the certificate is for subject %.300q from issuer %.300q, which is not one of %s's identities",
			claimed.SubjectAlternativeName, claimed.Issuer, signer.ID).Hintf("both must match an [[identity]] in %s exactly", SignerPath(signer.ID))}
	}
	if root == nil {
		return nil, []problem.Problem{problem.Errorf("trust.root", "", "the signature is keyless, and there is no usable %s to judge it by", RootPath).
			Hintf("fetch it as docs/signing.md describes")}
	}
	var result *verify.VerificationResult
	err = contained(func() error {
		identity, err := verify.NewShortCertificateIdentity(credential.Issuer, "", credential.Subject, "")
		if err != nil {
			return err
		}
		result, err = root.verifier.Verify(&b.parsed, verify.NewPolicy(artifact, verify.WithCertificateIdentity(identity)))
		return err
	})
	if err != nil {
		return nil, []problem.Problem{problem.Errorf("signature.invalid", "", "the keyless signature does not hold: %s", brief(err)).Hintf(remedy)}
	}
	timestamped := slices.ContainsFunc(result.VerifiedTimestamps, func(t verify.TimestampVerificationResult) bool { return t.Type == "TimestampAuthority" })
	return &Signature{Credential: credential, Time: earliest(result.VerifiedTimestamps), timestamped: timestamped}, nil
}

// claimedIdentity reads the certificate before anything vouches for it.
func (b *Bundle) claimedIdentity() (summary certificate.Summary, err error) {
	err = contained(func() error {
		content, err := b.parsed.VerificationContent()
		if err != nil {
			return err
		}
		summary, err = certificate.SummarizeCertificate(content.Certificate())
		return err
	})
	return summary, err
}

func (s *Signer) identity(issuer, subject string) *Credential {
	for _, c := range s.Credentials {
		if c.Key == nil && c.Issuer == issuer && c.Subject == subject {
			return c
		}
	}
	return nil
}

func earliest(seen []verify.TimestampVerificationResult) (first time.Time) {
	for _, s := range seen {
		if first.IsZero() || s.Timestamp.Before(first) {
			first = s.Timestamp.UTC()
		}
	}
	return first
}
