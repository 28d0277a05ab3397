package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAnMCPClientGetsTheCommandsAnswers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := startSite(dir); err != nil {
		t.Fatal(err)
	}
	server := exec.Command("speedsheet", "mcp", "--root", dir) // TestMain put it on PATH
	server.Env = append(os.Environ(), "HOME="+t.TempDir(), "XDG_CACHE_HOME="+t.TempDir())
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil || !tool.Annotations.ReadOnlyHint {
			t.Fatal(tool, err)
		}
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != "check list plan predict" {
		t.Errorf("the tools are %s", got)
	}
	type input = map[string]any
	for _, c := range []struct {
		tool    string
		input   input
		want    string
		isError bool
	}{
		{"predict", input{"model": "llama-3.1-8b", "device": "RTX 3090", "prompt_tokens": 1000}, `"command": "llama-server`, false},
		{"plan", input{"question": "buy", "budget": 2500000, "host": 0}, "For $2,500,000", false},
		{"check", input{"sentence": "--ctx-size 4096 and Qwen3-8B on a 3090 gives 3 tok/s"}, `"verdict": "slower"`, false},
		{"list", input{"kind": "devices", "words": "3090 ti"}, `"id": "rtx-3090-ti"`, false},
		{"plan", input{"question": "team", "users": "many"}, "--users", true},
		{"predict", input{"csv": "cases.csv"}, "csv", true},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.input})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != c.isError || !strings.Contains(text, c.want) {
			t.Errorf("%s %v: %.500s", c.tool, c.input, text)
		}
	}
}
