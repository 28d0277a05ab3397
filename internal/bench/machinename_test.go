package bench

import (
	"testing"

	"speedsheet/internal/testkit/catalogtest"
)

func TestThisMachineIsNamedAsTheCatalogReadsIt(t *testing.T) {
	cat, card := catalogtest.Builtin(t), GPU{"NVIDIA GeForce RTX 3090", 24}
	for _, c := range []struct {
		machine Machine
		device  string
		count   int
	}{
		{Machine{MemoryGB: 63, GPUs: []GPU{card, card}}, "rtx-3090", 2},
		{Machine{MemoryGB: 48, CPU: "Apple M4 Pro", GPUCores: 20}, "m4-pro-20c", 1},
		{Machine{MemoryGB: 128, CPU: "AMD RYZEN AI MAX+ 395", Integrated: []string{"AMD Radeon 8060S"}}, "strix-halo", 1},
		{Machine{MemoryGB: 16, CPU: "Abacus", BandwidthGBs: 89}, "ddr5-5600-2ch", 1},
	} {
		name, _ := c.machine.NameIn(cat)
		if found := cat.FindMachine(name); found.Device == nil || found.Device.ID != c.device || found.Count != c.count {
			t.Errorf("%q reads as %+v", name, found)
		}
	}
	if name, remark := (&Machine{GPUs: []GPU{{"Abacus", 8}}}).NameIn(cat); name != "" {
		t.Errorf("an unknown card is taken for %q: %s", name, remark)
	}
}
