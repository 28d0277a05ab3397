package run

import (
	"os"
	"strings"
	"testing"

	"speedsheet/internal/tomlfile"
)

func TestDisclosureHasTenItemsAndGuessesNothing(t *testing.T) {
	r, _ := Parse([]byte(clean))
	var unstated []string
	items := r.Disclosure()
	for _, item := range items {
		if !item.Stated {
			unstated = append(unstated, item.Name)
		}
	}
	if got := strings.Join(unstated, "; "); len(items) != 10 || got != "Prompt length and cache; Sampling; Warm-up; Statistic, samples and window" {
		t.Errorf("%d items; not stated: %s", len(items), got)
	}
}

func TestTheManualNamesEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../../docs/run-format.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range tomlfile.Keys(&Run{}) {
		if name := key[strings.LastIndex(key, ".")+1:]; !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/run-format.md does not name %s", key)
		}
	}
	_, example, _ := strings.Cut(string(manual), "```toml\n")
	example, _, _ = strings.Cut(example, "```")
	if _, problems := Parse([]byte(example)); len(problems) > 0 {
		t.Errorf("its example has problems: %v", problems)
	}
}
