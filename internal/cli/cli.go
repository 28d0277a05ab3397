// Package cli is the command line: flags, messages and exit status, and no logic
// that a page or another command could need. Results go to standard output, everything else to standard error.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"speedsheet/internal/draft"
	"speedsheet/internal/problem"
)

// Exit statuses.
const (
	exitOK      = 0
	exitRefused = 1
	exitUsage   = 2
)

// version is set by the linker in release archives.
var version string

// app is what every subcommand shares.
type app struct {
	stdin          *os.File
	stdout, stderr io.Writer
	now            func() time.Time
	rootFlag       string
}

// errReported fails a command whose reasons have been printed already.
var errReported = errors.New("failed")

// usageError is a mistake in the command line.
type usageError struct{ error }

func isWrongUsage(err error) bool {
	return errors.As(err, new(usageError)) || errors.As(err, new(draft.UsageError))
}

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Main runs one command line and returns its exit status.
func Main(args []string) int {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, now: time.Now}
	root := a.rootCommand()
	root.SetArgs(args)

	// Whatever cobra refuses before a subcommand's body starts is wrong usage.
	started := false
	for _, command := range root.Commands() {
		if body := command.RunE; body != nil {
			command.RunE = func(c *cobra.Command, args []string) error {
				started = true
				return body(c, args)
			}
		}
	}
	command, err := root.ExecuteC()
	if err == nil {
		return exitOK
	}
	if !errors.Is(err, errReported) {
		a.notef("speedsheet: %v", strings.TrimSpace(err.Error()))
	}
	if command.Annotations[errorsAsJSON] != "" && slices.Contains(args, "--json") {
		_ = writeJSON(a.stdout, map[string]string{"error": err.Error()}) // The message above has said it too.
	}
	if isWrongUsage(err) || !started {
		a.notef("See '%s --help'.", command.CommandPath())
		return exitUsage
	}
	return exitRefused
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "speedsheet",
		Short: "A cheatsheet of LLM inference speed, built from signed runs",
		Example: `  speedsheet plan machine
  speedsheet serve
  speedsheet predict --model llama-3.1-8b --quantization Q4_K_M --device "RTX 3090"
  speedsheet bench
  speedsheet import bench.json
  speedsheet share`,
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVar(&a.rootFlag, "root", "", "the site `folder` (default: the nearest one that holds content/site.toml)")
	root.AddCommand(
		a.initCommand(),
		a.keygenCommand(),
		a.importCommand(),
		a.benchCommand(),
		a.shareCommand(),
		a.reproduceCommand(),
		a.compareCommand(),
		a.signCommand(),
		a.withdrawCommand(),
		a.verifyCommand(),
		a.predictCommand(),
		a.planCommand(),
		a.checkCommand(),
		a.listCommand(),
		a.mcpCommand(),
		a.addCommand(),
		a.buildCommand(),
		a.serveCommand(),
		a.rebuildCommand(),
		a.refreshCommand(),
	)
	return root
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}

// notef writes a message to standard error, with any terminal escapes in it
// spelt out.
func (a *app) notef(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(a.stderr, problem.Plain(strings.ReplaceAll(line, "\t", "  ")))
	}
}
