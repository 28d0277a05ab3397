package benchtest

import (
	"bytes"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"

	"speedsheet/internal/testkit"
)

// LlamaServer serves the GGUF file that SPEEDSHEET_MODEL names with the real
// llama-server, on loopback until the test ends, and returns the /v1 address.
func LlamaServer(t testing.TB, args ...string) string {
	program, model := testkit.Program(t, "llama-server"), os.Getenv("SPEEDSHEET_MODEL")
	if model == "" {
		testkit.Missing(t, "set SPEEDSHEET_MODEL to a small GGUF file, such as .ci/make-model.py writes")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	_ = free.Close()
	host, port, _ := net.SplitHostPort(address)

	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), program, append([]string{"--offline", "--host", host, "--port", port, "--model", model}, args...)...)
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() { _ = server.Wait(); close(exited) }()
	t.Cleanup(func() { <-exited })
	for {
		select {
		case <-exited:
			t.Fatalf("llama-server stopped:\n%s", &log)
		case <-time.After(100 * time.Millisecond):
		}
		if response, err := http.Get("http://" + address + "/health"); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return "http://" + address + "/v1"
			}
		}
	}
}
