package standing_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/site/sheet"
	"speedsheet/internal/testkit/audittest"
)

// Each of these once bent the shipped site.

func wantInNoRanking(t *testing.T, b *built, id string) {
	t.Helper()
	e := b.Entry(id)
	if f := b.Configs[0].Row().Decode; f.Value != before(t).Configs[0].Row().Decode.Value {
		t.Errorf("%s at %v leads the sheet", b.Configs[0].Title(), f.Value)
	}
	for _, model := range b.Models {
		for _, contest := range model.Contests() {
			if slices.ContainsFunc(contest.Configs, func(c *sheet.Config) bool { return c.Row().Decode.Entry == e }) {
				t.Errorf("%s is ranked", e.Config.Title())
			}
		}
	}
}

func TestATinyStatedSizeLiftsNoCeiling(t *testing.T) {
	s, r := audittest.Shipped(t), llama("stranger", "RTX 3060", 9000)
	r.Model.SizeGiB = 0.01
	id := addAll(s, r)[0]
	b := build(t, s)
	if e := b.Entry(id); !e.IsFlagged(0) || e.Found("plausibility.facts") == nil || e.Found("plausibility.bandwidth") == nil || e.Answers()[4].Value != "no" {
		t.Errorf("got %v and %v", e.Problems, e.Answers()[4])
	}
	if f := b.decodeOf(id); f.Value != 76.92 {
		t.Errorf("the figure is %v", f.Value)
	}
	wantInNoRanking(t, b, id)
}

func TestWhatPhysicsCannotCheckLeadsNothing(t *testing.T) {
	s := audittest.Shipped(t)
	short, many, eight := llama("stranger", "RTX 3060", 1e6), llama("stranger", "RTX 3060", 5000), llama("stranger", "RTX 3060", 600)
	short.Results[0].OutputTokens, many.Hardware.Count, eight.Hardware.Count = 3, 64, 8
	ids := addAll(s, short, many, eight, llama("stranger", "Warp Core 9", 1e6))
	b := build(t, s)
	for i, want := range []string{"too short to time", "64 devices", "times faster than any other", "no figures for the device"} {
		if got := b.Entry(ids[i]).WhyUnconfirmed(0); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		wantInNoRanking(t, b, ids[i])
	}
	if f := b.decodeOf(ids[0]); f.Value != 76.92 {
		t.Errorf("the row shows %v", f.Value)
	}
}

func TestNearCopiesHaveOneVote(t *testing.T) {
	s := audittest.Shipped(t)
	far := addAll(s, llama("stranger", "RTX 4090", 104), llama("stranger", "RTX 4090", 104.1), llama("stranger", "RTX 4090", 104.2))
	b := build(t, s)
	if f := b.decodeOf(far[0]); math.Abs(f.Value-188.96) > 1e-9 || f.Voices != 1 || b.Entry(far[0]).Counts(0) {
		t.Errorf("got %v from %d voices, marked %q", f.Value, f.Voices, f.Mark())
	}
	addAll(s, llama("other", "RTX 4090", 170), llama("other", "RTX 4090", 171), llama("other", "RTX 4090", 172))
	if f := build(t, s).decodeOf(far[0]); math.Abs(f.Value-(188.96+171)/2) > 1e-9 || f.Voices != 2 || f.Runs != 4 {
		t.Errorf("with believable copies, got %v from %d voices and %d runs", f.Value, f.Voices, f.Runs)
	}
}

func TestTwoIDsWithOneKeyFlagNoOne(t *testing.T) {
	s := audittest.Shipped(t)
	s.ShareKey("one", "two")
	ids := addAll(s, llama("one", "RTX 5090", 120), llama("two", "RTX 5090", 121))
	b := build(t, s)
	if f := b.decodeOf(ids[0]); f.Value != 300.4 || !f.Counts() || !slices.Equal(b.marks(), before(t).marks()) {
		t.Errorf("got %v from %d voices, marked %q", f.Value, f.Voices, f.Mark())
	}
	if one, two := b.Entry(ids[0]), b.Entry(ids[1]); one.Voter() != two.Voter() || !one.IsUnconfirmed(0) || !two.IsUnconfirmed(0) {
		t.Errorf("voices %q and %q, marks %q and %q", one.Voter(), two.Voter(), one.Mark(0), two.Mark(0))
	}
}

