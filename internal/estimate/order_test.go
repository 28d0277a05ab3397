package estimate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/parallel"
	"speedsheet/internal/site/grid"
	"speedsheet/internal/testkit/shippedtest"

	"speedsheet"
)

// ladder is some questions that differ in one thing, and must get no faster from each to the next.
type ladder struct {
	kind    string
	cases   []estimate.Case
	prefill bool // prefill must not rise either
}

func varied[T any](c estimate.Case, values []T, set func(*estimate.Case, T)) (cases []estimate.Case) {
	for _, value := range values {
		set(&c, value)
		cases = append(cases, c)
	}
	return cases
}

func laddersOf(cat *catalog.Catalog, models []*catalog.Model, machines []estimate.Case) (all []ladder) {
	files := func(ids string) (files []*catalog.Quantization) {
		for _, id := range strings.Fields(ids) {
			files = append(files, cat.Quantization(id))
		}
		return files
	}
	widths := map[string][]*catalog.Quantization{
		"llama.cpp": files("Q3_K_M Q4_K_M Q5_K_M Q6_K Q8_0 F16"), "vLLM": files("AWQ FP8 BF16"), "MLX": files("MLX-4bit MLX-6bit MLX-8bit BF16"),
	}
	for _, model := range models {
		for _, c := range machines {
			c.Model = model
			for _, c.Concurrency = range []int{1, 16} {
				all = append(all, ladder{"the usual file of more bits", varied(c, []int{4, 8, 16}, func(c *estimate.Case, bits int) { c.Bits = bits }), false})
			}
			for runtime, files := range widths {
				c.Runtime, c.Concurrency = runtime, 1
				c.Quantization = files[slices.IndexFunc(files, func(q *catalog.Quantization) bool { return q.BitsPerWeight >= 4 })]
				all = append(all, ladder{"more users", varied(c, []int{1, 2, 4, 8, 16, 64}, func(c *estimate.Case, n int) { c.Concurrency = n }), false})
				for _, c.Concurrency = range []int{1, 16} {
					all = append(all,
						ladder{"more bits", varied(c, files, func(c *estimate.Case, q *catalog.Quantization) { c.Quantization = q }), false},
						ladder{"more context", varied(c, []float64{0, 4096, 16384, 32768, 65536}, func(c *estimate.Case, depth float64) { c.ContextDepth = depth }), true})
				}
			}
		}
		for _, family := range []string{
			"rtx-5090 rtx-5080 rtx-5070-ti rtx-5070 rtx-5060-ti", "rtx-4090 rtx-4080 rtx-4070 rtx-4060-ti", "rtx-3090-ti rtx-3090 rtx-3080 rtx-3070 rtx-3060",
			"rx-9070-xt rx-9060-xt", "m4-max-40c m4-pro-20c m4-10c", "m5-max-40c m5-pro-20c m5-10c",
		} {
			c := ask(model.ID, "Q4_K_M", "t4")
			all = append(all, ladder{"a slower card", varied(c, strings.Fields(family), func(c *estimate.Case, id string) { c.Device = cat.Device(id) }), true})
		}
		// A slower card with more memory offloads less, and may well be faster. None of these has more than the one before.
		for _, family := range []string{"rtx-5090 rtx-5080 rtx-5070-ti rtx-5070", "rtx-4090 rtx-4080 rtx-4070", "rtx-3090-ti rtx-3090 rtx-3080 rtx-3070"} {
			c := ask(model.ID, "Q4_K_M", "t4, 64 GB RAM")
			all = append(all, ladder{"a slower card beside the same RAM", varied(c, strings.Fields(family), func(c *estimate.Case, id string) { c.Device = cat.Device(id) }), false})
		}
	}
	return all
}

func TestOneHostsRunDoesNotSpeedUpOffloadOnOtherCards(t *testing.T) {
	speed := func(card string) float64 {
		return answer(t, shipped(), ask("gpt-oss-120b", "", card+", 64 GB RAM")).Decode.Value
	}
	if a, b, c := speed("rtx-3090"), speed("rtx-4090"), speed("rtx-5090"); a > b || b > c {
		t.Errorf("with the same RAM, a 3090, a 4090 and a 5090 give %v, %v and %v", a, b, c)
	}
}

// With -v this prints the sweep's counts.
func TestWithTheRestEqualMoreIsNeverFaster(t *testing.T) {
	cat := shippedtest.Catalog()
	front, err := grid.Load(speedsheet.Builtin, cat)
	if err != nil {
		t.Fatal(err)
	}
	var machines []estimate.Case
	for _, group := range front.Groups {
		for _, m := range group.Machines {
			c := estimate.NewCase()
			c.Device, c.Count, c.MemoryGB, c.RAMGB = m.Device, m.Count, m.MemoryGB, m.RAMGB
			machines = append(machines, c)
		}
	}
	ladders := laddersOf(cat, front.AllModels(), machines)
	pairs, faults := make([]int, len(ladders)), make([][]string, len(ladders))
	parallel.Times(len(ladders), func(i int) {
		var earlier []*estimate.Prediction
		for _, c := range ladders[i].cases {
			a, _ := shipped().Figures(c)
			if a == nil || a.Decode == nil {
				continue
			}
			if a.TTFTP95.Value < a.TTFT.Value {
				t.Errorf("%s: p95 is %v, and the median %v", a.Case.Address(), a.TTFTP95.Value, a.TTFT.Value)
			}
			for _, b := range earlier {
				for phase, pair := range [][2]*estimate.Range{{b.Decode, a.Decode}, {b.Prefill, a.Prefill}} {
					if phase == 1 && !ladders[i].prefill {
						continue
					}
					if pairs[i]++; pair[1].Value > 1.1*pair[0].Value {
						faults[i] = append(faults[i], fmt.Sprintf("%s: %s %s, %d users, depth %v: %s (%s), and then %s %s, %d users, depth %v: %s (%s)", ladders[i].kind,
							b.Case.Title(), b.Case.Runtime, b.Case.Concurrency, b.Case.ContextDepth, pair[0].Text, pair[0].Basis,
							a.Case.Title(), a.Case.Runtime, a.Case.Concurrency, a.Case.ContextDepth, pair[1].Text, pair[1].Basis))
					}
				}
			}
			earlier = append(earlier, a)
		}
	})
	total := 0
	for _, count := range pairs {
		total += count
	}
	all := slices.Concat(faults...)
	t.Logf("%d of %d pairs are out of order by 10%%", len(all), total)
	t.Log(strings.Join(all, "\n"))
	if 2000*len(all) >= total {
		t.Error("want under 1 in 2,000")
	}
	if total < 10_000 {
		t.Error("too few pairs were compared")
	}
}
