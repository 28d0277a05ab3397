package estimate

import (
	"speedsheet/internal/catalog"
	"speedsheet/internal/command"
)

// ScriptRules is the browser's module "go:estimate".
func ScriptRules() map[string]any {
	return map[string]any{
		"inputs": Inputs, "terms": Terms, "maxTerms": MaxTerms, "limits": limits, "constants": constants, "usual": usual, "noSpeculation": noSpeculation,
		"switchWords": switchWords, "backends": backends, "backendWords": backendWords, "vendorBackends": vendorBackends, "linkWords": linkWords,
		"unstatedRAMGBs": unstatedRAMGBs, "drafters": drafters, "allocation": allocation, "unstated": unstated, "cacheNames": cacheNames,
		"mostSlots": mostSlots, "templateTokens": templateTokens, "mostFilled": mostFilled, "mostSqueezed": mostSqueezed, "mostInMachine": mostInMachine,
		"quantizedBlock": quantizedBlock, "allLayers": allLayers, "placeholder": placeholder, "nearestCommand": NearestCommand,
		"mixedKinds": mixedKinds, "fastCaches": fastCaches, "programs": command.Programs, "commandPatterns": command.Patterns, "commandTidying": command.Tidying,
	}
}

// Script is the value of PredictorData in the browser.
type Script struct {
	Tables
	catalog.Script
	Published map[string]*catalog.Published `json:"published"`
	ListedAs  map[string]string             `json:"listed_as"`
}

// Script returns the tables with the catalog.
func (p *Estimator) Script() Script {
	return Script{p.tables, p.catalog.Script(), p.catalog.Published, p.catalog.ListedAs}
}

// SeriesFiles returns every series twice over, by "model" and by "family" of devices, so that a page can load those that it needs.
func (p *Estimator) SeriesFiles() map[string]map[string][]*Series {
	return map[string]map[string][]*Series{"model": p.byModel, "family": p.byFamily}
}
