package bench

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
)

// Machine is the hardware that this program runs on.
type Machine struct {
	CPU      string
	Threads  int
	MemoryGB float64
	System   string
	// Modules describes the RAM, as in "2 × DDR5-6000".
	Modules      string
	BandwidthGBs float64
	GPUs         []GPU    // NVIDIA's and AMD's cards
	Integrated   []string // AMD's graphics within the processor
	GPUCores     int      // of an Apple chip
	// OnlyCPU says that nothing but the CPU, or the chip that it is part of,
	// could be running a model.
	OnlyCPU bool
}

var systemNames = map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}

// ThisMachine looks at the hardware. What can't be read stays unknown.
func ThisMachine(ctx context.Context) *Machine {
	ctx, cancel := context.WithTimeout(ctx, 3*questionTimeout)
	defer cancel()
	m := &Machine{Threads: runtime.NumCPU(), System: cmp.Or(systemNames[runtime.GOOS], runtime.GOOS)}
	if processors, err := cpu.InfoWithContext(ctx); err == nil && len(processors) > 0 {
		m.CPU = strings.TrimSpace(processors[0].ModelName)
	}
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		m.MemoryGB = math.Round(float64(memory.Total) / gibibyte)
	}
	if cards, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader,nounits").Output(); err == nil {
		m.GPUs = nvidiaCards(string(cards))
	}
	if runtime.GOOS == "darwin" {
		profile, _ := exec.CommandContext(ctx, "system_profiler", "-json", "SPDisplaysDataType").Output()
		m.GPUCores = appleGPUCores(profile)
	}
	m.readSystemFiles(os.DirFS("/"))
	return m
}

func (m *Machine) readSystemFiles(root fs.FS) {
	cards, integrated := amdCards(root)
	m.GPUs, m.Integrated = append(m.GPUs, cards...), integrated
	m.readMemoryModules(root)
	m.OnlyCPU = m.hasOnlyCPU(root)
}

// hasOnlyCPU is false wherever an accelerator can't be ruled out.
func (m *Machine) hasOnlyCPU(root fs.FS) bool {
	if m.System != "Linux" {
		return strings.HasPrefix(m.CPU, "Apple")
	}
	accelerators := []string{"dev/dri/renderD*", "dev/nvidia*", "dev/kfd", "dev/dxg", "dev/accel*", "sys/class/drm/renderD*"}
	return len(m.GPUs) == 0 && !slices.ContainsFunc(accelerators, func(pattern string) bool {
		found, _ := fs.Glob(root, pattern) // the patterns are well formed
		return len(found) > 0
	})
}

func amount(text string) float64 {
	value, _ := strconv.ParseFloat(strings.TrimSpace(text), 64) // else 0, which is not stated
	return value
}

// addMachine names the device only where there is just one that it could be.
func (f *Facts) addMachine() {
	m := f.machine
	if m == nil {
		return
	}
	host := fmt.Sprintf("%s, %d threads", m.CPU, m.Threads)
	if m.MemoryGB > 0 {
		host += fmt.Sprintf(", %.0f GB RAM", m.MemoryGB)
	}
	if m.Modules != "" {
		host += " (" + m.Modules + ")"
	}
	f.setAmount("hardware.ram_gb", m.MemoryGB)
	f.setAmount("hardware.ram_bandwidth_gb_s", m.BandwidthGBs)
	f.set("hardware.host", strings.TrimPrefix(host, ", ")+", "+m.System)
	switch {
	case len(m.GPUs) == 1, len(slices.Compact(slices.Clone(m.GPUs))) == 1 && f.Fields["hardware.count"] != "":
		f.set("hardware.device", m.GPUs[0].Name)
		f.setAmount("hardware.memory_gb", m.GPUs[0].MemoryGB)
	case m.OnlyCPU && m.CPU != "":
		f.setCPU()
	case len(m.GPUs) > 1:
		f.Suggestions["hardware.device"] = []string{m.GPUs[0].Name}
		f.Warnings = append(f.Warnings, fmt.Sprintf("This machine has %d GPUs: say how many serve the model, with --set hardware.count=N.", len(m.GPUs)))
	case len(m.Integrated) > 0:
		f.Suggestions["hardware.device"] = slices.DeleteFunc(append(slices.Clone(m.Integrated), m.CPU), func(name string) bool { return name == "" })
	}
}

func (f *Facts) setCPU() {
	f.set("hardware.device", f.machine.chipText())
	delete(f.Fields, "hardware.memory_gb")
	if strings.HasPrefix(f.machine.CPU, "Apple") { // its memory is part of the chip
		f.setAmount("hardware.memory_gb", f.machine.MemoryGB)
	}
}

// Declare takes a fact from the user. What was detected of another device than
// the declared one is dropped.
func (f *Facts) Declare(key, value string) {
	if key == "hardware.device" && !strings.Contains(strings.ToLower(f.Fields[key]), strings.ToLower(value)) {
		delete(f.Fields, key)
		delete(f.Fields, "hardware.memory_gb")
		f.machine = nil
	}
}
