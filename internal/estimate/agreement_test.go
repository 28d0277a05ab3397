package estimate_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/estimate"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/shippedtest"
)

func TestEveryFieldOfACaseIsAnInput(t *testing.T) {
	for field := range reflect.TypeFor[estimate.Case]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		isRow := func(in *estimate.Input) bool { return in.Name == name && (in.Run == "" || run.FieldOf(in.Run) != nil) }
		if name != "-" && name != "" && !slices.ContainsFunc(estimate.Inputs, isRow) {
			t.Errorf("%s needs a row in Inputs, whose Run is a key of the run format", name)
		}
	}
}

func TestAMeasuredFigureIsTheTablesAndItsRunShowsIt(t *testing.T) {
	pooled, runs := map[string][]*pool.Figure{}, map[string]*run.Run{}
	configs := pool.Configs(shippedtest.Runs())
	for _, c := range configs {
		for _, e := range c.Entries {
			pooled[e.ID], runs[e.ID] = c.Figures, e.Run
		}
	}
	measured := 0
	for _, s := range pool.Series(configs) {
		for _, f := range s.Figures {
			c := s.Case
			c.RuntimeVersion = ""
			c.Ask(f.Requests)
			a, _ := shipped().Figures(c)
			if f.Phase != estimate.Decode || a == nil || a.Decode == nil || a.Decode.Basis != estimate.Measured {
				continue
			}
			isFigure := func(value float64) bool { return math.Abs(value/a.Decode.Value-1) < 1e-3 }
			inTables := false
			for _, other := range pooled[a.Decode.Run] {
				inTables = inTables || other.Metric == run.Decode && isFigure(other.Value)
			}
			if measured++; !inTables || !isFigure(runs[a.Decode.Run].Results[a.Decode.Result-1].Shown(run.Decode)) {
				t.Errorf("%s: %+v", s.Title, a.Decode)
			}
		}
	}
	if measured < 300 {
		t.Errorf("only %d figures are measured", measured)
	}
}

func TestTheWorkingAddsUp(t *testing.T) {
	for _, c := range []estimate.Case{ask("llama-2-7b", "Q4_0", "rtx-3090", prompt(3000)), ask("gpt-oss-120b", "", "rtx-3060", ram(96)), ask("qwen3-32b", "FP8", "h100-sxm", users(8))} {
		a, _ := shipped().Explain(c)
		for _, w := range a.Working {
			sum, correction := 0.0, 1.0
			for _, term := range w.Terms {
				ms := term.BaseMs
				for _, f := range append(term.Factors, w.Whole...) {
					ms *= f.Factor
				}
				sum += ms
			}
			for _, r := range w.Runs {
				correction *= math.Pow(r.Ratio, r.Share)
			}
			if w.Phase == "wait" { // Its formula's share carries prefill's correction.
				correction = w.Correction
			}
			if got := math.Max(sum*correction, w.FloorMs); w.Basis != estimate.Measured && math.Abs(got/w.Ms-1) > 0.01 {
				t.Errorf("%s, %s: by hand %v ms, and stated %v", a.Case.Title(), w.Phase, got, w.Ms)
			}
		}
		if len(a.Working) < 2 || math.Abs(a.Working[1].Ms*a.Decode.Value/1000-1) > 0.001 {
			t.Errorf("%+v", a.Working)
		}
	}
}
