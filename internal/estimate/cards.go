package estimate

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
)

// A machine's cards need not be alike, nor all in use. A split such as -ts 1,0 leaves one idle.
// The case is then about the other cards alone, and keeps the split for its command.

var (
	splitPattern = regexp.MustCompile(`^\d+(\.\d+)?([,/]\d+(\.\d+)?)+$`)
	splitPart    = regexp.MustCompile(`[\d.]+`)
)

// partsOf reads a split such as "2,1".
func partsOf(split string) (parts []float64) {
	for _, text := range splitPart.FindAllString(split, -1) {
		part, _ := strconv.ParseFloat(text, 64)
		parts = append(parts, part)
	}
	return parts
}

func splitText(parts []float64) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = strconv.FormatFloat(part, 'f', -1, 64)
	}
	return strings.Join(texts, ",")
}

// cardSizes gives each card's memory in GB.
func (c *Case) cardSizes() []float64 {
	sizes := make([]float64, c.Count)
	for i := range sizes {
		if sizes[i] = math.Max(c.Device.MemoryGB, 1); c.Device.Members != nil {
			sizes[i] = c.Device.Members[i].MemoryGB
		}
	}
	return sizes
}

// statedShares gives the part of each card in use, or nil if no split is stated for so many.
func (c *Case) statedShares() []float64 {
	parts := partsOf(c.TensorSplit)
	if len(parts) > c.Count {
		parts = slices.DeleteFunc(parts, func(part float64) bool { return part == 0 })
	}
	if len(parts) != c.Count || sum(parts) == 0 {
		return nil
	}
	return parts
}

func (c *Case) hasIdleCards() bool { return len(partsOf(c.TensorSplit)) > c.Count }

// reopenShares lets the layers be dealt out again. A split that keeps cards idle stays.
func (c *Case) reopenShares() { c.TensorSplit = when(c.hasIdleCards(), c.TensorSplit) }

// onlyCard is the split that gives one of so many cards everything.
func onlyCard(at, cards int) string {
	parts := make([]float64, cards)
	parts[at] = 1
	return splitText(parts)
}

// withoutIdleCards leaves out the cards to which the split gives nothing.
func (c Case) withoutIdleCards() Case {
	parts := partsOf(c.TensorSplit)
	if len(parts) != c.Count || sum(parts) == 0 || !slices.Contains(parts, 0) {
		return c
	}
	var used []*catalog.Device
	for i, part := range parts {
		if part > 0 && c.Device.Members != nil {
			used = append(used, c.Device.Members[i])
		}
		c.Count -= int(penalty(part == 0))
	}
	if c.TensorParallel = min(c.TensorParallel, c.Count); used == nil {
		return c
	}
	c.machine = c.Device.ShortName
	if c.Device, c.MemoryGB = used[0], used[0].MemoryGB; catalog.AreUnlike(used) {
		c.Device = catalog.MixOf(used)
		c.MemoryGB = c.Device.MemoryGB / float64(c.Count)
	}
	return c
}

// onFastestCard leaves all of some unlike cards idle but the one with the fastest memory.
func (c Case) onFastestCard() Case {
	cards := c.Device.Members
	fastest := slices.MaxFunc(cards, func(a, b *catalog.Device) int { return cmp.Compare(a.BandwidthGBs, b.BandwidthGBs) })
	c.TensorSplit, c.TensorParallel = onlyCard(slices.Index(cards, fastest), len(cards)), 0
	return c.withoutIdleCards()
}

// pace gives unlike cards the rates that follow from their shares. A server gives each an equal one.
func (s *setup) pace() {
	if s.Device.Members == nil {
		return
	}
	shares := s.statedShares()
	if s.engine == server {
		shares = slices.Repeat([]float64{1}, s.Count)
	} else if shares == nil {
		shares = s.cardSizes()
	}
	s.Device = s.Device.Paced(shares, s.TensorParallel > 1)
	s.system.Device, s.rates = s.Device, ratesOf(&s.Case, s.engine)
}
