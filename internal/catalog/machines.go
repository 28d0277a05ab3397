package catalog

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MachineMatch is what a text says of a machine.
type MachineMatch struct {
	Device     *Device   // nil where the text is unknown or ambiguous
	Count      int       // at least 1
	MemoryGB   float64   // of one device, as stated, even if it was never sold so
	RAMGB      float64   // of the host, as stated
	RAM        *Device   // the host's memory, where its kind or its processor is stated
	Candidates []*Device // what the text may mean, where Device is nil
}

// Sizes lists the memory sizes that the device was sold with.
func (d *Device) Sizes() []float64 { return append([]float64{d.MemoryGB}, d.OtherMemoryGB...) }

// soldNear returns the size sold of which a tool may report gb, or 0.
func (d *Device) soldNear(gb float64) float64 {
	if slices.Contains(d.Sizes(), gb) {
		return gb
	}
	for _, size := range d.Sizes() {
		if gb < size && gb > 0.92*size {
			return size
		}
	}
	return 0
}

// FindMachine reads a machine as people and drivers write it, such as "4x3090"
// or "3060 12GB with 64 GB DDR5-6000".
// In "RTX 3060, 32 GB", a size larger than the card was ever sold with is the computer's.
func (c *Catalog) FindMachine(text string) MachineMatch {
	m := c.readMachine(text)
	if d := m.Device; d != nil && d.Kind == GPU && d.MemoryGB > 0 && m.RAMGB == 0 && m.MemoryGB > 1.1*slices.Max(d.Sizes()) {
		m.MemoryGB, m.RAMGB = 0, m.MemoryGB
	}
	return m
}

func (c *Catalog) readMachine(text string) MachineMatch {
	if len(text) > longestName {
		return MachineMatch{Count: 1}
	}
	if d := c.devices.find(deviceKey(text)); d != nil && madeBy(d, words(text)) {
		m := MachineMatch{Device: d, Count: 1}
		if size := namedSize.FindStringSubmatch(strings.ToLower(text)); size != nil {
			m.MemoryGB = d.soldNear(leadingNumber(size[1]))
		}
		return m
	}
	m := MachineMatch{}
	tidied := tidyMachine(text)
	rest := c.takeRAM(&m, tidied)
	if cards := c.cardsIn(rest); AreUnlike(cards) {
		m.Device, m.Count = MixOf(cards), 1
		return m
	}
	m.Count, rest = takeCount(rest)
	typed := deviceWords(rest)
	m.Device, m.Candidates = c.matchDevice(typed)
	c.readList(&m, rest)
	if m.Device == nil && sizedCard.MatchString(rest) {
		m.Candidates = c.cardsOfSize(rest)
	}
	if m.Device == nil && m.Candidates == nil && ramType.MatchString(tidied) && !slices.ContainsFunc(typed, isModelNumber) {
		m.Device = m.RAM
	}
	if m.Device == nil && m.Candidates == nil {
		m.Candidates = c.devices.slips(deviceKey(rest))
	}
	c.readSizes(&m, typed)
	return m
}

func tidyMachine(text string) string {
	return mebibytes.ReplaceAllStringFunc(rewritten(strings.ToLower(text), machineTidying), func(size string) string {
		return strconv.Itoa(int(math.Round(leadingNumber(size)/1024))) + "gb"
	})
}

func isModelNumber(word string) bool {
	return hasDigit(word) && !floatingWord.MatchString(word) && !strings.HasPrefix(word, "cpu")
}

// takeRAM reads the host's memory, and returns the text without it.
func (c *Catalog) takeRAM(m *MachineMatch, text string) string {
	m.RAM = c.ramIn(text)
	for _, size := range []*regexp.Regexp{ramBefore, ramAfter} {
		if found := size.FindStringSubmatch(text); found != nil {
			m.RAMGB = max(leadingNumber(found[1]), 1) * leadingNumber(found[2])
			text = strings.Replace(text, found[0], " with "+strings.Join(found[3:], ""), 1)
			break
		}
	}
	return ramChannels.ReplaceAllString(ramType.ReplaceAllString(text, " "), " ")
}

func takeCount(text string) (count int, rest string) {
	if found := countBefore.FindStringSubmatch(text); found != nil {
		return max(int(leadingNumber(found[1]+found[2])), 1), strings.Replace(text, found[0], " "+found[3], 1)
	}
	if found := countAfter.FindStringSubmatch(text); found != nil {
		return max(int(leadingNumber(found[2])), 1), strings.Replace(text, found[0], found[1]+" "+found[3], 1)
	}
	return 1, text
}

