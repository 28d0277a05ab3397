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
// agree with this one, and those whose runs dispute it, each voice once.
func (e *Entry) Reproduced() (agreeing, disputing []string) {
	for _, r := range e.voices(reproduction.Reproduced) {
		agreeing = append(agreeing, r.Folder)
	}
	for _, r := range e.voices(reproduction.Disputed) {
		disputing = append(disputing, r.Folder)
	}
	return agreeing, disputing
}

// voices returns one counted repeat of each voice that reaches a verdict.
func (e *Entry) voices(verdict reproduction.Verdict) (repeats []*Entry) {
	for _, r := range e.Reproductions {
		if r.Uncounted == "" && r.Comparison.Verdict() == verdict {
			repeats = append(repeats, r.Repeat)
		}
	}
	if len(repeats) < 2 {
		return repeats
	}
	return distinct(repeats, (*Entry).Voter)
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
	for _, e := range entries {
		e.weighDisputes()
	}
}

// weighDisputes discounts the disputes that lack the standing. One from an
// established signer always stands, and so do those beside it.
func (e *Entry) weighDisputes() {
	agreeing, disputing := e.voices(reproduction.Reproduced), e.voices(reproduction.Disputed)
	isEstablished := func(run *Entry) bool { return !run.Newcomer }
	if len(disputing) == 0 || slices.ContainsFunc(disputing, func(run *Entry) bool { return run.SignedBy.Established }) {
		return
	}
	reason := ""
	switch {
	case !slices.ContainsFunc(disputing, isEstablished) && (isEstablished(e) || slices.ContainsFunc(agreeing, isEstablished)):
		reason = "newcomers alone can't dispute an established run"
	case len(disputing) < len(agreeing):
		reason = "more signers agree with the run"
	}
	for _, r := range e.Reproductions {
		if r.Uncounted == "" && r.Comparison.Verdict() == reproduction.Disputed {
			r.Uncounted = reason
		}
	}
}

func (r *Reproduction) whyUncounted(original *Entry) string {
	switch repeat := r.Repeat; {
	case repeat.Status() != Current:
		return "it is " + string(repeat.Status())
	case repeat.Folder == original.Folder:
		return "it has the same signer"
	case repeat.FirstID == original.FirstID || original.SignedBy != nil && sharesCredential(original.SignedBy, repeat.Signature.Credential):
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
	// An unconfirmed figure may agree, but may dispute only another that does not count.
	disputes, mark := r.Comparison.Verdict() == reproduction.Disputed, ""
	for _, f := range r.Comparison.Figures {
		switch repeat := r.Repeat; {
		case disputes && f.Agrees:
		case repeat.Counts(f.RepeatResult), repeat.IsUnconfirmed(f.RepeatResult) && (!disputes || !original.Counts(f.Result)):
			return ""
		default:
			mark = repeat.Mark(f.RepeatResult)
		}
	}
	return "it is itself " + mark
}

func sharesCredential(signer *trust.Signer, credential *trust.Credential) bool {
	return slices.ContainsFunc(signer.Credentials, func(c *trust.Credential) bool { return c.Name() == credential.Name() })
}
