// Package speedsheet holds the built-in site, so that the installed program
// works in an empty folder.
package speedsheet

import "embed"

// Builtin is a site folder, with third_party/ and the files that init copies.
// The all: prefix keeps files whose names start with a dot or an underscore.
//
//go:embed all:runs all:trust all:content all:templates all:third_party
//go:embed .gitattributes CONTRIBUTING.md .github
var Builtin embed.FS
