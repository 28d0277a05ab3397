// Package preview serves a built site to this machine alone, and watches its
// source for changes. It builds nothing itself.
package preview

import (
	"bytes"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path"
	"strings"
	"time"
)

// contentTypes are the kinds of file that a browser may act on. All others,
// runs and evidence among them, are plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".json": "application/json", ".xml": "application/xml", ".svg": "image/svg+xml",
	".png": "image/png", ".jpg": "image/jpeg", ".woff2": "font/woff2",
}

// Handler serves the built site in dir, with the page at notFound for a missing address.
func Handler(dir, notFound string) http.Handler {
	files := os.DirFS(dir)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLocal(r.Host) {
			http.Error(w, "this preview answers only to localhost", http.StatusForbidden)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		name := path.Join(".", path.Clean("/"+r.URL.Path))
		if info, err := fs.Stat(files, name); err == nil && info.IsDir() {
			if !strings.HasSuffix(r.URL.Path, "/") {
				http.Redirect(w, r, strings.TrimSuffix(path.Base(name)+"/?"+r.URL.RawQuery, "?"), http.StatusFound)
				return
			}
			name = path.Join(name, "index.html")
		}
		file, err := files.Open(name)
		if err != nil {
			serveNotFound(w, files, notFound)
			return
		}
		defer file.Close()
		contentType, known := contentTypes[path.Ext(name)]
		if !known {
			contentType = "text/plain; charset=utf-8"
		}
		w.Header().Set("Content-Type", contentType)
		http.ServeContent(w, r, name, time.Time{}, file.(*os.File))
	})
}

// isLocal keeps a page elsewhere from reading an unpublished site by pointing
// its own name at this machine.
func isLocal(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// serveNotFound bases the page at the top, since it is shown at any depth.
func serveNotFound(w http.ResponseWriter, files fs.FS, name string) {
	page, _ := fs.ReadFile(files, name) // without it, the status says enough
	w.Header().Set("Content-Type", contentTypes[".html"])
	w.WriteHeader(http.StatusNotFound)
	_, _ = w.Write(bytes.Replace(page, []byte("<head>"), []byte(`<head><base href="/">`), 1))
}
