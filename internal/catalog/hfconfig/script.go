package hfconfig

// ScriptRules is the browser's module "go:hfconfig".
func ScriptRules() map[string]any {
	return map[string]any{
		"ungated": ungated, "classDefaults": classDefaults,
	}
}
