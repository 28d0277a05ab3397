package site

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"speedsheet/internal/files"
	"speedsheet/internal/site/outdir"
)

// NotFoundPath is the page that hosts show for a missing address.
const NotFoundPath = "404.html"

// Manifest is data/site.json. It marks a folder as a built site, and holds the
// one input of a build that its source may lack.
type Manifest struct {
	Generator string `json:"generator"`
	BaseURL   string `json:"base_url"`
}

type writtenFile struct {
	path   string
	digest [sha256.Size]byte
}

// file writes one file of the site.
func (b *builder) file(path string, data []byte) error {
	return b.create(path, func(out io.Writer) ([sha256.Size]byte, error) {
		_, err := out.Write(data)
		return sha256.Sum256(data), err
	})
}

// stream writes a file that may be too large to hold. A bufio.Writer keeps its
// first error, so write need not check each call.
func (b *builder) stream(path string, write func(*bufio.Writer) error) error {
	return b.create(path, func(out io.Writer) ([sha256.Size]byte, error) {
		hash := sha256.New()
		buffered := bufio.NewWriterSize(io.MultiWriter(out, hash), 64<<10)
		err := cmp.Or(write(buffered), buffered.Flush())
		return [sha256.Size]byte(hash.Sum(nil)), err
	})
}

// script writes data as a script that defines one global, since a page opened
// from disk can't fetch.
func (b *builder) script(path, global string, data any) error {
	return b.stream(path, func(out *bufio.Writer) error {
		out.WriteString("const " + global + " = ")
		return json.NewEncoder(out).Encode(data)
	})
}

// scriptPart writes data as a script that adds it to a global, under its own path.
func (b *builder) scriptPart(path, global string, data any) error {
	encoded, err := json.Marshal(data)
	return cmp.Or(err, b.file(path, fmt.Appendf(nil, "(globalThis.%s ??= {})[%q] = %s\n", global, path, encoded)))
}

func (b *builder) create(path string, write func(io.Writer) ([sha256.Size]byte, error)) error {
	out, err := b.out.Create(path)
	if err == nil {
		var digest [sha256.Size]byte
		digest, err = write(out)
		err = cmp.Or(err, out.Close())
		b.mu.Lock()
		b.written = append(b.written, writtenFile{path, digest})
		b.mu.Unlock()
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, files.Cause(err))
	}
	return nil
}

// writeIndexes writes the files that describe all the others.
func (b *builder) writeIndexes() error {
	manifest, err := json.Marshal(Manifest{Generator: outdir.Generator, BaseURL: b.settings.BaseURL})
	if err != nil {
		return err
	}
	if err := cmp.Or(b.file(outdir.Marker, append(manifest, '\n')), b.writeSitemap()); err != nil {
		return err
	}
	slices.SortFunc(b.written, func(x, y writtenFile) int { return strings.Compare(x.path, y.path) })
	return b.stream(outdir.Sums, func(out *bufio.Writer) error {
		for _, f := range b.written {
			out.Write(hex.AppendEncode(out.AvailableBuffer(), f.digest[:]))
			out.WriteString("  " + f.path + "\n")
		}
		return nil
	})
}

// sitemapSize is the protocol's limit for one file.
const sitemapSize = 50_000

func (b *builder) writeSitemap() error {
	var pages []string
	for _, f := range b.written {
		if strings.HasSuffix(f.path, ".html") && f.path != NotFoundPath {
			pages = append(pages, f.path)
		}
	}
	slices.Sort(pages)
	if len(pages) <= sitemapSize {
		return b.sitemapFile("sitemap.xml", "urlset", "url", pages)
	}
	var parts []string
	for part := range slices.Chunk(pages, sitemapSize) {
		parts = append(parts, fmt.Sprintf("sitemap-%d.xml", len(parts)+1))
		if err := b.sitemapFile(parts[len(parts)-1], "urlset", "url", part); err != nil {
			return err
		}
	}
	return b.sitemapFile("sitemap.xml", "sitemapindex", "sitemap", parts)
}

func (b *builder) sitemapFile(path, list, item string, paths []string) error {
	var m markup
	m.put(`<?xml version="1.0" encoding="UTF-8"?>`+"\n"+`<$ xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`+"\n", list)
	for _, p := range paths {
		m.put("<$><loc>$$</loc></$>\n", item, b.settings.BaseURL, p, item)
	}
	m.put("</$>\n", list)
	return b.file(path, m.Bytes())
}
