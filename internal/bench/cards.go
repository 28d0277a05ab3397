package bench

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"math"
	"path"
	"regexp"
	"strings"
)

// GPU is one card.
type GPU struct {
	Name     string
	MemoryGB float64
}

func nvidiaCards(listing string) (cards []GPU) {
	for line := range strings.Lines(strings.TrimSpace(listing)) {
		name, mebibytes, _ := strings.Cut(line, ",")
		cards = append(cards, GPU{strings.TrimSpace(name), math.Round(amount(mebibytes) / 1024)})
	}
	return cards
}

// integratedAMD matches the names of the graphics within a processor.
var integratedAMD = regexp.MustCompile(`Graphics$|Radeon \d{3}M|Radeon \d{4}S`)

// amdCards reads what Linux's amdgpu driver states, and names it from libdrm's
// list. It returns graphics within the processor apart, since a server may not use them.
func amdCards(root fs.FS) (cards []GPU, integrated []string) {
	read := func(name string) string {
		data, _ := fs.ReadFile(root, name) // what is absent stays unknown
		return strings.TrimSpace(string(data))
	}
	names := map[string]string{}
	for line := range strings.Lines(read("opt/amdgpu/share/libdrm/amdgpu.ids") + "\n" + read("usr/share/libdrm/amdgpu.ids")) {
		if parts := strings.SplitN(line, ",", 3); len(parts) == 3 {
			names[strings.ToLower("0x"+parts[0]+"0x"+strings.TrimSpace(parts[1]))] = strings.TrimSpace(parts[2])
		}
	}
	found, _ := fs.Glob(root, "sys/class/drm/renderD*/device/mem_info_vram_total") // the pattern is well formed
	for _, memory := range found {
		dir := path.Dir(memory)
		card := GPU{cmp.Or(names[read(dir+"/device")+read(dir+"/revision")], read(dir+"/product_name")), math.Round(amount(read(memory)) / gibibyte)}
		if integratedAMD.MatchString(card.Name) || card.MemoryGB <= 2 {
			integrated = append(integrated, card.Name)
		} else {
			cards = append(cards, card)
		}
	}
	return cards, integrated
}

// appleGPUCores reads the JSON of system_profiler SPDisplaysDataType.
func appleGPUCores(profile []byte) int {
	var report struct {
		Displays []struct {
			Cores json.Number `json:"sppci_cores"`
		} `json:"SPDisplaysDataType"`
	}
	if json.Unmarshal(profile, &report) != nil || len(report.Displays) == 0 {
		return 0
	}
	return int(amount(report.Displays[0].Cores.String()))
}
