package bench

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/testkit/benchtest"
)

func TestEnginesStateTheirSettings(t *testing.T) {
	twoGPUs := &Machine{GPUs: []GPU{{"H100", 80}, {"H100", 80}}}
	for _, test := range []struct{ owner, path, page, want string }{
		{"sglang", "/server_info", `{"version":"0.5.6","model_path":"Qwen/Qwen3-8B","speculative_algorithm":"EAGLE3","quantization":"awq_marlin","kv_cache_dtype":"fp8_e4m3","tp_size":2,"dp_size":1}`,
			"count=2 device=H100 memory_gb=80 name=Qwen/Qwen3-8B quantization=AWQ kv_cache=fp8_e4m3 name=SGLang speculative=EAGLE3 tensor_parallel=2 version=0.5.6"},
		{"sglang", "/get_server_info", `{"speculative_algorithm":null,"quantization":null,"kv_cache_dtype":"auto","tp_size":1}`,
			"count=1 device=H100 memory_gb=80 name=paced name=SGLang speculative=none"},
		{"vllm", "/metrics", "vllm:cache_config_info{cache_dtype=\"fp8\",mamba_cache_dtype=\"auto\"} 1\nvllm:spec_decode_num_drafts_total 0\n",
			"name=paced kv_cache=fp8 name=vLLM speculative=drafted tokens"},
		{"vllm", "/server_info", `{"vllm_config":"speculative_config=SpeculativeConfig(method='ngram', model=None), tensor_parallel_size=2, quantization=fp8, kv_cache_dtype=auto"}`,
			"count=2 device=H100 memory_gb=80 name=paced quantization=FP8 name=vLLM speculative=ngram tensor_parallel=2"},
		{"organization_owner", "/api/v0/models", `{"data":[{"id":"paced","compatibility_type":"gguf","quantization":"Q4_K_M","loaded_context_length":4096}]}`,
			"context_limit=4096 name=paced quantization=Q4_K_M name=LM Studio"},
	} {
		r := paced(&benchtest.Server{Pages: ownedBy(test.owner)})
		r.Pages[test.path], r.machine = test.page, twoGPUs
		wantFields(t, test.owner+test.path, r.measure(t).record.Detected, test.want)
	}
}

func TestRouterIsAskedAboutTheModelOnceItIsLoaded(t *testing.T) {
	r := paced(&benchtest.Server{Pages: map[string]string{
		"/v1/models": `{"data":[{"id":"other","owned_by":"llamacpp"},{"id":"paced","owned_by":"llamacpp","status":{"value":"unloaded"}}]}`,
		"/props":     `{"role":"router","model_path":"none","build_info":"b9222"}`,
	}})
	r.Intercept = func(http.ResponseWriter, *benchtest.Request) bool {
		r.Pages["/props?autoload=false&model=paced"] = `{"total_slots":2,"model_path":"/m/Qwen3-8B-Q8_0.gguf","default_generation_settings":{"n_ctx":4096}}`
		return false
	}
	wantFields(t, "router", r.measure(t).record.Detected, "context_limit=4096 name=Qwen3-8B quantization=Q8_0 name=llama.cpp slots=2 version=b9222")
}

func TestDepthNamesTheFlagThatItNeeds(t *testing.T) {
	for owner, flag := range map[string]string{"vllm": "--enable-prompt-tokens-details", "sglang": "--enable-cache-report"} {
		wantText(t, paced(&benchtest.Server{Pages: ownedBy(owner)}, with(func(p *timing.Plan) { p.ContextDepth = 900 })).measure(t).notices, flag)
	}
}

func TestTooLongInOtherWords(t *testing.T) {
	for _, said := range []string{"The sum of prompt length (9000), query length (0) should not exceed max_num_tokens (8192)", "Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)"} {
		if failure := (&Server{base: &url.URL{}}).explain(400, said); failure.Fault != timing.TooLong {
			t.Errorf("%s: %s", said, failure.Fault)
		}
	}
}

