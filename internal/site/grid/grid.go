// Package grid asks the predictor about models on machines, for the front page and the pages that answer.
package grid

// ScriptRules is the module go:grid.
func ScriptRules() map[string]any {
	return map[string]any{"commands": commands, "roomyContext": roomyContext}
}
