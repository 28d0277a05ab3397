package config_test

import (
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/testkit/catalogtest"
	"speedsheet/internal/tomlfile"
)

func TestAgeIsTheDateElseTheBuildElseThePublication(t *testing.T) {
	cat := catalogtest.Builtin(t)
	built := cat.BuildDate("llama.cpp", "b4000")[:7]
	age := func(date, version, published tomlfile.Date) config.Age {
		r := &run.Run{Date: date, Runtime: run.Runtime{Name: "llama.cpp", Version: string(version)}, Evidence: run.Evidence{Published: published}}
		return (&config.Resolved{Run: r, Config: config.NewResolver(cat).Resolve(r)}).Age()
	}
	dated, ofOldBuild := age("2026-03-30", "", "2026-05-02"), age("2026-03-02", "b4000", "")
	old, published, undated := age("", "b4000", "2026-05-02"), age("", "nightly", "2026-05-02"), age("", "", "")
	for _, c := range []struct {
		ages  []config.Age
		want  string
		mixed bool
	}{
		{[]config.Age{dated}, "2026-03-30", false},
		{[]config.Age{old}, "≈" + built, false},
		{[]config.Age{published, published}, "≈2026-05", false},
		{[]config.Age{undated}, "undated", false},
		{[]config.Age{published, undated, dated}, "2026-03 to ≈2026-05, and undated", false},
		{[]config.Age{dated, old}, "≈" + built + " to 2026-03", true},
		{[]config.Age{dated, ofOldBuild}, "2026-03", true},
	} {
		var span config.Ages
		for _, a := range c.ages {
			span.Add(a)
		}
		if span.String() != c.want || span.MixesBuilds() != c.mixed {
			t.Errorf("%v: got %s, mixed: %v", c.ages, span, span.MixesBuilds())
		}
	}
}
