package site

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/testkit"
)

func TestTheShippedSiteKeepsItsBadgeAddresses(t *testing.T) {
	settings, err := LoadSettings(speedsheet.Builtin, "")
	runs, _ := fs.Glob(speedsheet.Builtin, "runs/*/*.toml")
	if err != nil || settings.Badges == nil && len(runs) > MostBadgeFiles*9/10 {
		t.Errorf("the site is about to outgrow its badge files: set badges = true in %s (%v)", SettingsPath, err)
	}
}

func TestEveryPublishedFigureIsCitedWithItsSourceAndNote(t *testing.T) {
	read := func(name string) []map[string]string {
		data, err := os.ReadFile(testkit.Samples(t, "figures/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return csvRows(t, data)
	}
	published, urls := read("results.csv"), map[string]string{}
	for _, source := range read("sources.csv") {
		urls[source["source"]] = source["url"]
	}

	cat, err := catalog.Load(speedsheet.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	report, err := audit.Check(speedsheet.Builtin, cat, audit.Options{})
	if err != nil || !report.OK() {
		t.Fatal("the shipped runs are refused", err)
	}
	site := &builtSite{files: map[string]*bytes.Buffer{}}
	if _, err := Build(Input{Files: speedsheet.Builtin, Catalog: cat, Set: report.Accepted()}, site); err != nil {
		t.Fatal(err)
	}
	ours := slices.Concat(csvRows(t, site.files["data/results.csv"].Bytes()), csvRows(t, site.files["data/withdrawn.csv"].Bytes()))

	equal := func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || (errX == nil && errY == nil && x == y)
	}
	for line, want := range published {
		at := slices.IndexFunc(ours, func(row map[string]string) bool {
			for column, text := range want {
				if column != "note" && (row["source"] != want["source"] || !equal(row[column], text)) {
					return false
				}
			}
			return row["evidence"] == "cited" && row["url"] == urls[want["source"]] && strings.Contains(row["note"], want["note"])
		})
		if at < 0 {
			t.Fatalf("no run has the result on line %d: %v", line+2, want)
		}
		ours = slices.Delete(ours, at, at+1)
	}
}
