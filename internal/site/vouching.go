package site

import (
	"strings"
	"time"

	"speedsheet/internal/audit"
	"speedsheet/internal/run"
)

// vouching says who stands behind a run, for what, and since when.
func (m *markup) vouching(e *audit.Entry) {
	m.put(`<p><a href="../$">$</a> signed this file, and vouches that they `, signerPath(e.Signer), e.SignedBy.Name)
	switch e.Evidence.Kind {
	case run.Measured:
		m.put(`ran it with $. Every stated figure was recomputed from the raw output.`, strings.TrimSpace(e.Evidence.Tool+" "+e.Evidence.ToolVersion))
	case run.Reported:
		m.put(`ran it. No figure was recomputed from raw output.`)
	default:
		// run.Parse allows only http and https addresses.
		m.put(`transcribed the figures that <a href="$" rel="nofollow ugc">$</a> published. $ did not sign it, and the signer did not run it.`,
			e.Evidence.URL, e.Evidence.Publisher, e.Evidence.Publisher)
	}
	m.put(` A signature shows who vouches, not that a number is true.</p>` + "\n" + `<dl class="facts">`)
	if e.IsSecondHand() {
		m.put(`<dt>Read from</dt><dd>Second-hand, from <a href="$" rel="nofollow ugc">a copy</a>. The original was not opened.</dd>`, e.Evidence.ReadFrom)
	}
	if e.Evidence.Kind != run.Cited && e.Evidence.URL != "" {
		m.put(`<dt>More</dt><dd><a href="$" rel="nofollow ugc">$</a></dd>`, e.Evidence.URL, e.Evidence.URL)
	}
	for _, f := range [...][2]string{
		{"Extraction", e.Evidence.Extraction}, {"Source’s licence", e.Evidence.Licence}, {"Detected, not declared", strings.Join(e.Method.Detected, ", ")},
	} {
		if f[1] != "" {
			m.put(`<dt>$</dt><dd>$</dd>`, f[0], f[1])
		}
	}
	m.put(`<dt>Measured</dt><dd>$</dd>`, ageText(e.Age()))
	if e.Evidence.Published != "" {
		m.put(`<dt>Published</dt><dd>$</dd>`, string(e.Evidence.Published))
	}
	if signature := e.Signature; signature.Key != nil {
		m.put(`<dt>Signed</dt><dd>with key <code>$</code>; a key signature proves no time</dd>`, signature.Key.Fingerprint)
	} else {
		m.put(`<dt>Signed</dt><dd>by $, proven by the transparency log; as <code>$</code> at <code>$</code></dd>`,
			signature.Time.UTC().Format(time.DateTime+" MST"), signature.Subject, signature.Issuer)
	}
	m.put(`<dt>Downloads</dt><dd class="links"><a href="$.toml" download>Run file</a> <a href="$.toml$" download>Signature bundle</a> <a href="../trust/signers/$.toml" download>Signer’s file</a>`,
		e.ID, e.ID, run.BundleSuffix, e.Signer)
	if e.EvidencePath != "" {
		m.put(` <a href="../$" download>Raw output</a>`, evidencePath(e))
	}
	m.put(`</dd></dl>`)
}
