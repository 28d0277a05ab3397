package grid_test

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/csvfile"
	"speedsheet/internal/fit"
	"speedsheet/internal/pool"
	"speedsheet/internal/site/grid"
	"speedsheet/internal/testkit/audittest"
)

func load(t *testing.T, cat *catalog.Catalog, text string) (*grid.Grid, error) {
	t.Helper()
	return grid.Load(fstest.MapFS{grid.Path: {Data: []byte(text)}}, cat)
}

func TestASiteGetsAGridWhateverItsFileSays(t *testing.T) {
	cat := audittest.New(t).Catalog()
	shipped, err := grid.Load(speedsheet.Builtin, cat)
	if err != nil || shipped.Unknown != nil {
		t.Fatal(err, shipped)
	}
	if absent, err := grid.Load(fstest.MapFS{}, cat); err != nil || !slices.Equal(absent.Models, shipped.Models) || !slices.Equal(absent.Machines(), shipped.Machines()) {
		t.Errorf("without a file: %+v, %v", absent, err)
	}
	unknown, err := load(t, cat, "models = ['nonesuch']\n[[group]]\nmachines = ['toaster']")
	if err != nil || !slices.Equal(unknown.Unknown, []string{"nonesuch", "toaster"}) || len(unknown.Models) == 0 || len(unknown.Machines()) == 0 {
		t.Errorf("with unknown names: %+v, %v", unknown, err)
	}
	own, err := load(t, cat, "\uFEFFmodels = ['Llama 3.1 8B', 'llama-3.1-8b']\r\nram_gb = 32\r\n[[group]]\r\nmachines = ['2x 3090', 'M4 Pro 48 GB']\r\n")
	if err != nil {
		t.Fatal(err)
	}
	if m := own.Machines(); len(own.Models) != 1 || m[0].Name() != "2× RTX 3090" || m[0].RAMGB != 32 || m[1].Size() != "48 GB" || m[1].RAMGB != 0 {
		t.Errorf("got %+v", m)
	}
	if _, err := load(t, cat, "ram_gb = -1"); err == nil || !strings.Contains(err.Error(), "content/grid.toml") {
		t.Errorf("got %v", err)
	}
}

func TestPredictGivesEachRowOfTheCSVItsFigures(t *testing.T) {
	cat := audittest.New(t).Catalog()
	report, err := audit.Check(speedsheet.Builtin, cat, audit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	g, err := grid.Load(speedsheet.Builtin, cat)
	if err != nil {
		t.Fatal(err)
	}
	p := fit.New(cat, pool.Configs(report.Accepted().Entries())).Estimator
	var written, answered bytes.Buffer
	if err := grid.WriteCSV(&written, g.Views(p)); err != nil {
		t.Fatal(err)
	}
	cases, problems := csvfile.Read(written.Bytes())
	if problems != nil {
		t.Fatal(problems)
	}
	if _, err := p.WriteTable(&answered, cases); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&answered).ReadAll()
	if err != nil || len(rows)-1 != len(g.Models)*len(g.Machines())*len(grid.Works)*len(grid.Widths) {
		t.Fatal(len(rows), err)
	}
	wrong := 0
	for _, row := range rows[1:] {
		for _, name := range []string{"prefill_tps", "decode_tps", "ttft_ms"} {
			if listed, again := row[slices.Index(rows[0], "input_"+name)], row[slices.Index(rows[0], name)]; listed != again {
				if wrong++; wrong < 10 {
					t.Errorf("%v: %s is %q in the grid and %q predicted", row[:9], name, listed, again)
				}
			}
		}
	}
}

func TestCommandsFollowTheCase(t *testing.T) {
	cat := audittest.New(t).Catalog()
	p := fit.New(cat, nil).Estimator
	for _, c := range []struct {
		model, device string
		count         int
		ram           float64
		work          int
		want          string
	}{
		{"llama-3.1-8b", "rtx-3090", 1, 0, 0, `^llama-server -hf \S+:Q4_K_M -c 8192 -np 1 `},
		{"gpt-oss-120b", "rtx-3090", 1, 128, 1, ` -c 35584 .* --n-cpu-moe \d+ `},
		{"llama-3.1-8b", "rx-7900-xtx", 1, 0, 3, `^llama-server .* -c \d+ -np 16 `},
		{"gpt-oss-120b", "h100-sxm", 1, 0, 0, `^vllm serve openai/gpt-oss-120b --max-model-len 8192 `},
		{"deepseek-v3", "h100-sxm", 8, 0, 0, ` --tensor-parallel-size 8 `},
		{"deepseek-v3", "rtx-3060", 1, 0, 0, `^$`},
	} {
		machine := grid.Machine{Device: cat.Device(c.device), Count: c.count, RAMGB: c.ram}
		if got := grid.Ask(p, cat.Model(c.model), machine, grid.Works[c.work], 4).Command; !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s on %s: %q", c.model, c.device, got)
		}
	}
}
