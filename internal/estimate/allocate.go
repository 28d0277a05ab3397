package estimate

import (
	"cmp"
	"math"
	"sort"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
)

const (
	// mostSlots is llama.cpp's limit.
	mostSlots = 256
	// templateTokens is what a chat's template adds to a prompt.
	templateTokens = 64
)

func modelLimit(m *catalog.Model) float64 { return float64(cmp.Or(m.MaxContext, physics.MaxContext)) }

// resize states so many slots, of so many tokens each.
func (s *setup) resize(context float64, slots int) {
	if s.Slots, s.ServerContext = slots, int(context); s.dividesContext() {
		s.ServerContext *= slots
	}
}

// longestContext is the most tokens that each slot can hold, up to the model's limit, or 0.
func (s *setup) longestContext(q Requests, isEnough func(held) bool) float64 {
	steps := sort.Search(int(modelLimit(s.Model)/allocation.CellStep), func(i int) bool {
		return !isEnough(s.with(func(t *setup) { t.resize(float64(i+1)*allocation.CellStep, max(s.Slots, 1)) }).weigh(q))
	})
	return float64(steps) * allocation.CellStep
}

// allocated gives a case whose weights are placed the settings that it leaves open. Each user gets a
// slot with room for a conversation. If memory is short, that shrinks to least tokens, and then users queue.
func (p *Estimator) allocated(c Case, least float64) *setup {
	s, q := p.setupOf(c), c.requests()
	if s.engine == server && c.PipelineParallel == 0 && s.replicas > 1 && !s.weigh(q).fits() {
		c.PipelineParallel = int(s.replicas)
		s = p.setupOf(c)
	}
	work := roundUp(q.context()+templateTokens, allocation.CellStep)
	contextOf := func(tokens float64) float64 {
		return math.Max(math.Min(math.Max(tokens, work), modelLimit(s.Model)), math.Ceil(q.context()))
	}
	context, slots := contextOf(usual.Context), cmp.Or(c.Slots, s.wantedSlots(q))
	sized := func(context float64, slots int) held {
		// MLX has no setting for the context, and allocates as it goes.
		if s.resize(context, slots); c.ServerContext > 0 || s.engine == mlx {
			s.ServerContext = c.ServerContext
		}
		return s.weigh(q)
	}
	// A team keeps the margin, since it can do so by giving up a little. A server's pool needs none.
	isShort := func(h held) bool { return !h.fits() || q.Users > 1 && s.engine != server && !h.isRoomy() }

	s.UBatch = cmp.Or(c.UBatch, usual.Pass[s.engine])
	if s.engine == mlx && c.UBatch == 0 && !sized(context, slots).isRoomy() {
		s.UBatch = usual.Pass[ggml]
	}
	if s.engine == server && c.GPUMemoryUtilization == 0 {
		if s.GPUMemoryUtilization = usual.Shares[0]; s.Device.Kind != catalog.GPU {
			s.GPUMemoryUtilization = usual.SharedShare
		}
		if !sized(context, slots).isRoomy() {
			s.GPUMemoryUtilization = usual.Shares[1]
		}
	}
	for context > math.Max(contextOf(least), allocation.CellStep) && isShort(sized(context, slots)) {
		context = contextOf(math.Max(roundUp(context/2, allocation.CellStep), least))
	}
	if c.Slots == 0 && isShort(sized(context, slots)) {
		slots = max(sort.Search(slots, func(i int) bool { return isShort(sized(context, i+1)) }), 1)
	}
	if sized(context, slots); c.fills {
		sized(math.Max(s.longestContext(q, held.isRoomy), context), slots)
	}
	if c.TensorSplit == "" {
		s.TensorSplit = s.splitAmongCards(q)
		if fewer := s.withoutIdleCards(); fewer.Count < s.Count { // A card may be too small to take a layer.
			return p.setupOf(fewer)
		}
		s.pace()
	}
	return s
}

// wantedSlots is one for each user, as far as the runtime and a stated context allow.
func (s *setup) wantedSlots(q Requests) int {
	slots := int(s.usersEach(q))
	if s.engine == ggml {
		slots = min(slots, mostSlots)
	}
	if s.ServerContext > 0 && s.dividesContext() {
		slots = max(min(slots, int(float64(s.ServerContext)/q.context())), 1)
	}
	return slots
}

// splitAmongCards is llama.cpp's -ts, or empty where it needs none.
func (s *setup) splitAmongCards(q Requests) string {
	switch {
	case s.engine != ggml || s.Count == 1:
		return ""
	case s.TensorParallel == 1:
		return splitText(s.layersByCard(s.weigh(q)))
	case s.Device.Members != nil:
		return splitText(s.cardSizes())
	}
	return ""
}
