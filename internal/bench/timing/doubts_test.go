package timing

import (
	"slices"
	"strings"
	"testing"
)

func TestFormat1IsDoubtedWhereItsRulesWereWrong(t *testing.T) {
	twoEach := slices.Repeat([]int{2}, 11)
	for want, change := range map[string]func(*Record, *Request){
		"":                 func(_ *Record, r *Request) { r.Tokens, r.OutputTokens = twoEach, 23 },
		"never streamed":   func(_ *Record, r *Request) { r.Tokens, r.OutputTokens, r.Ended = twoEach, 22, r.Ended+220_000 },
		"hidden reasoning": func(_ *Record, r *Request) { r.OutputTokens = 111 },
		"fewer tokens":     func(_ *Record, r *Request) { r.Tokens, r.OutputTokens = []int{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}, 3 },
		"speculated": func(rec *Record, r *Request) {
			r.Tokens, r.OutputTokens, rec.Detected = twoEach, 22, map[string]string{"runtime.name": "SGLang"}
		},
	} {
		rec := record(request(0, 100))
		rec.Format = 1
		change(rec, &rec.Workloads[0].Requests[0])
		if got := rec.Doubts(); len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

func TestFormat1IgnoresLaterKeys(t *testing.T) {
	rec := record(request(0, 100))
	rec.Format, rec.Workloads[0].Requests[0].Miscounted = 1, true
	data, _ := rec.Encode()
	if rec, err := Parse(data); err != nil || rec.Run().Results[0].DecodeTPS != 50 {
		t.Error(rec, err)
	}
}
