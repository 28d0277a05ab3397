package site

import (
	"encoding/base64"

	"speedsheet/internal/audit"
	"speedsheet/internal/run"
)

// runCheck writes the ways to check a run, from the handiest to the one that
// trusts least.
func (m *markup) runCheck(e *audit.Entry) {
	file, key := e.ID+".toml", e.Signature.Key
	if key == nil {
		m.put(`<p>This signature is keyless, which a browser can’t check: use a command below.</p>` + "\n")
	} else {
		// The page holds the files, since one opened from disk can't fetch them.
		m.put(`<div id="check" hidden data-key="$" data-run="`, key.Base64)
		m.Write(base64.StdEncoding.AppendEncode(m.AvailableBuffer(), e.Bytes))
		m.put(`" data-bundle="`)
		m.Write(base64.StdEncoding.AppendEncode(m.AvailableBuffer(), e.Bundle))
		m.put(`"><p><button id="check-button" type="button" class="primary">Check in this browser</button> ` +
			`<small>A convenience: its code and key come from this site.</small></p><div id="check-outcome" role="status"></div></div>` + "\n")
	}
	m.put(`<p>For six separate verdicts, in a clone of this site’s source:</p><pre class="copy" id="with-speedsheet"><code>speedsheet verify $</code></pre>`+"\n"+
		`<p>With none of our code, in a folder with the <a href="$" download>run</a>, its <a href="$$" download>bundle</a> and the `, e.ID, file, file, run.BundleSuffix)
	if key == nil {
		m.put(`<a href="$" download>trusted root</a>. Compare that and the identity with the source’s. openssl can’t check a transparency log.</p>`, e.Signature.JudgeFile())
	} else {
		m.put(`<a href="$" download>public key</a>, which you should compare with the source’s. cosign warns that a key signature is in no log.</p>`, e.Signature.JudgeFile())
	}
	m.put("\n"+`<pre class="copy" id="with-cosign"><code>$</code></pre>`, e.Signature.CosignCommand(file, file+run.BundleSuffix))
	if key != nil {
		m.put("\n"+`<pre class="copy" id="with-openssl"><code>$</code></pre>`, e.Signature.OpenSSLCommand(file))
	}
}
