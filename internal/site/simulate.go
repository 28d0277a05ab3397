package site

import (
	"slices"

	"speedsheet/internal/estimate"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/parallel"
	"speedsheet/internal/run"
	"speedsheet/internal/site/sheet"
)

// These bound the simulator's page. Any run still opens it from its own page.
const (
	maxPresets         = 4000
	maxPresetConfigs   = 1500
	maxPresetsOfConfig = 24
)

// preset is one measured speed, with the wait that goes with it.
type preset struct {
	Label   string  `json:"label"`
	Detail  string  `json:"detail"`
	Words   [2]int  `json:"words"` // of its model and its device, as positions in presetList.Words
	Decode  float64 `json:"decode"`
	Prefill float64 `json:"prefill,omitempty"`
	TTFT    float64 `json:"ttft,omitempty"`
	At      float64 `json:"at,omitempty"`      // the prompt length of that wait
	Halving float64 `json:"halving,omitempty"` // the prompt length that halves the average prefill rate
	Run     string  `json:"run"`
	Result  int     `json:"result"`
}

type presetList struct {
	Presets []preset `json:"presets"`
	Words   []string `json:"words"` // by which the search finds them too
}

func (l *presetList) positionOf(words string) int {
	if !slices.Contains(l.Words, words) {
		l.Words = append(l.Words, words)
	}
	return slices.Index(l.Words, words)
}

func (b *builder) writeSimulator() error {
	return b.page(page{
		Path: "simulate/index.html", Template: "simulate", Title: "What does this speed feel like?",
		Description: "Watch text stream at any tokens per second, after the wait for your prompt, and race measured setups.",
		Styles:      []string{"assets/simulate.css"},
		Scripts:     []string{scriptOf("simulate")},
		Data: struct {
			List  presetList
			Lanes []string // the suffix of each lane's parameters
		}{b.presets(), []string{"", "2", "3", "4"}},
	})
}

// presets gives each of the newest configurations one, and then a second, and so on.
func (b *builder) presets() presetList {
	configs := sheet.NewestFirst(b.sheet.Listed())
	lists := make([][]preset, min(len(configs), maxPresetConfigs))
	parallel.Times(len(lists), func(i int) { lists[i] = b.presetsOf(configs[i]) })
	all := presetList{Presets: []preset{}}
	for round := range maxPresetsOfConfig {
		for i, list := range lists {
			if round < len(list) && len(all.Presets) < maxPresets {
				list[round].Words = [2]int{all.positionOf(modelWords(configs[i].ModelFacts)), all.positionOf(deviceWords(configs[i].DeviceFacts))}
				all.Presets = append(all.Presets, list[round])
			}
		}
	}
	return all
}

// presetsOf gives a preset for each workload that starts from an empty context.
// Its speed and wait are those of one run, the one at the median.
func (b *builder) presetsOf(c *sheet.Config) []preset {
	var presets []preset
	var taken []run.Workload
	for _, f := range c.Figures {
		workload := f.Requests()
		if f.Metric != run.Decode || !f.Counts() || f.Depth > 0 || !f.Entry.Results[f.Result].IsCentral() || slices.Contains(taken, workload) {
			continue
		}
		if taken = append(taken, workload); len(taken) > maxPresetsOfConfig {
			break
		}
		result := &f.Entry.Results[f.Result]
		p := preset{Label: c.Title(), Detail: c.Detail() + " · " + f.String(), Decode: result.DecodeTPS, Run: f.Entry.ID, Result: f.Result + 1}
		if p.Decode == 0 {
			p.Decode, p.Detail = 1000/result.TPOTMs, p.Detail+" · derived from TPOT"
		}
		if f.Concurrency > 1 {
			p.Label += ", " + f.Load()
		}
		wait := waitBeside(f.Entry.Run, result)
		if p.TTFT = numfmt.Round(wait.TTFTMs, 4); p.TTFT == 0 {
			p.Prefill = numfmt.Round(wait.PrefillTPS, 4)
		}
		if p.TTFT > 0 || p.Prefill > 0 {
			p.At = wait.PromptTokens
		}
		p.Decode = numfmt.Round(p.Decode, 4)
		presets = append(presets, p)
	}
	if len(presets) > 0 {
		halving := b.halvingLength(c)
		for i := range presets {
			presets[i].Halving = halving
		}
	}
	return presets
}

// halvingLength returns the prompt length at which the predictor expects half
// the average prefill rate of a tiny one, or 0 if it can't say. With it the page
// stretches a measured wait to another prompt: time per token grows in a line.
func (b *builder) halvingLength(c *sheet.Config) float64 {
	if c.ModelFacts == nil || c.QuantizationFacts == nil || c.DeviceFacts == nil || c.Offloaded {
		return 0
	}
	// With its memory unknown, a long prompt can be timed on a device that could not hold it.
	device := *c.DeviceFacts
	device.MemoryGB, device.OtherMemoryGB = 0, nil
	rateAt := func(prompt float64) float64 {
		prediction, _ := b.predictor().Figures(estimate.Case{
			Model: c.ModelFacts, Quantization: c.QuantizationFacts, Device: &device, Count: c.Count,
			Runtime: c.Runtime.Label, Backend: c.Backend.Label, FlashAttention: c.FlashAttention, PromptTokens: prompt,
			Concurrency: 1,
		})
		if prediction == nil || prediction.Prefill == nil {
			return 0
		}
		return prediction.Prefill.Value
	}
	const short, long = 2048, 32768
	shortRate, longRate := rateAt(short), rateAt(long)
	if longRate == 0 || shortRate <= longRate {
		return 0
	}
	// The lengths are powers of two, so the products are exact, fused or not.
	return numfmt.Round(max(1, (long*longRate-short*shortRate)/(shortRate-longRate)), 2)
}
