package catalog

import "strings"

// ScriptRules is the browser's module "go:names".
func ScriptRules() map[string]any {
	return map[string]any{
		"brandWords": brandWords, "packaging": packaging, "longestName": longestName, "mostNear": mostNear,
		"driverSuffix": strings.TrimPrefix(driverSuffix.String(), "(?i)"), "memorySuffix": strings.TrimPrefix(memorySuffix.String(), "(?i)"),
	}
}
