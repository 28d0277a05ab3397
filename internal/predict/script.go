package predict

import (
	"speedsheet/internal/predict/sumfit"
	"speedsheet/internal/run/config"
)

// ScriptRules is the browser's module "go:predict".
func ScriptRules() map[string]any {
	return map[string]any{
		"engines": engines, "formatRuntimes": formatRuntimes, "vendorBackends": vendorBackends, "backends": backends,
		"runtimeSpellings": config.Runtimes, "backendSpellings": config.Backends,
		"bounds": bounds, "usualPrompt": UsualPrompt, "usualOutput": UsualOutput,
		"pinnedCommit": pinnedCommitOf2023, "firstAgingBuild": firstBuildOfMid2024, "firstCurrentBuild": firstBuildOfLate2025,
		"constants": map[string]float64{
			"narrowBatch":    narrowBatch,
			"quantizedLean":  quantizedLean,
			"floatLean":      floatLean,
			"expertTile":     expertTile,
			"linkBandwidth":  linkBandwidth,
			"coreBandwidth":  coreBandwidth,
			"varianceGain":   varianceGain,
			"severalDevices": severalDevices,
			"perLogUsers":    perLogUsers,
			"moeGain":        moeGain,
			"allTerms":       sumfit.AllTerms,
		},
	}
}
