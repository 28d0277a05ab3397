package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/testkit/benchtest"
)

func TestKnownPace(t *testing.T) {
	// The server sends a role-only chunk at once, and a usage-only one at the end.
	r := paced(&benchtest.Server{})
	got := r.mean(t)
	for name, pair := range map[string][2]float64{
		"ttft": {got.TTFTMs, 200}, "decode": {got.DecodeTPS, 50}, "tpot": {got.TPOTMs, 20}, "itl": {got.ITLMs, 20},
		"e2e": {got.E2EMs, 1460}, "prefill": {got.PrefillTPS, 2000}, "aggregate": {got.AggregateTPS, 64 / 1.46},
		"requests a second": {got.RequestsPerS, 1 / 1.46}, "prompt": {got.PromptTokens, 400}, "output": {got.OutputTokens, 64},
	} {
		wantNear(t, name, pair[0], pair[1])
	}
	if got.Samples != 4 || *got.Failed != 0 || len(r.Requests()) > 4+3 {
		t.Errorf("%d samples and %d failures, of %d requests", got.Samples, *got.Failed, len(r.Requests()))
	}
	if strings.Contains(r.evidence, " tok") || strings.Contains(r.evidence, "chronicle") || strings.Contains(r.evidence, "127.0.0.1") {
		t.Errorf("the evidence holds text or the address: %s", r.evidence)
	}
}

func TestChunksAreNotTokens(t *testing.T) {
	for name, server := range map[string]*benchtest.Server{
		"four a chunk":        {PerChunk: 4},
		"a large first chunk": {InFirstChunk: 16},
		"a small first chunk": {InFirstChunk: 1, PerChunk: 5},
		"no usage either":     {PerChunk: 4, NoUsage: true},
	} {
		got := paced(server).mean(t)
		wantNear(t, name+": decode", got.DecodeTPS, 50)
		wantNear(t, name+": itl", got.ITLMs, 20)
		wantNear(t, name+": output", got.OutputTokens, 64)
	}
}

func TestTokensAndTimeCoverTheSameSpan(t *testing.T) {
	length, stop := benchtest.Finish("length"), benchtest.Finish("stop")
	running := func(text string, n int) string {
		return fmt.Sprintf(`{"choices":[{"delta":{"content":%q}}],"usage":{"prompt_tokens":400,"completion_tokens":%d}}`, text, n)
	}
	for name, test := range map[string]struct {
		server         *benchtest.Server
		decode, output float64
	}{
		"an end mark has no chunk": {script(say("a"), say(" b"), say(" c"), stop, counts(4, "")), 50, 4},
		"hidden reasoning": {script(say("a"), say(" b"), say(" c"), length,
			counts(103, `,"completion_tokens_details":{"reasoning_tokens":100}`)), 50, 103},
		"text without spaces":    {script(say("一二三四"), say("五六"), say("七八"), length, counts(8, "")), 100, 8},
		"a running count":        {script(running("aaaa", 1), running("b", 4), running("c", 7), length), 150, 7},
		"fewer tokens than sent": {script(say("a"), say("b"), say("c"), say("d"), say("e"), length, counts(3, "")), 100.0 / 3, 3},
		"llama-server's timings": {script(say("a"), say("b"), length, `{"timings":{"cache_n":0,"prompt_n":400,"predicted_n":2}}`), 50, 2},
		"text with the finish":   {script(say("a"), `{"choices":[{"delta":{"content":"b"},"finish_reason":"stop"}]}`, counts(2, "")), 50, 2},
		"only an end mark":       {script(say("a"), say("b"), counts(2, ""), "[DONE]"), 50, 2},
	} {
		r := paced(test.server)
		got := r.mean(t)
		wantNear(t, name+": decode", got.DecodeTPS, test.decode)
		wantNear(t, name+": output", got.OutputTokens, test.output)
		wantText(t, r.run.Method.TokenCounts, "server")
	}
}

