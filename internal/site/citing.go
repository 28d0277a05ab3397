package site

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode/utf8"

	"speedsheet/internal/audit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// headlineFigures words a run's first prefill and decode, or else its first
// figure, each with its conditions.
func headlineFigures(e *audit.Entry) []string {
	var texts []string
	for _, metric := range run.Metrics {
		if metric > run.Decode && len(texts) > 0 {
			break
		}
		for i := range e.Results {
			r := &e.Results[i]
			if r.Value(metric) == 0 {
				continue
			}
			mark, flag := " ", ""
			if r.IsDerived(metric) {
				mark = " ≈"
			}
			if !e.Counts(i) {
				flag = ", " + e.Mark(i)
			}
			texts = append(texts, metric.Label()+mark+numfmt.Text(r.Value(metric))+" "+metric.Unit()+" ("+e.ActualWorkload(r).String()+flag+")")
			break
		}
	}
	return texts
}

// setupText words a run's whole configuration, and its standing if it was corrected.
func setupText(e *audit.Entry) string {
	text := e.Config.Title() + ", " + e.Config.Detail()
	if status := e.Status(); status != audit.Current {
		return strings.ToUpper(string(status)) + ": " + text
	}
	return text
}

func creditText(e *audit.Entry) string {
	if e.Evidence.Kind == run.Cited {
		return "Published by " + e.Evidence.Publisher + ", cited by " + e.SignedBy.Name
	}
	return strings.ToUpper(e.Evidence.Kind[:1]) + e.Evidence.Kind[1:] + " by " + e.SignedBy.Name
}

// MostBadgeFiles is the number of runs up to which each gets a badge file unless
// site.toml says otherwise. A fourth file for every run adds a tenth to a build.
const MostBadgeFiles = 5000

func (b *builder) hasBadgeFiles() bool {
	if b.settings.Badges != nil {
		return *b.settings.Badges
	}
	return len(b.Set.Entries()) <= MostBadgeFiles
}

func (b *builder) citation(m *markup, e *audit.Entry, headline string, figures []string) {
	address := b.settings.BaseURL + runPath(e.ID)
	m.put(`<p>The id comes from the file’s bytes, so <a href="$.html">this link</a> always means these figures.</p>`+"\n"+
		`<p class="copy quote">$ $, $. $ run $, $</p>`, e.ID, headline, creditText(e), e.Age().String(), b.settings.Title, e.ID, address)
	m.put("\n" + `<p><img alt="Badge with the figures and conditions above" src="`)
	if b.hasBadgeFiles() {
		m.put(`../$"></p><pre class="copy"><code>[![Run $]($$)]($)</code></pre>`, badgePath(e.ID), e.ID, b.settings.BaseURL, badgePath(e.ID), address)
		return
	}
	m.put(`data:image/svg+xml;base64,`)
	m.Write(base64.StdEncoding.AppendEncode(m.AvailableBuffer(), []byte(fragment(func(svg *markup) { svg.badge(e, figures) }))))
	m.put(`"></p><p class="muted">Save this badge to use it elsewhere.</p>`)
}

func (b *builder) writeBadge(e *audit.Entry) error {
	if !b.hasBadgeFiles() {
		return nil
	}
	var m markup
	m.badge(e, headlineFigures(e))
	return b.file(badgePath(e.ID), m.Bytes())
}

// badge draws a picture that can't be quoted without its conditions.
func (m *markup) badge(e *audit.Entry, figures []string) {
	const lineHeight, characterWidth = 16, 6.7 // pixels, for 11 px monospace
	lines := append(append([]string{setupText(e)}, figures...), creditText(e)+" · "+e.Age().String()+" · run "+e.ID)
	longest := 0
	for _, line := range lines {
		// A character outside Latin may be twice as wide, and takes at least two bytes.
		longest = max(longest, (len(line)+utf8.RuneCountInString(line))/2)
	}
	colour := "#0b5cad"
	if e.Status() != audit.Current {
		colour = "#b3261e"
	}
	m.put(`<svg xmlns="http://www.w3.org/2000/svg" width="$" height="$" font-family="monospace" font-size="11" fill="#fff">`+
		`<rect width="100%" height="100%" rx="3" fill="#2b3138"/><rect width="100%" height="19" rx="3" fill="$"/>`,
		strconv.Itoa(int(float64(longest)*characterWidth)+14), strconv.Itoa(len(lines)*lineHeight+8), colour)
	for i, line := range lines {
		m.put(`<text x="7" y="$">$</text>`, strconv.Itoa(13+i*lineHeight+3*min(i, 1)), xmlText(line))
	}
	m.put("</svg>\n")
}

// xmlText replaces the two characters that a run may hold and XML may not.
func xmlText(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\uFFFE", "\uFFFD"), "\uFFFF", "\uFFFD")
}
