package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"speedsheet/internal/catalog"
	"speedsheet/internal/catalog/hfconfig"
	"speedsheet/internal/csvfile"
	"speedsheet/internal/estimate"
	"speedsheet/internal/files"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
)

type predictFlags struct {
	estimate.Case
	names                 estimate.Names
	facts                 []string
	configFile, casesFile string
	json, explain         bool
	encoding              encodingFlag
}

func (a *app) predictCommand() *cobra.Command {
	f := predictFlags{Case: estimate.NewCase()}
	command := &cobra.Command{
		Use:   "predict {--model M --device D | --command LINE --device D | --csv FILE}",
		Short: "Predict speed and memory fit, for one case or a table of them",
		Long: `Predict prefill, decode, aggregate, TTFT and total time, each with an 80% range,
and whether the setup fits in memory. A measured setup gives its measurement; any
other is estimated from physics, fitted on the site's verified runs. What is left
open gets the usual choice, and the answer names it. With --ram-gb, a model too
large for the card gets the best split. The answer ends in the command that starts
that very setup. --command reads such a line back, and says what to change.

--csv reads the columns device and model, and any that are named
like the flags below, and prints each row with its prediction added. A row that
can't be answered says why in its basis column.`,
		Example: `  speedsheet predict --model llama-3.1-8b --device "RTX 3090"
  speedsheet predict --model gpt-oss-120b --device "RTX 3060" --ram-gb 96
  speedsheet predict --model llama-3.3-70b --device "4x H100 SXM" --concurrency 50
  speedsheet predict --model qwen3-32b --quantization FP8 --device h100-sxm --prompt-tokens 8000 --concurrency 16 --json
  speedsheet predict --device "3090 + 3060" --command "llama-server -m Qwen3-32B-Q6_K.gguf -c 32768 -ngl 99"
  speedsheet predict --config config.json --quantization Q4_K_M --device m4-pro-20c
  speedsheet predict --model qwen3-8b --quantization Q8_0 --device rtx-4070 --set device.bandwidth_gb_s=256 --set device.fp16_dense_tflops=40
  speedsheet predict --csv cases.csv > predicted.csv`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch given := command.Flags(); {
			case !given.Changed("csv"):
				return a.predictOne(&f)
			case given.NFlag() > len(slices.DeleteFunc([]string{"csv", "root", "encoding"}, func(name string) bool { return !given.Changed(name) })):
				return usagef("--csv takes everything from its file's columns, and no other flag but --root and --encoding")
			}
			return a.predictTable(f.casesFile, f.encoding)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.names.Model, "model", "", "the model's `name`")
	flags.StringVar(&f.names.Quantization, "quantization", "", "the weights' `format`, such as Q4_K_M or FP8 (default: the usual one for the device and load)")
	flags.StringVar(&f.names.Device, "device", "", "the device's `name`")
	flags.StringVar(&f.names.RAM, "ram", "", "the `kind` of system RAM, such as DDR4-3200, or the processor")
	flags.StringVar(&f.names.Command, "command", "", "a server's command `line`, which is read and never run")
	registerInputs(flags, &f.Case)
	flags.BoolVar(&f.explain, "explain", false, "show each figure's terms, factors, correcting runs and ceiling")
	flags.StringVar(&f.configFile, "config", "", "a Hugging Face config.json `file`, for a model outside the catalog")
	flags.StringArrayVar(&f.facts, "set", nil, "a `fact` under a catalog column's name, as model.layers=32 or device.bandwidth_gb_s=900")
	flags.BoolVar(&f.json, "json", false, "print the prediction as JSON")
	flags.StringVar(&f.casesFile, "csv", "", "a `file` of cases, or - for standard input")
	f.encoding.register(command)
	return command
}

func (a *app) predictTable(name string, stated encodingFlag) error {
	data, err := a.readInput(name, csvfile.MaxBytes, stated)
	if err != nil {
		return err
	}
	cases, problems := estimate.ReadTable(data)
	if cases == nil {
		return problem.AsError(name, problems)
	}
	a.warnOfDamage(name, cases.Damage)
	for _, heading := range problems {
		a.notef("%s", heading.In(name))
	}
	site, err := a.readableSite()
	if err != nil {
		return err
	}
	predictor, err := a.fitPredictor(site)
	if err != nil {
		return err
	}
	unanswered, err := predictor.WriteTable(a.stdout, cases)
	if err == nil && unanswered > 0 {
		a.notef("%d of %s got no speed; the basis column says why.", unanswered, numfmt.Plural(len(cases.Rows), "row"))
	}
	return err
}