func TestWarmUpWaitsAsLongAsItIsAsked(t *testing.T) {
	r := failing(func(r *benchtest.Request) bool { return r.Number == 1 }, func(w http.ResponseWriter, _ *benchtest.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	r.mean(t)
	wantNear(t, "wait", r.Requests()[1].Arrived.Sub(r.Requests()[0].Arrived).Seconds(), 7)
}

func TestWarmUpLengthensForAModelThatRefusesShortReplies(t *testing.T) {
	for _, said := range []string{"max_tokens must be at least 32", "Could not finish the message because max_tokens or model output limit was reached"} {
		r := failing(func(r *benchtest.Request) bool { return r.MaxTokens < 32 }, status(400, said))
		wantNear(t, said, r.mean(t).DecodeTPS, 50)
		wantText(t, r.record.Options, optionIgnoreEOS, optionMaxTokens)
	}
}

func TestShortSuiteTakesAboutAMinute(t *testing.T) {
	for _, test := range []struct {
		prefill, decode   time.Duration // tokens a second
		workloads, prompt int
	}{{5000, 150, 3, 512}, {2000, 50, 3, 512}, {100, 12, 1, 512}, {30, 5, 1, 256}, {10, 2, 1, 64}} {
		r := paced(&benchtest.Server{PerPromptToken: time.Second / test.prefill, Slots: 1})
		r.Gap, r.TTFT, r.Suite = time.Second/test.decode, time.Millisecond, Short()
		got := r.mean(t)
		wantNear(t, "decode", got.DecodeTPS, float64(test.decode))
		if r.took > 80*time.Second || len(r.record.Workloads) < test.workloads || got.RequestedPromptTokens > test.prompt || r.err != nil {
			t.Errorf("%+v: %v for %d workloads of %d tokens: %v", test, r.took, len(r.record.Workloads), got.RequestedPromptTokens, r.err)
		}
	}
}

func TestFindPrefersAServerWithALoadedModel(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	const two = `{"data":[{"id":"a"},{"id":"b"}]}`
	idle := (&benchtest.Server{Pages: map[string]string{"/v1/models": two}}).Start(t)
	busy := (&benchtest.Server{Pages: map[string]string{"/v1/models": two, "/api/ps": `{"models":[{"name":"b"}]}`}}).Start(t)
	port := strings.TrimSuffix(busy[strings.LastIndex(busy, ":")+1:], "/v1")
	candidates, _ := ParseServers(closed.URL + ", " + (&benchtest.Server{}).Start(t) + " " + idle + "," + port)
	found, err := Find(t.Context(), candidates, "")
	if err != nil || len(found) != 2 || found[0].Address() != busy {
		t.Fatal(found, err)
	}
	if _, err := Detect(t.Context(), found[0], nil); err != nil || found[0].Model != "b" {
		t.Errorf("%q: %v", found[0].Model, err)
	}
	if _, err := Detect(t.Context(), found[1], nil); !errors.As(err, new(WhichModel)) {
		t.Error(err)
	}
	_, err = Find(t.Context(), candidates[:2], "")
	wantText(t, err, "no server", "--url")
}

func TestCardsCoresAndMemoryAreRead(t *testing.T) {
	root := fstest.MapFS{}
	module := func(n, channel string) string {
		return strings.ReplaceAll("#SIZE=34359738368\n#TYPE=DDR5\n#CONFIGURED_SPEED_MTS=6000\n#DATA_WIDTH=64\n#BANK_LOCATOR=P0 CHANNEL "+channel+"\n", "#", "E:MEMORY_DEVICE_"+n+"_")
	}
	const card, within = "sys/class/drm/renderD128/device/", "sys/class/drm/renderD129/device/"
	for name, text := range map[string]string{
		"usr/share/libdrm/amdgpu.ids": "1.0.0\n744C,\tC8,\tAMD Radeon RX 7900 XTX\n744C,\tCC,\tAMD Radeon RX 7900 XT\n",
		card + "device":               "0x744c\n", card + "revision": "0xc8\n", card + "mem_info_vram_total": "25753026560\n",
		within + "mem_info_vram_total": "536870912\n",
		"run/udev/data/+dmi:id":        module("0", "A") + module("1", "A") + module("2", "B") + module("3", "B") + "E:MEMORY_DEVICE_4_PRESENT=0\n",
	} {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	f := &Facts{Fields: map[string]string{}, machine: &Machine{System: "Linux", CPU: "Ryzen", MemoryGB: 128}}
	f.machine.readSystemFiles(root)
	f.addMachine()
	wantFields(t, "AMD", f.Fields, "device=AMD Radeon RX 7900 XTX memory_gb=24 ram_bandwidth_gb_s=96")
	wantText(t, f.Fields["hardware.host"], "4 × DDR5-6000")

	cores := appleGPUCores([]byte(`{"SPDisplaysDataType":[{"sppci_cores":"40"}]}`))
	f = &Facts{Fields: map[string]string{}, machine: &Machine{CPU: "Apple M4 Max", MemoryGB: 64, OnlyCPU: true, GPUCores: cores}}
	f.addMachine()
	wantFields(t, "Mac", f.Fields, "device=Apple M4 Max (40-core GPU) memory_gb=64")
}
