package estimate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
)

// Change is another setup that is worth a look: the nearest that starts, or one that is clearly faster.
type Change struct {
	Kind      string  `json:"kind"` // "nearest", or the setting that changes
	Text      string  `json:"text"`
	Command   string  `json:"command"`
	Decode    *Range  `json:"decode_tps"`
	TTFT      *Range  `json:"ttft_ms"`
	NeededGiB float64 `json:"needed_gib"`
}

// changed answers a case after a change, or is nil if that does not start.
func (p *Estimator) changed(c Case, change func(*Case)) *Prediction {
	change(&c)
	if a, _ := p.Figures(c); a != nil && a.Kind != None {
		return a
	}
	return nil
}

func changeTo(kind, words string, a *Prediction) Change {
	var gives []string
	if a.Decode != nil {
		gives = append(gives, "writes "+a.Decode.Text)
	}
	if a.TTFT != nil && kind != "speculative" {
		gives = append(gives, "starts after "+a.TTFT.Text)
	}
	text := words + " " + strings.Join(gives, ", ") + " and needs " + numfmt.Text(a.Memory.Needed) + " GiB."
	return Change{kind, text, a.Command, a.Decode, a.TTFT, a.Memory.Needed}
}

// reopenSplit lets the layers and the micro-batch be chosen again, with whatever RAM they need.
func reopenSplit(c *Case) {
	c.reopenShares()
	c.GPULayers, c.CPUMoELayers, c.UBatch, c.FlashAttention, c.pinned = nil, 0, 0, "", false
	c.RAMBandwidthGBs = cmp.Or(c.RAMBandwidthGBs, usual.RAMGBs)
}

// improvements lists the single changes that clearly speed a setup up, and whose commands can be run as they are.
func (p *Estimator) improvements(m *corrected, a *Prediction) []Change {
	all := []Change{}
	try := func(kind, words string, applies bool, changes ...func(*Case)) {
		if !applies || a.Command == "" {
			return
		}
		var best *Prediction
		most := limits.ClearGain
		for _, change := range changes {
			other := p.changed(m.Case, change)
			if other == nil || other.Command == "" || strings.Count(other.Command, placeholder) > strings.Count(a.Command, placeholder) {
				continue
			}
			if gain := RoundTo(gainOf(a, other), 1e3); gain >= most {
				best, most = other, gain*1.03 // A further option must be worth its memory.
			}
		}
		if best != nil {
			all = append(all, changeTo(kind, words+when(kind == "speculative", " ("+best.Case.Speculative+")")+", it", best))
		}
	}
	try("flash_attention", "With flash attention", m.FlashAttention == "off", func(c *Case) { c.FlashAttention = "on" })
	try("offload", "With the best split and settings", m.IsOffloaded(), reopenSplit, func(c *Case) {
		reopenSplit(c)
		c.Slots, c.SharedContext, c.ServerContext = 0, "", int(a.Memory.Context)*c.Concurrency
	})
	try("kv_cache", "With an 8-bit KV cache", m.IsOffloaded() && m.KVCache == "f16", func(c *Case) {
		reopenSplit(c)
		c.KVCache = narrowCache(m.engine)
	})
	try("context", "With a context of "+numfmt.Count(usual.Context)+" tokens", m.IsOffloaded() && a.Memory.Context > 2*usual.Context, func(c *Case) {
		reopenSplit(c)
		c.ServerContext, c.Slots, c.SharedContext = 0, 0, ""
	})
	try("slots", "With a slot for each user", a.Queued > 0, func(c *Case) { c.ServerContext, c.Slots = 0, 0 })
	try("tensor_parallel", "With each layer split across the cards", p.canShard(m.setup), func(c *Case) { c.TensorParallel, c.TensorSplit = c.Count, "" })
	try("one_card", "On the fastest card alone", m.Device.Members != nil, func(c *Case) { *c = c.onFastestCard() })
	var drafts []func(*Case)
	for _, tokens := range []int{2, 3} {
		drafts = append(drafts, func(c *Case) {
			c.reopenShares()
			c.Speculative = mtp + "-" + strconv.Itoa(tokens)
		})
	}
	try("speculative", "With speculative decoding", m.drafter == nil && p.catalog.Publishes(m.Model).MTP != "", drafts...)
	try("no_speculation", "Without speculative decoding", m.drafter != nil, func(c *Case) { c.Speculative = "" })
	return all
}

// gainOf is how much faster another answer decodes, or starts if its decode is about as fast.
func gainOf(a, other *Prediction) float64 {
	decode, start := 1.0, 1.0
	if a.Decode != nil {
		decode = other.Decode.Value / a.Decode.Value
	}
	if a.TTFT != nil && (decode*limits.ClearGain >= 1 || a.Queued > other.Queued) {
		start = math.Sqrt(a.TTFT.Value / other.TTFT.Value)
	}
	return math.Max(decode, start)
}

// remedy is a change that makes a setup fit.
type remedy struct {
	text   string
	rank   int // good advice on this machine is 0, another machine 1, and poor advice 2
	answer *Prediction
}

