// Package speedsheet holds the built-in site, so that the installed program
// works in an empty folder.
package speedsheet

import "embed"

// Builtin is a site folder, plus third_party/. The all: prefix keeps files
// whose names start with a dot or an underscore.
//
//go:embed all:runs all:trust all:content all:templates all:third_party
var Builtin embed.FS
