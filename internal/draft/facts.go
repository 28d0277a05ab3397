package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"speedsheet/internal/private"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// Fact is a value that the contributor gives for a key of the run format.
type Fact struct{ Key, Value string }

// writtenByProgram are the keys that no contributor sets.
var writtenByProgram = []string{"format", "signer", "evidence.tool", "evidence.file", "evidence.sha256", "evidence.part"}

// keptAsTyped are the keys that cite other people's pages, and versions, which may look like an address.
var keptAsTyped = []string{"evidence.url", "evidence.read_from", "evidence.publisher", "evidence.source", "evidence.tool_version", "runtime.version"}

// ParseFact reads KEY=VALUE. Of free text it keeps only what may be published.
func ParseFact(text string) (Fact, error) {
	key, value, ok := strings.Cut(text, "=")
	fact := Fact{strings.TrimSpace(key), strings.TrimSpace(value)}
	if slices.Contains(tomlfile.Keys(&run.Result{}), fact.Key) {
		fact.Key = "result." + fact.Key
	}
	switch {
	case !ok:
		return fact, fmt.Errorf("%q is not KEY=VALUE, as model.quantization=Q4_K_M is", text)
	case slices.Contains(writtenByProgram, fact.Key):
		return fact, fmt.Errorf("%s is written by the program, and can't be set", fact.Key)
	case fact.Key == "evidence.kind" && strings.EqualFold(fact.Value, run.Measured):
		return fact, fmt.Errorf("%s can't be set to %s: a run is that when its figures come from a tool's raw output", fact.Key, run.Measured)
	}
	typed := fact.Value
	switch {
	case strings.HasSuffix(fact.Key, ".command"):
		fact.Value = private.Command(typed)
	case !slices.Contains(keptAsTyped, fact.Key):
		fact.Value = private.Text(typed)
	}
	if fact.Value == "" && typed != "" {
		return fact, fmt.Errorf("nothing of %s can be published: addresses, folders and unknown programs and flags are left out; give it without them", fact.Key)
	}
	return fact, (&run.Run{}).Set(fact.Key, fact.Value)
}

// Apply gives a fact to the drafts. One about results goes only to those that
// lack it; if all have it, and otherwise, that is an error.
func (f Fact) Apply(drafts []*Draft) error {
	key, aboutResults := strings.CutPrefix(f.Key, "result.")
	contradicted, taken := "", false
	for _, d := range drafts {
		if !aboutResults {
			if err := d.Run.Set(f.Key, f.Value); err != nil {
				return err
			}
			d.Run.Method.Detected = slices.DeleteFunc(slices.Clone(d.Run.Method.Detected), func(key string) bool { return key == f.Key })
			continue
		}
		for i := range d.Run.Results {
			changed := run.Run{Results: []run.Result{d.Run.Results[i]}}
			if err := changed.Set(f.Key, f.Value); err != nil {
				return err
			}
			if before := stated(&d.Run.Results[i], key); before == "" || key == "note" || key == "workload" {
				d.Run.Results[i], taken = changed.Results[0], true
			} else if before != stated(&changed.Results[0], key) {
				contradicted = before
			} else {
				taken = true
			}
		}
	}
	if contradicted != "" && !taken {
		return fmt.Errorf("%s=%s contradicts the file, which states %s; leave it out", f.Key, f.Value, contradicted)
	}
	return nil
}

// HidesDifference reports whether the drafts that would take the fact differ in it, by
// what their files state or suggest.
func (f Fact) HidesDifference(drafts []*Draft) bool {
	var clues []string
	for _, d := range drafts {
		clue := strings.Join(d.Suggestions[f.Key], " ")
		if !strings.HasPrefix(f.Key, "result.") {
			clue = cmp.Or(stated(&d.Run, f.Key), clue)
		} else if !slices.Contains(d.Run.Missing(), f.Key) {
			continue
		}
		if clue != "" {
			clues = append(clues, clue)
		}
	}
	return len(slices.Compact(clues)) > 1
}

// stated returns a key's value in a run or a result, or "".
func stated(source any, key string) string {
	for _, field := range tomlfile.Stated(source) {
		if field.Key == key {
			return field.Text
		}
	}
	return ""
}

// ApplyTo gives the facts that are not about results to one run.
func ApplyTo(r *run.Run, facts []Fact) error {
	for _, fact := range facts {
		if strings.HasPrefix(fact.Key, "result.") {
			continue
		}
		if err := r.Set(fact.Key, fact.Value); err != nil {
			return err
		}
	}
	return nil
}
