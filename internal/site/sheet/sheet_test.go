package sheet

import (
	"fmt"
	"slices"
	"testing"

	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
)

func sheetOf(t *testing.T, runs ...*run.Run) *Sheet {
	t.Helper()
	site := audittest.New(t)
	for i, r := range runs {
		site.Add(fmt.Sprint("run-", i), r)
	}
	return New(pool.Configs(site.Accepted().Entries()), site.Catalog())
}

func sampleWith(decode float64, change func(*run.Run, *run.Result)) *run.Run {
	r := audittest.Sample("lab", decode)
	change(r, &r.Results[0])
	return r
}

func TestRunsPoolAsAMedianNeverTheBest(t *testing.T) {
	s := sheetOf(t, audittest.Sample("a", 140), audittest.Sample("b", 100), audittest.Sample("c", 120), audittest.Sample("d", 110))
	f := s.Configs[0].Row().Decode
	if len(s.Configs) != 1 || f.Value != 115 || f.Low != 100 || f.High != 140 || f.Runs != 4 || f.Entry.Signer != "d" {
		t.Errorf("got %+v", f)
	}
}

func TestARunHasOneVoteHoweverOftenItRepeats(t *testing.T) {
	repeater := sampleWith(140, func(r *run.Run, result *run.Result) { r.Results = slices.Repeat([]run.Result{*result}, 5) })
	if f := sheetOf(t, repeater, audittest.Sample("b", 100), audittest.Sample("c", 110)).Configs[0].Row().Decode; f.Value != 110 || f.Runs != 3 {
		t.Errorf("got %+v", f)
	}
}

func TestUnlikeWorkloadsAreNotPooled(t *testing.T) {
	for name, change := range map[string]func(*run.Run, *run.Result){
		"statistic":    func(_ *run.Run, x *run.Result) { x.Statistic = run.Median },
		"prompt":       func(_ *run.Run, x *run.Result) { x.PromptTokens = 600 },
		"output":       func(_ *run.Run, x *run.Result) { x.OutputTokens = 256 },
		"depth":        func(_ *run.Run, x *run.Result) { x.ContextDepth = 4096 },
		"concurrency":  func(_ *run.Run, x *run.Result) { x.Concurrency = 2 },
		"request rate": func(_ *run.Run, x *run.Result) { x.RequestRate = 2 },
		"cache":        func(r *run.Run, _ *run.Result) { r.Method.PromptCache = run.CacheWarm },
	} {
		if f := sheetOf(t, audittest.Sample("a", 120), sampleWith(100, change)).Configs[0].Row().Decode; f.Value != 120 || f.Runs != 1 {
			t.Errorf("%s: got %+v", name, f)
		}
	}
	nearly := sampleWith(100, func(_ *run.Run, x *run.Result) { x.PromptTokens, x.RequestedPromptTokens = 509.5, 512 })
	if f := sheetOf(t, audittest.Sample("a", 120), nearly).Configs[0].Row().Decode; f.Runs != 2 {
		t.Errorf("a length within 3%% of the requested one: got %+v", f)
	}
}

func TestFlaggedAndWithdrawnRunsLeaveTheFigures(t *testing.T) {
	site := audittest.New(t)
	site.Add("honest", audittest.Sample("a", 120))
	site.Add("impossible", audittest.Sample("b", 9000))
	site.Withdraw("c", site.Add("mistaken", audittest.Sample("c", 100)), "", "wrong card")
	config := New(pool.Configs(site.Accepted().Entries()), site.Catalog()).Configs[0]
	if f := config.Row().Decode; f.Value != 120 || f.Runs != 1 || f.Flagged || len(config.Entries) != 3 {
		t.Errorf("got %+v", f)
	}
	if f := sheetOf(t, audittest.Sample("b", 9000)).Configs[0].Row().Decode; !f.Flagged {
		t.Error("a lone implausible figure must show as flagged")
	}
}

func TestDerivedFigures(t *testing.T) {
	fromTPOT := func(statistic string) *Row {
		return sheetOf(t, sampleWith(0, func(_ *run.Run, x *run.Result) { x.TPOTMs, x.Statistic = 10, statistic })).Configs[0].Row()
	}
	if row := fromTPOT(run.Median); row.Decode.Value != 100 || !row.Decode.Derived || row.Wait.Value != 128 || !row.Wait.Derived {
		t.Errorf("got %+v and %+v", row.Decode, row.Wait)
	}
	if row := fromTPOT("p99"); row.Decode != nil || row.Wait != nil {
		t.Error("a tail of time is not the same tail of speed")
	}
}

func TestBands(t *testing.T) {
	one := run.Workload{Concurrency: 1, Statistic: run.Mean}
	with := func(prompt, output float64, depth int) run.Workload {
		w := one
		w.Prompt, w.Output, w.Depth = prompt, output, depth
		return w
	}
	for _, c := range []struct {
		metric run.Metric
		a, b   run.Workload
		alike  bool
	}{
		{run.Decode, with(0, 128, 0), with(512, 32, 0), true},
		{run.Decode, with(0, 32, 32768), with(30000, 256, 0), true},
		{run.Decode, with(0, 128, 0), with(0, 128, 8192), false},
		{run.Decode, with(0, 128, 0), with(0, 4096, 0), false},
		{run.Prefill, with(512, 0, 0), with(500, 128, 0), true},
		{run.Prefill, with(512, 0, 0), with(2048, 0, 0), false},
		{run.Prefill, with(2048, 0, 0), with(2048, 0, 8192), false},
	} {
		if alike := c.a.Band(c.metric) == c.b.Band(c.metric); alike != c.alike {
			t.Errorf("%s of %s and %s: alike is %v", c.metric.Label(), c.a, c.b, alike)
		}
	}
}

func TestViewsAndSweeps(t *testing.T) {
	config := sheetOf(t, sampleWith(120, func(r *run.Run, _ *run.Result) {
		for _, x := range [][3]float64{{1, 8192, 100}, {1, 32768, 70}, {4, 0, 80}, {16, 0, 40}} {
			r.Results = append(r.Results, run.Result{PromptTokens: 512, OutputTokens: 128, Concurrency: int(x[0]), ContextDepth: int(x[1]), Statistic: run.Mean, DecodeTPS: x[2]})
		}
	})).Configs[0]
	if got := [3]float64{config.Rows[Short].Decode.Value, config.Rows[Long].Decode.Value, config.Rows[Many].Decode.Value}; got != [3]float64{120, 70, 40} {
		t.Errorf("views: %v", got)
	}
	values := func(series []Series) (all []float64) {
		for _, s := range series {
			for _, f := range s.Figures {
				all = append(all, f.Value)
			}
		}
		return all
	}
	if got := values(config.ByConcurrency(run.Decode)); !slices.Equal(got, []float64{120, 80, 40}) {
		t.Errorf("by concurrency: %v", got)
	}
	if got := values(config.ByContext(run.Decode)); !slices.Equal(got, []float64{120, 100, 70}) {
		t.Errorf("by context: %v", got)
	}
}
