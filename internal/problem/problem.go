// Package problem is the one shape in which bad input is reported: where it
// is, what is wrong and how to mend it. It depends on nothing, so every reader
// can return problems and go on reading.
package problem

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Severity says whether a problem refuses its file.
type Severity string

// An Error refuses the file; a Warning publishes it with a visible flag.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Problem is one finding. Its JSON names and Rule values are public interface.
type Problem struct {
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Field    string   `json:"field"` // such as model.name or result[2].decode_tps; results count from 1
	Line     int      `json:"line"`  // 0 when it concerns the whole file
	Message  string   `json:"message"`
	Hint     string   `json:"hint"`
}

// Errorf returns an error-level problem.
func Errorf(rule, field, format string, args ...any) Problem {
	return Problem{Severity: Error, Rule: rule, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning.
func Warningf(rule, field, format string, args ...any) Problem {
	return Problem{Severity: Warning, Rule: rule, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Hintf returns p with its remedy.
func (p Problem) Hintf(format string, args ...any) Problem {
	p.Hint = fmt.Sprintf(format, args...)
	return p
}

// At returns p placed on a line.
func (p Problem) At(line int) Problem {
	p.Line = line
	return p
}

// In words p for a terminal, as found in the named file.
func (p Problem) In(file string) string {
	if p.Line > 0 {
		file += ":" + strconv.Itoa(p.Line)
	}
	text := file + ": " + string(p.Severity) + ": "
	if p.Field != "" {
		text += p.Field + ": "
	}
	text = Plain(text + p.Message + " [" + p.Rule + "]")
	if p.Hint != "" {
		text += "\n    hint: " + Plain(p.Hint)
	}
	return text
}

// Refused reports whether any of the problems is an error.
func Refused(problems []Problem) bool {
	return slices.ContainsFunc(problems, func(p Problem) bool { return p.Severity == Error })
}

// FileError carries one file's problems through an error return.
type FileError struct {
	File     string
	Problems []Problem
}

func (e *FileError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = p.In(e.File)
	}
	return strings.Join(lines, "\n")
}

// AsError returns a *FileError if the problems refuse the file, else nil.
func AsError(file string, problems []Problem) error {
	if !Refused(problems) {
		return nil
	}
	return &FileError{File: file, Problems: problems}
}

// Plain makes a stranger's text safe on one line of a terminal or a CI log:
// control characters and workflow-command markers are spelt out.
func Plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	plain := strings.ReplaceAll(b.String(), "##[", `#\x23[`)
	if strings.HasPrefix(strings.TrimSpace(plain), "::") {
		plain = strings.Replace(plain, "::", `\x3a:`, 1)
	}
	return plain
}
