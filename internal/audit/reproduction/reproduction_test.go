package reproduction

import (
	"reflect"
	"testing"

	"speedsheet/internal/run"
)

func chat() *run.Run {
	mean := run.Result{PromptTokens: 512, OutputTokens: 128, RequestedOutputTokens: 128, Concurrency: 1, Statistic: run.Mean, DecodeTPS: 100, AggregateTPS: 90}
	median, tail := mean, mean
	median.Statistic, median.AggregateTPS, median.TTFTMs, median.PrefillTPS = run.Median, 0, 20, 25600
	tail.Statistic, tail.AggregateTPS, tail.DecodeTPS, tail.TTFTMs = "p95", 0, 0, 30
	return &run.Run{Results: []run.Result{mean, median, tail}}
}

func each(change func(*run.Result)) func(*run.Run) {
	return func(r *run.Run) {
		for i := range r.Results {
			change(&r.Results[i])
		}
	}
}

func TestVerdict(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*run.Run)
		want   Verdict
	}{
		"at the tolerance":         {func(r *run.Run) { r.Results[1].DecodeTPS = 110 }, Reproduced},
		"slower":                   {func(r *run.Run) { r.Results[1].DecodeTPS = 89 }, Disputed},
		"faster":                   {func(r *run.Run) { r.Results[1].DecodeTPS = 111 }, Disputed},
		"aggregate is on a mean":   {func(r *run.Run) { r.Results[0].AggregateTPS = 45 }, Disputed},
		"the median decides":       {func(r *run.Run) { r.Results[0].DecodeTPS = 70 }, Reproduced},
		"a tail does not":          {func(r *run.Run) { r.Results[2].TTFTMs = 900 }, Reproduced},
		"within the clock's error": {func(r *run.Run) { r.Results[1].TTFTMs, r.Results[1].PrefillTPS = 24, 21333 }, Reproduced},
		"beyond it":                {func(r *run.Run) { r.Results[1].TTFTMs = 26 }, Disputed},
		"another tokenizer":        {each(func(r *run.Result) { r.PromptTokens = 520.5 }), Reproduced},
		"shorter replies":          {each(func(r *run.Result) { r.OutputTokens, r.RequestedOutputTokens = 40, 40 }), Incomparable},
		"replies stopped early":    {each(func(r *run.Result) { r.OutputTokens, r.AggregateTPS = 40, 50 }), Reproduced},
		"another concurrency":      {each(func(r *run.Result) { r.Concurrency = 2 }), Incomparable},
		"another depth":            {each(func(r *run.Result) { r.ContextDepth = 4096 }), Incomparable},
		"a request rate":           {each(func(r *run.Result) { r.RequestRate = 2 }), Incomparable},
		"cached prompts":           {func(r *run.Run) { r.Method.PromptCache = run.CacheWarm }, Incomparable},
	} {
		repeat := chat()
		test.change(repeat)
		c := Compare(chat(), repeat, Tolerance)
		if got := c.Verdict(); got != test.want || (got == Incomparable) != (len(c.Unmatched) == 1) {
			t.Errorf("%s: %s, want %s: %+v", name, got, test.want, c)
		}
	}
}

func TestMeanIsNeverSetBesideMedian(t *testing.T) {
	original, repeat := chat(), chat()
	original.Results, repeat.Results = original.Results[:1], repeat.Results[1:]
	if c := Compare(original, repeat, Tolerance); c.Verdict() != Incomparable {
		t.Errorf("compared %+v", c.Figures)
	}
}

func TestDifferences(t *testing.T) {
	original, repeat := chat(), chat()
	original.Signer, repeat.Signer = "a", "b"
	original.Model.Quantization, repeat.Model.Quantization = "Q4_0", "q4_0"
	original.Runtime.Version, repeat.Runtime.Version = "b1", "b2"
	original.Runtime.Threads, repeat.Runtime.KVCache = 8, "q8_0"
	repeat.Method.Seed = new(7)
	want := []Difference{{"runtime.version", "b1", "b2"}, {"runtime.threads", "8", ""}, {"runtime.kv_cache", "", "q8_0"}}
	if got := Differences(original, repeat); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
