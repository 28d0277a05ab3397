package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/problem"
)

// Processor is the memory that a CPU takes: a row of cpus.csv. One that takes two kinds has two rows.
type Processor struct {
	Name       string `json:"name" column:"required"`
	MemoryKind string `json:"memory_kind" column:"required"`
	Channels   int    `json:"channels" column:"required"`
	Speed      int    `json:"mt_s" column:"required"` // the fastest that its maker supports
	Note       string `json:"note,omitempty"`
	Source     string `json:"source,omitempty"`
	AsOf       string `json:"as_of,omitempty"`
}

func (p *Processor) check() []problem.Problem {
	p.MemoryKind = strings.ToLower(p.MemoryKind)
	return append(outside("channels", float64(p.Channels), 1, 32, "channels"), outside("mt_s", float64(p.Speed), 400, 20000, "MT/s")...)
}

// usualSpeeds are the MT/s of RAM that is named by its kind alone.
var usualSpeeds = map[string]int{"ddr3": 1600, "ddr4": 3200, "ddr5": 5600}

// ramIn returns the host's memory, by its kind and speed or else by its processor. It is nil if the text leaves the kind open.
func (c *Catalog) ramIn(text string) *Device {
	var kind string
	speed, channels := 0, int(leadingNumber(ramChannels.FindString(text)))
	if found := ramType.FindStringSubmatch(text); found != nil {
		kind, speed = found[1], int(leadingNumber(found[2]))
	}
	if found := processorName.FindStringSubmatch(text); found != nil {
		rows := slices.DeleteFunc(slices.Clone(c.Processors), func(p *Processor) bool {
			name := words(p.Name)
			return name[len(name)-1] != found[1]+found[2] || kind != "" && kind != p.MemoryKind
		})
		if len(rows) == 1 {
			kind, speed, channels = rows[0].MemoryKind, cmp.Or(speed, rows[0].Speed), cmp.Or(channels, rows[0].Channels)
		}
	}
	if speed = cmp.Or(speed, usualSpeeds[kind]); speed == 0 {
		return nil
	}
	channels = cmp.Or(channels, 2)
	id := fmt.Sprintf("%s-%d-%dch", kind, speed, channels)
	for _, name := range []string{id, strings.TrimSuffix(id, "-2ch")} {
		if listed := c.devices.find(deviceKey(name)); listed != nil {
			return listed
		}
	}
	name := fmt.Sprintf("%s-%d, %d channels", strings.ToUpper(kind), speed, channels)
	// A channel moves 8 bytes at a time.
	return &Device{ID: id, Name: name, ShortName: name, Kind: CPU, MemoryType: "ddr", Dies: 1, BandwidthGBs: math.Round(float64(speed*channels)*0.08) / 10}
}

// mixOf returns unlike cards as one device with all their memory. Each holds layers in proportion
// to its memory and they take turns, so each rate is a harmonic mean. The rest is the largest card's.
func mixOf(cards []*Device) *Device {
	largest := slices.MaxFunc(cards, func(a, b *Device) int { return cmp.Compare(a.MemoryGB, b.MemoryGB) })
	mix := &Device{
		Kind: GPU, Vendor: largest.Vendor, Family: largest.Family, MemoryType: largest.MemoryType, Form: largest.Form, PCIe: largest.PCIe,
		MatrixUnits: largest.MatrixUnits, Dies: 1, Members: cards,
	}
	var ids, names []string
	for _, d := range cards {
		ids, names, mix.MemoryGB = append(ids, d.ID), append(names, d.ShortName), mix.MemoryGB+d.MemoryGB
		if d.Vendor != largest.Vendor {
			mix.Vendor = ""
		}
	}
	mean := func(rate func(*Device) float64) float64 {
		seconds := 0.0
		for _, d := range cards {
			seconds += d.MemoryGB / rate(d)
		}
		return math.Round(10*mix.MemoryGB/seconds) / 10
	}
	mix.ID, mix.Name, mix.ShortName = strings.Join(ids, " + "), strings.Join(names, " + "), strings.Join(names, " + ")
	mix.BandwidthGBs = mean(func(d *Device) float64 { return d.BandwidthGBs })
	mix.TFLOPS = mean(func(d *Device) float64 { return d.TFLOPS })
	mix.VectorTFLOPS = mean(func(d *Device) float64 { return d.VectorTFLOPS })
	return mix
}

// cardsOfSize offers the desktop cards of a size, in the catalog's order, for a text such as "a 12 GB card".
func (c *Catalog) cardsOfSize(text string) []*Device {
	found := sizedCard.FindStringSubmatch(text)
	if found == nil {
		return nil
	}
	cards := slices.DeleteFunc(slices.Clone(c.Devices), func(d *Device) bool {
		return d.Kind != GPU || d.Form != "desktop" || d.MemoryGB != leadingNumber(found[1]) || workstationCard.MatchString(d.ID)
	})
	return cards[:min(len(cards), mostCandidates)]
}
