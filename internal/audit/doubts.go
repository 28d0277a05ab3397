package audit

import (
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/problem"
)

// checkNames warns of a model or device that the catalog lacks.
func (g *gate) checkNames(e *Entry) {
	if e.Setup.ModelFacts == nil {
		e.add(g.unknownName("model.name", e.Model.Name, catalog.ModelsFile, g.catalog.NearModels))
	}
	if hosted := e.Hardware.Hosted; e.Setup.DeviceFacts == nil && (hosted == nil || !*hosted) {
		e.add(g.unknownName("hardware.device", e.Hardware.Device, catalog.DevicesFile, g.catalog.NearDevices))
	}
}

func (g *gate) unknownName(field, name, file string, near func(string) []string) problem.Problem {
	key := [2]string{field, name}
	if known, ok := g.near.Load(key); ok {
		return known.(problem.Problem)
	}
	p := problem.Warningf("catalog.unknown", field, "the catalog lacks %q, so it is published under that name, with no physical check", name).
		Hintf("add it, or this spelling as an alias, to %s", file)
	if ids := near(name); len(ids) > 0 {
		p.Hint = "did you mean " + strings.Join(ids, " or ") + "? Otherwise " + p.Hint
	}
	g.near.Store(key, p)
	return p
}

const plausibleRules = "plausibility."

func checkPlausible([]*Entry) {}

func checkPlausibleAlone(*Entry) {}
