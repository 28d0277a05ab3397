package preview

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestHandler(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"secret": {Data: []byte("secret")}, "site/index.html": {Data: []byte("home")}, "site/plan/index.html": {Data: []byte("plan")},
		"site/404.html": {Data: []byte("<head>lost")}, "site/evidence/a.txt": {Data: []byte("<html><script>")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		address           string
		status            int
		contentType, body string
	}{
		{"http://localhost:1/", 200, "text/html", "home"},
		{"http://127.0.0.1/plan/index.html?a", 200, "text/html", "plan"},
		{"http://localhost/plan?a=b", 302, "text/html", "/plan/?a=b"},
		{"http://localhost/evidence/a.txt", 200, "text/plain", "<script>"},
		{"http://localhost/a/b/c", 404, "text/html", `<base href="/">lost`},
		{"http://localhost/%2e%2e/secret", 404, "text/html", "lost"},
		{"http://elsewhere.example/", 403, "text/plain", "localhost"},
	} {
		reply := httptest.NewRecorder()
		Handler(filepath.Join(dir, "site"), "404.html").ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, c.address, nil))
		if reply.Code != c.status || !strings.HasPrefix(reply.Header().Get("Content-Type"), c.contentType) || !strings.Contains(reply.Body.String(), c.body) {
			t.Errorf("%s: got %d %v %q", c.address, reply.Code, reply.Header(), reply.Body)
		}
	}
}

func TestWatcherFollowsNewFolders(t *testing.T) {
	root := t.TempDir()
	watcher, err := Watch(root, []string{"runs"})
	if err != nil {
		t.Fatal(err)
	}
	defer watcher.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, folder := range []string{"runs/lab", "runs/lab/evidence"} {
		if err := os.MkdirAll(filepath.Join(root, folder), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := watcher.Wait(ctx); err != nil {
			t.Fatalf("%s went unnoticed: %v", folder, err)
		}
	}
}
