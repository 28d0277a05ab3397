package importer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/private"
	"speedsheet/internal/run"
)

// Evidence keeps only what a reader used, so that nothing private needs to be
// recognised. The readers mark the text that their runs rest on. Within that,
// prune.go takes out every JSON member and word that the runs don't depend on.

// evidence returns the text to store, which gives the same measured runs.
func (in *reading) evidence() string {
	if isOwnRecord(in.text) {
		return in.text
	}
	want := fingerprint(in)
	givesSameRuns := func(text string) bool {
		again, err := read([]byte(text))
		return err == nil && fingerprint(again) == want
	}
	// The marks only save time, and a run may rest on a remark far from them.
	if excerpt := in.excerpt(); givesSameRuns(excerpt) {
		return prune(excerpt, want, givesSameRuns)
	}
	return prune(in.withTokensOpened(in.text), want, givesSameRuns)
}

func (in *reading) withTokensOpened(text string) string {
	for token, payload := range in.opened {
		text = strings.ReplaceAll(text, token, payload)
	}
	return text
}

// fingerprint words all that a reading would publish, or hold a stored run to.
func fingerprint(in *reading) string {
	var text strings.Builder
	for _, d := range in.drafts {
		if !d.isMeasured() {
			continue
		}
		r := published(d.Run)
		r.Evidence.Part = 0
		// An unknown column of text is kept only where it tells one run from another.
		maps.DeleteFunc(r.Runtime.Settings, func(name, value string) bool {
			_, isNumber := number(value)
			return d.openColumns && !isNumber && !slices.Contains(textSettings, name)
		})
		text.Write(run.Encode(&r))
		for _, doubt := range d.doubts {
			text.WriteString(doubt.reason)
		}
	}
	return text.String()
}

// published returns a run without the folders and addresses in what a tool called its settings.
func published(r run.Run) run.Run {
	settings := map[string]string{}
	for name, value := range r.Runtime.Settings {
		if value = private.Text(value); value != "" {
			settings[name] = value
		}
	}
	if r.Runtime.Settings = nil; len(settings) > 0 {
		r.Runtime.Settings = settings
	}
	r.Model.Revision = private.Text(r.Model.Revision)
	return r
}

// excerpt returns the marked text. Each piece that follows other text starts a line.
func (in *reading) excerpt() string {
	slices.SortFunc(in.spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var kept strings.Builder
	at := 0
	skipTo := func(next int) {
		if gap := in.text[at:next]; len(gap) < 100 && !isText(gap) {
			kept.WriteString(gap)
		} else if at > 0 && in.text[at-1] != '\n' {
			kept.WriteByte('\n')
		}
	}
	for _, s := range in.spans {
		if s.to > at {
			from := max(at, s.from)
			skipTo(from)
			kept.WriteString(in.text[from:s.to])
			at = s.to
		}
	}
	skipTo(len(in.text))
	return emptyLines.ReplaceAllString(in.withTokensOpened(kept.String()), "")
}

var emptyLines = regexp.MustCompile(`(?m)^[ \t]*\n`)
