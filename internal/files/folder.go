// Package files is the plumbing under every reader and writer. It reads within
// a size limit and never through a link, turns bytes into text, and writes a
// file whole or not at all.
package files

import (
	"io/fs"
	"os"
)

// Open returns the files in and below dir.
func Open(dir string) fs.FS { return os.DirFS(dir) }
