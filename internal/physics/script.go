package physics

// ScriptRules is the browser's module "go:physics".
func ScriptRules() map[string]any {
	return map[string]any{
		"maxContext": MaxContext, "maxUsers": MaxUsers, "shares": shares,
	}
}
