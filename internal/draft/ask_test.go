package draft

import (
	"bufio"
	"strings"
	"testing"

	"speedsheet/internal/importer"
	"speedsheet/internal/testkit/catalogtest"
)

const twoModels = `| model | size | params | backend | test | t/s |
|--|--|--|--|--|--|
| llama 7B Q4_0 | 4.33 GiB | 8.03 B | CUDA | tg128 | 120.00 ± 0.50 |
| qwen3 14B Q4_0 | 7.93 GiB | 14.77 B | CUDA | tg128 | 70.00 ± 0.50 |
`

func converse(t *testing.T, answers string) (drafts []*Draft, shown string, err error) {
	t.Helper()
	imported, err := importer.Read([]byte(twoModels))
	if err != nil {
		t.Fatal(err)
	}
	known := catalogtest.Builtin(t)
	var out strings.Builder
	asker := Asker{In: bufio.NewReader(strings.NewReader(answers)), Out: &out, Catalog: known}
	drafts = From("bench.md", imported)
	for _, question := range Questions(drafts) {
		if _, err = asker.Ask(question); err != nil {
			break
		}
	}
	return drafts, out.String(), err
}

func TestEachModelIsAskedForAndTheDeviceOnce(t *testing.T) {
	// No answer and a placeholder are asked again; a slip is offered the catalog's match.
	drafts, shown, err := converse(t, "\nunknown\nLlama 3.1 8B\nRTX 3090x\nRTX 3090\na\n")
	if err != nil {
		t.Fatal(err, shown)
	}
	first, second := drafts[0].Run, drafts[1].Run
	if first.Model.Name != "Llama 3.1 8B" || !strings.Contains(strings.ToLower(second.Model.Name), "qwen3") || second.Hardware.Device != "RTX 3090" {
		t.Errorf("got %q, and %q on %q, after\n%s", first.Model.Name, second.Model.Name, second.Hardware.Device, shown)
	}
	for _, want := range []string{"bench.md, runs 1-2: hardware.device", "required", ") rtx-3090\n"} {
		if !strings.Contains(shown, want) {
			t.Errorf("no %q in\n%s", want, shown)
		}
	}
}

func TestEndOfInputStopsTheQuestions(t *testing.T) {
	if _, _, err := converse(t, "Llama 3.1 8B\n"); err == nil || !strings.Contains(err.Error(), "hardware.device") {
		t.Errorf("got %v", err)
	}
}
