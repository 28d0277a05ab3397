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
	"speedsheet/internal/files"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/predict"
	"speedsheet/internal/problem"
)

type predictFlags struct {
	predict.Case
	names                 predict.Names
	prompt, output, depth int
	gpuLayers             int
	facts                 []string
	configFile, casesFile string
	json                  bool
	encoding              encodingFlag
}

func (a *app) predictCommand() *cobra.Command {
	var f predictFlags
	command := &cobra.Command{
		Use:   "predict {--model M --device D | --csv FILE}",
		Short: "Predict speed and memory fit, for one case or a table of them",
		Long: `Predict prefill, decode, aggregate, TTFT and total time, each with an 80% range,
and whether the setup fits in memory. A measured setup gives its measurement; any
other is estimated from physics, fitted on the site's verified runs. What is left
open gets the usual choice, and the answer names it. With --ram-gb, a model too
large for the card gets the best split and its flag.

--csv reads the columns device and model, and any that are named
like the flags below, and prints each row with its prediction added. A row that
can't be answered says why in its basis column.`,
		Example: `  speedsheet predict --model llama-3.1-8b --device "RTX 3090"
  speedsheet predict --model gpt-oss-120b --device "RTX 3060" --ram-gb 96
  speedsheet predict --model llama-3.3-70b --device "4x H100 SXM" --concurrency 50
  speedsheet predict --model qwen3-32b --quantization FP8 --device h100-sxm --prompt-tokens 8000 --concurrency 16 --json
  speedsheet predict --config config.json --quantization Q4_K_M --device m4-pro-20c
  speedsheet predict --model qwen3-8b --quantization Q8_0 --device rtx-4070 --set device.bandwidth_gb_s=256 --set device.fp16_dense_tflops=40
  speedsheet predict --csv cases.csv > predicted.csv`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("gpu-layers") {
				f.GPULayers = &f.gpuLayers
			}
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
	flags.IntVar(&f.Bits, "bits", 0, "choose the usual quantization of this `width`: 4, 8 or 16")
	flags.StringVar(&f.names.Device, "device", "", "the device's `name`")
	flags.IntVar(&f.Count, "count", 1, "how many devices")
	flags.IntVar(&f.prompt, "prompt-tokens", predict.UsualPrompt, "the prompt's length")
	flags.IntVar(&f.output, "output-tokens", predict.UsualOutput, "the output's length")
	flags.IntVar(&f.depth, "context-depth", 0, "tokens in the context before the prompt")
	flags.IntVar(&f.Concurrency, "concurrency", 1, "users at once")
	flags.StringVar(&f.Load, "load", "", "`how` users arrive: steady, or as one batch (default: steady, unless only batches were measured)")
	flags.StringVar(&f.Statistic, "statistic", "", "the `statistic` of TTFT under load: median, mean or a percentile")
	flags.StringVar(&f.Runtime, "runtime", "", "the runtime's `name` (default: the usual one for the device and load)")
	flags.StringVar(&f.RuntimeVersion, "runtime-version", "", "a `version`, such as b2824 (default: the current one)")
	flags.StringVar(&f.Backend, "backend", "", "the backend's `name` (default: the usual one for the device)")
	flags.StringVar(&f.FlashAttention, "flash-attention", "", "`on` or off")
	flags.StringVar(&f.KVCache, "kv-cache", "", "the KV cache's `type` (default: f16)")
	flags.IntVar(&f.UBatch, "ubatch", 0, "prompt tokens in one pass")
	flags.Float64Var(&f.SizeGiB, "size-gib", 0, "the size of the weights' file, if known")
	flags.Float64Var(&f.MemoryGB, "memory-gb", 0, "one device's memory, if not the catalog's")
	flags.Float64Var(&f.RAMGB, "ram-gb", 0, "system RAM, into which a model too large for the card is offloaded")
	flags.StringVar(&f.names.RAM, "ram", "", "the `kind` of system RAM (default: ddr5-6000-2ch)")
	flags.Float64Var(&f.RAMBandwidthGBs, "ram-bandwidth-gb-s", 0, "its peak bandwidth, in place of --ram")
	flags.IntVar(&f.gpuLayers, "gpu-layers", 0, "state the split: layers on the card, as llama.cpp's -ngl")
	flags.IntVar(&f.CPUMoELayers, "cpu-moe-layers", 0, "state the split: layers whose experts are in RAM, as --n-cpu-moe")
	flags.IntVar(&f.TensorParallel, "tensor-parallel", 0, "devices that share each layer; under a server the rest are replicas")
	flags.StringVar(&f.Interconnect, "interconnect", "", "the `link` between devices: NVLink, PCIe or network")
	flags.StringVar(&f.Speculative, "speculative", "", "use speculative decoding, by this `method`")
	flags.Float64Var(&f.PowerLimitW, "power-limit-w", 0, "a limit set on each device's power")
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
	cases, problems := predict.ReadTable(data)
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
	case f.names.Model == "" && !describesModel, f.names.Device == "" && len(facts["device"]) == 0:
		return usagef("give --model and --device, or --csv")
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
	prediction, problems := predictor.Predict(c)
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
func (a *app) describeCase(site siteFolder, f *predictFlags, modelFacts, deviceFacts catalog.Facts) (c predict.Case, err error) {
	cat, err := catalog.Load(site.files)
	if err != nil {
		return c, err
	}
	c = f.Case
	c.PromptTokens, c.OutputTokens, c.ContextDepth = float64(f.prompt), float64(f.output), float64(f.depth)
	var problems []problem.Problem
	if f.names.Model == "" {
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
