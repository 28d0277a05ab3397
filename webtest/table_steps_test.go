package webtest

import (
	"testing"

	"speedsheet/internal/testkit/browsertest"
)

// The table keeps its rows between edits, and none may outstay its filter or its place.
func TestAnEditedTableIsTheOneThatItsLinkOpens(t *testing.T) {
	const (
		settled = `!document.querySelector("[aria-busy=true]")`
		rows    = `document.querySelector("#sheet tbody").innerHTML.trim()`
		edit    = `(id, value) => Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input", { bubbles: true }))`
	)
	edited, linked := openShipped(t, "index.html"), openShipped(t, "index.html")
	openFilters(edited)
	for _, step := range [][2]string{
		{"q", "3090"}, {"q", "3090 qwen"}, {"sort", "decode"}, {"workload", "many"}, {"q", ""},
		{"sort", "-model"}, {"workload", ""}, {"q", "3090"}, {"sort", ""},
	} {
		edited.Do(edit, step[0], step[1])
		edited.Wait(settled)
		linked.Go("index.html" + browsertest.Eval[string](edited, "location.search"))
		linked.Wait(settled)
		got, want := browsertest.Eval[string](edited, rows), browsertest.Eval[string](linked, rows)
		if got != want || want == "" {
			t.Fatalf("after %s = %q the rows are\n%s\nwant\n%s", step[0], step[1], got, want)
		}
	}
}
