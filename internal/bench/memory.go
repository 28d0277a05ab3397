package bench

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

var (
	moduleProperty = regexp.MustCompile(`(?m)^E:MEMORY_DEVICE_(\d+)_(\w+)=(.*)$`)
	channelName    = regexp.MustCompile(`(?i)^.*channel[ _-]?[a-z0-9]+`)
)

// readMemoryModules takes the RAM's speed from the firmware's table, of which
// udev keeps a copy that needs no root. The bandwidth follows only where the
// firmware names each module's channel.
func (m *Machine) readMemoryModules(root fs.FS) {
	table, _ := fs.ReadFile(root, "run/udev/data/+dmi:id") // what is absent stays unknown
	modules := map[string]map[string]string{}
	for _, property := range moduleProperty.FindAllStringSubmatch(string(table), -1) {
		if modules[property[1]] == nil {
			modules[property[1]] = map[string]string{}
		}
		modules[property[1]][property[2]] = property[3]
	}
	kinds, channelBits, filled := map[string]float64{}, map[string]float64{}, 0
	for _, module := range modules {
		if speed := module["CONFIGURED_SPEED_MTS"]; amount(module["SIZE"]) > 0 && amount(speed) > 0 {
			filled++
			kinds[module["TYPE"]+"-"+speed] = amount(speed)
			channel := channelName.FindString(module["BANK_LOCATOR"]) + channelName.FindString(module["LOCATOR"])
			channelBits[channel] = amount(module["DATA_WIDTH"])
		}
	}
	if len(kinds) != 1 {
		return
	}
	for kind, speed := range kinds {
		m.Modules = fmt.Sprintf("%d × %s", filled, kind)
		// Firmware often misstates the width of soldered memory.
		if _, unnamed := channelBits[""]; !unnamed && strings.HasPrefix(kind, "DDR") {
			for _, bits := range channelBits {
				m.BandwidthGBs += min(bits, 64) / 8 * speed / 1000
			}
		}
	}
}
