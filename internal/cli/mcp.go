package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// mcpTool offers a command that only reads. Its properties are the command's arguments and flags.
type mcpTool struct {
	command   func(*app) *cobra.Command
	arguments [][2]string // each with its description; the first is required
}

var mcpTools = []mcpTool{
	{(*app).predictCommand, nil},
	{(*app).planCommand, [][2]string{{"question", "machine, buy, team or cost"}}},
	{(*app).checkCommand, [][2]string{{"sentence", "names a model, a machine and a speed"}}},
	{(*app).listCommand, [][2]string{{"kind", "runs, models or devices"}, {"words", "that the names must hold; without them the list is long"}}},
}

// unoffered are the flags that name a file or choose the output, which is not a client's to do.
var unoffered = []string{"csv", "config", "encoding", "json"}

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Offer predict, plan, check and list to an agent, as MCP tools",
		Long: `Serve the Model Context Protocol on standard input and output. Each tool runs the
command of its name with --json, and takes that command's flags with _ for -.
No tool writes to the site, reads a file that the client names, or uses the network.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			server := mcp.NewServer(&mcp.Implementation{Name: "speedsheet", Version: programVersion()}, nil)
			for _, tool := range mcpTools {
				mcp.AddTool(server, tool.describe(a), func(ctx context.Context, _ *mcp.CallToolRequest, input map[string]any) (*mcp.CallToolResult, any, error) {
					result, err := tool.call(ctx, a, input)
					return result, nil, err
				})
			}
			return server.Run(command.Context(), &mcp.StdioTransport{})
		},
	}
}

func (t mcpTool) describe(a *app) *mcp.Tool {
	command := t.command(a)
	properties, required := map[string]any{}, []string{}
	for i, argument := range t.arguments {
		properties[argument[0]] = map[string]any{"type": "string", "description": argument[1]}
		if i == 0 {
			required = append(required, argument[0])
		}
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, usage := pflag.UnquoteUsage(flag); !slices.Contains(unoffered, flag.Name) {
			properties[strings.ReplaceAll(flag.Name, "-", "_")] = map[string]any{"type": []string{"string", "number", "boolean"}, "description": usage}
		}
	})
	return &mcp.Tool{
		Name: command.Name(), Description: command.Short + ".\n\n" + command.Long,
		InputSchema: map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false},
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
	}
}

func (t mcpTool) call(ctx context.Context, a *app, input map[string]any) (*mcp.CallToolResult, error) {
	arguments := []string{"--"}
	for _, argument := range t.arguments {
		if value, given := input[argument[0]]; given {
			arguments = append(arguments, fmt.Sprint(value))
		}
		delete(input, argument[0])
	}
	line := []string{"--json"}
	for _, name := range slices.Sorted(maps.Keys(input)) {
		line = append(line, "--"+flagOf(name)+"="+flagValue(input[name]))
	}
	var out bytes.Buffer
	command := t.command(&app{stdout: &out, stderr: a.stderr, now: a.now, rootFlag: a.rootFlag})
	command.SetArgs(append(line, arguments...))
	command.SetOut(io.Discard)
	command.SilenceErrors, command.SilenceUsage = true, true
	if err := command.ExecuteContext(ctx); err != nil {
		return nil, err
	}
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: out.String()}}}
	if bytes.HasPrefix(out.Bytes(), []byte("{")) { // The protocol's structured content is an object.
		result.StructuredContent = json.RawMessage(out.Bytes())
	}
	return result, nil
}

func flagValue(value any) string {
	switch value := value.(type) {
	case bool:
		return map[bool]string{true: "1", false: "0"}[value]
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
