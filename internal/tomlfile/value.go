package tomlfile

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"speedsheet/internal/problem"
)

// Limits on single values.
const (
	MaxText     = 500 // characters
	MaxLongText = 20_000
	MaxEntries  = 500 // of a table of free keys
	MaxNumber   = 1e15
	MinNumber   = 1e-9
)

var dateType = reflect.TypeFor[Date]()

// setValue stores a parsed value, or says why it can't. The problem has no field yet.
func setValue(m member, raw any, target reflect.Value) *problem.Problem {
	switch target.Kind() {
	case reflect.Pointer:
		value := reflect.New(target.Type().Elem())
		m.zero = true
		if text, ok := raw.(string); ok && IsPlaceholder(text) {
			return nil
		}
		p := setValue(m, raw, value.Elem())
		if p == nil {
			target.Set(value)
		}
		return p
	case reflect.String:
		if target.Type() == dateType {
			date, p := toDate(raw)
			target.SetString(string(date))
			return p
		}
		text, p := toText(raw, m.long)
		target.SetString(text)
		return p
	case reflect.Bool:
		flag, p := toBool(raw)
		target.SetBool(flag)
		return p
	case reflect.Slice:
		return setTexts(raw, target)
	default:
		return setNumber(m, raw, target)
	}
}

func setTexts(raw any, target reflect.Value) *problem.Problem {
	items, ok := raw.([]any)
	if !ok {
		items = []any{raw}
	}
	var texts []string
	for _, item := range items {
		text, p := toText(item, false)
		if p != nil {
			return p
		}
		texts = append(texts, text)
	}
	target.Set(reflect.ValueOf(texts))
	return nil
}

func toText(raw any, long bool) (string, *problem.Problem) {
	switch value := raw.(type) {
	case int64:
		return strconv.FormatInt(value, 10), nil
	case string:
		limit := MaxText
		if long {
			limit = MaxLongText
		}
		if len(value) > limit && utf8.RuneCountInString(value) > limit {
			return "", new(problem.Errorf("limit.text", "", "the text is longer than %d characters, which is the limit", limit).Hintf("shorten it"))
		}
		return strings.Clone(Clean(value, long)), nil // or it would keep the whole document in memory
	}
	// A version such as 0.10 would lose a digit if it were read as a number.
	return "", new(problem.Errorf("value.type", "", "must be text").Hintf("put it in double quotes"))
}

// looseText words a decimal or a flag, where any simple value will do.
func looseText(raw any) any {
	switch value := raw.(type) {
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return raw
}

// Clean drops surrounding and invisible spaces, folds the inner ones of
// one-line text, and replaces control characters with U+FFFD.
func Clean(text string, multiline bool) string {
	if isClean(text) {
		return text
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\u200b' || r == '\uFEFF' || r == '\u2060' || (r == '\r' && multiline):
			return -1
		case multiline && (r == '\n' || r == '\t'):
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || (r > '\u200f' && unicode.Is(unicode.Bidi_Control, r)):
			return unicode.ReplacementChar
		}
		return r
	}, text)
	if multiline {
		return strings.TrimSpace(text)
	}
	return strings.Join(strings.Fields(text), " ")
}

func isClean(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || (c == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ')) {
			return false
		}
	}
	return true
}

// IsPlaceholder reports whether text is blank or only stands in for a value.
func IsPlaceholder(text string) bool {
	text = strings.TrimSpace(text)
	if len(text) > 16 {
		return false
	}
	switch strings.ToLower(strings.Trim(text, " .?!-–—_*…<>[]()")) {
	case "", "unknown", "n/a", "n.a", "na", "todo", "to do", "tbd", "tba", "tbc", "fixme", "xx", "xxx", "null", "nil",
		"not stated", "not known", "not specified", "unspecified", "undefined", "not available", "placeholder", "changeme":
		return true
	}
	return false
}

func toBool(raw any) (bool, *problem.Problem) {
	if flag, ok := raw.(bool); ok {
		return flag, nil
	}
	text, _ := toText(raw, false)
	switch strings.ToLower(text) {
	case "true", "on", "yes", "1", "enabled":
		return true, nil
	case "false", "off", "no", "0", "disabled":
		return false, nil
	}
	return false, new(problem.Errorf("value.type", "", "must be true or false").Hintf("leave it out if you don't know"))
}

var plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

func setNumber(m member, raw any, target reflect.Value) *problem.Problem {
	var number float64
	switch value := raw.(type) {
	case int64:
		number = float64(value)
	case float64:
		number = value
	case string:
		switch value = Clean(value, false); {
		case IsPlaceholder(value):
			return nil
		case plainNumber.MatchString(value):
			number, _ = strconv.ParseFloat(value, 64) // out of range gives an infinity, refused below
		case plainNumber.MatchString(strings.ReplaceAll(value, ",", "")):
			return new(problem.Errorf("value.ambiguous", "", "%.40q is ambiguous: its comma may mark thousands or decimals", value).
				Hintf("write no thousands separator, and a point for decimals"))
		default:
			return new(problem.Errorf("value.type", "", "%.40q is not a number", value).Hintf("write the number alone, with no quotes or unit"))
		}
	default:
		return new(problem.Errorf("value.type", "", "must be one number").Hintf("write it as 135 or 135.2"))
	}
	switch whole := target.CanInt(); {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return outOfRange("must be a finite number, not %v", number)
	case number < 0 && m.zero:
		return outOfRange("must not be negative, but is %v", number)
	case number <= 0 && !m.zero:
		return outOfRange("must be greater than zero, but is %v", number)
	case number > MaxNumber || (number != 0 && number < MinNumber):
		return outOfRange("%v is outside the limits, 1e-9 to 1e15", number)
	case whole && number != math.Trunc(number):
		return new(problem.Errorf("value.type", "", "must be a whole number, but is %v", number).Hintf("write no thousands separator or decimals"))
	case whole:
		target.SetInt(int64(number))
	default:
		target.SetFloat(math.Abs(number)) // Abs turns -0 into 0
	}
	return nil
}

func outOfRange(format string, number float64) *problem.Problem {
	return new(problem.Errorf("value.range", "", format, number).Hintf("correct it, or leave out what was not measured"))
}
