package estimate_test

import (
	"bytes"
	"encoding/json"
	"math"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"speedsheet/internal/estimate"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/benchtest"
	"speedsheet/internal/testkit/gguf"
	"speedsheet/internal/testkit/shippedtest"
)

// settingsOf returns a printed llama.cpp command's words after the program and its weights.
func settingsOf(command string) []string { return strings.Fields(command)[3:] }

func TestTheCacheIsWhatLlamaCppAllocates(t *testing.T) {
	program := testkit.Program(t, "llama-fit-params")
	for id, architecture := range map[string]string{"llama-3.1-8b": "llama", "gemma-3-27b": "gemma3", "qwen3-30b-a3b": "qwen3moe", "qwen3.8-27b": "qwen35"} {
		file := gguf.Write(t, architecture, shippedtest.Catalog().Model(id))
		for _, change := range []func(*estimate.Case){
			users(16), prompt(20000),
			func(c *estimate.Case) { c.ServerContext, c.Slots, c.UBatch = 32768, 4, 4096 },
			func(c *estimate.Case) { c.ServerContext, c.KVCache = 131072, "q8_0" },
			func(c *estimate.Case) { c.FlashAttention, c.KVCache = "off", "q4_0/f16" },
		} {
			a := answer(t, shipped(), ask(id, "Q4_K_M", "rtx-pro-6000", change))
			args := slices.DeleteFunc(settingsOf(a.Command), func(word string) bool { return word == "--no-mmproj" })
			out, err := exec.Command(program, append(args, "-m", file, "-fitp", "on")...).Output()
			// A line gives a device's weights, cache and compute buffer in MiB.
			fields := strings.Fields(string(out))
			if err != nil || len(fields) < 4 {
				t.Fatalf("%s: %v: %s", a.Command, err, out)
			}
			real, _ := strconv.ParseFloat(fields[len(fields)-2], 64)
			if t.Logf("%s %v: %.0f MiB for %v", id, args, 1024*a.Memory.Cache, real); math.Abs(1024*a.Memory.Cache/real-1) > 0.02 {
				t.Error("that is more than 2% off")
			}
		}
	}
}

func TestLlamaServerAcceptsEveryPrintedCommand(t *testing.T) {
	program, tried := testkit.Program(t, "llama-server"), map[string]bool{}
	// The parser stops at --version, after all before it and before any download.
	parse := func(words []string) ([]byte, error) {
		return exec.Command(program, slices.Concat([]string{"--offline"}, words, []string{"--version"})...).CombinedOutput()
	}
	if _, err := parse([]string{"-ctk", "fp8"}); err == nil {
		t.Fatal("a wrong value passes too")
	}
	for _, c := range everydayCases(shippedtest.Catalog()) {
		a, _ := shipped().Figures(c)
		if !strings.HasPrefix(a.Command, "llama-server ") {
			continue
		}
		// Commands that differ only in their weights and digits are parsed alike.
		shape := strings.Map(func(r rune) rune { return map[bool]rune{true: -1, false: r}[r >= '0' && r <= '9'] }, strings.Join(settingsOf(a.Command), " "))
		if tried[shape] {
			continue
		}
		tried[shape] = true
		if out, err := parse(strings.Fields(a.Command)[1:]); err != nil {
			t.Errorf("%s: %v\n%s", a.Command, err, out)
		}
	}
	if t.Logf("%d shapes", len(tried)); len(tried) < 30 {
		t.Error("too few were tried")
	}
}

func TestPrintedCommandsStartAndAnswerARequestOfThePromisedLength(t *testing.T) {
	work := func(c *estimate.Case) { c.Runtime, c.PromptTokens, c.OutputTokens = "llama.cpp", 600, 16 }
	for name, c := range map[string]estimate.Case{
		"one user":       ask("qwen3-8b", "", "rtx-3060", work),
		"a tight team":   ask("qwen3-14b", "Q4_K_M", "rtx-3060", work, users(8)),
		"experts in RAM": ask("gpt-oss-120b", "", "2x rtx-3090, 64 GB RAM", work, func(c *estimate.Case) { c.KVCache = "q8_0" }),
	} {
		t.Run(name, func(t *testing.T) {
			a := answer(t, shipped(), c)
			address := strings.TrimSuffix(benchtest.LlamaServer(t, append(settingsOf(a.Command), "--threads", "1")...), "/v1")
			request, _ := json.Marshal(map[string]any{"prompt": slices.Repeat([]int{1000}, int(c.PromptTokens)), "n_predict": c.OutputTokens, "ignore_eos": true})
			var reply struct {
				Read      float64 `json:"tokens_evaluated"`
				Written   float64 `json:"tokens_predicted"`
				Truncated bool
			}
			var slots []struct {
				Context float64 `json:"n_ctx"`
			}
			decode := func(into any) func(*http.Response, error) {
				return func(response *http.Response, err error) {
					if err != nil {
						t.Fatal(err)
					}
					defer response.Body.Close()
					if err := json.NewDecoder(response.Body).Decode(into); err != nil {
						t.Fatal(err)
					}
				}
			}
			decode(&reply)(http.Post(address+"/completion", "application/json", bytes.NewReader(request))) //nolint:bodyclose // decode closes it.
			decode(&slots)(http.Get(address + "/slots"))                                                   //nolint:bodyclose // decode closes it.
			if reply.Read != c.PromptTokens || reply.Written != c.OutputTokens || reply.Truncated || len(slots) != a.Case.Slots || slots[0].Context != a.Memory.Context {
				t.Errorf("%s gives %+v from the slots %+v", a.Command, reply, slots)
			}
		})
	}
}
