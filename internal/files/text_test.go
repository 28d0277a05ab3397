package files

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestAMarkOrAStatedEncodingGivesTheSameText(t *testing.T) {
	const want = "Тест ± 3 µs\nsecond line\n"
	unmarked := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	for name, way := range map[string]struct{ saved, stated encoding.Encoding }{
		"UTF-8":            {unicode.UTF8, nil},
		"UTF-8 with BOM":   {unicode.UTF8BOM, charmap.Windows1251},
		"UTF-16LE":         {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil},
		"UTF-16BE":         {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil},
		"UTF-16LE, no BOM": {unmarked, unmarked},
		"Windows-1251":     {charmap.Windows1251, charmap.Windows1251},
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			data, err := way.saved.NewEncoder().Bytes(bytes.ReplaceAll([]byte(want), []byte("\n"), []byte(lineEnd)))
			if err != nil {
				t.Fatal(err)
			}
			if got, damage, err := Decode(data, way.stated); string(got) != want || damage != "" || err != nil {
				t.Errorf("%s, %q: got %q, %q, %v", name, lineEnd, got, damage, err)
			}
		}
	}
}

func TestInvalidBytesAreReportedAndNeverGuessed(t *testing.T) {
	for data, want := range map[string]string{"a\n\xd2\xe5b": "a\n\uFFFD\uFFFDb", "\xef\xbb\xbfa\n\xb1": "a\n\uFFFD", "a\n\x00b\x00": "a\nb"} {
		if got, damage, err := Decode([]byte(data), nil); string(got) != want || !strings.HasPrefix(damage, "line 2 ") || err != nil {
			t.Errorf("%q: got %q, %q, %v", data, got, damage, err)
		}
	}
}

func TestBinaryFilesAreRefused(t *testing.T) {
	for _, data := range []string{"PK\x03\x04sheet", "\x1f\x8b\x08"} {
		if _, _, err := Decode([]byte(data), nil); !errors.Is(err, ErrNotText) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("a \xb1 b\r"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, _, err := Decode(data, nil); err == nil && (!utf8.Valid(text) || bytes.ContainsRune(text, '\r')) {
			t.Errorf("%q is not clean", text)
		}
	})
}
