package textfile

import (
	"bytes"
	"errors"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestEveryWayToSaveATextGivesTheSameText(t *testing.T) {
	const want = "naïve ± 3 µs\nsecond line\n"
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":            unicode.UTF8,
		"UTF-8 with BOM":   unicode.UTF8BOM,
		"UTF-16LE":         unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":         unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE, no BOM": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE, no BOM": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-32":           utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"Windows-1252":     charmap.Windows1252,
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			data, err := saved.NewEncoder().Bytes(bytes.ReplaceAll([]byte(want), []byte("\n"), []byte(lineEnd)))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Decode(data); string(got) != want || err != nil {
				t.Errorf("%s, %q: got %q, %v", name, lineEnd, got, err)
			}
		}
	}
}

func TestSurrogatePairsSurvive(t *testing.T) {
	if got, _ := Decode([]byte("\xff\xfe\x3d\xd8\x80\xde")); string(got) != "🚀" {
		t.Errorf("got %q", got)
	}
}

func TestBinaryFilesAreRefused(t *testing.T) {
	for _, data := range []string{"PK\x03\x04sheet", "\x1f\x8b\x08", "\x7fELF\x00\x00\x00\x00\x00\x00"} {
		if _, err := Decode([]byte(data)); !errors.Is(err, ErrNotText) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("a \xb1 b\r"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := Decode(data); err == nil && (!utf8.Valid(text) || bytes.ContainsRune(text, '\r')) {
			t.Errorf("%q is not clean", text)
		}
	})
}
