package importer

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
)

// rescans is how many times over the text may be read in search of records.
const rescans = 6

// shortestRecord spares the formats a log's many tiny objects.
const shortestRecord = 16

// readRecords offers the JSON objects in the text to the formats, and reports
// whether the text holds anything else.
func (in *reading) readRecords() (hasText bool) {
	budget := rescans*len(in.text) + 1<<20
	var last object
	for at := 0; in.limit == nil; {
		next := strings.IndexByte(in.text[at:], '{')
		if next < 0 {
			break
		}
		at += next
		if !strings.HasPrefix(in.text[skipSpace(in.text, at+1):], `"`) {
			at++
			continue
		}
		o := value{in.text[at:], at}.object()
		budget -= len(o.raw)
		switch {
		case in.offer(o):
			hasText = hasText || isText(in.text[last.at+len(last.raw):at])
			at, last = at+len(o.raw), o
		case budget < 0, o.cut && unclosed(o.raw) > maxDepth:
			in.limit = fmt.Errorf("%v: the JSON nests past the limit of %d levels, or of %d readings of the file to find its records", in.line(at), maxDepth, rescans)
		case o.cut && last.raw != "" && len(o.members) > 0 && skipSpace(in.text, at+len(o.raw)) == len(in.text):
			in.cutOff(at, "its last record")
			return true
		default:
			at++ // a record may be inside
		}
	}
	before := strings.TrimRight(in.text[:last.at], " \t\n")
	after := strings.TrimLeft(in.text[last.at+len(last.raw):], " \t\n,")
	if last.raw != "" && !last.cut && (strings.HasSuffix(before, "[") || strings.HasSuffix(before, "},")) && !strings.HasPrefix(after, "]") {
		in.cutOff(last.at+len(last.raw), "a list that does not close")
	}
	return hasText || isText(after)
}

// isText reports whether more than a list's punctuation stands between records.
func isText(gap string) bool { return strings.Trim(gap, " \t\n,[]") != "" }

func (in *reading) offer(o object) bool {
	if len(o.raw) < shortestRecord && !o.cut {
		return false
	}
	hash := maphash.String(in.seed, o.raw)
	if in.seen[hash] {
		return true
	}
	for _, f := range in.rules.formats() {
		in.format = f
		if o.cut && !slices.ContainsFunc(f.marks, func(key string) bool { return o.has(key) }) {
			continue
		}
		if o.cut {
			in.cutOff(o.at+len(o.raw), "a record of "+f.name)
			if f.readsCutRecords {
				f.record(in, o)
			}
			return true
		}
		if f.record != nil && f.record(in, o) {
			in.seen[hash] = true
			return true
		}
	}
	return false
}

func unclosed(text string) int {
	return strings.Count(text, "{") + strings.Count(text, "[") - strings.Count(text, "}") - strings.Count(text, "]")
}
