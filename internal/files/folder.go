// Package files is the plumbing under every reader and writer. It reads within
// a size limit and never through a link, turns bytes into text, and writes a
// file whole or not at all.
package files

import (
	"io/fs"
	"os"
)

type osFolder interface {
	fs.StatFS
	fs.ReadFileFS
	fs.ReadDirFS
	fs.ReadLinkFS
}

// Folder is os.DirFS with ReadSmall. Opening an os.File costs several system
// calls beyond open, read and close, which adds up on a large site.
type Folder struct {
	osFolder
	dir string
}

// Open returns the files in and below dir.
func Open(dir string) *Folder { return &Folder{os.DirFS(dir).(osFolder), dir} }

// ReadSmall reads a whole file into buffer and returns its length. It gives up
// on a file that fills the buffer, on a link, and on any error, so that the
// caller can take the ordinary way and learn why. It never waits on a pipe.
func (f *Folder) ReadSmall(name string, buffer []byte) (length int, ok bool) {
	if !fs.ValidPath(name) {
		return 0, false
	}
	return readSmall(f.dir+"/"+name, buffer)
}
