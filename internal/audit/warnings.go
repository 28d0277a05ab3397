package audit

import (
	"strings"

	"speedsheet/internal/audit/plausible"
	"speedsheet/internal/catalog"
	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
)

// checkNames warns of a model or device that the catalog lacks.
func (g *gate) checkNames(e *Entry) {
	if e.Config.ModelFacts == nil {
		e.add(g.unknownName("model.name", e.Model.Name, catalog.ModelsFile, g.catalog.NearModels))
	}
	if hosted := e.Hardware.Hosted; e.Config.DeviceFacts == nil && !e.Config.Mixed && (hosted == nil || !*hosted) && !g.catalog.IsUnrated(e.Hardware.Device) {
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

// checkPlausible compares the peers with each other, and the rest with physics
// alone. A refused run is nobody's peer.
func checkPlausible(entries []*Entry, isPeer func(*Entry) bool) {
	var peers []*Entry
	var runs []*config.Resolved
	for _, e := range entries {
		switch {
		case e.Config == nil:
		case e.OK() && isPeer(e):
			e.PeersCompared = true
			peers, runs = append(peers, e), append(runs, &e.Resolved)
		default:
			e.add(plausible.CheckRun(&e.Resolved)...)
		}
	}
	for i, warnings := range plausible.Check(runs) {
		peers[i].add(warnings...)
	}
}
