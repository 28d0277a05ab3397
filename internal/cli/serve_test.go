package cli

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"speedsheet/internal/testkit/audittest"
)

// messages passes each write to a test as it happens.
type messages chan string

func (m messages) Write(text []byte) (int, error) {
	m <- string(text)
	return len(text), nil
}

func (m messages) await(t *testing.T, part string) {
	t.Helper()
	for deadline := time.After(2 * time.Minute); ; {
		select {
		case text := <-m:
			if strings.Contains(text, part) {
				return
			}
		case <-deadline:
			t.Fatalf("never said %q", part)
		}
	}
}

func TestServeRebuildsAndSurvivesARefusal(t *testing.T) {
	source := audittest.New(t)
	source.Add("a", audittest.Sample("lab", 120))
	dir, said := source.Dir(), make(messages, 1000)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		a := &app{stdout: said, stderr: said, now: time.Now}
		ended <- a.serve(ctx, siteFolder{dir: dir, files: os.DirFS(dir)}, listener)
	}()

	for _, step := range []struct{ file, text, says, title string }{
		{"unwatched.txt", "", "Serving", "Speedsheet"},
		{"content/site.toml", `title = "Ours"`, "Rebuilt", "Ours"},
		{"runs/lab/a.toml", "edited", "Still serving", "Ours"},
	} {
		if err := os.WriteFile(filepath.Join(dir, step.file), []byte(step.text), 0o644); err != nil {
			t.Fatal(err)
		}
		said.await(t, step.says)
		reply, err := http.Get("http://" + listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(reply.Body)
		reply.Body.Close()
		if !strings.Contains(string(page), "· "+step.title+"</title>") {
			t.Errorf("after %s the title is not %s", step.file, step.title)
		}
	}
	if stop(); !errors.Is(<-ended, context.Canceled) {
		t.Error("serve did not stop cleanly")
	}
}
