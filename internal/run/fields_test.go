package run

import (
	"slices"
	"testing"

	"speedsheet/internal/tomlfile"
)

func TestEveryKeyHasOneRow(t *testing.T) {
	var rows []string
	for _, f := range Fields {
		rows = append(rows, f.Key)
	}
	if keys := tomlfile.Keys(&Run{}); !slices.Equal(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(keys))) {
		t.Errorf("the table has %v\nand a run has %v", rows, keys)
	}
}

func TestRowsReferToFieldsThatAreCompared(t *testing.T) {
	compared := map[string]bool{"": true}
	for _, f := range FieldsWhere(func(f *Field) bool { return f.Role != Note }) {
		if compared[f.Name] {
			t.Errorf("two fields are called %s", f.Name)
		}
		compared[f.Name] = true
	}
	for _, f := range Fields {
		for _, name := range append(f.Follows, f.PartOf) {
			if !compared[name] {
				t.Errorf("%s refers to %s", f.Key, name)
			}
		}
	}
}

func TestAMixedRunIsCachedUnlessItsResultShowsOtherwise(t *testing.T) {
	for _, test := range []struct {
		cache  string
		tokens *float64
		want   bool
	}{
		{"", nil, false}, {CacheCold, new(20.0), false}, {"", new(400.0), true},
		{CacheMixed, nil, true}, {CacheMixed, new(20.0), false}, {CacheWarm, new(0.0), true},
	} {
		r := &Run{Method: Method{PromptCache: test.cache}}
		if got := r.Workload(&Result{PromptTokens: 512, CachedTokens: test.tokens}); got.Cached != test.want || got.Repeats(Workload{Prompt: 512}) == test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
