package importer

import (
	"bytes"
	"iter"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"speedsheet/internal/tomlfile"
)

// maxLineBytes is the longest line that is looked at as a row or a label.
const maxLineBytes = 16 << 10

// clean returns the text as a terminal showed it, without what quoting it or
// logging it put before each line. Line numbers are kept.
func clean(decoded []byte) string {
	var text strings.Builder
	text.Grow(len(decoded))
	for line := range bytes.Lines(decoded) {
		if len(line) == 1 && line[0] == '\n' {
			text.WriteByte('\n')
			continue
		}
		if bytes.IndexByte(line, ansi.ESC) >= 0 {
			// An escape that never ends must not take the line end with it.
			body := bytes.TrimSuffix(line, []byte("\n"))
			line = append([]byte(ansi.Strip(string(body))), line[len(body):]...)
		}
		if bytes.Contains(line, []byte("\u00a0")) { // copied from a web page
			line = bytes.ReplaceAll(line, []byte("\u00a0"), []byte(" "))
		}
		text.Write(withoutPrefix(line))
	}
	return text.String()
}

// withoutPrefix drops quotation marks, and the time or the service's name that
// CI logs and Docker put before a line.
func withoutPrefix(line []byte) []byte {
	for {
		rest := bytes.TrimLeft(line, " ")
		if len(rest) == 0 || rest[0] == '"' || rest[0] == '|' {
			return line
		}
		switch stamp, after, _ := bytes.Cut(rest[:min(len(rest), 36)], []byte("Z ")); {
		case bytes.HasPrefix(rest, []byte("> ")), bytes.HasPrefix(rest, []byte(">|")), bytes.HasPrefix(rest, []byte(">\n")):
			line = rest[1:]
		case after != nil && len(stamp) >= 19 && stamp[4] == '-' && stamp[10] == 'T' && len(bytes.Trim(stamp, "0123456789-T:.")) == 0:
			line = rest[len(stamp)+2:]
		case isServiceName(rest):
			line = rest[bytes.IndexByte(rest, '|')+1:]
		default:
			return line
		}
	}
}

// isServiceName reports whether Docker Compose's "name-1  | " starts the line.
func isServiceName(line []byte) bool {
	name, rest, found := bytes.Cut(line[:min(len(line), 80)], []byte(" |"))
	name = bytes.TrimRight(name, " ")
	stem := bytes.TrimRight(name, "0123456789")
	return found && len(stem) > 1 && len(stem) < len(name) && strings.IndexByte("-_", stem[len(stem)-1]) >= 0 &&
		len(bytes.Trim(stem, "abcdefghijklmnopqrstuvwxyz-_")) == 0 && (len(rest) == 0 || rest[0] <= ' ')
}

// line is one line of the text, without its line end.
type line struct {
	text string
	span
}

// lines yields the lines that start at or after from, and are neither empty nor too long to read.
func (in *reading) lines(from int) iter.Seq[line] {
	return func(yield func(line) bool) {
		at := from
		for text := range strings.Lines(in.text[from:]) {
			if text == "\n" {
				at++
				continue
			}
			l := line{strings.TrimSuffix(text, "\n"), span{at, at + len(text)}}
			if at = l.to; in.limit != nil || len(text) <= maxLineBytes && !yield(l) {
				return
			}
		}
	}
}

// isUnended reports whether the file stops within the line, so that its last
// number may lack digits.
func (l line) isUnended() bool { return l.to-l.from == len(l.text) }

// holds reports whether the text has any of the words.
func (in *reading) holds(words ...string) bool { return containsAny(in.text, words...) }

// holdsNear reports whether the word is within a few screens of a place.
func (in *reading) holdsNear(at int, word string) bool {
	const near = 20_000
	return strings.Contains(in.text[max(0, at-near):min(len(in.text), at+near)], word)
}

func containsAny(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

var groupedThousands = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)

// number reads a finite number as programs print it, with commas only between thousands.
func number(text string) (value float64, ok bool) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, ",") && groupedThousands.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	if text == "" || text[0] > '9' || strings.ContainsAny(text, "xX_") {
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return 0, false
	}
	return value, true
}

// numberOr is number, with a value for text that is none.
func numberOr(text string, absent float64) float64 {
	if value, ok := number(text); ok {
		return value
	}
	return absent
}

// count is a value as a whole number, or 0 if it is no sensible count.
func count(value float64) int {
	if value < 0 || value > math.MaxInt32 {
		return 0
	}
	return int(math.Round(value))
}

var leadingDate = regexp.MustCompile(`^(20\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])($|\D)`)

// dateIn reads the day at the start of a timestamp.
func dateIn(timestamp string) tomlfile.Date {
	if m := leadingDate.FindStringSubmatch(timestamp); m != nil {
		return tomlfile.Date(m[1] + "-" + m[2] + "-" + m[3])
	}
	return ""
}
