package audit

import (
	"slices"

	"speedsheet/internal/audit/reproduction"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/trust"
)

// Reproduction is a run that says it repeats another.
type Reproduction struct {
	Repeat     *Entry
	Comparison reproduction.Comparison

	// Uncounted says why it neither confirms nor disputes; empty if it does one.
	Uncounted string
}

// Reproduced returns the other signers whose runs of the same configuration
// agree with this one, and those whose runs dispute it, each signer once.
func (e *Entry) Reproduced() (agreeing, disputing []string) {
	for _, r := range e.Reproductions {
		side := &agreeing
		if r.Comparison.Verdict() == reproduction.Disputed {
			side = &disputing
		}
		if r.Uncounted == "" && !slices.Contains(*side, r.Repeat.Folder) {
			*side = append(*side, r.Repeat.Folder)
		}
	}
	return agreeing, disputing
}

// Reproducibility returns "disputed" if any other signer's run disputes this
// one, else "reproduced" if one agrees, else "".
func (e *Entry) Reproducibility() string {
	switch agreeing, disputing := e.Reproduced(); {
	case len(disputing) > 0:
		return "disputed"
	case len(agreeing) > 0:
		return "reproduced"
	}
	return ""
}

func linkReproductions(entries []*Entry, byID map[string]*Entry) {
	for _, e := range entries {
		if e.Config == nil || e.Reproduces == "" {
			continue
		}
		original := byID[e.Reproduces]
		if original == nil {
			e.add(problem.Warningf("reproduces.unknown", "reproduces", "the site has no run %s", e.Reproduces).Hintf("give the id of a run of this site"))
			continue
		}
		if e.Original = original; original.Config != nil && e.OK() {
			r := &Reproduction{Repeat: e, Comparison: reproduction.Compare(original.Run, e.Run, reproduction.Tolerance)}
			r.Uncounted = r.whyUncounted(original)
			original.Reproductions = append(original.Reproductions, r)
		}
	}
}

func (r *Reproduction) whyUncounted(original *Entry) string {
	switch repeat := r.Repeat; {
	case repeat.Status() != Current:
		return "it is " + string(repeat.Status())
	case repeat.Folder == original.Folder:
		return "it has the same signer"
	case original.SignedBy != nil && sharesCredential(original.SignedBy, repeat.Signature.Credential):
		return "it was signed with a key or identity of the same signer"
	case repeat.Evidence.Kind == run.Cited:
		return "its signer cites it and did not run it"
	case repeat.Config.Key != original.Config.Key:
		return "it has another configuration"
	case len(repeat.Found(RuleAliasDuplicate)) > 0:
		return "it duplicates another run"
	case r.Comparison.Verdict() == reproduction.Incomparable:
		return "it shares no workload and metric"
	}
	return ""
}

func sharesCredential(signer *trust.Signer, credential *trust.Credential) bool {
	return slices.ContainsFunc(signer.Credentials, func(c *trust.Credential) bool { return c.Name() == credential.Name() })
}
