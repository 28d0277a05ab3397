package redact

import (
	"regexp"
	"strings"
)

// startsAsJSON tells a line of JSON from a log line that quotes some.
var startsAsJSON = regexp.MustCompile(`^\s*(\[?\s*\{\s*"|"[^"]*"\s*:)`)

// quoteTracker walks a line of JSON once, a character or an escape at a time.
type quoteTracker struct {
	text   string
	at     int
	inside bool
}

func (q *quoteTracker) step() {
	switch {
	case q.text[q.at] == '"':
		q.inside = !q.inside
	case strings.HasPrefix(q.text[q.at:], `\u`):
		q.at += 5
	case q.text[q.at] == '\\':
		q.at++
	}
	q.at = min(q.at+1, len(q.text))
}

// withinString fits a range to whole characters of the string that it starts
// in. A range that starts outside any string becomes empty.
func (q *quoteTracker) withinString(from, to int) (int, int) {
	for q.at < from {
		q.step()
	}
	from = q.at
	for q.inside && q.at < to && q.text[q.at] != '"' {
		q.step()
	}
	return from, q.at
}

// pieces splits a long line of JSON between its members, so that a hint sends
// only its own member through a pattern.
func pieces(line string) []string {
	if len(line) < 500 || !startsAsJSON.MatchString(line[:300]) {
		return []string{line}
	}
	var split []string
	start := 0
	for q := (quoteTracker{text: line}); q.at < len(line); q.step() {
		if line[q.at] == ',' && !q.inside && strings.HasPrefix(strings.TrimPrefix(line[q.at+1:], " "), `"`) {
			split, start = append(split, line[start:q.at+1]), q.at+1
		}
	}
	return append(split, line[start:])
}
