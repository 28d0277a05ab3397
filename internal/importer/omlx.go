package importer

import (
	"math"
	"regexp"
	"strings"

	"speedsheet/internal/run"
)

// oMLX times one request at each length, and then batches. Its "Throughput" counts the prompt,
// and one request's "tg TPS" counts the first token, so decode comes from TPOT. A batch's
// "tg TPS" is its total after the waits.

var omlxFormat = format{name: "omlx", title: "oMLX: the text of its benchmark", text: readOMLX}

var (
	omlxModel = regexp.MustCompile(`Benchmark Model: (\S+)`)
	// The columns are TTFT, TPOT, pp TPS, tg TPS and E2E.
	omlxRequest = regexp.MustCompile(`^\s*pp(\d+)/tg(\d+)\s+([\d.]+)\s+([\d.]+)\s+([\d.]+) tok/s\s+[\d.]+ tok/s\s+([\d.]+)\s`)
	omlxLengths = regexp.MustCompile(`^\s*pp(\d+) / tg(\d+)`)
	// The columns are tg TPS, the speedup, pp TPS in all and for each, TTFT and E2E.
	omlxBatch = regexp.MustCompile(`^\s*(\d+)x\s+([\d.]+) tok/s\s+\S+\s+[\d.]+ tok/s\s+[\d.]+ tok/s\s+([\d.]+)\s+(\d+\.\d{3})`)
)

func readOMLX(in *reading) {
	const heading = "Single Request Results"
	if !in.holds(heading) {
		return
	}
	var model line
	var lengths []string // of the batches below; nil where their prompts were cached, or held an image
	var table int
	for l := range in.lines(0) {
		var w workload
		switch {
		case strings.Contains(l.text, "Benchmark Model: "):
			model = l
		case strings.Contains(l.text, heading):
			table, lengths = l.to, nil
		case strings.Contains(l.text, "Continuous Batching"):
			lengths = nil
		case strings.Contains(l.text, " / tg"):
			if lengths = omlxLengths.FindStringSubmatch(l.text); lengths == nil || strings.Contains(l.text, "cache hit") {
				lengths = nil
				in.warn("%v: left out: batches whose prompts were partly cached, or held an image", in.line(l.from))
			}
		case table == 0 || !strings.Contains(l.text, " tok/s"):
			continue
		default:
			w = omlxWorkload(l.text, lengths)
		}
		in.spans = append(in.spans, l.span)
		r := row{table: table, spans: []span{l.span}}
		r.Results, r.Runtime.Name, r.Method.Clock = w.results(), "oMLX", run.ClockEngine
		if m := omlxModel.FindStringSubmatch(model.text); m != nil {
			r.servedModel(m[1])
		}
		in.add(r)
	}
}

// omlxWorkload reads a row of either table. A batch of one only repeats the first request.
func omlxWorkload(text string, lengths []string) (w workload) {
	if m := omlxRequest.FindStringSubmatch(text); m != nil {
		ttft, tpot, e2e := numberOr(m[3], 0), numberOr(m[4], 0), 1000*numberOr(m[6], 0)
		w.Result = run.Result{PromptTokens: numberOr(m[1], 0), OutputTokens: 1, RequestedOutputTokens: count(numberOr(m[2], 0)), Concurrency: 1, Samples: 1}
		if tpot > 0 { // A model may stop early.
			w.OutputTokens = min(math.Round((e2e-ttft)/tpot)+1, float64(w.RequestedOutputTokens))
		}
		w.state(run.Single, run.Prefill, numberOr(m[5], 0))
		w.state(run.Single, run.TTFT, ttft)
		w.state(run.Single, run.TPOT, tpot)
		w.state(run.Single, run.E2E, e2e)
	} else if m := omlxBatch.FindStringSubmatch(text); m != nil && lengths != nil && m[1] != "1" {
		users, total := numberOr(m[1], 0), numberOr(m[2], 0)
		w.Result = run.Result{PromptTokens: numberOr(lengths[1], 0), OutputTokens: numberOr(lengths[2], 0), Concurrency: count(users), Samples: count(users)}
		w.state(run.Mean, run.DecodeAggregate, total)
		w.state(run.Mean, run.TTFT, numberOr(m[3], 0))
		w.derive(run.Mean, run.Decode, total/users)
		w.derive(run.Mean, run.Aggregate, users*w.OutputTokens/numberOr(m[4], 0))
	}
	return w
}
