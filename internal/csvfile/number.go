package csvfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// ErrAmbiguous is matched by the error for a number such as 1,024 in a file
// that does not show which mark is its decimal one.
var ErrAmbiguous = errors.New("ambiguous")

// Number reads a cell as a finite number; stated is false when it is blank.
// Whether 1,024 is a thousand or about one follows from the file's other numbers.
func (r Row) Number(column string) (value float64, stated bool, err error) {
	text := r.Text(column)
	if text == "" {
		return 0, false, nil
	}
	point, isPoint := parse(text, '.')
	comma, isComma := parse(text, ',')
	switch {
	case !isPoint && !isComma:
		return 0, true, fmt.Errorf("%q is not a number; write digits alone, with no unit", text)
	case !isComma || isPoint && (point == comma || r.table.decimal == '.'):
		return point, true, nil
	case !isPoint || r.table.decimal == ',':
		return comma, true, nil
	case r.table.Separator == ',' && !strings.Contains(text, ","):
		return point, true, nil // plain CSV, as programs write it
	}
	return 0, true, fmt.Errorf("%q is %w: it could be %v or %v; write it with no thousands separator, or with other than three decimals",
		text, ErrAmbiguous, max(point, comma), min(point, comma))
}

var threeAfterTheMark = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

// Count reads a cell as a number of things, or a mean one. None has three decimals,
// so 8.192 is thousands where the file's other numbers show that, and else ambiguous.
func (r Row) Count(column string) (value float64, stated bool, err error) {
	value, stated, err = r.Number(column)
	if text := r.Text(column); err == nil && value < 1000 && threeAfterTheMark.MatchString(text) {
		return 0, true, fmt.Errorf("%q is %w: its mark may be for thousands or decimals; write no thousands separator, and round a mean to two decimals", text, ErrAmbiguous)
	}
	return value, stated, err
}

// Int reads a cell as a whole number.
func (r Row) Int(column string) (value int, stated bool, err error) {
	number, stated, err := r.Count(column)
	if err == nil && (number != math.Trunc(number) || math.Abs(number) > math.MaxInt32) {
		return 0, true, fmt.Errorf("%q is not a whole number below two billion", r.Text(column))
	}
	return int(number), stated, err
}

// provenDecimalMark returns the mark of the cells that can be read in one way
// only, or 0 if there are none or they disagree. Versions such as 0.6 prove nothing.
func (t *Table) provenDecimalMark() byte {
	var points, commas bool
	for column, name := range t.Header {
		if key := Key(name); strings.Contains(key, "version") || strings.Contains(key, "date") {
			continue
		}
		for _, row := range t.Rows {
			if cell := row.Cells[column]; strings.ContainsAny(cell, ".,") && cell[0] <= '9' {
				_, isPoint := parse(cell, '.')
				_, isComma := parse(cell, ',')
				points = points || isPoint && !isComma
				commas = commas || isComma && !isPoint
			}
		}
	}
	switch {
	case points == commas:
		return 0
	case points:
		return '.'
	}
	return ','
}

var (
	withPoint = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([, '’\x{a0}\x{202f}]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([. '’\x{a0}\x{202f}]\d{3})+)(,\d+)?([eE][-+]?\d+)?$`)
)

// parse reads text on the assumption that mark is the decimal one.
func parse(text string, mark rune) (float64, bool) {
	if mark == '.' && !withPoint.MatchString(text) || mark == ',' && !withComma.MatchString(text) {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.Map(func(r rune) rune {
		switch {
		case r == mark:
			return '.'
		case strings.ContainsRune("0123456789eE+-", r):
			return r
		}
		return -1
	}, text), 64)
	return value, err == nil
}
