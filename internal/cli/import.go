package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"speedsheet/internal/importer"
	"speedsheet/internal/safefile"
)

const importHeapBytes = 200 << 20

func init() { subcommands = append(subcommands, (*app).importCommand) }

func (a *app) importCommand() *cobra.Command {
	var flags draftFlags
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Turn a benchmark tool's output into runs",
		Long: `Turn a benchmark tool's output into runs, and store that output as their evidence,
without home folders, host names, keys and generated text. "-" is standard input.

A fact that the output does not state is never guessed: give it with --set, or
answer on a terminal. Nothing is overwritten, and a second import adds nothing.

The format is recognised by content:
` + importer.Formats(),
		Example: `  speedsheet import bench.json --preview
  speedsheet import bench.json --signer my-lab --key ~/my-lab.key
  llama-bench -m Qwen3-8B-Q4_K_M.gguf -o json | speedsheet import - --signer my-lab
  speedsheet import vllm.log --part 2 --signer my-lab --set runtime.name=vLLM \
    --set model.quantization=FP8 --set hardware.device="RTX 4090"`,
		RunE: func(_ *cobra.Command, paths []string) error { return a.importFiles(paths, &flags) },
	}
	flags.register(command)
	command.Flags().IntSliceVar(&flags.parts, "part", nil, "import only these `runs` of the file, counted from 1 as --preview lists them")
	return command
}

func (a *app) importFiles(paths []string, flags *draftFlags) error {
	noFile := usagef("give a file to import, or - for standard input")
	unnamed := len(paths) == 0
	if unnamed {
		if isTerminal(a.stdin) {
			return noFile
		}
		paths = []string{"-"}
	}
	d, err := a.startDrafting(flags)
	if err != nil {
		return err
	}
	// A large log is copied as it is decoded and cleaned; collect the copies early.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(importHeapBytes))
	// Without these, the patterns still find most.
	hostName, _ := os.Hostname()
	home, _ := os.UserHomeDir()
	shortName, _, _ := strings.Cut(hostName, ".")
	var sources []source
	var refusals []error
	for _, path := range paths {
		s := source{name: path}
		if path == "-" {
			s.name = "standard input"
		}
		data, err := a.readImport(path)
		if unnamed && len(data) == 0 {
			return noFile
		}
		if err == nil {
			s.imported, err = importer.Read(data, hostName, shortName, home)
		}
		if err != nil {
			refusals = append(refusals, fmt.Errorf("%s: %w", s.name, safefile.Cause(err)))
		}
		sources = append(sources, s)
	}
	if len(refusals) > 0 {
		return errors.Join(refusals...)
	}
	return d.finish(sources...)
}

// readImport stops one byte past the limit, which the importer then names.
func (a *app) readImport(path string) ([]byte, error) {
	file := a.stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.New("it is a folder; name the files in it")
	} else if err == nil && info.Mode().IsRegular() {
		data.Grow(int(min(info.Size(), importer.MaxInputBytes)) + 2*bytes.MinRead)
	}
	_, err := data.ReadFrom(io.LimitReader(file, importer.MaxInputBytes+1))
	return data.Bytes(), err
}
