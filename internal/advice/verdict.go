package advice

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// shortestPrompt is the shortest whose time says anything of prefill.
const shortestPrompt = 64

// Statement is a fresh run, put as the check page's parameters.
type Statement struct {
	Params map[string]string
	// Obstacle says what keeps the run from being judged, or is empty.
	Obstacle string

	run     *run.Run
	config  *config.Config
	results map[run.Metric]*run.Result // the plainest that state decode and prefill
}

// StatementOf reads a run. A fine-tune is judged as its base, since other weights of one shape run alike.
func StatementOf(cat *catalog.Catalog, r *run.Run) *Statement {
	named := *r
	if found := cat.FindModel(r.Model.Name); found.FineTune && found.Model != nil {
		named.Model.Name = found.Model.ID
	}
	s := &Statement{Params: map[string]string{}, run: r, config: config.NewResolver(cat).Resolve(&named), results: map[run.Metric]*run.Result{}}
	for _, metric := range []run.Metric{run.Prefill, run.Decode} {
		if result := plainest(r, metric); result != nil {
			s.results[metric] = result
		}
	}
	if s.Obstacle = s.obstacle(cat); s.Obstacle == "" {
		s.fillParams()
	}
	return s
}

// plainest returns the result that states the metric at the lightest and most usual workload, by its median if it has one.
func plainest(r *run.Run, metric run.Metric) (best *run.Result) {
	least := math.Inf(1)
	for i := range r.Results {
		result := &r.Results[i]
		order, typical := map[string]float64{run.Median: 0, run.Mean: 1e-3, run.Single: 1e-3}[result.Statistic]
		if !typical || result.Value(metric) <= 0 || metric == run.Prefill && (r.IsCached(result) || result.PromptTokens < shortestPrompt) {
			continue
		}
		order += 1e6*float64(result.Concurrency) + float64(result.ContextDepth) + math.Abs(math.Log((max(result.PromptTokens, 0)+1)/estimate.UsualPrompt))
		if order < least {
			best, least = result, order
		}
	}
	return best
}

func (s *Statement) obstacle(cat *catalog.Catalog) string {
	if len(s.results) == 0 {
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
	check(s.config.ModelFacts != nil, "model.name", s.run.Model.Name, cat.NearModels)
	check(s.config.QuantizationFacts != nil, "model.quantization", s.run.Model.Quantization, cat.NearQuantizations)
	check(s.config.DeviceFacts != nil, "hardware.device", s.run.Hardware.Device, cat.NearDevices)
	return strings.Join(lacks, "; ")
}

// fillParams states the run as the page would hold it. The page has one workload: decode's, with prefill's prompt.
func (s *Statement) fillParams() {
	c, r := s.config, s.run
	text := func(name, value string, stated bool) {
		if stated && value != "" {
			s.Params[name] = value
		}
	}
	number := func(name string, value, least float64) {
		text(name, strconv.FormatFloat(value, 'f', -1, 64), value >= least)
	}
	text("model", c.ModelFacts.ID, true)
	text("device", c.DeviceFacts.ID, true)
	text("quantization", c.QuantizationFacts.ID, true)
	text("runtime", c.Runtime.Label, r.Runtime.Name != "")
	text("speculative", "0", true)
	text("speculative", r.Runtime.Speculative, r.Runtime.Speculates())
	text("backend", c.Backend.Label, true)
	text("kv_cache", c.KVCache, c.Catalog.KVBits(c.KVCache) > 0 && c.Catalog.KVBits(c.KVCache) < 16)
	text("flash_attention", "off", c.FlashAttention == "off")
	text("runtime_version", r.Runtime.Version, true)
	text("offload", "0", r.Hardware.CPUOffload != nil || r.Runtime.GPULayers != nil)
	text("offload", "1", c.Offloaded)
	number("ubatch", float64(r.Runtime.UBatch), 1)
	number("power_limit_w", r.Hardware.PowerLimitW, 1)
	number("ram", r.Hardware.RAMGB, 1)
	number("ram_bandwidth_gb_s", r.Hardware.RAMBandwidthGBs, 1)
	number("count", float64(c.Count), 2)
	if c.MemoryGB != c.DeviceFacts.MemoryGB {
		number("memory", c.MemoryGB, 1)
	}
	first := cmp.Or(s.results[run.Decode], s.results[run.Prefill])
	number("output", math.Round(first.OutputTokens), 2)
	number("depth", float64(first.ContextDepth), 1)
	number("users", float64(first.Concurrency), 2)
	number("prompt", math.Round(cmp.Or(s.results[run.Prefill], first).PromptTokens), 1)
	for metric, result := range s.results {
		number(metricNames[metric], numfmt.Round(result.Value(metric), 4), 0)
	}
}

var metricNames = map[run.Metric]string{run.Decode: "decode", run.Prefill: "prefill"}

// Link opens the same figures on the check page. It is empty if that page can't name the setup.
func (s *Statement) Link(siteURL string) string {
	if s.Obstacle != "" {
		return ""
	}
	query := url.Values{}
	for name, value := range s.Params {
		query.Set(name, value)
	}
	return siteURL + "diagnose/index.html?" + query.Encode()
}

// Checked is the result of the call "check".
type Checked struct {
	Verdict  string
	Findings []struct {
		Metric, Verdict  string
		Value, Low, High float64
		Range            *estimate.Range
	}
	Causes     []Cause
	Prediction *struct {
		Basis    string
		Offload  *estimate.Offload
		Measured []estimate.Evidence
	}
}

// Check judges the statement.
func (s *Statement) Check(a *Advisor) (*Checked, error) { return Call[*Checked](a, "check", s.Params) }
