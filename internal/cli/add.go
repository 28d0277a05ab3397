package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"speedsheet/internal/catalog"
	"speedsheet/internal/catalog/hfconfig"
	"speedsheet/internal/files"
	"speedsheet/internal/numfmt"
)

type addFlags struct {
	id, name string
	facts    []string
	encoding encodingFlag
}

func (a *app) addCommand() *cobra.Command {
	var f addFlags
	command := &cobra.Command{
		Use:   "add model CONFIG.json --id ID",
		Short: "Add a model to the catalog, from its Hugging Face config.json",
		Long: `Add a model to content/catalog/models.csv, from its Hugging Face config.json.

The row is checked first, and a refusal changes nothing. The next build gives the
model its page, and the predictor and the tools know it.`,
		Example: `  speedsheet add model config.json --id acme-30b-a3b --name "Acme 30B-A3B" --set hf_repo=acme/Acme-30B-A3B`,
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if args[0] != "model" {
				return usagef("%q can't be added; write 'add model CONFIG.json', or edit the files in content/catalog", args[0])
			}
			return a.addModel(args[1], f)
		},
	}
	command.Flags().StringVar(&f.id, "id", "", "the model's `id`, which names its page, such as qwen3-8b")
	command.Flags().StringVar(&f.name, "name", "", "its `name` for readers (default: the id)")
	command.Flags().StringArrayVar(&f.facts, "set", nil, "any other `column=value` of its row, such as released=2026-12")
	f.encoding.register(command)
	_ = command.MarkFlagRequired("id")
	return command
}

func (a *app) addModel(configPath string, f addFlags) error {
	facts := catalog.Facts{"name": cmp.Or(f.name, f.id), "total_params_basis": "counted from config.json"}
	for _, fact := range f.facts {
		column, value, ok := strings.Cut(fact, "=")
		if !ok {
			return usagef("--set %s: write a column and its value, as in released=2026-12", fact)
		}
		facts[strings.TrimSpace(column)] = value
	}
	site, err := a.writableSite()
	if err != nil {
		return err
	}
	shape, err := a.readModelConfig(configPath, f.encoding)
	if err != nil {
		return err
	}
	model, problems := catalog.DescribeModel(shape, facts)
	if problems != nil {
		return flagFaults("--set ", problems)
	}
	model.ID = f.id
	if model.Source == "" && model.HFRepo != "" {
		model.Source = "config.json of " + model.HFRepo
	}

	path := filepath.Join(site.dir, catalog.ModelsFile)
	rows, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if rows, err = hfconfig.AddRow(rows, model); err != nil {
		return fmt.Errorf("%s was not added:\n%w", f.id, err)
	}
	if err := files.Replace(path, rows, 0o644); err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "Added %s to %s: %s billion parameters, %s active, in %d layers.\n",
		model.ID, catalog.ModelsFile, numfmt.Text(model.TotalParamsB), numfmt.Text(model.ActiveParamsB), model.Layers)
	a.notef("Check those against the model's card. Then try:\n  speedsheet predict --model %s --device \"RTX 4090\"", model.ID)
	return nil
}
