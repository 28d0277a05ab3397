package predict

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"speedsheet/internal/catalog"
	"speedsheet/internal/run/config"
)

// Engines are families of runtimes that share kernels and scheduling.
const (
	ggml   = "ggml"   // splits a model across devices by layer
	server = "server" // splits each layer across devices
	mlx    = "mlx"
)

var engines = map[string]string{
	"llama.cpp": ggml, "ik_llama.cpp": ggml, "Ollama": ggml, "LM Studio": ggml,
	"vLLM": server, "SGLang": server, "TensorRT-LLM": server, "TGI": server,
	"MLX": mlx,
}

// engineOf returns a runtime's family. A runtime of no known family is its own.
func engineOf(runtime string) string { return cmp.Or(engines[runtime], strings.ToLower(runtime)) }

// formatRuntimes gives the runtime that usually loads a family of quantizations.
var formatRuntimes = map[string]string{"mlx": "MLX", "fp8": "vLLM", "fp4": "vLLM", "int4": "vLLM"}

func usualRuntime(q *catalog.Quantization) string {
	return cmp.Or(formatRuntimes[q.Family], "llama.cpp")
}

// runtimeNamed sees through a version after the name, as in "vLLM 0.21".
func runtimeNamed(name string) string {
	first, _, _ := strings.Cut(name, " ")
	if label := config.RuntimeNamed(first).Label; engines[label] != "" {
		return label
	}
	return config.RuntimeNamed(name).Label
}

// backends lists those that the priors speak for.
var backends = []string{"CUDA", "ROCm", "Vulkan", "Metal", "SYCL", "CPU"}

// backendNamed finds the backend in "ROCm 7.2", "Vulkan (RADV)" or "BLAS,Metal".
func backendNamed(name string) string {
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if label := config.BackendNamed(word).Label; slices.Contains(backends, label) {
			return label
		}
	}
	if strings.EqualFold(name, "BLAS") {
		return "CPU"
	}
	return config.BackendNamed(name).Label
}

// vendorBackends gives each vendor's own backend, which runs nowhere else.
var vendorBackends = map[string]string{"nvidia": "CUDA", "amd": "ROCm", "apple": "Metal", "intel": "SYCL"}

func usualBackend(d *catalog.Device, runtime string) string {
	own := vendorBackends[strings.ToLower(d.Vendor)]
	switch {
	case d.Kind == catalog.CPU:
		return "CPU"
	case own == "", own == "SYCL" && engineOf(runtime) == ggml:
		return "Vulkan"
	}
	return own
}

// drives reports whether a backend can run on a device.
func drives(backend string, d *catalog.Device) bool {
	if backend == "CPU" || d.Kind == catalog.CPU {
		return backend == "CPU" && d.Kind == catalog.CPU
	}
	own := vendorBackends[strings.ToLower(d.Vendor)]
	return own == "" || own == backend || !slices.Contains([]string{"CUDA", "ROCm", "Metal", "SYCL"}, backend)
}

// Builds of llama.cpp before these numbers have slower kernels. Its long-running
// Apple thread pins a commit of November 2023, which has no build number.
const (
	firstBuildOfMid2024  = 3400
	firstBuildOfLate2025 = 6500
	pinnedCommitOf2023   = "8e672ef"
)

// ageOf returns "old", "aging" or, for a current or undated version, nothing.
func ageOf(runtime, version string) string {
	if runtime != "llama.cpp" {
		return ""
	}
	if strings.HasPrefix(version, pinnedCommitOf2023) {
		return "old"
	}
	digits, _, _ := strings.Cut(strings.TrimPrefix(version, "b"), " ")
	switch build, err := strconv.Atoi(digits); {
	case err != nil || len(digits) != 4 || build >= firstBuildOfLate2025:
		return ""
	case build < firstBuildOfMid2024:
		return "old"
	}
	return "aging"
}
