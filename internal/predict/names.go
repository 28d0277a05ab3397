package predict

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
)

// Names are a case's model, quantization and device as someone typed them.
type Names struct{ Model, Quantization, Device string }

// Resolve looks up the facts that the case still lacks. A quantization that the
// catalog lacks will do if the case gives the file's size.
func (c *Case) Resolve(cat *catalog.Catalog, names Names) (problems []problem.Problem) {
	if c.Model == nil {
		if c.Model = cat.Model(names.Model); c.Model == nil {
			problems = append(problems, unknown("model", names.Model, cat.NearModels(names.Model)))
		}
	}
	if c.Device == nil {
		device, memoryGB := cat.DeviceWithMemory(names.Device)
		if c.Device, c.MemoryGB = device, cmp.Or(c.MemoryGB, memoryGB); device == nil {
			problems = append(problems, unknown("device", names.Device, cat.NearDevices(names.Device)))
		}
	}
	c.Quantization = cat.Quantization(names.Quantization)
	switch {
	case c.Quantization != nil:
	case c.SizeGiB <= 0 || names.Quantization == "":
		problems = append(problems, unknown("quantization", names.Quantization, cat.NearQuantizations(names.Quantization)))
	case c.Model != nil:
		bits := 8 * c.SizeGiB * physics.GiB / (c.Model.TotalParamsB * 1e9)
		c.Quantization = &catalog.Quantization{ID: problem.Plain(names.Quantization), Family: unseen, BitsPerWeight: bits}
	}
	return problems
}

func unknown(field, name string, near []string) problem.Problem {
	if name == "" {
		return problem.Errorf("predict.name", field, "is missing")
	}
	p := problem.Errorf("predict.name", field, "%.80q is not in the catalog", name)
	if near != nil {
		p = p.Hintf("did you mean %s?", strings.Join(near, " or "))
	}
	return p
}

// Title words a case's model and hardware: "Qwen3-8B Q4_K_M on 2× RTX 3090".
func (c *Case) Title() string {
	hardware := cmp.Or(c.Device.ShortName, "your device")
	if c.Count > 1 {
		hardware = strconv.Itoa(c.Count) + "× " + hardware
	}
	return cmp.Or(c.Model.Name, "Your model") + " " + c.Quantization.ID + " on " + hardware
}

// MarshalJSON gives the facts by their ids, which are empty outside the catalog.
func (c Case) MarshalJSON() ([]byte, error) {
	type settings Case
	return json.Marshal(struct {
		Model        string `json:"model"`
		Quantization string `json:"quantization"`
		Device       string `json:"device"`
		settings
	}{c.Model.ID, c.Quantization.ID, c.Device.ID, settings(c)})
}
