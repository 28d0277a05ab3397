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

// AreUnlike reports whether some cards differ in kind or in memory.
func AreUnlike(cards []*Device) bool {
	return slices.ContainsFunc(cards, func(d *Device) bool { return d.ID != cards[0].ID || d.MemoryGB != cards[0].MemoryGB })
}

// MixOf returns unlike cards as one device with all their memory, each holding layers in proportion
// to its own. Its other facts are the largest card's.
func MixOf(cards []*Device) *Device {
	largest := slices.MaxFunc(cards, func(a, b *Device) int { return cmp.Compare(a.MemoryGB, b.MemoryGB) })
	mix := &Device{
		Kind: GPU, Vendor: largest.Vendor, Family: largest.Family, MemoryType: largest.MemoryType, Form: largest.Form, PCIe: largest.PCIe,
		MatrixUnits: largest.MatrixUnits, Dies: 1, Members: cards,
	}
	var ids, names []string
	var sizes []float64
	for _, d := range cards {
		size := ""
		if len(d.OtherMemoryGB) > 0 {
			size = fmt.Sprintf(" %v GB", d.MemoryGB)
		}
		ids, names, mix.MemoryGB = append(ids, d.ID+size), append(names, d.ShortName+size), mix.MemoryGB+d.MemoryGB
		sizes = append(sizes, d.MemoryGB)
		if d.Vendor != largest.Vendor {
			mix.Vendor = ""
		}
	}
	mix.ID, mix.Name, mix.ShortName = strings.Join(ids, " + "), strings.Join(names, " + "), strings.Join(names, " + ")
	return mix.Paced(sizes, false)
}

// Paced returns a mix with the rates of like cards that would do the same work as fast, given each card's share of it.
// Cards that take turns add their times. Cards that work at once all wait for the slowest.
func (d *Device) Paced(shares []float64, atOnce bool) *Device {
	pace := func(rate func(*Device) float64) float64 {
		var work, inTurn, slowest float64
		for i, card := range d.Members {
			if shares[i] > 0 {
				work, inTurn, slowest = work+shares[i], inTurn+shares[i]/rate(card), math.Max(slowest, shares[i]/rate(card))
			}
		}
		if atOnce {
			inTurn = slowest * float64(len(d.Members))
		}
		return math.Round(10*work/inTurn) / 10
	}
	paced := *d
	paced.BandwidthGBs = pace(func(card *Device) float64 { return card.BandwidthGBs })
	paced.TFLOPS = pace(func(card *Device) float64 { return card.TFLOPS })
	paced.VectorTFLOPS = pace(func(card *Device) float64 { return card.VectorTFLOPS })
	return &paced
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