// slowRuns returns runs of several models on a device, at a share of their predicted speeds.
func slowRuns(t *testing.T, signer, device string, count int, share float64) (runs []*run.Run) {
	for _, m := range before(t).catalog.Models {
		if len(runs) == count || m.TotalParamsB < 3 || m.TotalParamsB > 13 {
			continue
		}
		usual := before(t).ask(t, m.ID, "Q4_K_M", device)
		r := audittest.Sample(signer, share*usual.Decode.Value)
		r.Model.Name, r.Hardware.Device, r.Results[0].PrefillTPS = m.ID, device, share*usual.Prefill.Value
		runs = append(runs, r)
	}
	if len(runs) < count {
		t.Fatalf("only %d models", len(runs))
	}
	return runs
}

func wantSameAnswer(t *testing.T, b *built, model, device string) {
	t.Helper()
	got, want := b.ask(t, model, "Q4_K_M", device), before(t).ask(t, model, "Q4_K_M", device)
	if want.Decode == nil || !reflect.DeepEqual(got.Decode, want.Decode) || !reflect.DeepEqual(got.Prefill, want.Prefill) {
		t.Errorf("%s on %s: got %+v and %+v, want %+v and %+v", model, device, got.Prefill, got.Decode, want.Prefill, want.Decode)
	}
}

func TestRunsAtATenthOfTheSpeedWidenNoRange(t *testing.T) {
	s := audittest.Shipped(t)
	ids := addAll(s, slowRuns(t, "stranger", "RTX 3090", 25, 0.1)...)
	b := build(t, s)
	for _, id := range ids {
		if e := b.Entry(id); e.Counts(0) {
			t.Errorf("%s counts", e.Config.Title())
		}
	}
	wantSameAnswer(t, b, "Llama 3.1 8B", "m4-pro-20c")
	wantSameAnswer(t, b, "Llama 3.1 8B", "RTX 3090")
}

func TestFourIDsWithSlowRunsMoveNoOtherEstimate(t *testing.T) {
	s := audittest.Shipped(t)
	for i, share := range []float64{0.2, 0.21, 0.5, 0.51} {
		addAll(s, slowRuns(t, fmt.Sprint("stranger-", i), []string{"RTX 4070", "RTX 4080"}[i%2], 10, share)...)
	}
	// A device that nobody has run does learn from its first runs.
	unmeasured := before(t).catalog.Devices[slices.IndexFunc(before(t).catalog.Devices, before(t).isUnmeasuredCard)].ID
	first := addAll(s, slowRuns(t, "owner", unmeasured, 1, 0.7)...)[0]
	b := build(t, s)
	wantSameAnswer(t, b, "Qwen3 14B", "RTX 4070")
	wantSameAnswer(t, b, "Llama 3.1 8B", "RTX 4070 Ti")

	e := b.Entry(first)
	if own := b.ask(t, e.Model.Name, "Q4_K_M", unmeasured).Decode; !e.Counts(0) || math.Abs(own.Value/e.Results[0].DecodeTPS-1) > 0.15 || own.Run != first {
		t.Errorf("a sound first run is %q, and gives %+v", e.Mark(0), own)
	}
	wantSameAnswer(t, b, "Qwen3 14B", unmeasured)
}

func TestAFlaggedRepeatDisputesNothing(t *testing.T) {
	s := audittest.New(t)
	original := addAll(s, audittest.Sample("lab", 120))[0]
	for i, decode := range []float64{118, 119, 121, 122, 123, 1e6} {
		r := audittest.Sample(fmt.Sprint("repeater-", i), decode)
		r.Reproduces = original
		addAll(s, r)
	}
	e := build(t, s).Entry(original)
	if agreeing, _ := e.Reproduced(); e.Reproducibility() != "reproduced" || len(agreeing) != 5 || e.Reproductions[5].Uncounted != "it is itself flagged" {
		t.Errorf("%s by %v; %+v", e.Reproducibility(), agreeing, e.Reproductions[5])
	}
}

func TestAnInventedModelTakesNoPlace(t *testing.T) {
	s := audittest.Shipped(t)
	var ids []string
	for i := range 370 {
		r := llama("stranger", before(t).catalog.Devices[i%300].ID, float64(500+i))
		r.Model.Name, r.Date = "Invented 7B", "2026-12-25"
		ids = append(ids, addAll(s, r)...)
	}
	b := build(t, s)
	listed := sheet.NewestFirst(b.Listed())
	for i, c := range sheet.NewestFirst(before(t).Listed())[:100] {
		if listed[i].Key != c.Key {
			t.Fatalf("place %d of the front page went to %s", i, listed[i].Title())
		}
	}
	if f := b.decodeOf(ids[0]); f.Mark() != "unconfirmed" {
		t.Errorf("got %v from %d voices, marked %q", f.Value, f.Voices, f.Mark())
	}
	wantInNoRanking(t, b, ids[0])
}

func TestALoneRunFarFromTheEstimateStandsBesideItUntilASecondVoiceAgrees(t *testing.T) {
	const model, device = "Qwen3 14B", "RTX 4070 Ti Super"
	s, usual := audittest.Shipped(t), before(t).ask(t, model, "Q4_K_M", device).Decode
	slow := func(signer string) *run.Run {
		r := audittest.Sample(signer, 0.4*usual.Value+0.01*float64(len(signer)))
		r.Model.Name, r.Hardware.Device, r.Runtime.Version, r.Date = model, device, "b11658", "2026-10-20"
		return r
	}
	s.Establish("first")
	s.Establish("second")
	id := addAll(s, slow("first"))[0]
	b := build(t, s)
	asked := b.ask(t, model, "Q4_K_M", device).Case
	if a, _ := b.predictor().Predict(asked); math.Abs(a.Decode.Value/usual.Value-1) > 0.1 || a.Decode.Basis != "estimated" || len(a.Older) != 1 || a.Older[0].Decode.Run != id {
		t.Errorf("%+v, beside %+v", a.Decode, a.Older)
	}
	if own, _ := b.predictor().Result(&b.Entry(id).Resolved, 0); own.Decode.Basis != "measured" || own.Decode.Run != id {
		t.Errorf("asked with its version, it gives %+v", own.Decode)
	}
	addAll(s, slow("second"))
	if a := build(t, s).ask(t, model, "Q4_K_M", device); a.Decode.Value > 0.5*usual.Value {
		t.Errorf("with a second voice, %+v", a.Decode)
	}
}

func TestNoRunLiftsAFigurePastTheCeiling(t *testing.T) {
	s := audittest.Shipped(t)
	many := audittest.Sample("stranger", 14)
	many.Model.Name, many.Hardware.Device, many.Results[0].Concurrency, many.Results[0].PrefillTPS = "Qwen3 32B", "m4-pro-20c", 16, 0
	offloaded := audittest.Sample("stranger", 15)
	offloaded.Model.Name, offloaded.Hardware.RAMBandwidthGBs, offloaded.Runtime.GPULayers, offloaded.Results[0].PrefillTPS = "Llama 3.3 70B", 51.2, new(41), 0
	ids := addAll(s, many, offloaded)
	b := build(t, s)
	if a, was := b.ask(t, "Qwen3 32B", "Q4_K_M", "m4-pro-20c"), before(t).ask(t, "Qwen3 32B", "Q4_K_M", "m4-pro-20c"); a.Decode.High > a.DecodeSplit.Ceiling || a.Decode.Value > 1.1*was.Decode.Value {
		t.Errorf("one user gets %+v, for %+v", a.Decode, was.Decode)
	}
	if e := b.Entry(ids[1]); e.Counts(0) || e.Found("plausibility.bandwidth") == nil {
		t.Errorf("a run faster than its RAM allows has %v", e.Problems)
	}
}
