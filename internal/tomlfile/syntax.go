package tomlfile

import (
	"bytes"
	"errors"
	"regexp"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"speedsheet/internal/problem"
)

// slips are the usual reasons that a typed line is not TOML, the most specific first.
var slips = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`\r`), "the lines end in a lone carriage return; save the file with LF or CRLF line ends"},
	{regexp.MustCompile("^```"), "remove the Markdown fence around the text"},
	{regexp.MustCompile(`=\s*\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}\s*(#|$)`), "the order of day and month is ambiguous; write the date as YYYY-MM-DD"},
	{regexp.MustCompile(`=\s*\d{4}[/.-]\d{1,2}[/.-]\d{1,2}`), "write the date as YYYY-MM-DD"},
	{regexp.MustCompile(`=\s*[\d.]+,\d`), "a comma in a number is ambiguous; write no thousands separator, and a point for decimals"},
	{regexp.MustCompile(`=\s*[“”„‘’]|[“”]\s*$`), `these are curly quotes; use straight ones (")`},
	{regexp.MustCompile(`[\x{a0}\x{202f}\x{200b}\x{feff}\x{3000}]`), "the line holds a no-break or invisible space; use an ordinary one"},
	{regexp.MustCompile(`=\s*(?i:true|false)\s*(#|$)`), "write true or false in lower case"},
	{regexp.MustCompile(`=\s*[\d.]+\s+[^\s#]`), "write the number alone, with no spaces or unit"},
	{regexp.MustCompile(`=\s*".*\\`), `a backslash starts an escape; double it, or put the text in single quotes`},
	{regexp.MustCompile(`=\s*(#|$)`), "give a value, or remove the line"},
	{regexp.MustCompile(`=\s*[^\s"'\[{]*\pL`), "put text in double quotes"},
}

func syntaxProblem(data []byte, err error) problem.Problem {
	parseErr, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return problem.Errorf("toml.syntax", "", "not valid TOML: %v", err).Hintf("write one key = value a line")
	}
	number := 1 + bytes.Count(data[:min(max(parseErr.Position.Start, 0), len(data))], []byte("\n"))
	line := bytes.TrimSpace(bytes.SplitN(data, []byte("\n"), number+1)[number-1])
	p := problem.Errorf("toml.syntax", "", "not valid TOML: %.200s, in %.80q", parseErr.Message, line).At(number)
	if bytes.Contains([]byte(parseErr.Message), []byte("already been")) {
		return p.Hintf("state each key and table once")
	}
	for _, slip := range slips {
		if slip.line.Match(line) {
			return p.Hintf("%s", slip.hint)
		}
	}
	return p.Hintf("write one key = value a line, with text in double quotes")
}

func encodingProblem(data []byte) problem.Problem {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		return problem.Errorf("toml.encoding", "", "the file is UTF-16, and TOML must be UTF-8").Hintf("save it as UTF-8").At(1)
	}
	line := 1
	for text := range bytes.Lines(data) {
		if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			break
		}
		line++
	}
	return problem.Errorf("toml.encoding", "", "this line is not UTF-8 text").Hintf("save the file as UTF-8").At(line)
}
