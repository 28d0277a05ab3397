package hfconfig

// ScriptRules is the browser's module "go:hfconfig".
func ScriptRules() map[string]any {
	return map[string]any{
		"ungated": ungated, "classDefaults": classDefaults, "tiedByDefault": tiedByDefault, "layerLists": layerLists,
		"readKeys": readKeys, "shapingKey": shapingKey.String(), "idleKey": idleKey.String(), "mostUnread": mostUnread, "maxBytes": MaxBytes,
	}
}