func (a *app) predictOne(f *predictFlags) error {
	facts := map[string]catalog.Facts{"model": {}, "device": {}}
	for _, fact := range f.facts {
		key, value, hasValue := strings.Cut(fact, "=")
		thing, column, _ := strings.Cut(strings.TrimSpace(key), ".")
		if !hasValue || facts[thing] == nil {
			return usagef("--set %s: write model.COLUMN=VALUE or device.COLUMN=VALUE", fact)
		}
		facts[thing][column] = value
	}
	describesModel := f.configFile != "" || len(facts["model"]) > 0
	switch {
	case describesModel && f.names.Model != "":
		return usagef("give either --model, or the model's facts with --config or --set")
	case f.names.Model == "" && f.names.Command == "" && !describesModel, f.names.Device == "" && len(facts["device"]) == 0:
		return usagef("give --device with --model or --command, or else --csv")
	}
	site, err := a.readableSite()
	if err != nil {
		return err
	}
	c, err := a.describeCase(site, f, facts["model"], facts["device"])
	if err != nil {
		return err
	}
	predictor, err := a.fitPredictor(site)
	if err != nil {
		return err
	}
	answer := predictor.Predict
	if f.explain {
		answer = predictor.Explain
	}
	prediction, problems := answer(c)
	if problems != nil {
		return usageError{flagFaults("--", problems)}
	}
	if !f.json {
		return printPrediction(a.stdout, prediction)
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(prediction)
}

// describeCase finds the case's facts, before the slower work of verifying runs.
func (a *app) describeCase(site siteFolder, f *predictFlags, modelFacts, deviceFacts catalog.Facts) (c estimate.Case, err error) {
	cat, err := catalog.Load(site.files)
	if err != nil {
		return c, err
	}
	c = f.Case
	var problems []problem.Problem
	if f.configFile != "" || len(modelFacts) > 0 {
		config, err := a.readModelConfig(f.configFile, f.encoding)
		if err != nil {
			return c, err
		}
		if c.Model, problems = catalog.DescribeModel(config, modelFacts); problems != nil {
			return c, usageError{flagFaults("--set model.", problems)}
		}
	}
	if like := cat.Device(f.names.Device); len(deviceFacts) > 0 && (like != nil || f.names.Device == "") {
		if c.Device, problems = catalog.DescribeDevice(like, deviceFacts); problems != nil {
			return c, usageError{flagFaults("--set device.", problems)}
		}
	}
	if problems = c.Resolve(cat, f.names); problems != nil {
		return c, fmt.Errorf("%w\nFor what the catalog lacks, see --config, --set and --size-gib in 'speedsheet predict --help'", flagFaults("--", problems))
	}
	return c, nil
}

func (a *app) readModelConfig(name string, stated encodingFlag) (m catalog.Model, err error) {
	if name == "" {
		return m, nil
	}
	data, err := a.readInput(name, hfconfig.MaxBytes, stated)
	if err != nil {
		return m, err
	}
	text, damage, err := files.Decode(data, nil)
	if a.warnOfDamage(name, damage); err == nil {
		m, err = hfconfig.Parse(text)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", name, err)
	}
	if m.Note != "" {
		a.notef("%s: warning: %s", name, m.Note)
	}
	return m, nil
}

// flagFaults words problems under the flags that caused them.
func flagFaults(prefix string, problems []problem.Problem) error {
	lines := make([]string, len(problems))
	for i, p := range problems {
		if prefix == "--" {
			p.Field = strings.ReplaceAll(p.Field, "_", "-")
		}
		lines[i] = prefix + p.Field + ": " + strings.TrimSuffix(p.Message+"; "+p.Hint, "; ")
	}
	return fmt.Errorf("%s", strings.Join(lines, "\n"))
}
