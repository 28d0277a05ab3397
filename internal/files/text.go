package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// ErrNotText is matched by the error for a file that is not text.
var ErrNotText = errors.New("not a text file")

// Remedies for a damaged text, by whether a command was given the file or it is a site's own.
const (
	NameTheEncoding = "name its encoding with --encoding, such as windows-1252, windows-1251 or utf-16le, or save it as UTF-8"
	SaveAsUTF8      = "save it as UTF-8; --encoding applies only to files named on the command line"
)

// Decode returns data as UTF-8 with \n line ends. A byte-order mark decides the
// encoding, else the one given, else UTF-8; nothing is guessed. Damage is empty,
// or says where bytes that are not valid were replaced or dropped.
func Decode(data []byte, stated encoding.Encoding) (text []byte, damage string, err error) {
	if kind := container(data); kind != "" {
		return nil, "", fmt.Errorf("%w: it is %s", ErrNotText, kind)
	}
	decoder := unicode.BOMOverride(cmp.Or(stated, unicode.UTF8).NewDecoder())
	if text, _, err = transform.Bytes(transform.Chain(decoder, runes.ReplaceIllFormed()), data); err != nil {
		return nil, "", err
	}
	for _, mark := range []string{"\uFFFD", "\x00"} {
		if at := bytes.Index(text, []byte(mark)); at >= 0 {
			damage = fmt.Sprintf("line %d holds bytes that are not valid text in the encoding that was read, so characters are lost", 1+bytes.Count(text[:at], []byte("\n")))
		}
	}
	// Files joined with cat have a byte-order mark at each seam.
	for _, pair := range [][2]string{{"\x00", ""}, {"\uFEFF", ""}, {"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}} {
		if bytes.Contains(text, []byte(pair[0])) {
			text = bytes.ReplaceAll(text, []byte(pair[0]), []byte(pair[1]))
		}
	}
	return text, damage, nil
}

// container names the kinds of file that people most often give in place of text.
func container(data []byte) string {
	for _, known := range []struct{ magic, kind string }{
		{"PK\x03\x04", "a workbook or a ZIP archive; save the sheet as CSV, or unpack it"},
		{"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
		{"\x1f\x8b", "compressed with gzip; unpack it first"},
		{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
		{"%PDF-", "a PDF; copy its text into a plain file"},
		{"{\\rtf", "rich text; save it as plain text"},
		{"\x89PNG", "a picture; give the text that it shows"},
		{"\xff\xd8\xff", "a picture; give the text that it shows"},
	} {
		if bytes.HasPrefix(data, []byte(known.magic)) {
			return known.kind
		}
	}
	return ""
}
