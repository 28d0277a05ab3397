package webtest

import (
	"strings"
	"testing"

	"speedsheet/internal/testkit/browsertest"
)

func TestEveryToolAnswersInFirefox(t *testing.T) {
	t.Parallel()
	var visits []browsertest.Visit
	cases := [][3]string{
		{"index.html?machine=RTX+3060", "main table", "RTX 3060"},
		{"predict/index.html", "#verdict", "tok/s"},
		{"diagnose/index.html?text=Qwen3-8B+on+a+3090+at+9+tok/s", "#verdict", "slower than normal"},
		{"claim/index.html?claim=Qwen3-8B+on+a+3090+at+9000+tok/s", "#verdict", "impossible"},
		{"plan/index.html", "#verdict", "people"},
		{"plan/index.html?question=buy", "#verdict", "$"},
		{"plan/index.html?question=machine&machine=RTX+3060", "#verdict", "RTX 3060"},
		{"plan/index.html?question=cost", "#verdict", "$"},
		{"compare/index.html", "#verdict", "RTX"},
		{"simulate/index.html?decode=50", "#tasks", "≈"},
		{"search/index.html?q=3090", "main .found", "RTX 3090"},
		{"verify/index.html", "#drop:has(input:enabled)", "Drop a run"},
	}
	for _, c := range cases {
		visits = append(visits, browsertest.Visit{Path: c[0], Answer: c[1]})
	}
	for i, seen := range browsertest.InFirefox(t, buildSite(t, siteWithDoubts(t).Dir()), visits) {
		if !strings.Contains(seen.Answer, cases[i][2]) || seen.Errors != "" {
			t.Errorf("%s shows %q, want %q; its errors: %q", cases[i][0], seen.Answer, cases[i][2], seen.Errors)
		}
	}
}
