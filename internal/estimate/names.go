package estimate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/command"
	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
)

// Names are a case's model, quantization, device and RAM as someone typed them, and any server's command line.
type Names struct{ Model, Quantization, Device, RAM, Command string }

// Resolve looks up the facts that the case still lacks. The device's name may
// state a count, a size and the RAM, and the model's a quantization. One that the
// catalog lacks will do if its name states its width, or the case the file's size.
// A command states whatever the rest leaves open.
func (c *Case) Resolve(cat *catalog.Catalog, names Names) []problem.Problem {
	if names.Command == "" {
		return c.lookUp(cat, names)
	}
	line, err := command.Read(names.Command)
	if err != nil {
		return []problem.Problem{problem.Errorf("predict.value", "command", "%v", err)}
	}
	model, quantization := namesIn(cat, line)
	if found := cat.FindModel(model); quantization == "" && found.Quantization != nil {
		quantization = found.Quantization.ID
	}
	names.Model, names.Quantization = cmp.Or(names.Model, model), cmp.Or(names.Quantization, quantization)
	if problems := c.lookUp(cat, names); problems != nil {
		return problems
	}
	if c.Quantization == nil && cat.Runtime(line.Runtime) != nil && cat.Runtime(line.Runtime).Engine != ggml && line.Settings["quantization"] == "" {
		c.Quantization = cat.Quantization(releasedFile(c.Model))
	}
	return c.applyCommand(line)
}

func (c *Case) lookUp(cat *catalog.Catalog, names Names) (problems []problem.Problem) {
	if c.Model == nil {
		found := cat.FindModel(names.Model)
		if c.Model, c.Quantization = found.Model, found.Quantization; c.Model == nil {
			problems = append(problems, unknown("model", names.Model, idsOf(found.Candidates, func(m *catalog.Model) string { return m.ID })))
		} else if found.FineTune {
			c.notes = append(c.notes, fmt.Sprintf("%.80s is answered as its base, %s.", problem.Plain(names.Model), c.Model.Name))
		}
	}
	if c.Device == nil {
		found := cat.FindMachine(names.Device)
		if c.Device = found.Device; c.Device == nil {
			problems = append(problems, unknown("device", names.Device, idsOf(found.Candidates, func(d *catalog.Device) string { return d.ID })))
		}
		if c.MemoryGB, c.RAMGB = cmp.Or(c.MemoryGB, found.MemoryGB), cmp.Or(c.RAMGB, found.RAMGB); c.Count == 1 {
			c.Count = max(found.Count, 1)
		}
		if found.RAM != nil && names.RAM == "" {
			c.RAMBandwidthGBs = cmp.Or(c.RAMBandwidthGBs, found.RAM.BandwidthGBs)
		}
	}
	if names.RAM != "" {
		found := cat.FindMachine(names.RAM)
		if ram := cmp.Or(found.RAM, found.Device); ram != nil && ram.Kind == catalog.CPU {
			c.RAMBandwidthGBs = cmp.Or(c.RAMBandwidthGBs, ram.BandwidthGBs)
		} else {
			problems = append(problems, unknown("ram", names.RAM, cat.NearDevices(names.RAM)))
		}
	}
	if names.Quantization == "" {
		return problems
	}
	switch c.Quantization = cat.QuantizationOrWidth(names.Quantization); {
	case c.Quantization != nil:
	case c.SizeGiB <= 0:
		problems = append(problems, unknown("quantization", names.Quantization, cat.NearQuantizations(names.Quantization)))
	case c.Model != nil:
		bits := 8 * c.SizeGiB * physics.GiB / (c.Model.TotalParamsB * 1e9)
		c.Quantization = &catalog.Quantization{ID: problem.Plain(names.Quantization), Family: unseen, BitsPerWeight: bits}
	}
	return problems
}

func idsOf[T any](entries []T, id func(T) string) (ids []string) {
	for _, entry := range entries {
		ids = append(ids, id(entry))
	}
	return ids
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
	if c.Count > 1 && c.Device.Members == nil {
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

// ReadQuestion reads a case from JSON, whose model, device, quantization and RAM are names.
func ReadQuestion(cat *catalog.Catalog, data []byte) (Case, []problem.Problem, error) {
	c, names := NewCase(), Names{}
	if err := errors.Join(json.Unmarshal(data, &c), json.Unmarshal(data, &names)); err != nil {
		return c, nil, err
	}
	problems := c.Resolve(cat, names)
	return c, problems, nil
}
