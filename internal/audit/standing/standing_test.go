package standing_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/trust"
)

// site has a run for each "signer decode". Signers named in capitals are established.
func site(t *testing.T, claims string, change func(r *run.Run, earlier []string)) (*built, []string) {
	s := audittest.New(t)
	var ids []string
	for claim := range strings.SplitSeq(claims, ", ") {
		name, rate, _ := strings.Cut(claim, " ")
		decode, _ := strconv.ParseFloat(rate, 64)
		r := audittest.Sample(strings.ToLower(name), decode)
		if name != r.Signer {
			s.Establish(r.Signer)
		}
		if change != nil {
			change(r, ids)
		}
		ids = append(ids, addAll(s, r)...)
	}
	return build(t, s), ids
}

func TestFiguresAndMarks(t *testing.T) {
	for claims, want := range map[string]string{
		"a 120, b 100, b 101, b 102":          "110.5 ....", // one vote each
		"A 120, b 110":                        "115 ..",
		"A 120, b 110, c 111, d 112":          "115.5 ....", // newcomers share a vote
		"A 120, b 90, c 91, d 92":             "120 .uuu",
		"A 100, B 140, c 139":                 "120 ..u",
		"A 120, B 122, c 90":                  "120 ...",
		"A 120, B 122, c 50":                  "121 ..f",
		"A 150, B 60, c 61, d 62":             "105 ..uu",
		"A 150, B 60, C 61":                   "60.5 f..", // established voices overturn it
		"A 150, b 60, c 61, d 62, e 63":       "150 .uuuu",
		"a 150, b 60, c 61":                   "60.5 f..",
		"A 120, b 30, b 31, b 32, b 33, b 34": "120 .uuuuu",
	} {
		b, ids := site(t, claims, nil)
		got := fmt.Sprint(b.decodeOf(ids[0]).Value, " ")
		for _, id := range ids {
			got += (b.Entry(id).Mark(0) + ".")[:1]
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", claims, got, want)
		}
	}
}

func TestWhoMayDispute(t *testing.T) {
	for claims, want := range map[string]string{
		"A 120, b 104":                      "",
		"A 120, b 104, c 103, d 102":        "",
		"A 120, b 118":                      "reproduced",
		"A 120, B 104":                      "disputed",
		"A 120, b 119, c 118, D 104":        "disputed",
		"a 120, b 104":                      "disputed",
		"a 120, B 119, c 104, d 103":        "reproduced",
		"a 120, b 119, c 118, d 104":        "reproduced",
		"a 120, b 119, b 118, b 117, d 104": "disputed",
	} {
		b, ids := site(t, claims, func(r *run.Run, earlier []string) {
			if earlier != nil {
				r.Reproduces = earlier[0]
			}
		})
		if got := b.Entry(ids[0]).Reproducibility(); got != want {
			t.Errorf("%s: got %q, want %q", claims, got, want)
		}
	}
}

func TestANameOrACopiedKeyLendsNoStanding(t *testing.T) {
	s := audittest.New(t)
	cited := func(signer, publisher string, decode float64) *run.Run {
		r := audittest.Sample(signer, decode)
		r.Evidence = run.Evidence{Kind: run.Cited, Publisher: publisher, URL: "https://example.org/"}
		return r
	}
	ids := addAll(s, cited("maintainers", "lab", 120), audittest.Sample("lab", 119), cited("x", "lab", 118), cited("x", "other", 117))
	s.Put(trust.SignerPath("x"), trust.AppendKey(s.Files[trust.SignerPath("x")].Data, s.Key("maintainers").Public))
	b := build(t, s)
	var got []string
	for _, id := range ids {
		e := b.Entry(id)
		got = append(got, fmt.Sprint(e.Voter(), "|", e.Publisher(), "|", e.Newcomer))
	}
	if want := []string{"lab|lab|false", "signer lab|lab|true", "signer x|lab, cited by x|true", "signer x|other, cited by x|true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestANewcomersCopyDoesNotDisplaceTheOriginal(t *testing.T) {
	s, copied := audittest.New(t), audittest.Sample("aaa", 120)
	copied.Hardware.Device = "3090"
	ids := addAll(s, audittest.Sample("maintainers", 120), copied)
	if b := build(t, s); !b.Entry(ids[0]).Counts(0) || b.Entry(ids[1]).Counts(0) {
		t.Errorf("the original is %q, and the copy %q", b.Entry(ids[0]).Mark(0), b.Entry(ids[1]).Mark(0))
	}
}

func TestFewShippedResultsAreUnconfirmed(t *testing.T) {
	results, causes := 0, map[string]int{}
	for _, e := range before(t).entries {
		results += len(e.Results)
		for _, doubt := range e.Doubts() {
			causes[map[bool]string{true: "unchecked", false: "far"}[strings.Contains(doubt.Reason, "physics")]]++
		}
	}
	if t.Log(causes, " of ", results); 100*(causes["unchecked"]+causes["far"]) > results {
		t.Error("that is more than one in a hundred")
	}
}
