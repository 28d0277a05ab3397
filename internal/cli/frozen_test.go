package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const frozenSite = "testdata/frozen/format1"

// reworded are the fields whose text may change between releases.
var reworded = []string{"warnings", "problems", "files"}

// lostFrom lists what want holds and got does not. Got may have more fields.
func lostFrom(got, want any, path string) (lost []string) {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			if _, present := object[key]; !present || !slices.Contains(reworded, key) {
				lost = append(lost, lostFrom(object[key], value, path+"."+key)...)
			}
		}
	case []any:
		list, ok := got.([]any)
		if !ok || len(list) != len(want) {
			return []string{path}
		}
		for i := range want {
			lost = append(lost, lostFrom(list[i], want[i], fmt.Sprint(path, "[", i, "]"))...)
		}
	default:
		if got != want {
			return []string{fmt.Sprint(path, ": ", got, ", was ", want)}
		}
	}
	return lost
}

func TestAReleasedSiteStillOpensWhole(t *testing.T) {
	out := filepath.Join(t.TempDir(), "public")
	if output, err := exec.Command("speedsheet", "build", "--root", frozenSite, "--out", out).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	verdicts, err := exec.Command("speedsheet", "verify", "--json", "--root", frozenSite).Output()
	if err != nil {
		t.Fatal(err)
	}
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}

	for frozen, text := range map[string]string{".runs.json": read(filepath.Join(out, "data", "runs.json")), ".verify.json": string(verdicts)} {
		var got, want any
		if json.Unmarshal([]byte(text), &got) != nil || json.Unmarshal([]byte(read(frozenSite+frozen)), &want) != nil {
			t.Fatalf("%s is not JSON", frozen)
		}
		for _, lost := range lostFrom(got, want, frozen) {
			t.Error(lost)
		}
	}

	got, _ := csv.NewReader(strings.NewReader(read(filepath.Join(out, "data", "results.csv")))).ReadAll()
	want, _ := csv.NewReader(strings.NewReader(read(frozenSite + ".results.csv"))).ReadAll()
	if len(want) < 2 || !slices.EqualFunc(got, want, func(a, b []string) bool { return len(a) >= len(b) && slices.Equal(a[:len(b)], b) }) {
		t.Errorf("results.csv changed: %q", got)
	}

	for address := range strings.FieldsSeq(read(frozenSite + ".addresses.txt")) {
		read(filepath.Join(out, address))
	}
	if guide := read(filepath.Join(out, "guides", "sample.html")); strings.Contains(guide, "No such run") {
		t.Error("the guide's figure was not filled in")
	}
}
