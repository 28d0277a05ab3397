package webtest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/browsertest"
)

// drawnFigures gives, for each chart of the first plot, the figures of its first series as they are drawn.
const drawnFigures = `[...document.querySelector(".plot").querySelectorAll(".chart")].map((element) => {
	const canvas = element.querySelector("canvas");
	if (!canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)) return [];
	const values = echarts.getInstanceByDom(element).getOption().series[0].data.map(({ value }) => value[1] ?? value);
	return values.filter(Number).map(Numfmt.text);
})`

func TestChartsDrawTheFiguresOfTheirTables(t *testing.T) {
	sweeps := testkit.Glob(t, shippedSite(t), "configs", "gemma-4-12b-q4*-gb10-llama*.html")
	if len(sweeps) == 0 {
		t.Fatal("the site has no page for the sweep")
	}
	browsertest.BothWays(t, shippedSite(t), func(t *testing.T, site string) {
		for path, columns := range map[string][]string{
			"models/llama-2-7b.html":              {"prefill", "decode"},
			"configs/" + filepath.Base(sweeps[0]): {"decode", "aggregate", "time"},
		} {
			p := browsertest.Open(t, site, path)
			expose(t, p, "Numfmt", "lib/numfmt.js")
			drawn := browsertest.Eval[[][]string](p, drawnFigures)
			if len(drawn) != len(columns) {
				t.Fatalf("%s has %d charts", path, len(drawn))
			}
			for i, column := range columns {
				if listed := p.Texts(".plot:first-of-type td." + column + " > a"); len(listed) < 5 || !slices.Equal(drawn[i], listed) {
					t.Errorf("%s, %s: drawn %v, listed %v", path, column, drawn[i], listed)
				}
			}
		}
	})
}

func TestFigureScriptPassesTheSharedVectors(t *testing.T) {
	vectors, err := os.ReadFile("../internal/numfmt/testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	p := openShipped(t, "index.html")
	expose(t, p, "Numfmt", "lib/numfmt.js")
	wrong := browsertest.Eval[[]float64](p, `(`+string(vectors)+`).filter((v) =>
		Numfmt.text(v.value) !== v.text || Numfmt.count(v.value) !== v.count || Numfmt.duration(v.value) !== v.duration).map((v) => v.value)`)
	if len(wrong) > 0 {
		t.Errorf("wrong for %v", wrong)
	}
	// Every half, where the two languages' own rounding differs.
	for i, got := range browsertest.Eval[[]string](p, `Array.from({length: 4000}, (_, i) => Numfmt.text(i * 5 / 100))`) {
		if want := numfmt.Text(float64(i*5) / 100); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