// remedies lists single changes that would make a case fit, the best advice first.
func (p *Estimator) remedies(asked Case, m *corrected) (all []remedy) {
	q, c := m.requests(), asked
	c.Runtime, c.Quantization, c.MemoryGB = m.Runtime, m.Quantization, m.MemoryGB
	add := func(isGood bool, text string, a *Prediction) {
		if a != nil {
			all = append(all, remedy{text, 2 * int(penalty(!isGood)), a})
		}
	}
	// Only a change that leaves the context whole is a remedy by itself.
	starts := func(change func(*Case)) *Prediction {
		a := p.changed(c, change)
		if a == nil || a.Memory.Context < math.Min(m.slotContext(q), modelLimit(m.Model)) {
			return nil
		}
		return a
	}
	if m.Slots > int(m.usersEach(q)) {
		add(true, numfmt.Plural(int(m.usersEach(q)), "slot"), p.changed(c, func(c *Case) {
			c.Slots, c.ServerContext = 0, int(m.slotContext(q))*int(math.Max(penalty(m.engine == ggml)*q.Users, 1))
		}))
	}
	if longest := m.with(func(s *setup) { s.Slots = 1 }).longestContext(q, held.isRoomy); longest > 2*UsualOutput && longest < m.slotContext(q) {
		add(longest >= math.Max(usual.Context, q.context()/2), "a context of at most "+numfmt.Count(longest)+" tokens", p.changed(c, func(c *Case) {
			if c.ServerContext, c.Slots = int(longest), 1; longest < q.context() {
				c.PromptTokens, c.OutputTokens, c.ContextDepth = longest-2*UsualOutput, UsualOutput, 0
			}
		}))
	}
	if asked.TensorSplit != "" && !asked.hasIdleCards() {
		add(true, "another split between the cards", starts(func(c *Case) { c.TensorSplit = "" }))
	}
	if m.KVCache == "f16" {
		add(true, "an 8-bit KV cache", starts(func(c *Case) { c.KVCache = narrowCache(m.engine) }))
	}
	split := starts(func(c *Case) {
		if reopenSplit(c); m.engine != ggml {
			c.Runtime, c.Quantization, c.SizeGiB, c.KVCache = usual.Local, nil, 0, ""
		}
		c.RAMGB = 0
	})
	if split != nil && split.Offload != nil && split.Decode != nil {
		ram := math.Ceil(split.Offload.RAMGiB + limits.SystemRAM)
		add(split.Decode.Value >= limits.ReadableTPS && ram <= cmp.Or(asked.RAMGB, limits.UsualRAM),
			fmt.Sprintf("%s GB of system RAM and %s, at about %s tok/s", numfmt.Count(ram), split.Offload.Flag, roughly(split.Decode.Value)), split)
	}
	for _, file := range p.narrowerFiles(m.setup) {
		if a := starts(func(c *Case) { c.Quantization, c.SizeGiB = file, 0 }); a != nil && (a.Offload == nil || m.IsOffloaded()) {
			add(file.BitsPerWeight >= limits.DecentBits, "the "+file.ID+" quantization", a)
			break
		}
	}
	all = append(all, p.largerMachines(asked, m)...)
	slices.SortStableFunc(all, func(a, b remedy) int { return cmp.Compare(a.rank, b.rank) })
	return all
}

// narrowerFiles lists the published files below a setup's, the widest first. If none is known, any common kind will do.
func (p *Estimator) narrowerFiles(s *setup) []*catalog.Quantization {
	isWider := func(q *catalog.Quantization) bool {
		return q.BitsPerWeight >= s.Quantization.BitsPerWeight || s.Model.ExpertBits > 0
	}
	files := slices.DeleteFunc(p.Files(s.Model, s.Runtime), isWider)
	if len(files) == 0 {
		files = slices.DeleteFunc(slices.Clone(p.catalog.Quantizations), func(q *catalog.Quantization) bool {
			return isWider(q) || !p.loads(s.Runtime, q) || q.SharedBits > 0 || q.OutputBits == 0 && s.engine == ggml
		})
	}
	slices.SortStableFunc(files, func(a, b *catalog.Quantization) int { return cmp.Compare(b.BitsPerWeight, a.BitsPerWeight) })
	return files
}

// largerMachines are the remedies that cost money.
func (p *Estimator) largerMachines(asked Case, m *corrected) (all []remedy) {
	asked.RAMGB, asked.RAMBandwidthGBs = 0, 0
	if m.IsOffloaded() || m.Device.Members != nil {
		return nil
	}
	for _, size := range soldSizes(m.Device) {
		if size <= m.MemoryGB {
			continue
		}
		if a := p.changed(asked, func(c *Case) { c.MemoryGB = size }); a != nil {
			all = append(all, remedy{"the " + numfmt.Count(size) + " GB version", 1, a})
			break
		}
	}
	h := m.weigh(m.requests())
	all = append(all, remedy{"a device with " + numfmt.Count(math.Ceil(m.MemoryGB*(1-h.spare/h.usable))) + " GB", 1, nil})
	for count := m.Count + 1; count <= limits.MostDevices && m.Device.Kind == catalog.GPU; count++ {
		if a := p.changed(asked, func(c *Case) { c.Count, c.TensorParallel, c.PipelineParallel, c.TensorSplit = count, 0, 0, "" }); a != nil {
			return append(all, remedy{numfmt.Count(float64(count)) + " of these devices", 1, a})
		}
	}
	return all
}
