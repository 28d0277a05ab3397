package trust

import (
	"bytes"
	"crypto/sha256"
	"strings"

	"speedsheet/internal/problem"
)

var (
	byteOrderMark = []byte("\ufeff")
	lf, crlf      = []byte("\n"), []byte("\r\n")
)

// undo reverses one thing that git or an editor does to a file unasked.
type undo struct {
	cause string
	apply func([]byte) []byte
}

// undos lists alternatives, of which at most one from each group happened.
var undos = [][]undo{
	{
		{"a final newline was removed", func(b []byte) []byte { return append(bytes.Clone(b), lineEnd(b)...) }},
		{"a final newline was added", func(b []byte) []byte { return bytes.TrimSuffix(bytes.TrimSuffix(b, lf), []byte("\r")) }},
	},
	{
		{"its line ends changed from LF to CRLF", func(b []byte) []byte { return bytes.ReplaceAll(b, crlf, lf) }},
		{"its line ends changed from CRLF to LF", func(b []byte) []byte { return bytes.ReplaceAll(b, lf, crlf) }},
	},
	{
		{"a byte-order mark (BOM) was added", func(b []byte) []byte { return bytes.TrimPrefix(b, byteOrderMark) }},
		{"its byte-order mark (BOM) was removed", func(b []byte) []byte { return append(bytes.Clone(byteOrderMark), b...) }},
	},
}

func lineEnd(data []byte) []byte {
	if bytes.Contains(data, crlf) {
		return crlf
	}
	return lf
}

// ConversionHint is the remedy for a file that Conversion explains.
const ConversionHint = "git or an editor converted it: put '* -text' in .gitattributes and restore the original bytes"

// Conversion says how data came from a file with the given SHA-256, if only
// its line ends, final newline or byte-order mark changed. It only explains:
// such a file is still refused.
func Conversion(data, original []byte) (how string, found bool) {
	causes, found := findUndos(data, original, undos)
	return strings.Join(causes, " and "), found
}

func findUndos(data, original []byte, groups [][]undo) (causes []string, found bool) {
	if len(groups) == 0 {
		sum := sha256.Sum256(data)
		return nil, bytes.Equal(sum[:], original)
	}
	if causes, found := findUndos(data, original, groups[1:]); found {
		return causes, true
	}
	for _, u := range groups[0] {
		if causes, found := findUndos(u.apply(data), original, groups[1:]); found {
			return append(causes, u.cause), true
		}
	}
	return nil, false
}

// ExplainChange says what is wrong with data that the bundle does not cover.
func (b *Bundle) ExplainChange(data []byte) problem.Problem {
	if how, found := Conversion(data, b.claimedDigest()); found {
		return problem.Errorf("signature.converted", "", "after the file was signed, %s", how).Hintf("%s, or %s", ConversionHint, signAgain)
	}
	return problem.Errorf("signature.changed", "", "the file is not the one that its bundle signs: it changed after signing, or the bundle is another file's").
		Hintf("restore the file; or, if it is yours and not merged yet, %s", signAgain)
}
