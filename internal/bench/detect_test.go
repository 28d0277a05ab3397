package bench

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"speedsheet/internal/testkit/benchtest"
)

func wantFields(t *testing.T, name string, got map[string]string, want string) {
	t.Helper()
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, short, _ := strings.Cut(key, "."); key != "hardware.host" && key != "hardware.ram_gb" {
			pairs = append(pairs, short+"="+got[key])
		}
	}
	if text := strings.Join(pairs, " "); text != want {
		t.Errorf("%s:\n got %s\nwant %s", name, text, want)
	}
}

func ollama(tag, loaded string) map[string]string {
	return map[string]string{
		"/api/version": `{"version":"0.24.0"}`,
		"/api/tags":    `{"models":[{"name":"paced:latest",` + tag + `}]}`,
		"/api/ps":      `{"models":[{"name":"paced:latest","size":100,` + loaded + `}]}`,
	}
}

func TestServersStateTheirFacts(t *testing.T) {
	oneGPU := &Machine{CPU: "Ryzen", GPUs: []GPU{{"RTX 3090", 24}}}
	for name, test := range map[string]struct {
		pages   map[string]string
		machine *Machine
		want    string
	}{
		"says nothing, elsewhere": {nil, nil, ""},
		"says nothing, here":      {nil, oneGPU, "device=RTX 3090 memory_gb=24"},
		"llama-server": {map[string]string{
			"/v1/models": `{"data":[{"id":"alias","owned_by":"llamacpp","meta":{"size":5368709120,"n_params":8190000000}}]}`,
			"/props":     `{"build_info":"b9222","total_slots":4,"model_path":"/home/me/Qwen3-8B-q4_k_m-00001-of-00002.gguf","default_generation_settings":{"n_ctx":4096}}`,
			"/slots":     `[{"speculative":false}]`,
		}, nil, "context_limit=4096 name=Qwen3-8B parameters_b=8.19 quantization=Q4_K_M size_gib=5 name=llama.cpp slots=4 speculative=none version=b9222"},
		"vLLM": {map[string]string{
			"/v1/models": `{"data":[{"id":"paced","owned_by":"vllm","root":"/srv/models/Qwen3-8B/","max_model_len":8192}]}`, "/version": `{"version":"0.11.0"}`,
		}, nil, "context_limit=8192 name=Qwen3-8B name=vLLM version=0.11.0"},
		"Ollama, partly offloaded": {ollama(`"details":{"parameter_size":"134.52M","quantization_level":"Q8_0"}`, `"size_vram":60,"context_length":4096`), oneGPU,
			"cpu_offload=true device=RTX 3090 memory_gb=24 context_limit=4096 name=paced parameters_b=0.1345 quantization=Q8_0 name=Ollama version=0.24.0"},
		"Ollama, fallen back on the CPU": {ollama(`"digest":"ab"`, `"size_vram":0`), oneGPU, "device=Ryzen digest=ab name=paced backend=CPU name=Ollama version=0.24.0"},
		"Ollama, passing it on":          {ollama(`"remote_host":"x"`, `"size_vram":100`), oneGPU, "cpu_offload=false name=paced name=Ollama version=0.24.0"},
	} {
		r := paced(&benchtest.Server{Pages: test.pages})
		r.machine = test.machine
		wantFields(t, name, r.measure(t).record.Detected, test.want)
		if !slices.Equal(r.run.Method.Detected, slices.Sorted(maps.Keys(r.record.Detected))) {
			t.Errorf("%s: the run lists %v as detected", name, r.run.Method.Detected)
		}
	}
}

func TestDeviceIsNamedOnlyWhenThereIsOne(t *testing.T) {
	for name, test := range map[string]struct{ system, file, gpus, want string }{
		"only a CPU":     {"linux", "dev/null", "", "device=AMD EPYC"},
		"an unnamed GPU": {"linux", "dev/dri/renderD128", "", ""},
		"one card":       {"linux", "dev/nvidia0", "NVIDIA GeForce RTX 3090, 24576", "device=NVIDIA GeForce RTX 3090 memory_gb=24"},
		"two cards":      {"linux", "dev/nvidia0", "A, 24576\nA, 24576", ""},
		"a Mac":          {"darwin", "dev/null", "", "device=Apple M4 Max memory_gb=64"},
		"no way to tell": {"windows", "dev/null", "", ""},
	} {
		f := &Facts{Fields: map[string]string{}, Suggestions: map[string][]string{}}
		f.machine = &Machine{System: systemNames[test.system], CPU: "AMD EPYC", MemoryGB: 64, GPUs: nvidiaCards(test.gpus)}
		if test.system == "darwin" {
			f.machine.CPU = "Apple M4 Max"
		}
		f.machine.OnlyCPU = f.machine.hasOnlyCPU(fstest.MapFS{test.file: {}})
		f.addMachine()
		wantFields(t, name, f.Fields, test.want)
		f.Declare("hardware.device", "H100")
		wantFields(t, name+", declared otherwise", f.Fields, "")
	}
}

func TestThisMachineHasAProcessorAndMemory(t *testing.T) {
	if m := ThisMachine(t.Context()); m.Threads < 1 || m.MemoryGB < 1 || m.System == "" {
		t.Errorf("got %+v", m)
	}
}

func TestMLXIsKnownByItsReplies(t *testing.T) {
	r := paced(&benchtest.Server{
		Fingerprint: "0.32.2-0.31.1-macOS-26.1-arm64-arm-64bit-applegpu_g16s",
		Pages:       map[string]string{"/v1/models": `{"data":[{"id":"paced"}]}`},
	})
	wantFields(t, "mlx_lm.server", r.measure(t).record.Detected, "name=paced backend=Metal name=MLX version=0.32.2")
}
