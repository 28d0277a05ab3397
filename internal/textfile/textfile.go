// Package textfile turns the bytes of a text file, however an editor, a
// spreadsheet or a shell saved it, into valid UTF-8 with \n line ends. Every
// reader of files that are not signed starts here. Line numbers are kept.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode/utf32"
)

// sniffBytes is how much of a file decides its encoding when it has no mark.
const sniffBytes = 4096

var byteOrderMark = []byte("\ufeff")

// ErrNotText is matched by the error for a file that is not text.
var ErrNotText = errors.New("not a text file")

// Decode returns data as UTF-8 without byte-order marks, with CRLF and lone CR
// as \n. It reads UTF-8, UTF-16 and UTF-32, and takes bytes that are not UTF-8
// as Windows-1252. Clean input is returned as it is, not copied.
func Decode(data []byte) ([]byte, error) {
	if kind := container(data); kind != "" {
		return nil, fmt.Errorf("%w: it is %s", ErrNotText, kind)
	}
	text := toUTF8(data)
	// A crash can leave a few NULs in a log; a binary file is full of them.
	if head := text[:min(len(text), sniffBytes)]; bytes.Count(head, []byte{0})*20 > len(head) {
		return nil, fmt.Errorf("%w: it holds binary data", ErrNotText)
	}
	text = replace(text, "\ufeff", "") // files joined with cat have one at each seam
	text = replace(text, "\r\r\n", "\n")
	text = replace(text, "\r\n", "\n")
	return replace(text, "\r", "\n"), nil
}

func replace(text []byte, old, with string) []byte {
	if !bytes.Contains(text, []byte(old)) {
		return text
	}
	return bytes.ReplaceAll(text, []byte(old), []byte(with))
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

func toUTF8(data []byte) []byte {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		if text, err := utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder().Bytes(data); err == nil {
			return text
		}
	}
	if order := utf16Order(data); order != nil {
		return fromUTF16(data, order)
	}
	data = bytes.TrimPrefix(data, byteOrderMark)
	if utf8.Valid(data) {
		return data
	}
	// Byte by byte, as a log can mix the two encodings or stop inside a character.
	text := make([]byte, 0, len(data)+len(data)/16)
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text = utf8.AppendRune(text, r)
		data = data[size:]
	}
	return text
}

// utf16Order returns nil unless data has a UTF-16 mark, or NUL in most of its
// odd or of its even bytes.
func utf16Order(data []byte) binary.ByteOrder {
	head := data[:min(len(data), sniffBytes)]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(n, other int) bool { return n*4 > len(head) && other*10 < n }
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), mostly(zeros[1], zeros[0]):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")), mostly(zeros[0], zeros[1]):
		return binary.BigEndian
	}
	return nil
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	text := make([]byte, 0, len(data)/2)
	for at := 0; at+1 < len(data); at += 2 {
		r := rune(order.Uint16(data[at:]))
		if at == 0 && r == '\ufeff' {
			continue
		}
		if utf16.IsSurrogate(r) && at+3 < len(data) {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(data[at+2:]))); pair != utf8.RuneError {
				r = pair
				at += 2
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text
}