func TestReasoningIsGeneratedText(t *testing.T) {
	end := benchtest.Finish("stop")
	for name, server := range map[string]*benchtest.Server{
		"reasoning_content": {Reasoning: 2},
		"reasoning":         script(benchtest.Delta("reasoning", "a"), benchtest.Delta("reasoning", "b"), say("c"), end),
		"think tags":        script(say("<think>"), say("</think>"), say("c"), end),
	} {
		got := paced(server).mean(t)
		wantNear(t, name+": ttft", got.TTFTMs, 200)
		wantNear(t, name+": first answer", got.FirstAnswerMs, 240)
		wantNear(t, name+": decode", got.DecodeTPS, 50)
	}
}

func TestMissingUsageIsDisclosed(t *testing.T) {
	r := paced(&benchtest.Server{NoUsage: true, StopAfter: 10})
	got := r.mean(t)
	wantNear(t, "output", got.OutputTokens, 10)
	wantNear(t, "prefill, which has no count to rest on", got.PrefillTPS, 0)
	wantText(t, r.run.Method.TokenCounts, "estimated")
	wantText(t, got.Note, "no usage")
}

func TestEarlyStopKeepsBothLengths(t *testing.T) {
	got := paced(&benchtest.Server{StopAfter: 10}).mean(t)
	wantNear(t, "output", got.OutputTokens, 10)
	wantNear(t, "requested", float64(got.RequestedOutputTokens), 64)
	wantNear(t, "decode", got.DecodeTPS, 50)
	wantText(t, got.Note, "4 of 4 replies stopped early")
}

func TestBufferedReplyHasNoDecodeSpeed(t *testing.T) {
	got := paced(&benchtest.Server{Intercept: func(w http.ResponseWriter, _ *benchtest.Request) bool {
		time.Sleep(ttft)
		for range 64 {
			time.Sleep(time.Microsecond)
			benchtest.Send(w, say("a"))
		}
		benchtest.Send(w, "[DONE]")
		return true
	}}).mean(t)
	wantNear(t, "decode", got.DecodeTPS, 0)
	wantText(t, got.Note, "all at once")
}

func TestSpeculationIsDisclosed(t *testing.T) {
	r := paced(script(say("a"), say("b"), `{"timings":{"prompt_n":400,"predicted_n":2,"draft_n":8,"draft_n_accepted":6}}`, "[DONE]")).measure(t)
	if got := r.run.Runtime; got.DraftAcceptance != 0.75 || got.Speculative == "" {
		t.Errorf("acceptance %v, speculative %q", got.DraftAcceptance, got.Speculative)
	}
}

var spellings = []string{
	"data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\ndata: [DONE]\n\n",
	"\ufeffdata:{\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\r\n\r\ndata:[DONE]",
	": ping\n\nevent: message\nid: 1\ndata: {\"choices\":\ndata: [{\"delta\":{\"content\":\"a\"}}]}\n\ndata: [DONE]\n",
	"data: {\"choices\":[{\"text\":\"a\",\"finish_reason\":\"stop\"}],\"usage\":null,\"error\":null,\"timings\":7}\n",
}

func TestStreamSpellings(t *testing.T) {
	for _, text := range spellings {
		got := reply{maxChunks: 9}
		got.read(strings.NewReader(text), func() {})
		if failure := (&Server{}).unfinished(&got, nil); failure != nil || len(got.chunks) != 1 {
			t.Errorf("%q: %d chunks, %v", text, len(got.chunks), failure)
		}
	}
}

// Whatever a server sends must become a record that reads back.
func FuzzStream(f *testing.F) {
	for _, text := range spellings {
		f.Add([]byte(text))
	}
	f.Add([]byte("data: " + strings.Join([]string{say("a b"), say("c"), counts(7, `,"prompt_tokens_details":{"cached_tokens":900}`)}, "\n\ndata: ")))
	f.Fuzz(func(t *testing.T, stream []byte) {
		sent, got := time.Now(), reply{maxChunks: 1000}
		got.read(bytes.NewReader(stream), func() {})
		requests := slices.Repeat([]timing.Request{got.request(sent, "a prompt")}, 2)
		data, err := (&timing.Record{Format: timing.Format, Workloads: []timing.Workload{{Plan: chat, Requests: requests}}}).Encode()
		if err == nil {
			_, err = timing.Parse(data)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
