package run

import (
	"math"
	"net/url"
	"slices"
	"strings"

	"speedsheet/internal/problem"
)

// Limits on a run, well above real use.
const (
	MaxResults = 1000
	MaxTokens  = 1e9
	MaxCount   = 1e6 // devices, and concurrent requests
)

const ruleNoMetric = "metric.missing"

// breaches applies every rule of the format to a normalized run.
func (r *Run) breaches() []problem.Problem {
	var problems []problem.Problem
	add := func(p problem.Problem) { problems = append(problems, p) }

	for _, needs := range [][]requirement[Run]{fileRequirements, disclosureRequirements, citationRequirements} {
		for _, need := range needs {
			if need.missing(r) {
				add(need.problem(need.key))
			}
		}
	}
	if r.Date == "" && (r.Evidence.Kind == Measured || r.Evidence.Kind == Reported) {
		add(problem.Warningf("disclosure.date", "date", "the run does not say when it was measured").Hintf("add date = YYYY-MM-DD before the first table"))
	}
	if !blank(r.Evidence.Kind) {
		checkChoice(add, "evidence.kind", r.Evidence.Kind, Measured, Reported, Cited)
	}
	checkChoice(add, "method.clock", r.Method.Clock, ClockEngine, ClockClient)
	checkChoice(add, "method.prompt_cache", r.Method.PromptCache, CacheCold, CacheWarm, CacheMixed)
	checkAddress(add, "evidence.url", r.Evidence.URL)
	checkAddress(add, "evidence.read_from", r.Evidence.ReadFrom)
	checkHex(add, "evidence.sha256", r.Evidence.SHA256, 64)
	checkHex(add, "reproduces", r.Reproduces, 12)
	checkAtMost(add, "hardware.count", float64(r.Hardware.Count), MaxCount)
	checkShare(add, "runtime.draft_acceptance", r.Runtime.DraftAcceptance)
	checkShare(add, "runtime.gpu_memory_utilization", r.Runtime.GPUMemoryUtilization)
	for i := range r.Results {
		r.Results[i].check(func(p problem.Problem) {
			p.Field = ResultField(i, p.Field)
			add(p)
		})
	}
	return problems
}

func (r *Result) check(add func(problem.Problem)) {
	for _, need := range resultRequirements {
		if need.missing(r) {
			add(need.problem(need.key))
		}
	}
	_, known := CanonicalStatistic(r.Statistic)
	if !known && !blank(r.Statistic) {
		add(problem.Errorf("value.choice", "statistic", "%q is not a statistic", r.Statistic).Hintf("use mean, median, single, or a percentile such as p95"))
	}
	checkLength(add, "prompt_tokens", r.PromptTokens)
	checkLength(add, "output_tokens", r.OutputTokens)
	checkAtMost(add, "context_depth", float64(r.ContextDepth), MaxTokens)
	checkAtMost(add, "concurrency", float64(r.Concurrency), MaxCount)

	stated := false
	for _, m := range Metrics {
		if r.Value(m) == 0 {
			continue
		}
		stated = true
		if reason := r.rulesOut(m); reason != "" {
			add(problem.Errorf("metric.impossible", m.Key(), "%s", reason).Hintf("correct the length, or remove %s", m.Key()))
		}
	}
	if !stated {
		add(problem.Errorf(ruleNoMetric, "", "the result states no metric").
			Hintf("add one of prefill_tps, decode_tps, aggregate_tps, ttft_ms, tpot_ms, itl_ms and e2e_ms"))
	}
	if r.AggregateTPS > 0 && known && r.Statistic != Mean && r.Statistic != Single {
		add(problem.Warningf("metric.statistic", "aggregate_tps", "the aggregate is a total over the window, so it has no %s", r.Statistic).
			Hintf("move it to the workload's mean or single result"))
	}
	for _, key := range r.Derived {
		if !isMetricKey(key) {
			add(problem.Errorf("value.choice", "derived", "%q is not a metric", key).Hintf(`list metric keys, as in ["decode_tps"]`))
		}
	}
}

// rulesOut says why the result's lengths can't give a metric, if they can't.
func (r *Result) rulesOut(m Metric) string {
	switch {
	case m == Prefill && r.PromptTokens == 0:
		return "prompt_tokens is 0, so there was no prompt to process"
	case m != Prefill && r.OutputTokens == 0:
		return "output_tokens is 0, so no token was generated"
	case (m == Decode || m == TPOT || m == ITL) && r.OutputTokens > 0 && r.OutputTokens <= 1:
		return "output_tokens is 1, so no token came after the first"
	}
	return ""
}

func isMetricKey(key string) bool {
	return slices.ContainsFunc(Metrics[:], func(m Metric) bool { return m.Key() == key })
}

// checkLength allows two decimals, for a mean. Three would let 1.024 pass for 1024.
func checkLength(add func(problem.Problem), key string, tokens float64) {
	checkAtMost(add, key, tokens, MaxTokens)
	for _, p := range AmbiguousLength(key, tokens) {
		add(p)
	}
}

// AmbiguousLength refuses a length with three decimals or more, such as 8.192, which may be meant as thousands.
func AmbiguousLength(key string, tokens float64) []problem.Problem {
	if tokens <= 0 || tokens > MaxTokens || math.Round(tokens*100)/100 == tokens {
		return nil
	}
	return []problem.Problem{problem.Errorf("value.ambiguous", key, "%v is ambiguous: its point may mark thousands or decimals", tokens).
		Hintf("write no thousands separator, and round a mean length to two decimals")}
}

func checkAtMost(add func(problem.Problem), field string, value, limit float64) {
	if value > limit {
		add(problem.Errorf("value.range", field, "%.0f is above the limit of %.0f", value, limit).Hintf("correct it"))
	}
}

func checkShare(add func(problem.Problem), field string, value float64) {
	if value > 1 {
		add(problem.Errorf("value.range", field, "must be a share from 0 to 1").Hintf("write 75%% as 0.75"))
	}
}

func checkChoice(add func(problem.Problem), field, value string, choices ...string) {
	if value != "" && !slices.Contains(choices, value) {
		add(problem.Errorf("value.choice", field, "%q is not one of the choices", value).Hintf("use %s", strings.Join(choices, " or ")))
	}
}

func checkAddress(add func(problem.Problem), field, address string) {
	if blank(address) {
		return
	}
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		add(problem.Errorf("value.url", field, "%.80q is not a web address", address).Hintf("give a full address that starts with https://"))
	}
}

func checkHex(add func(problem.Problem), field, value string, digits int) {
	if !blank(value) && (len(value) != digits || strings.Trim(value, "0123456789abcdef") != "") {
		add(problem.Errorf("value.type", field, "%.80q is not %d hexadecimal digits", value, digits).Hintf("copy it again, whole"))
	}
}
