package market_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"speedsheet"
	"speedsheet/internal/market"
	"speedsheet/internal/testkit/catalogtest"
)

func TestEveryShippedRowNamesSomethingInTheCatalog(t *testing.T) {
	m, err := market.Load(speedsheet.Builtin, catalogtest.Builtin(t))
	if err != nil {
		t.Fatal(err)
	}
	for path, kept := range map[string]int{market.ScoresFile: len(m.Scores), market.PricesFile: len(m.Prices), market.RentsFile: len(m.Rents), market.APIsFile: len(m.APIs)} {
		data, _ := speedsheet.Builtin.ReadFile(path)
		if rows := strings.Count(string(data), "\n") - 1; kept != rows {
			t.Errorf("%s: %d of %d rows are in the catalog", path, kept, rows)
		}
	}
}

func TestCurrentModelsFollowFromScoreDateAndDownloads(t *testing.T) {
	cat := catalogtest.Builtin(t)
	scores := "\uFEFFModel;Index;Score;Publisher;Listed as;Source;As of\r\n" +
		"qwen3.8-27b;eci;152,6;Someone;;a list;2026-11\r\nqwen3.6-27b;ECI;146,7;Someone;;a list;2026-11\r\nGemma 4 31B;ECI;144,3;Someone;;a list;2026-11\r\n" +
		"llama-3.3-70b;ECI;126,1;Someone;;a list;2026-11\r\nnonesuch;ECI;170,5;Someone;;a list;2026-11\r\n"
	m, err := market.Load(fstest.MapFS{market.ScoresFile: {Data: []byte(scores)}}, cat)
	if err != nil || len(m.Scores) != 4 || m.Score("qwen3.8-27b").Value != 152.6 || len(m.Prices) == 0 {
		t.Fatal(m.Scores, err)
	}
	for id, want := range map[string]bool{
		"qwen3.8-27b":     true,
		"qwen3.6-27b":     false, // Its successor scores higher and is downloaded more.
		"gemma-4-31b":     true,  // It scores lower, but is downloaded more.
		"llama-3.3-70b":   false, // It is old.
		"glm-4.7-flash":   true,  // It is unscored, but popular.
		"granite-4.2-30b": false,
	} {
		if slices.Contains(m.Current(cat), cat.Model(id)) != want {
			t.Errorf("%s: current should be %v", id, want)
		}
	}
}

func TestABadRowIsNamed(t *testing.T) {
	rents := "device,usd_per_hour,provider,one_host,source,as_of\nrtx-3090,cheap,Someone,,a list,November\n"
	_, err := market.Load(fstest.MapFS{market.RentsFile: {Data: []byte(rents)}}, catalogtest.Builtin(t))
	for _, want := range []string{"content/market/rents.csv:2", "usd_per_hour", "as_of", "write a day as"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
}
