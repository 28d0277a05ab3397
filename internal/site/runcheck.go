package site

import "speedsheet/internal/audit"

// checkScripts is what the check on a run's page loads.
var checkScripts []string

// runCheck writes the ways to check a run.
func (m *markup) runCheck(e *audit.Entry) {
	m.put(`<p>In a clone of this site’s source:</p><pre class="copy"><code>speedsheet verify $</code></pre>`, e.ID)
}
