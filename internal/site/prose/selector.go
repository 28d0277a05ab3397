package prose

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// selector picks runs and results by key=value conditions, all of which must hold.
type selector map[string]string

// runKeys gives the spellings of a run's value for each key.
var runKeys = map[string]func(*config.Resolved) config.Name{
	"run":          func(r *config.Resolved) config.Name { return config.Name{ID: r.ID} },
	"model":        func(r *config.Resolved) config.Name { return r.Config.Model },
	"quantization": func(r *config.Resolved) config.Name { return r.Config.Quantization },
	"device":       func(r *config.Resolved) config.Name { return r.Config.Device },
	"runtime":      func(r *config.Resolved) config.Name { return r.Config.Runtime },
	"backend":      func(r *config.Resolved) config.Name { return r.Config.Backend },
	"count":        func(r *config.Resolved) config.Name { return config.Name{ID: strconv.Itoa(r.Config.Count)} },
	"flash":        func(r *config.Resolved) config.Name { return config.Name{ID: r.Config.FlashAttention} },
	"source":       func(r *config.Resolved) config.Name { return config.Name{ID: r.Evidence.Source} },
	"signer":       func(r *config.Resolved) config.Name { return config.Name{ID: r.Signer} },
	"speculative": func(r *config.Resolved) config.Name {
		if r.Config.Speculative == "" {
			return config.Name{ID: "none"}
		}
		return config.Name{ID: r.Config.Speculative}
	},
}

// resultKeys gives a result's number for each key; index counts from 0.
var resultKeys = map[string]func(r *run.Result, index int) float64{
	"result":      func(_ *run.Result, index int) float64 { return float64(index + 1) },
	"prompt":      func(r *run.Result, _ int) float64 { return r.PromptTokens },
	"output":      func(r *run.Result, _ int) float64 { return r.OutputTokens },
	"depth":       func(r *run.Result, _ int) float64 { return float64(r.ContextDepth) },
	"concurrency": func(r *run.Result, _ int) float64 { return float64(r.Concurrency) },
}

const statisticKey = "statistic"

var condition = regexp.MustCompile(`^(\w+)=(?:"([^"]+)"|([^\s"]+))(?:\s+|$)`)

// parseSelector reads conditions, which add to or replace those of outer.
func parseSelector(words string, outer selector) (selector, error) {
	s := selector{}
	maps.Copy(s, outer)
	for words = strings.TrimSpace(words); words != ""; {
		match := condition.FindStringSubmatch(words)
		if match == nil {
			return nil, fmt.Errorf("%.40q is not of the form key=value", words)
		}
		key, value := match[1], match[2]+match[3]
		switch {
		case key == statisticKey:
			var known bool
			if value, known = run.CanonicalStatistic(value); !known {
				return nil, fmt.Errorf("%.40q is not a statistic", value)
			}
		case resultKeys[key] != nil:
			if _, err := strconv.ParseFloat(value, 64); err != nil {
				return nil, fmt.Errorf("%s needs a plain number, not %.40q", key, value)
			}
		case runKeys[key] == nil:
			keys := slices.Concat(slices.Sorted(maps.Keys(runKeys)), slices.Sorted(maps.Keys(resultKeys)), []string{statisticKey})
			return nil, fmt.Errorf("%.40q is not one of the keys %s", key, strings.Join(keys, ", "))
		}
		s[key], words = value, words[len(match[0]):]
	}
	return s, nil
}

func (s selector) runs(all []*config.Resolved) []*config.Resolved {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		nameOf, want := runKeys[key], s[key]
		if nameOf == nil {
			continue
		}
		var kept []*config.Resolved
		for _, r := range all {
			if name := nameOf(r); strings.EqualFold(name.ID, want) || strings.EqualFold(name.Label, want) {
				kept = append(kept, r)
			}
		}
		all = kept
	}
	return all
}

// admits reports whether a result meets the conditions. A tail statistic or a
// flagged result is quoted only when it is asked for.
func (s selector) admits(r *config.Resolved, index int) bool {
	result := &r.Results[index]
	for key, value := range s {
		if numberOf := resultKeys[key]; numberOf != nil {
			if want, _ := strconv.ParseFloat(value, 64); numberOf(result, index) != want {
				return false
			}
		}
	}
	if !r.Counts(index) && s["run"] == "" {
		return false
	}
	if statistic := s[statisticKey]; statistic != "" {
		return result.Statistic == statistic
	}
	return result.IsCentral() || s["result"] != ""
}
