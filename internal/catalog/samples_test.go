package catalog

import (
	"encoding/csv"
	"os"
	"testing"

	"speedsheet/internal/testkit"
)

func TestPublicNamesAreMostlyKnownAndNeverMistaken(t *testing.T) {
	file, err := os.Open(testkit.Samples(t, "catalog/names.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	c, right := builtin(t), 0
	for _, row := range rows[1:] {
		text, want := row[1], row[2]
		var got string
		var offers int
		if m := c.FindMachine(text); row[0] == "device" {
			got, offers = idOf(m.Device), len(m.Candidates)
		} else {
			m := c.FindModel(text)
			got, offers = modelID(m.Model), len(m.Candidates)
		}
		switch {
		case got == want, got == "" && (want == "none" || want == "ambiguous" && offers > 0):
			right++
		case got != "":
			t.Errorf("%q is taken for %s, and is %s", text, got, want)
		default:
			t.Logf("%q is not found, and is %s", text, want)
		}
	}
	t.Logf("%d of %d are right", right, len(rows)-1)
	if right*100 < 95*(len(rows)-1) {
		t.Fail()
	}
}
