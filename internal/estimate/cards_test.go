package estimate_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/estimate"
)

func splitAs(split string, tensorParallel int) func(*estimate.Case) {
	return func(c *estimate.Case) { c.TensorSplit, c.TensorParallel = split, tensorParallel }
}

func TestASlowerSecondCardStaysIdleWhereTheFirstHasRoom(t *testing.T) {
	for _, model := range []string{"qwen3-8b", "gpt-oss-20b", "qwen3.8-27b"} {
		alone := answer(t, shipped(), ask(model, "", "rtx-5090"))
		for machine, flag := range map[string]string{"5090 + 3060": " -ts 1,0 ", "3060 + 5090": " -ts 0,1 "} {
			a := answer(t, shipped(), ask(model, "", machine))
			if *a.Decode != *alone.Decode || a.Memory != alone.Memory || !strings.Contains(a.Command, flag) || len(a.Preparations) != 1 {
				t.Errorf("%s on %s gives %s for %s, with %s and %q", model, machine, a.Decode.Text, alone.Decode.Text, a.Command, a.Preparations)
			}
			for _, change := range a.Changes {
				if !strings.Contains(change.Command, flag) {
					t.Errorf("a change takes the idle card up again: %s", change.Command)
				}
			}
		}
	}
	if a := answer(t, shipped(), ask("qwen3.8-27b", "Q8_0", "3090 + 3060")); a.Case.Count != 2 || a.Decode == nil {
		t.Errorf("a file that needs both cards gets %d: %s", a.Case.Count, a.Basis)
	}
	named := answer(t, shipped(), ask("qwen3-8b", "", "5090 + 3060", func(c *estimate.Case) { c.Runtime = "llama.cpp" }))
	if named.Case.Count != 2 || !slices.ContainsFunc(named.Changes, func(c estimate.Change) bool { return strings.Contains(c.Command, " -ts 1,0 ") }) {
		t.Errorf("with llama.cpp named, want both cards and the advice to use one: %s, %+v", named.Command, named.Changes)
	}
}

func TestTheSpeedOfUnlikeCardsFollowsTheirSplit(t *testing.T) {
	before := math.Inf(1)
	for _, split := range []string{"1,0", "3,1", "1,1", "1,3", "0,1"} {
		speed := answer(t, shipped(), ask("qwen3-8b", "", "3090 + 3060", splitAs(split, 0))).Decode.Value
		if speed >= before {
			t.Errorf("-ts %s gives the slower card more, and yet %v tok/s after %v", split, speed, before)
		}
		before = speed
	}
	// With equal parts of each layer, the faster card waits for the other.
	mixed := answer(t, shipped(), ask("qwen3-8b", "", "3090 + 3060", splitAs("1,1", 2)))
	slow := answer(t, shipped(), ask("qwen3-8b", "", "2x 3060", splitAs("1,1", 2)))
	if mixed.Ceilings != slow.Ceilings {
		t.Errorf("the ceilings are %+v, and %+v on two of the slower card", mixed.Ceilings, slow.Ceilings)
	}
}

func TestEachOfUnlikeCardsHasTheMemoryThatWasTyped(t *testing.T) {
	for machine, want := range map[string]float64{"3090 + 5060 Ti": 40, "3090 + 5060 Ti 8GB": 32, "5060 Ti 16GB + 5060 Ti 8GB": 24, "5060 Ti 8GB + 5060 Ti 8GB": 16} {
		a := answer(t, shipped(), ask("qwen3.8-27b", "Q8_0", machine))
		// A link names the machine by its id.
		linked := answer(t, shipped(), ask("qwen3.8-27b", "Q8_0", a.Case.Device.ID))
		if got := a.Case.MemoryGB * float64(a.Case.Count); got != want || a.Case.Device.Members != nil && linked.Memory != a.Memory {
			t.Errorf("%s has %v GB, not %v, and %s has %+v", machine, got, want, a.Case.Device.ID, linked.Memory)
		}
	}
}
