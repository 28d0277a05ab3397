package run

// ScriptRules is the browser's module "go:fields".
func ScriptRules() map[string]any {
	return map[string]any{
		"metrics":         metricFields,
		"likeBuildMonths": LikeBuildMonths,
	}
}
