package plausible_test

import (
	"regexp"
	"testing"

	"speedsheet"
	"speedsheet/internal/audit"
)

func TestZZ(t *testing.T) {
	report, _ := audit.Check(speedsheet.Builtin, builtin(t), audit.Options{})
	c := map[string]int{}
	seen := map[string]bool{}
	n := 0
	re := regexp.MustCompile(`[0-9.,]+`)
	for _, e := range report.Entries {
		n += len(e.Results)
		if e.Status() != audit.Current {
			continue
		}
		for _, p := range e.Problems {
			t.Log("W", e.Config.Title(), e.Publisher(), p.Message)
		}
		for _, d := range e.Doubts() {
			k := re.ReplaceAllString(d.Reason, "N")
			c[k]++
			if kk := k + e.Config.Key; !seen[kk] {
				seen[kk] = true
				x := e.Results[d.Result-1]
				t.Log(e.Config.Title(), e.Config.Detail(), "|", e.Publisher(), x.PromptTokens, x.ContextDepth, x.Concurrency, x.PrefillTPS, x.DecodeTPS, d.Reason[:min(len(d.Reason), 60)])
			}
		}
	}
	t.Log(n, c)
}
