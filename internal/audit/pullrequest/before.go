package pullrequest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
)

// check puts the base through the gate, under the changed site's catalog.
func (b *Base) check(cat *catalog.Catalog) (*audit.Report, error) {
	site, err := b.files()
	if err != nil {
		return nil, err
	}
	return audit.Check(site, cat, audit.Options{})
}

// files returns the base's runs/ and trust/, as an archive in memory.
func (b *Base) files() (fs.FS, error) {
	paths := slices.Sorted(maps.Keys(b.blobs))
	var objects strings.Builder
	for _, path := range paths {
		objects.WriteString(b.blobs[path] + "\n")
	}
	rest, err := b.gitWith(objects.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, path := range paths {
		header, body, _ := bytes.Cut(rest, []byte("\n"))
		var size int
		if _, err := fmt.Sscanf(string(header)+"\n", "%d\n", &size); err != nil || size >= len(body) {
			return nil, fmt.Errorf("git has no copy of %s at %.12s", path, b.Commit)
		}
		file, err := writer.CreateHeader(&zip.FileHeader{Name: path})
		if err == nil {
			_, err = file.Write(body[:size])
		}
		if rest = body[size+1:]; err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
}
