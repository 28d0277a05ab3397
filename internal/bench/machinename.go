package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
)

// commonRAMGBs is two channels of DDR4-3200, the slower of what today's computers hold.
const commonRAMGBs = 51.2

// NameIn returns the machine as a text that the catalog reads, and a remark on what was found.
// The name is empty if the catalog lacks its graphics card.
func (m *Machine) NameIn(cat *catalog.Catalog) (name, remark string) {
	var names []string
	if len(m.GPUs) > 0 {
		names = append(names, fmt.Sprintf("%s, %.0f GB RAM", m.cardsText(), m.MemoryGB))
	} else {
		for _, chip := range append(slices.Clone(m.Integrated), m.chipText()) {
			names = append(names, fmt.Sprintf("%s %.0f GB", chip, m.MemoryGB))
		}
	}
	for _, name := range names {
		if cat.FindMachine(name).Device != nil {
			return name, "This machine is " + name
		}
	}
	if ram := nearestRAM(cat, m.BandwidthGBs); ram != nil && len(m.GPUs) == 0 {
		name = fmt.Sprintf("%s %.0f GB", ram.ID, m.MemoryGB)
		return name, fmt.Sprintf("No graphics card was found, and the catalog lacks %s, so this machine is taken as %s", m.CPU, name)
	}
	return "", "the catalog lacks this machine, " + names[len(names)-1]
}

func (m *Machine) cardsText() string {
	var cards []string
	for _, card := range m.GPUs {
		cards = append(cards, fmt.Sprintf("%s %.0f GB", card.Name, card.MemoryGB))
	}
	if len(cards) > 1 && len(slices.Compact(slices.Clone(cards))) == 1 {
		return fmt.Sprintf("%dx %s", len(cards), cards[0])
	}
	return strings.Join(cards, " + ")
}

func (m *Machine) chipText() string {
	if m.GPUCores > 0 {
		return fmt.Sprintf("%s (%d-core GPU)", m.CPU, m.GPUCores)
	}
	return m.CPU
}

// nearestRAM returns the catalog's row of system memory that is nearest in bandwidth.
func nearestRAM(cat *catalog.Catalog, gbs float64) (nearest *catalog.Device) {
	if gbs == 0 {
		gbs = commonRAMGBs
	}
	for _, d := range cat.Devices {
		if d.Kind == catalog.CPU && strings.Contains(d.ID, "ddr") && (nearest == nil || math.Abs(d.BandwidthGBs-gbs) < math.Abs(nearest.BandwidthGBs-gbs)) {
			nearest = d
		}
	}
	return nearest
}
