package bench

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// Machine is the hardware that this program runs on.
type Machine struct {
	CPU      string
	Threads  int
	MemoryGB float64
	System   string
	GPUs     []GPU // NVIDIA's
	// OnlyCPU says that nothing but the CPU, or the chip that it is part of,
	// could be running a model.
	OnlyCPU bool
}

// GPU is one card.
type GPU struct {
	Name     string
	MemoryGB float64
}

// ThisMachine looks at the hardware.
func ThisMachine(ctx context.Context) *Machine {
	return inspect(runtime.GOOS, os.DirFS("/"), func(program string, args ...string) string {
		ctx, cancel := context.WithTimeout(ctx, questionTimeout)
		defer cancel()
		output, err := exec.CommandContext(ctx, program, args...).Output()
		if err != nil {
			return ""
		}
		return strings.TrimSpace(string(output))
	})
}

var (
	cpuLine    = regexp.MustCompile(`(?m)^model name\s*:\s*(.+)$`)
	memoryLine = regexp.MustCompile(`(?m)^MemTotal:\s*(\d+) kB`)
)

func inspect(system string, root fs.FS, output func(program string, args ...string) string) *Machine {
	m := &Machine{Threads: runtime.NumCPU(), System: system}
	for line := range strings.Lines(output("nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader,nounits")) {
		name, mebibytes, _ := strings.Cut(line, ",")
		m.GPUs = append(m.GPUs, GPU{strings.TrimSpace(name), math.Round(amount(mebibytes) / 1024)})
	}
	find := func(file string, pattern *regexp.Regexp) string {
		data, _ := fs.ReadFile(root, file) // what can't be read stays unknown
		if match := pattern.FindSubmatch(data); match != nil {
			return string(match[1])
		}
		return ""
	}
	switch system {
	case "linux":
		m.System, m.CPU = "Linux", find("proc/cpuinfo", cpuLine)
		m.MemoryGB = math.Round(amount(find("proc/meminfo", memoryLine)) / (1 << 20))
		m.OnlyCPU = len(m.GPUs) == 0
		for _, accelerator := range []string{"dev/dri/renderD*", "dev/nvidia*", "dev/kfd", "dev/dxg", "dev/accel*", "sys/class/drm/renderD*"} {
			if found, _ := fs.Glob(root, accelerator); len(found) > 0 {
				m.OnlyCPU = false
			}
		}
	case "darwin":
		m.System, m.CPU = "macOS", output("sysctl", "-n", "machdep.cpu.brand_string")
		m.MemoryGB = math.Round(amount(output("sysctl", "-n", "hw.memsize")) / gibibyte)
		m.OnlyCPU = strings.HasPrefix(m.CPU, "Apple")
	case "windows":
		m.System = "Windows"
	}
	return m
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
	f.set("hardware.host", strings.TrimPrefix(host, ", ")+", "+m.System)
	switch {
	case len(m.GPUs) == 1:
		f.set("hardware.device", m.GPUs[0].Name)
		f.setAmount("hardware.memory_gb", m.GPUs[0].MemoryGB)
	case m.OnlyCPU && m.CPU != "":
		f.setCPU()
	case len(m.GPUs) > 1:
		f.Suggestions["hardware.device"] = []string{m.GPUs[0].Name}
		f.Warnings = append(f.Warnings, fmt.Sprintf("This machine has %d GPUs: say how many serve the model, with --set hardware.count=N.", len(m.GPUs)))
	}
}

func (f *Facts) setCPU() {
	f.set("hardware.device", f.machine.CPU)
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
