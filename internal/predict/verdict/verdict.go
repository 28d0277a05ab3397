// Package verdict says whether a fresh run is normal for its machine, and what
// to try if it is slow. Every figure that it judges by is the predictor's, which
// passes through the runs of the same setup where there are any.
package verdict

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/predict"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Standings.
const (
	Slow   = "slow"
	Normal = "normal"
	Fast   = "fast"
)

// usualPrompt is the length at which prefill is best known, and shortestPrompt
// the least whose time says anything of it.
const usualPrompt, shortestPrompt = 512, 64

// Verdict is the judgement of one run.
type Verdict struct {
	Standing string // empty where there is none, and Why says why
	Why      string
	Findings []Finding // decode, then prefill
	Cause    Cause     // of a slow or a fast run

	run    *run.Run
	config *config.Config
}

// Finding is one figure of the run, beside what the machine should give.
type Finding struct {
	Metric    run.Metric
	Value     float64
	Expected  *predict.Range // nil where the predictor has none
	Low, High float64        // of what is normal
	Standing  string

	index      int // of the result
	prediction *predict.Prediction
}

// Judge holds what verdicts need. Predictor is called only for a run whose names the catalog knows.
type Judge struct {
	Catalog   *catalog.Catalog
	Predictor func() (*predict.Predictor, error)
}

// Of judges a run against the same model, machine and runtime at their usual
// settings, so that a setting which costs speed shows as the cause.
func (j Judge) Of(r *run.Run) *Verdict {
	named := *r
	if found := j.Catalog.FindModel(r.Model.Name); found.FineTune && found.Model != nil {
		named.Model.Name = found.Model.ID // other weights of one shape run alike
	}
	resolver := config.NewResolver(j.Catalog)
	v := &Verdict{run: r, config: resolver.Resolve(&named)}
	for _, metric := range []run.Metric{run.Decode, run.Prefill} {
		if index := plainest(r, metric); index >= 0 {
			v.Findings = append(v.Findings, Finding{Metric: metric, Value: r.Results[index].Value(metric), index: index})
		}
	}
	if v.Why = j.obstacle(v); v.Why != "" {
		return v
	}
	predictor, err := j.Predictor()
	if err != nil {
		v.Why = err.Error()
		return v
	}
	e := &examination{predictor: predictor, resolver: resolver, catalog: j.Catalog, run: &named}
	for i := range v.Findings {
		e.place(&v.Findings[i])
	}
	lead := cmp.Or(v.first(Slow), v.first(Fast), v.first(Normal))
	if lead == nil {
		v.Why = "the site has no estimate for this setup"
		if p := v.Findings[0].prediction; p != nil {
			v.Why += ". " + strings.TrimSuffix(p.Basis, ".")
		}
		return v
	}
	if v.Standing = lead.Standing; v.Standing != Normal {
		v.Cause = e.cause(v, lead)
	}
	return v
}

func (v *Verdict) first(standing string) *Finding {
	for i := range v.Findings {
		if v.Findings[i].Standing == standing {
			return &v.Findings[i]
		}
	}
	return nil
}

// plainest returns the result that states the metric at the lightest and most
// usual workload, by its median if it has one. It is -1 if there is none.
func plainest(r *run.Run, metric run.Metric) int {
	best, least := -1, math.Inf(1)
	for i := range r.Results {
		result := &r.Results[i]
		order, typical := map[string]float64{run.Median: 0, run.Mean: 1e-3, run.Single: 1e-3}[result.Statistic]
		if !typical || result.Value(metric) <= 0 || metric == run.Prefill && (r.IsCached(result) || result.PromptTokens < shortestPrompt) {
			continue
		}
		order += 1e6*float64(result.Concurrency) + float64(result.ContextDepth) + math.Abs(math.Log((result.PromptTokens+1)/usualPrompt))
		if order < least {
			best, least = i, order
		}
	}
	return best
}

// obstacle says what keeps the run from being judged, or "".
func (j Judge) obstacle(v *Verdict) string {
	if len(v.Findings) == 0 {
		return "the run states no decode or prefill speed"
	}
	var lacks []string
	check := func(known bool, key, name string, near func(string) []string) {
		switch {
		case known:
		case name == "":
			lacks = append(lacks, fmt.Sprintf("%s is not stated (--set %s=NAME)", key, key))
		case len(near(name)) > 0:
			lacks = append(lacks, fmt.Sprintf("the catalog has no %q (nearest for --set %s: %s)", name, key, strings.Join(near(name), ", ")))
		default:
			lacks = append(lacks, fmt.Sprintf("the catalog has no %q, so this would be its first run", name))
		}
	}
	check(v.config.ModelFacts != nil, "model.name", v.run.Model.Name, j.Catalog.NearModels)
	check(v.config.QuantizationFacts != nil, "model.quantization", v.run.Model.Quantization, j.Catalog.NearQuantizations)
	check(v.config.DeviceFacts != nil, "hardware.device", v.run.Hardware.Device, j.Catalog.NearDevices)
	return strings.Join(lacks, "; ")
}

// examination asks the predictor about variations of one run.
type examination struct {
	predictor *predict.Predictor
	resolver  *config.Resolver
	catalog   *catalog.Catalog
	run       *run.Run
}

// usual predicts a finding's workload at the usual settings, but for a change.
// A model too large for its card gets the best split with the host's memory.
func (e *examination) usual(f *Finding, change func(*run.Run)) *predict.Prediction {
	r, stated := *e.run, e.run.Hardware
	r.Model.SizeGiB = 0
	r.Hardware = run.Hardware{Device: stated.Device, Count: stated.Count, MemoryGB: stated.MemoryGB}
	r.Runtime = run.Runtime{Name: e.run.Runtime.Name}
	change(&r)
	p, _ := e.predictor.Result(&config.Resolved{Run: &r, Config: e.resolver.Resolve(&r)}, f.index)
	if p != nil && p.Limit == predict.Capacity && p.Kind == predict.None {
		c := p.Case
		c.RAMGB, c.RAMBandwidthGBs = cmp.Or(stated.RAMGB, ampleRAMGB), stated.RAMBandwidthGBs
		if split, _ := e.predictor.Predict(c); split != nil && split.Kind != predict.None {
			return split
		}
	}
	return p
}

const ampleRAMGB = 1024

func rangeOf(p *predict.Prediction, metric run.Metric) *predict.Range {
	switch {
	case p == nil:
		return nil
	case metric == run.Prefill:
		return p.Prefill
	}
	return p.Decode
}

func (e *examination) place(f *Finding) {
	f.prediction = e.usual(f, func(*run.Run) {})
	if f.Expected = rangeOf(f.prediction, f.Metric); f.Expected == nil {
		return
	}
	switch f.Low, f.High = f.Expected.Normal(); {
	case f.Value < f.Low:
		f.Standing = Slow
	case f.Value > f.High:
		f.Standing = Fast
	default:
		f.Standing = Normal
	}
}
