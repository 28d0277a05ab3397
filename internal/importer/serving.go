package importer

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// vLLM's client and SGLang's descend from one script, and share their formulas:
// TPOT is per request and leaves out the first token; ITL pools single gaps.
// Lengths come from the totals, since the requested ones are only bounds.

// serving is one benchmark of either client, under the names of vLLM's JSON.
type serving struct {
	row
	at     int
	values map[string]string
}

var servingFigure = regexp.MustCompile(`^(mean|median|std|p[\d.]+)_(ttft|tpot|itl|e2el|e2e_latency|e2e)(_ms)?$`)

var servingMetrics = map[string]run.Metric{"ttft": run.TTFT, "tpot": run.TPOT, "itl": run.ITL, "e2el": run.E2E, "e2e_latency": run.E2E, "e2e": run.E2E}

func servingFrom(o object) (s *serving, keys []string) {
	s = &serving{row: row{spans: o.spans()}, at: o.at, values: map[string]string{}}
	for _, m := range o.members {
		s.values[m.key], keys = m.text(), append(keys, m.key)
	}
	return s, keys
}

func (s *serving) or(key string, absent float64) float64 { return numberOr(s.values[key], absent) }

// add reads the figures under keys, in their order.
func (s *serving) add(in *reading, keys []string) {
	completed := count(s.or("completed", 0))
	failed := s.or("failed", s.or("num_prompts", -1)-float64(completed))
	var w workload
	if !w.requests(in, s.at, completed, int(max(-1, min(failed, math.MaxInt32)))) {
		return
	}
	w.PromptTokens = meanLength(s.or("total_input_tokens", -1), completed)
	w.OutputTokens = meanLength(s.or("total_output_tokens", -1), completed)
	w.WindowS, w.RequestRate = s.or("duration", 0), max(0, s.or("request_rate", 0))
	if w.WindowS > 0 {
		w.RequestsPerS = float64(completed) / w.WindowS
	}
	if w.RequestRate > 0 {
		w.Burstiness = max(0, s.or("burstiness", 0))
	}
	if s.values["dataset_name"] == "random" {
		w.RequestedPromptTokens, w.RequestedOutputTokens = count(s.or("random_input_len", 0)), count(s.or("random_output_len", 0))
	}
	w.state(run.Mean, run.Aggregate, s.or("output_throughput", 0))
	// With no gaps between chunks, TPOT is only the time to close the connection.
	unstreamed := s.or("mean_itl_ms", -1) == 0 && w.OutputTokens > 1
	if unstreamed {
		in.warn("%v: the replies were not streamed, so they give no time per token and no decode speed", in.line(s.at))
	}
	for _, key := range keys {
		if !strings.Contains(key, "_ttft") && !containsAny(key, "_tpot", "_itl", "_e2e") {
			continue
		}
		m := servingFigure.FindStringSubmatch(key)
		if m == nil || unstreamed && (m[2] == "tpot" || m[2] == "itl") {
			continue
		}
		value := s.or(key, -1)
		if m[3] == "" { // a modified script, which writes seconds
			if value > w.WindowS*1.01 {
				in.fail("%v: %s has no unit, and as seconds it is longer than the whole benchmark", in.line(s.at), key)
				return
			}
			value *= 1000
		}
		w.state(m[1], servingMetrics[m[2]], value)
	}
	s.load(&w, completed+count(failed))
	if s.Results = w.results(); len(s.Results) == 0 {
		in.fail("%v: the benchmark failed: no token was generated", in.line(s.at))
		return
	}
	s.Method.Clock, s.Method.PromptType = run.ClockClient, s.values["dataset_name"]
	if accepted := s.or("spec_decode_acceptance_rate", 0); accepted > 0 && accepted <= 100 || s.or("accept_length", 0) > 1 {
		s.Runtime.Speculative = cmp.Or(s.Runtime.Speculative, unnamedSpeculation)
		s.Runtime.DraftAcceptance = numfmt.Round(min(1, max(0, accepted)/100), 4)
	}
	in.add(s.row)
}

// load states the cap on requests in flight. Without one, how many there were
// is for the contributor to say: the peak that the tools print counts every
// request that touched one second.
func (s *serving) load(w *workload, requests int) {
	w.Concurrency = count(s.or("max_concurrency", 0))
	if w.Failed != nil && w.Concurrency > requests || w.Concurrency == 0 && requests == 1 {
		w.Concurrency = requests
	}
	switch {
	case w.RequestRate > 0:
		s.Method.Load = "open loop"
	case w.Concurrency > 1 && w.Concurrency < requests:
		s.Method.Load = "closed loop"
	}
	if w.Concurrency > 0 {
		return
	}
	// Little's law: the mean number in flight is the arrival rate × the time in flight.
	mean := w.result(run.Mean)
	latency := cmp.Or(mean.E2EMs, mean.TTFTMs+float64(mean.TPOTMs*(w.OutputTokens-1)))
	if inFlight := s.or("concurrency", w.RequestsPerS*latency/1000); inFlight > 0 && w.RequestRate > 0 {
		s.suggest("result.concurrency", strconv.Itoa(max(1, count(inFlight))))
	} else if w.RequestRate == 0 {
		s.suggest("result.concurrency", strconv.Itoa(requests))
	}
}