// cardsIn lists the cards of a text such as "2x 3090 + 3060", one entry for each.
func (c *Catalog) cardsIn(text string) (cards []*Device) {
	parts := cardJoint.Split(text, -1)
	if len(parts) == 1 {
		return nil
	}
	for _, part := range parts {
		count, name := takeCount(strings.TrimSpace(part))
		typed := deviceWords(name)
		if d, _ := c.matchDevice(typed); d != nil && d.Kind == GPU && d.MemoryGB > 0 {
			card := MachineMatch{Device: d, Count: count}
			if c.readSizes(&card, typed); slices.Contains(d.OtherMemoryGB, card.MemoryGB) {
				d = new(*d)
				d.MemoryGB = card.MemoryGB
			}
			cards = append(cards, slices.Repeat([]*Device{d}, count)...)
		}
	}
	return cards
}

// readList counts a card that is listed several times. Alternatives, such as
// "3090 or 4090" and "130V/140V", are no one device.
func (c *Catalog) readList(m *MachineMatch, text string) {
	var cards []*Device
	if parts := machineBreak.Split(text, -1); len(parts) > 1 {
		for _, part := range parts {
			if d, _ := c.matchDevice(deviceWords(part)); d != nil && d.Kind == GPU {
				cards = append(cards, d)
			}
		}
	}
	either := deviceWords(alternatives.FindString(text))
	switch kinds := distinct(cards); {
	case len(kinds) > 1:
		m.Device, m.Candidates = nil, kinds
	case m.Device == nil:
	case len(either) == 2 && len(either[0]) == len(either[1]) && isModelNumber(either[0]) && slices.ContainsFunc(either, c.deviceNames().knows(m.Device)):
		m.Device, m.Candidates = nil, []*Device{m.Device}
	case m.Count == 1:
		m.Count = max(len(cards), 1)
	}
}

// readSizes tells the device's memory from its host's.
func (c *Catalog) readSizes(m *MachineMatch, typed []string) {
	d := m.Device
	known := c.deviceNames().knows(d)
	for i, word := range typed {
		if !sizeWord.MatchString(word) {
			continue
		}
		gb := leadingNumber(word)
		follows := i > 0 && (known(typed[i-1]) || floatingWord.MatchString(typed[i-1]))
		switch {
		case d == nil || d.Kind != GPU:
			m.MemoryGB = cmp.Or(m.MemoryGB, gb)
		case m.MemoryGB == 0 && (follows || i == 0 || !slices.ContainsFunc(typed[:i], isHostWord(known))) && d.soldNear(gb) > 0:
			m.MemoryGB = d.soldNear(gb)
		case m.MemoryGB == 0 && m.Count > 1 && d.soldNear(gb/float64(m.Count)) > 0:
			m.MemoryGB = d.soldNear(gb / float64(m.Count))
		case m.MemoryGB == 0 && (follows || i == 0):
			m.MemoryGB = gb
		case gb != m.MemoryGB:
			m.RAMGB = cmp.Or(m.RAMGB, gb)
		}
	}
	if d != nil && d.Kind != GPU { // its memory is the host's
		m.MemoryGB, m.RAMGB = cmp.Or(m.MemoryGB, m.RAMGB), 0
	}
}

func isHostWord(known func(string) bool) func(string) bool {
	return func(word string) bool { return hasDigit(word) && !known(word) }
}

// Device returns the device that a run of that name was measured on, or nil.
func (c *Catalog) Device(name string) *Device { return c.MachineOfRun(name).Device }

// DeviceWithMemory is Device, and also returns the size that the name states, or 0.
func (c *Catalog) DeviceWithMemory(name string) (device *Device, memoryGB float64) {
	m := c.MachineOfRun(name)
	return m.Device, m.MemoryGB
}

// MachineOfRun is FindMachine, but leaves unknown what may be another device: a
// size that was never sold, unlike cards, or a processor that is named with its graphics.
func (c *Catalog) MachineOfRun(name string) MachineMatch {
	m := c.readMachine(name)
	d := m.Device
	if d == nil || d == c.devices.find(deviceKey(name)) {
		return m
	}
	if d.Members != nil {
		return MachineMatch{Count: 1, Candidates: distinct(d.Members)}
	}
	unsold := m.MemoryGB > 0 && d.MemoryGB > 0 && d.soldNear(m.MemoryGB) == 0
	if unsold || d == m.RAM || d.Kind == Unified && hostGraphics.MatchString(strings.ToLower(name)) {
		return MachineMatch{Count: 1, Candidates: []*Device{d}}
	}
	return m
}
