package estimate_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"speedsheet/internal/estimate"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/shippedtest"
)

type row map[string]string

func (r row) number(column string) float64 {
	value, _ := strconv.ParseFloat(r[column], 64)
	return value
}

func rowsOf(t *testing.T, data []byte) (rows []row) {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		r := row{}
		for i, column := range records[0] {
			r[column] = record[i]
		}
		rows = append(rows, r)
	}
	return rows
}

func published(t *testing.T, names ...string) (rows []row) {
	for _, name := range names {
		data, err := os.ReadFile(testkit.Samples(t, "figures/"+name))
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, rowsOf(t, data)...)
	}
	for _, r := range rows {
		if r["second_device"] != "" {
			r["device"] += " + " + r["second_device"]
		}
	}
	return rows
}

// predicted answers rows as `predict --csv` does. A row's own figures come back under "input_".
func predicted(t *testing.T, rows []row) []row {
	t.Helper()
	columns := slices.Sorted(maps.Keys(rows[0]))
	records := [][]string{columns}
	for _, r := range rows {
		records = append(records, nil)
		for _, column := range columns {
			records[len(records)-1] = append(records[len(records)-1], r[column])
		}
	}
	var in, out bytes.Buffer
	if err := csv.NewWriter(&in).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	cases, problems := estimate.ReadTable(in.Bytes())
	if cases == nil {
		t.Fatal(problems)
	}
	if _, err := shipped().WriteTable(&out, cases); err != nil {
		t.Fatal(err)
	}
	return rowsOf(t, out.Bytes())
}

// percentiles gives the median and the 90th percentile of some misses, in percent.
func percentiles(misses []float64) (median, p90 float64) {
	slices.Sort(misses)
	return 100 * misses[len(misses)/2], 100 * misses[len(misses)*9/10]
}

func TestMemoryMatchesPublishedReadings(t *testing.T) {
	var misses []float64
	compare := func(r row, reading float64) {
		if needed := r.number("needed_gib"); needed > 0 && reading > 0 {
			misses = append(misses, math.Abs(needed/reading-1))
			if math.Abs(needed/reading-1) > 0.1 {
				t.Logf("%s%.20s, %s %s on %s, %s, context %s: %v GiB for %v", r["id"], r["source"], r["model"], r["quantization"], r["device"], r["speculative"], r["server_context"], needed, reading)
			}
		}
	}
	seen := map[string]bool{}
	for _, r := range predicted(t, published(t, "third/results.csv", "third/undisclosed.csv")) {
		if key := r["source"] + r["vram_used_gib"]; !seen[key] {
			seen[key] = true
			compare(r, r.number("vram_used_gib"))
		}
	}
	tried, wrong := map[string]int{}, map[string]int{}
	readings := published(t, "memory.csv")
	for _, r := range readings { // Told nothing, vLLM takes the model's whole context.
		if m := shippedtest.Catalog().Model(r["model"]); m != nil && r["runtime"] == "vllm" && r["server_context"] == "" {
			r["server_context"], r["slots"] = strconv.Itoa(m.MaxContext), cmp.Or(r["slots"], map[bool]string{true: "1024"}[r["device"] == "h100-sxm"])
		}
	}
	for _, r := range predicted(t, readings) {
		kind, _, _ := strings.Cut(r["note"], ":")
		if r["needed_gib"] == "" || slices.Contains([]string{"odd", "limit", "spilled"}, kind) {
			continue
		}
		if r["outcome"] == "ran" {
			compare(r, r.number("total_gib")*r.number("count"))
		}
		if tried[r["outcome"]]++; (r["decode_tps"] != "") != (r["outcome"] == "ran") {
			wrong[r["outcome"]]++
			t.Logf("%s: %s, and we say %.150s", r["id"], r["outcome"], r["basis"])
		}
	}
	median, p90 := percentiles(misses)
	t.Logf("%d readings are missed by %.1f%% and %.1f%%; of %v, the wrong ones are %v", len(misses), median, p90, tried, wrong)
	// Three failures hang on what their rows don't state: two Macs' limits, and vLLM's capture of CUDA graphs.
	if median > 5 || p90 > 16 || 10*wrong["ran"] > tried["ran"] || wrong["out-of-memory"] > 3 {
		t.Error("want at most 5% and 16%, a tenth of those that ran, and three of the failures")
	}
}

// These rows state no prompt's length, and so are in no run.
func TestSpeculationOnFiguresOutsideTheFit(t *testing.T) {
	bySource, answered, all := map[string][]float64{}, 0, 0
	for _, r := range predicted(t, published(t, "third/undisclosed.csv")) {
		if r["speculative"] == "none" || r["speculative"] == "" || r["input_decode_tps"] == "" {
			continue
		}
		if all++; r["decode_tps"] == "" {
			t.Logf("%s: %.150s", r["source"], r["basis"])
			continue
		}
		answered++
		bySource[r["source"]] = append(bySource[r["source"]], math.Abs(r.number("decode_tps")/r.number("input_decode_tps")-1))
	}
	var misses []float64
	for _, own := range bySource {
		median, _ := percentiles(own)
		misses = append(misses, median/100)
	}
	median, p90 := percentiles(misses)
	t.Logf("%d of %d answered; %d publishers are missed by %.1f%% and %.1f%%", answered, all, len(misses), median, p90)
	if median > 16 || p90 > 80 || 10*answered < 9*all {
		t.Error("want at most 16% and 80%, with nine in ten answered")
	}
}
