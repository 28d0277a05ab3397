package tomlfile

import "time"

// Date is a calendar day as YYYY-MM-DD, so that dates sort as text. The empty
// Date is absent.
type Date string

// DateOf returns the day of t in t's own zone.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }
