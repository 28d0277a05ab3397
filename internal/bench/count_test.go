package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/testkit/benchtest"
)

func times(n int, event string) []string { return slices.Repeat([]string{event}, n) }

func ownedBy(owner string) map[string]string {
	return map[string]string{"/v1/models": `{"data":[{"id":"paced","owned_by":"` + owner + `"}]}`}
}

// finishing streams the events, and then ends the reply with this usage.
func finishing(usage string, events ...[]string) *benchtest.Server {
	return script(append(slices.Concat(events...), `{"choices":[{"finish_reason":"length"}],"usage":{"prompt_tokens":400,`+usage+`}}`)...)
}

func TestTokensThatAreNeverStreamedAreInNoFigure(t *testing.T) {
	for _, owner := range []string{"sglang", "vllm", "somebody"} {
		for _, unsent := range []int{6, 32, 56} {
			got, name, sent := paced(&benchtest.Server{Unsent: unsent, Pages: ownedBy(owner)}).mean(t), fmt.Sprint(owner, unsent), float64(64-unsent)
			wantNear(t, name+": decode", got.DecodeTPS, 50)
			wantNear(t, name+": output", got.OutputTokens, sent)
			wantNear(t, name+": aggregate", got.AggregateTPS, sent/(0.18+sent*0.02))
			wantText(t, got.Note, "never streamed", "--no-ignore-eos")
		}
	}
	r := paced(&benchtest.Server{Unsent: 32})
	r.HeedEOS = true
	if got := r.mean(t); got.DecodeTPS != 50 || strings.Contains(got.Note+r.run.Method.Sampling, "ignore") {
		t.Errorf("without ignore_eos: %+v", got)
	}
}

func TestACountThatTheTextDoesNotBearOutGivesNoSpeed(t *testing.T) {
	for name, server := range map[string]*benchtest.Server{
		"twice the words":      finishing(`"completion_tokens":64`, times(32, say(" word"))),
		"a quarter of them":    finishing(`"completion_tokens":16`, times(64, say(" word"))),
		"an unexplained pause": finishing(`"completion_tokens":40`, times(32, say(" word")), times(30, say(""))),
		"summarised reasoning": finishing(`"completion_tokens":64,"reasoning_tokens":50`, times(4, benchtest.Delta("reasoning", " a")), times(14, say(" b"))),
	} {
		got := paced(server).mean(t)
		if got.DecodeTPS+got.TPOTMs+got.ITLMs+got.AggregateTPS+got.PrefillTPS != 0 {
			t.Errorf("%s: %+v", name, got)
		}
		wantText(t, got.Note, "does not match the streamed text")
	}
}

func TestAnyFieldOfADeltaIsText(t *testing.T) {
	for delta, firstAnswer := range map[string]float64{
		`"content":[{"type":"thinking","thinking":[{"type":"text","text":" a"}]}]`:           840,
		`"content":[{"type":"text","text":" a"}]`:                                            0,
		`"tool_calls":[{"index":0,"id":"c","type":"function","function":{"arguments":"a"}}]`: 0,
		`"reasoning":" a","reasoning_details":[{"type":"reasoning.text","text":" a"}]`:       840,
		`"refusal":" a"`: 0, `"unheard_of":" a"`: 0,
	} {
		got := paced(finishing(`"completion_tokens":64`, times(32, `{"choices":[{"delta":{`+delta+`}}]}`), times(32, say(" b")))).mean(t)
		wantNear(t, delta+": decode", got.DecodeTPS, 50)
		wantNear(t, delta+": ttft", got.TTFTMs, 200)
		wantNear(t, delta+": first answer", got.FirstAnswerMs, firstAnswer)
	}
	labelled := []string{`{"choices":[{"delta":{"role":"assistant","name":"bot"}}]}`, `{"choices":[{"delta":{"tool_calls":[{"id":"c","type":"function"}]}}]}`}
	wantNear(t, "ttft after labels", paced(finishing(`"completion_tokens":8`, labelled, times(8, say(" b")))).mean(t).TTFTMs, 240)
}

func TestReasoningCountsWhereverTheServerPutsIt(t *testing.T) {
	const details = `,"completion_tokens_details":{"reasoning_tokens":48}`
	for _, usage := range []string{
		`"completion_tokens":64` + details, `"completion_tokens":64,"total_tokens":464,"reasoning_tokens":48`,
		`"completion_tokens":16` + details, `"completion_tokens":16,"total_tokens":464` + details, `"completion_tokens":16,"total_tokens":464`,
	} {
		got := paced(finishing(usage, times(48, benchtest.Delta("reasoning_content", " a")), times(16, say(" b")))).mean(t)
		if got.DecodeTPS != 50 || got.OutputTokens != 64 || got.PrefillTPS != 2000 {
			t.Errorf("streamed, %s: %+v", usage, got)
		}
		got = paced(finishing(usage, times(48, say("")), times(16, say(" b")))).mean(t)
		if got.DecodeTPS != 50 || got.OutputTokens != 64 || got.PrefillTPS+got.TTFTMs != 0 || got.FirstAnswerMs != 1160 {
			t.Errorf("hidden, %s: %+v", usage, got)
		}
		wantNear(t, usage+": aggregate", got.AggregateTPS, 64/1.46)
		wantText(t, got.Note, "hidden reasoning")
	}
}
