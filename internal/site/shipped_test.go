package site

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/problem"
	"speedsheet/internal/testkit"
	"speedsheet/internal/tomlfile"
)

func TestTheShippedSiteKeepsItsBadgeAddresses(t *testing.T) {
	settings, err := LoadSettings(speedsheet.Builtin, "")
	runs, _ := fs.Glob(speedsheet.Builtin, "runs/*/*.toml")
	if err != nil || settings.Badges == nil && len(runs) > MostBadgeFiles*9/10 {
		t.Errorf("the site is about to outgrow its badge files: set badges = true in %s (%v)", SettingsPath, err)
	}
}

func sampleRows(t *testing.T, names ...string) (rows []map[string]string) {
	t.Helper()
	for _, name := range names {
		data, err := os.ReadFile(testkit.Samples(t, "figures/"+name))
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, csvRows(t, data)...)
	}
	return rows
}

var shippedReport = sync.OnceValues(func() (*audit.Report, error) {
	cat, err := catalog.Load(speedsheet.Builtin)
	if err != nil {
		return nil, err
	}
	return audit.Check(speedsheet.Builtin, cat, audit.Options{})
})

// shippedResults returns the rows of data/results.csv and of data/withdrawn.csv.
func shippedResults(t *testing.T) (current, withdrawn []map[string]string) {
	t.Helper()
	report, err := shippedReport()
	if err != nil || !report.OK() {
		t.Fatal("the shipped runs are refused", err)
	}
	site := &builtSite{files: map[string]*bytes.Buffer{}}
	if err := (&builder{Input: Input{Set: report.Accepted()}, out: site}).writeResultTables(); err != nil {
		t.Fatal(err)
	}
	return csvRows(t, site.files["data/results.csv"].Bytes()), csvRows(t, site.files["data/withdrawn.csv"].Bytes())
}

func TestEveryPublishedFigureIsCitedWithItsSourceAndNote(t *testing.T) {
	sources := map[string]map[string]string{}
	for _, source := range sampleRows(t, "sources.csv", "more-sources.csv", "third/sources.csv") {
		sources[source["source"]] = source
	}
	current, withdrawn := shippedResults(t)
	report, _ := shippedReport()
	signed := map[string]*audit.Entry{}
	for _, e := range report.Entries {
		signed[e.ID] = e
	}
	ours := map[string][]map[string]string{}
	for _, row := range slices.Concat(current, withdrawn) {
		// The table has the catalog's spellings.
		row["quantization"], row["runtime"] = signed[row["id"]].Model.Quantization, signed[row["id"]].Runtime.Name
		ours[row["source"]] = append(ours[row["source"]], row)
	}
	equal := func(ours, theirs string) bool {
		if strings.EqualFold(ours, theirs) || ours == "" && tomlfile.IsPlaceholder(theirs) {
			return true
		}
		x, errX := strconv.ParseFloat(ours, 64)
		y, errY := strconv.ParseFloat(theirs, 64)
		return errX == nil && errY == nil && x == y
	}
	for _, want := range sampleRows(t, "results.csv", "more-results.csv", "third/results.csv") {
		delete(want, "draft_tokens") // The method's name ends in it.
		if want["concurrency"] == "" {
			want["concurrency"] = "32" // The cap that the source of the open-loop rows states.
		}
		source, rows := sources[want["source"]], ours[want["source"]]
		at := slices.IndexFunc(rows, func(row map[string]string) bool {
			for column, text := range want {
				isReadFromHost := column == "ram_gb" && text == ""
				if column != "note" && !isReadFromHost && !equal(row[column], text) {
					return false
				}
			}
			return row["evidence"] == "cited" && row["url"] == source["url"] && row["publisher"] == source["publisher"] &&
				strings.Contains(row["note"], want["note"]) && strings.Contains(row["note"], source["note"])
		})
		if at < 0 {
			t.Fatalf("no run has the result %v", want)
		}
		ours[want["source"]] = slices.Delete(rows, at, at+1)
	}
}

func TestNoShippedDecodeTotalStandsAsTheAggregate(t *testing.T) {
	current, _ := shippedResults(t)
	batched := slices.DeleteFunc(current, func(row map[string]string) bool { return !strings.HasPrefix(row["note"], "llama-batched-bench") })
	for _, row := range batched {
		if row["aggregate_tps"] != "" || row["concurrency"] != "1" && row["decode_aggregate_tps"] == "" {
			t.Fatalf("got %v", row)
		}
	}
	if len(batched) < 144 {
		t.Errorf("only %d results are llama-batched-bench's", len(batched))
	}
}

func TestTheShippedRunsRaiseNoWarningButOfAnUnknownModel(t *testing.T) {
	report, err := shippedReport()
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range report.Findings() {
		isOurs := !strings.HasPrefix(e.File, "runs/") || strings.HasPrefix(e.File, "runs/maintainers/")
		if isOurs && slices.ContainsFunc(e.Problems, func(p problem.Problem) bool { return p.Rule != "catalog.unknown" || p.Field != "model.name" }) {
			t.Error(e.File, e.Problems)
		}
	}
}
