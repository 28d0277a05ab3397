package cli

import (
	"fmt"
	"io"
	"sync/atomic"

	"speedsheet/internal/site"
)

// GitHub Pages holds a site of 1 GB. The warning comes while there is time to move.
const (
	pagesLimitBytes   = 1e9
	pagesWarningBytes = 0.8 * pagesLimitBytes
)

// weighedOutput counts the bytes of a site as it is written.
type weighedOutput struct {
	site.Output
	bytes atomic.Int64
}

type weighedFile struct {
	io.WriteCloser
	total *atomic.Int64
}

func (o *weighedOutput) Create(name string) (io.WriteCloser, error) {
	file, err := o.Output.Create(name)
	if err != nil {
		return nil, err
	}
	return weighedFile{file, &o.bytes}, nil
}

func (f weighedFile) Write(data []byte) (int, error) {
	f.total.Add(int64(len(data)))
	return f.WriteCloser.Write(data)
}

// warning is empty while the site is well within what Pages holds.
func (o *weighedOutput) warning() string {
	size := float64(o.bytes.Load())
	if size < pagesWarningBytes {
		return ""
	}
	return fmt.Sprintf("warning: the site is %.2f GB, and GitHub Pages holds 1 GB; past that, publish it on another static host", size/pagesLimitBytes)
}
