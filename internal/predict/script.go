package predict

import (
	"speedsheet/internal/audit/standing"
	"speedsheet/internal/catalog"
	"speedsheet/internal/predict/sumfit"
)

// ScriptRules is the browser's module "go:predict".
func ScriptRules() map[string]any {
	return map[string]any{
		"forms": forms, "constants": constants, "usual": usual, "bounds": bounds, "noSpeculation": noSpeculation,
		"backends": backends, "backendWords": backendWords, "vendorBackends": vendorBackends, "linkWords": linkWords,
		"allTerms": sumfit.AllTerms, "unstatedRAMGBs": unstatedRAMGBs, "priorReach": priorReach, "shortContext": shortContext,
		"usualAge": usualAge, "oldestAge": oldestAge, "currentAge": currentAge, "sameAge": sameAge, "relatedShare": relatedShare,
		"systemRAM": systemRAM, "readableTPS": readableTPS, "decentBits": decentBits, "mostDevices": mostDevices,
		"normal": normal, "fading": fading, "nearWorkload": nearWorkload, "sway": standing.Sway, "mostListed": mostListed, "notableChange": notableChange,
	}
}

// Script is the value of PredictorData in the browser.
type Script struct {
	Tables
	catalog.Script
}

// Script returns the tables with the catalog.
func (p *Predictor) Script() Script { return Script{p.tables, p.catalog.Script()} }

// SeriesByModel and SeriesByDevice return every series, twice over, so that a page
// can load those of one model or of one device.
func (p *Predictor) SeriesByModel() map[string][]*Series { return p.byModel }

// SeriesByDevice is SeriesByModel's other half.
func (p *Predictor) SeriesByDevice() map[string][]*Series { return p.byDevice }
