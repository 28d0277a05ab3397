package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"speedsheet/internal/draft"
	"speedsheet/internal/importer"
)

func (a *app) importCommand() *cobra.Command {
	var flags draftFlags
	var stated encodingFlag
	var sourcesPath string
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Turn a benchmark tool's output into runs",
		Long: `Turn a benchmark tool's output into runs, and store what was read of it as their
evidence; nothing else of the file is kept. "-" is standard input.

It ends by saying whether the speeds are normal for the machine. Without --signer,
the runs are kept in your data folder for 'speedsheet share'.

A fact that the output does not state is never guessed: give it with --set, or
answer on a terminal. Nothing is overwritten, and a second import adds nothing.

With --sources, each FILE is a spreadsheet of other people's published results, and
becomes cited runs. Its source column names a row of that table, which has the columns
source, publisher and url, and may have read_from, licence, extraction and note.

The format is recognised by content:
` + importer.Formats(),
		Example: `  speedsheet import bench.json
  speedsheet import bench.json --preview
  speedsheet import bench.json --signer my-lab --key ~/my-lab.key
  llama-bench -m Qwen3-8B-Q4_K_M.gguf -o json | speedsheet import - --signer my-lab
  speedsheet import vllm.log --part 2 --signer my-lab --set runtime.name=vLLM \
    --set model.quantization=FP8 --set hardware.device="RTX 4090"
  speedsheet import results.csv --sources sources.csv --signer my-lab --key ~/my-lab.key`,
		RunE: func(_ *cobra.Command, paths []string) error {
			return a.importFiles(paths, sourcesPath, &flags, stated)
		},
	}
	flags.register(command)
	flags.registerVerdict(command)
	stated.register(command)
	command.Flags().IntSliceVar(&flags.parts, "part", nil, "import only these `runs` of the file, counted from 1 as --preview lists them")
	command.Flags().StringVar(&sourcesPath, "sources", "", "cite the results to the documents that this CSV `file` lists")
	return command
}

func (a *app) importFiles(paths []string, sourcesPath string, flags *draftFlags, stated encodingFlag) error {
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
	read, err := a.sourceReader(sourcesPath, stated)
	if err != nil {
		return err
	}
	var sources []draft.Source
	var refusals []error
	for _, path := range paths {
		data, err := a.readInput(path, importer.MaxInputBytes, stated)
		if unnamed && len(data) == 0 {
			return noFile
		}
		var source draft.Source
		if err == nil {
			source, err = read(inputName(path), data)
		}
		sources, refusals = append(sources, source), append(refusals, err)
	}
	if err := errors.Join(refusals...); err != nil {
		return err
	}
	if err := a.openFolder(d, flags); err != nil {
		return err
	}
	if err := d.Finish(sources...); err != nil {
		return err
	}
	a.printVerdicts(d, flags, false, d.Runs...)
	return nil
}

// sourceReader reads tools' output or, given a table of sources, the results that cite them.
func (a *app) sourceReader(sourcesPath string, stated encodingFlag) (func(name string, data []byte) (draft.Source, error), error) {
	if sourcesPath == "" {
		return draft.ReadSource, nil
	}
	data, err := a.readInput(sourcesPath, importer.MaxInputBytes, stated)
	if err != nil {
		return nil, err
	}
	sources, err := importer.ReadSources(inputName(sourcesPath), data)
	return func(name string, data []byte) (draft.Source, error) { return draft.ReadCitations(name, data, sources) }, err
}
