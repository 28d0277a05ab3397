package timing

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/run"
)

var chat = Plan{PromptTokens: 500, OutputTokens: 11, Concurrency: 1, Repetitions: 1}

// request has eleven tokens, 20 ms apart.
func request(sentMs, ttftMs int64) Request {
	gaps := append([]int64{ttftMs * 1000}, slices.Repeat([]int64{20_000}, 10)...)
	return Request{Sent: sentMs * 1000, Gaps: gaps, Ended: (ttftMs + 200) * 1000, PromptTokens: 500, OutputTokens: 11}
}

func record(requests ...Request) *Record {
	return &Record{Format: Format, Workloads: []Workload{{Plan: chat, Requests: requests}}}
}

func TestPercentilesNeedSamples(t *testing.T) {
	for count, want := range map[int64]string{1: "single", 19: "mean median", 20: "mean median p95", 99: "mean median p95", 100: "mean median p95 p99"} {
		var requests []Request
		for i := range count {
			requests = append(requests, request(i*1000, i+1))
		}
		var got []string
		results := record(requests...).Run().Results
		for _, result := range results {
			got = append(got, result.Statistic)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%d requests give %v", count, got)
		}
		// numpy.percentile(range(1, 101), [50, 95, 99])
		if count == 100 && (results[1].TTFTMs != 50.5 || results[2].TTFTMs != 95.05 || results[3].TTFTMs != 99.01 || results[3].DecodeTPS != 0) {
			t.Errorf("%+v", results)
		}
	}
}

func TestStallsShowInITLNotTPOT(t *testing.T) {
	stalled := request(0, 100)
	stalled.Gaps[5] = 520_000
	if p95 := record(slices.Repeat([]Request{stalled}, 20)...).Run().Results[2]; p95.ITLMs != 520 || p95.TPOTMs != 70 {
		t.Errorf("%+v", p95)
	}
}

func TestColdAndCachedAreNeverMixed(t *testing.T) {
	cold, hit := request(0, 250), request(1000, 5)
	cold.CachedTokens, hit.CachedTokens = new(0), new(499)
	r := record(cold, hit, cold).Run()
	if got := r.Results[0]; got.Samples != 2 || got.TTFTMs != 250 || got.PrefillTPS != 2000 || got.AggregateTPS != 0 ||
		!strings.Contains(got.Note, "1 of 3 requests are set aside") || r.Method.PromptCache != run.CacheCold {
		t.Errorf("%+v", got)
	}
	if state := record(hit, hit).Run().Method.PromptCache; state != run.CacheWarm {
		t.Errorf("fresh prompts that a cache served are %s", state)
	}
}

func TestClientAtItsLimitIsNoted(t *testing.T) {
	for _, test := range []struct {
		lag  int64
		busy int
		want bool
	}{{2000, 30, false}, {15_000, 30, true}, {2000, 90, true}} {
		rec := record(request(0, 100))
		rec.Workloads[0].ClientLag, rec.Workloads[0].ClientBusy = test.lag, test.busy
		if warnings := Warnings(rec.Run()); (len(warnings) == 1 && strings.Contains(warnings[0], "client may be the limit")) != test.want {
			t.Errorf("%+v: %q", test, warnings)
		}
	}
}

func TestWeightsAreRepeats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var weighted, repeated samples
		for _, value := range rapid.SliceOfN(rapid.Float64Range(0, 1000), 2, 20).Draw(t, "values") {
			times := rapid.IntRange(1, 5).Draw(t, "times")
			weighted.addTimes(value, times)
			for range times {
				repeated.add(value)
			}
		}
		rank := rapid.Int64Range(1, 99).Draw(t, "rank")
		if weighted.percentile(rank) != repeated.percentile(rank) || math.Abs(weighted.stddev()-repeated.stddev()) > 1e-6 {
			t.Fatalf("%v", weighted)
		}
	})
}

func TestParseRefuses(t *testing.T) {
	good, _ := record(request(0, 100)).Encode()
	for want, edit := range map[string][2]string{
		"update speedsheet":   {`"speedsheet_timing":2`, `"speedsheet_timing":3`},
		"chunk 2 has a time":  {",20000", ",-20000"},
		"took no time":        {"[100000", "[0"},
		"more tokens than":    {`"ended_us"`, `"chunk_tokens":[1,1,1,1,1,1,1,1,1,1,9],"ended_us"`},
		"differ in length":    {`"ended_us"`, `"chunk_tokens":[1],"ended_us"`},
		"token count is out":  {`"ended_us"`, `"cached_tokens":501,"ended_us"`},
		"concurrency must be": {`"concurrency":1`, `"concurrency":0`},
		"more than the limit": {`"requests":[`, `"requests":[` + strings.Repeat("0,", 3*MaxRequests)},
	} {
		if _, err := Parse(bytes.Replace(good, []byte(edit[0]), []byte(edit[1]), 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// These two files never change: signed runs rest on what format 1 gives.
func TestFormat1IsFrozen(t *testing.T) {
	data, _ := os.ReadFile("testdata/format1.json")
	want, _ := os.ReadFile("testdata/format1.toml")
	rec, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	if got := run.Encode(rec.Run()); !bytes.Equal(got, want) {
		t.Errorf("the record now gives:\n%s", got)
	}
}

func FuzzParse(f *testing.F) {
	small, _ := record(request(0, 100), request(500, 120)).Encode()
	f.Add(small)
	f.Fuzz(func(t *testing.T, data []byte) {
		rec, err := Parse(data)
		if err != nil {
			return
		}
		for _, result := range rec.Run().Results {
			for _, m := range run.Metrics {
				if value := result.Value(m); !(value >= 0) || math.IsInf(value, 0) {
					t.Fatalf("%s is %v", m.Key(), value)
				}
			}
		}
	})
}
