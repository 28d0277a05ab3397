package tomlfile

import (
	"regexp"
	"time"

	"speedsheet/internal/problem"
)

// Date is a calendar day as YYYY-MM-DD, so that dates sort as text. The empty
// Date is absent.
type Date string

// DateOf returns the day of t in t's own zone.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// dateLayouts are the spellings that can mean only one day.
var dateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006",
}

var yearLast = regexp.MustCompile(`^\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}$`)

func toDate(raw any) (Date, *problem.Problem) {
	const hint = "write it as YYYY-MM-DD"
	if moment, ok := raw.(time.Time); ok && moment.Year() > 0 {
		return DateOf(moment), nil
	}
	text, ok := raw.(string)
	if !ok {
		return "", new(problem.Errorf("value.type", "", "must be a date").Hintf(hint))
	}
	if text = Clean(text, false); IsPlaceholder(text) {
		return "", nil
	}
	for _, layout := range dateLayouts {
		if moment, err := time.Parse(layout, text); err == nil && moment.Year() > 0 {
			return DateOf(moment), nil
		}
	}
	if yearLast.MatchString(text) {
		return "", new(problem.Errorf("value.ambiguous", "", "%q is ambiguous: day and month may stand in either order", text).Hintf(hint))
	}
	return "", new(problem.Errorf("value.type", "", "%.40q is not a date", text).Hintf(hint))
}
