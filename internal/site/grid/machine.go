package grid

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
)

// Machine is a column. Its JSON names are those of a question to the predictor.
type Machine struct {
	Device   *catalog.Device `json:"-"`
	ID       string          `json:"device"`
	Count    int             `json:"count"`
	MemoryGB float64         `json:"memory_gb"`
	RAMGB    float64         `json:"ram_gb"`
}

// machine fills in what a name leaves open: the usual size, and RAM beside a card that is not a server's.
func (g *Grid) machine(found catalog.MachineMatch) Machine {
	d := found.Device
	m := Machine{d, d.ID, found.Count, cmp.Or(found.MemoryGB, d.MemoryGB), found.RAMGB}
	if d.Kind == catalog.GPU && d.Form != "server" {
		m.RAMGB = cmp.Or(m.RAMGB, g.RAMGB)
	} else if d.Kind == catalog.CPU {
		m.MemoryGB = cmp.Or(m.MemoryGB, g.RAMGB)
	}
	return m
}

// MachineOf returns the machine for which a device's page answers: its column, if it has one.
func (g *Grid) MachineOf(d *catalog.Device) Machine {
	columns := g.Machines()
	if at := slices.IndexFunc(columns, func(m Machine) bool { return m.Device == d && m.Count == 1 }); at >= 0 {
		return columns[at]
	}
	return g.machine(catalog.MachineMatch{Device: d, Count: 1})
}

// Name is such as "2× RTX 3090".
func (m Machine) Name() string {
	if m.Count > 1 {
		return strconv.Itoa(m.Count) + "× " + m.Device.ShortName
	}
	return m.Device.ShortName
}

// Head is the name without its part in brackets, for a narrow column.
func (m Machine) Head() string {
	head, _, _ := strings.Cut(m.Name(), " (")
	return head
}

// Size is the memory of each device.
func (m Machine) Size() string {
	switch {
	case m.MemoryGB == 0:
		return ""
	case m.Count > 1:
		return numfmt.Exact(m.MemoryGB) + " GB each"
	}
	return numfmt.Exact(m.MemoryGB) + " GB"
}
