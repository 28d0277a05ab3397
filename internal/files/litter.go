package files

import (
	"path"
	"slices"
	"strings"
)

// IsLitter knows what file managers, editors and an interrupted write leave behind.
func IsLitter(name string) bool {
	switch name {
	case ".DS_Store", "__MACOSX", "Thumbs.db", "thumbs.db", "ehthumbs.db", "desktop.ini", "Desktop.ini", ".directory", ".gitkeep", ".keep":
		return true
	}
	if name[0] == '.' {
		return strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#") || slices.Contains([]string{".tmp", ".swp", ".swo", ".lock"}, path.Ext(name))
	}
	return strings.HasSuffix(name, "~") || name[0] == '#' && strings.HasSuffix(name, "#")
}

// IsBackup knows the copies that editors and merges keep. Among runs one may be
// mistaken for published, so the gate names it; elsewhere it is litter.
func IsBackup(name string) bool {
	return slices.Contains([]string{".bak", ".orig", ".rej", ".old", ".tmp", ".swp", ".swo"}, strings.ToLower(path.Ext(name)))
}
