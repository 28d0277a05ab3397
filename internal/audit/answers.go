package audit

import (
	"fmt"
	"strings"
	"time"

	"speedsheet/internal/audit/reproduction"
	"speedsheet/internal/importer"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
)

// Answer is the verdict on one of the six questions to ask of a claim. Its JSON
// names, questions and values are public interface.
type Answer struct {
	Question string `json:"question"`
	Value    string `json:"answer"` // Yes, No or Unchecked
	Detail   string `json:"detail"`
}

// The values of an Answer.
const (
	Yes       = "yes"
	No        = "no"
	Unchecked = "not checked"
)

// NotProven says what six times yes still leaves open.
const NotProven = `None of this proves that the figures are true. A signature shows who vouches for
them; evidence can be made up; a plausible figure can be wrong; and two signers
may be one person.`

const notRead = "the run could not be read in full"

// Answers gives the six separate verdicts on a run, in plain words.
func (e *Entry) Answers() []Answer {
	questions := []struct {
		text   string
		answer func() (value, detail string)
	}{
		{"bytes unchanged", e.bytesUnchanged},
		{"signer known", e.signerKnown},
		{"disclosure complete", e.disclosureComplete},
		{"figures recomputed from evidence", e.figuresRecomputed},
		{"physically plausible", e.physicallyPlausible},
		{"independently reproduced", e.independentlyReproduced},
	}
	answers := make([]Answer, len(questions))
	for i, q := range questions {
		answers[i].Question = q.text
		answers[i].Value, answers[i].Detail = q.answer()
	}
	return answers
}

func (e *Entry) bytesUnchanged() (string, string) {
	if broken := e.Found("signature.changed", "signature.converted", "signature.invalid"); broken != nil {
		return No, broken[0].Message
	}
	switch {
	case e.Verdict == Valid:
		return Yes, "the signature covers exactly these bytes"
	case e.Verdict == Missing:
		return Unchecked, "there is no signature"
	case e.Unchanged:
		return Unchecked, "the bundle names these bytes, but no known signer vouches for the bundle"
	}
	return Unchecked, "the file or its bundle could not be read"
}

func (e *Entry) signerKnown() (string, string) {
	if wrong := e.Found("signer.", "signature.foreign", "signature.missing", RuleRevoked); wrong != nil {
		return No, wrong[0].Message
	}
	switch s := e.Signature; {
	case s == nil:
		return Unchecked, "only a signature that holds shows a signer"
	case e.SignedBy.Unlisted:
		return Yes, fmt.Sprintf("signed with the key that you gave; the name %s and any date are the file's own word", e.Folder)
	case s.Key == nil:
		return Yes, fmt.Sprintf("%s, as %s; signed by %s, which the log proves", e.SignedBy.Label(), s.Subject, s.Time.Format(time.RFC3339))
	}
	return Yes, fmt.Sprintf("%s, with key %.12s…; any date is self-declared", e.SignedBy.Label(), e.Signature.Key.Fingerprint)
}

func (e *Entry) disclosureComplete() (string, string) {
	var missing, unstated []string
	for _, p := range e.Found("disclosure.missing") {
		missing = append(missing, p.Field)
	}
	switch {
	case missing != nil:
		return No, "missing: " + strings.Join(missing, ", ")
	case e.Config == nil:
		return No, "the run breaks the format's rules"
	}
	for _, item := range e.Disclosure() {
		if !item.Stated {
			unstated = append(unstated, strings.ToLower(item.Name))
		}
	}
	if unstated != nil {
		return Yes, "every required field is stated; optional and not stated: " + strings.Join(unstated, ", ")
	}
	return Yes, "all ten items are stated"
}

func (e *Entry) figuresRecomputed() (string, string) {
	switch faults := e.Found("evidence."); {
	case e.Recomputed && e.Found(importer.RuleMisread) != nil:
		return No, "the figures follow only from the raw output as it was misread then: " + e.Found(importer.RuleMisread)[0].Message
	case e.Recomputed:
		return Yes, "every stated figure follows from the raw output of " + e.Evidence.Tool
	case problem.Refused(faults):
		return No, faults[0].Message
	case e.Config == nil:
		return Unchecked, notRead
	case e.Evidence.Kind == run.Cited:
		return Unchecked, "there is no raw output: the signer transcribed figures that " + e.Evidence.Publisher + " published at " + e.Evidence.URL
	case e.Evidence.Kind == run.Reported:
		return Unchecked, "the signer reports the figures, with no raw output to recompute them from"
	}
	return Unchecked, "the evidence file is not here"
}

func (e *Entry) physicallyPlausible() (string, string) {
	switch flags := e.Found(plausibleRules); {
	case flags != nil:
		return No, flags[0].Message
	case e.Config == nil:
		return Unchecked, notRead
	case e.Config.ModelFacts == nil || e.Config.DeviceFacts == nil:
		return Unchecked, "the catalog lacks the model or the device; the figures do agree with each other, and are published as unconfirmed"
	case e.Doubts() != nil:
		doubt := e.Doubts()[0]
		return Unchecked, fmt.Sprintf("no figure passes a ceiling, but result %d is published as unconfirmed: %s", doubt.Result, doubt.Reason)
	}
	const sound = "no figure passes a ceiling that the catalog's facts set, or contradicts another"
	if !e.PeersCompared {
		return Yes, sound + "; only a check of the whole site compares this run with its peers"
	}
	return Yes, sound + ", or stands far from its peers"
}

func (e *Entry) independentlyReproduced() (string, string) {
	agreeing, disputing := e.Reproduced()
	tolerance := fmt.Sprintf("%.0f%%", 100*reproduction.Tolerance)
	switch {
	case e.Downloaded:
		return Unchecked, "that takes the other signers' runs: verify the run's id in the site's source"
	case e.Config == nil:
		return Unchecked, notRead
	case disputing != nil && agreeing != nil:
		return No, fmt.Sprintf("disputed by %s, though reproduced within %s by %s", strings.Join(disputing, ", "), tolerance, strings.Join(agreeing, ", "))
	case disputing != nil:
		return No, fmt.Sprintf("disputed by %s, whose figures differ by more than %s", strings.Join(disputing, ", "), tolerance)
	case agreeing != nil:
		return Yes, fmt.Sprintf("reproduced within %s by %s", tolerance, strings.Join(agreeing, ", "))
	}
	if len(e.Reproductions) > 0 {
		return No, fmt.Sprintf("no repeat counts; run %s does not, as %s", e.Reproductions[0].Repeat.ID, e.Reproductions[0].Uncounted)
	}
	return No, "no other signer has repeated it on the same configuration"
}
