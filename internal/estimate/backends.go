package estimate

import (
	"slices"
	"strings"
	"unicode"

	"speedsheet/internal/catalog"
)

// Engines are the families of runtimes whose habits the form knows. The catalog
// says which runtime is of which.
const (
	ggml   = "ggml"   // splits a model across devices by layer, and can offload
	server = "server" // splits each layer across devices
	mlx    = "mlx"    // allocates as it goes
)

// engineOf returns a runtime's family. A runtime outside the catalog is its own.
func engineOf(cat *catalog.Catalog, name string) string {
	if runtime := cat.Runtime(name); runtime != nil {
		return runtime.Engine
	}
	return strings.ToLower(name)
}

// backends lists those that the priors speak for.
var backends = []string{"CUDA", "ROCm", "Vulkan", "Metal", "SYCL", "CPU"}

// backendWords gives the backend that a word in lower case names.
var backendWords = map[string]string{
	"cuda": "CUDA", "rocm": "ROCm", "hip": "ROCm", "vulkan": "Vulkan", "metal": "Metal", "mtl": "Metal", "sycl": "SYCL", "cpu": "CPU",
}

// backendNamed finds the backend in "ROCm 7.2", "Vulkan (RADV)" or "BLAS,Metal".
func backendNamed(name string) string {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if backend := backendWords[word]; backend != "" {
			return backend
		}
	}
	if strings.EqualFold(name, "BLAS") {
		return "CPU"
	}
	return name
}

// vendorBackends gives each vendor's own backend, which runs nowhere else.
var vendorBackends = map[string]string{"nvidia": "CUDA", "amd": "ROCm", "apple": "Metal", "intel": "SYCL"}

func usualBackend(d *catalog.Device, engine string) string {
	own := vendorBackends[strings.ToLower(d.Vendor)]
	switch {
	case d.Kind == catalog.CPU:
		return "CPU"
	case own == "", engine == ggml && (own == "SYCL" || own == "ROCm" && d.Kind == catalog.Unified): // ROCm may see little of shared memory.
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

// The kinds of link between devices.
const (
	directLink  = "NVLink" // or its like
	pcieLink    = "PCIe"
	networkLink = "network"
)

// linkWords gives the kind of link that a text in lower case mentions, the first match first.
var linkWords = [][2]string{
	{"no nvlink", pcieLink}, {"without nvlink", pcieLink}, {"nvlink", directLink}, {"nvswitch", directLink}, {"xgmi", directLink}, {"infinity", directLink},
	{"pci", pcieLink}, {"thunderbolt", networkLink}, {"ethernet", networkLink}, {"gbe", networkLink}, {"infiniband", networkLink},
	{"roce", networkLink}, {"connectx", networkLink}, {"network", networkLink},
}

// linkNamed returns "" for a link that it does not know.
func linkNamed(name string) string {
	for _, pair := range linkWords {
		if strings.Contains(strings.ToLower(name), pair[0]) {
			return pair[1]
		}
	}
	return ""
}

// usualLink supposes that only modules too hot for a slot have links of their own.
func usualLink(d *catalog.Device) string {
	switch {
	case d.Kind != catalog.GPU:
		return networkLink
	case d.MemoryType == "hbm" && (d.PowerLimitW >= 400 || d.PowerLimitW == 0):
		return directLink
	}
	return pcieLink
}

// isForServers reports whether nobody would buy the device to run a desktop runtime.
func isForServers(d *catalog.Device) bool {
	return d.Form == "server" && d.MatrixUnits && d.MemoryGB >= 40 && vendorBackends[strings.ToLower(d.Vendor)] != "SYCL"
}
