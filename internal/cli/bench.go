package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"speedsheet/internal/bench"
	"speedsheet/internal/bench/timing"
	"speedsheet/internal/importer"
)

// requestsAtRate is the default --repetitions under a request rate.
const requestsAtRate = 50

// workloadFlags choose what bench measures.
type workloadFlags struct {
	prompt, output, repetitions int
	concurrency                 []int
	depths                      []string
	rates                       []float64
	burstiness                  float64
	quick                       bool
}

// ownWorkloadFlags replace the suite with one's own workloads.
var ownWorkloadFlags = []string{"prompt-tokens", "output-tokens", "context-depth", "concurrency", "repetitions", "request-rate", "burstiness"}

func (a *app) benchCommand() *cobra.Command {
	var (
		flags     measureFlags
		workloads workloadFlags
	)
	command := &cobra.Command{
		Use:   "bench [--url URL] [--model NAME]",
		Short: "Measure a server, and say whether its speed is normal",
		Long: `Measure an OpenAI-compatible server, say whether its speed is normal, and keep the run
for 'speedsheet share'. With --signer, the run is written into the site instead.

Without --url, it finds a server on this machine and measures for about a minute.
It tries the ports ` + bench.UsualServers + `, or the ports and addresses in
` + bench.ServersVariable + `.

With --url, the suite is a short chat, a long prompt, a context-depth sweep, and a
concurrency sweep that stops past saturation. Any workload flag replaces the suite.
Prompts are fresh text, sized to the server's own token counts. The cold request
and the warm-up are in no result. Failed requests are counted, never retried.
Ctrl-C keeps the workloads that have finished.

The API key is read from SPEEDSHEET_API_KEY. OPENAI_API_KEY goes to
https://api.openai.com alone.`,
		Example: `  speedsheet bench
  speedsheet bench --url http://localhost:8080/v1 --model qwen3-8b --quick
  speedsheet bench --url http://localhost:11434/v1 --model qwen3:8b --signer my-lab --key ~/my-lab.key
  speedsheet bench --url http://localhost:8000/v1 --model qwen3-8b --preview \
    --prompt-tokens 1024 --output-tokens 256 --concurrency 1,4,16 --repetitions 5
  speedsheet bench --url http://localhost:8000/v1 --model qwen3-8b --request-rate 2,4 --burstiness 0.5`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			suite, err := workloads.suite(command.Flags().Changed)
			if err != nil {
				return usageError{err}
			}
			job, d, err := a.startMeasuring(command.Context(), &flags)
			if err != nil {
				return err
			}
			job.Declare("method.command", repeatCommand(command))
			if err := job.Measure(command.Context(), suite); err != nil {
				return err
			}
			err = job.Finish()
			a.printVerdicts(d, &flags.draftFlags, flags.url != "", &job.Run)
			return err
		},
	}
	flags.register(command)
	flags.registerVerdict(command)
	f := command.Flags()
	f.BoolVar(&workloads.quick, "quick", false, "measure only a chat, alone and four at once")
	f.IntVar(&workloads.prompt, "prompt-tokens", bench.Chat.PromptTokens, "the `length` of each prompt, as the server counts it")
	f.IntVar(&workloads.output, "output-tokens", bench.Chat.OutputTokens, "the `length` of each reply")
	f.StringArrayVar(&workloads.depths, "context-depth", nil, "`tokens` already in the context before the prompt; a list is a sweep (default 0)")
	f.IntSliceVar(&workloads.concurrency, "concurrency", []int{1}, "`streams` that each send requests back to back; a list is a sweep")
	f.IntVar(&workloads.repetitions, "repetitions", bench.Chat.Repetitions,
		fmt.Sprintf("`requests` a stream; under --request-rate, in all, and then %d by default", requestsAtRate))
	f.Float64SliceVar(&workloads.rates, "request-rate", nil, "send so many `requests` a second, whether or not others have finished; a list is a sweep")
	f.Lookup("request-rate").DefValue = ""
	f.Float64Var(&workloads.burstiness, "burstiness", 1, "the gamma `shape` of the gaps under --request-rate: 1 is Poisson, less is burstier")
	f.BoolVar(&flags.cachedPrompt, "cached-prompt", false, "send one prompt again and again, to time the prompt cache")
	f.IntVar(&flags.seed, "seed", 0, "write the same prompts as the run with this `seed`, which a cache may still hold (default: a new one)")
	return command
}

func (w *workloadFlags) suite(given func(flag string) bool) (bench.Suite, error) {
	switch {
	case !slices.ContainsFunc(ownWorkloadFlags, given) && w.quick:
		return bench.Quick(), nil
	case !slices.ContainsFunc(ownWorkloadFlags, given) && !given("url"):
		return bench.Short(), nil
	case !slices.ContainsFunc(ownWorkloadFlags, given):
		return bench.Standard(), nil
	case given("request-rate") && given("concurrency"):
		return bench.Suite{}, fmt.Errorf("give --concurrency or --request-rate, not both: at a rate, the concurrency is an outcome")
	case given("burstiness") && !given("request-rate"):
		return bench.Suite{}, fmt.Errorf("--burstiness needs --request-rate")
	}
	depths, err := parseDepths(w.depths)
	if err != nil {
		return bench.Suite{}, err
	}
	base := timing.Plan{PromptTokens: w.prompt, OutputTokens: w.output, Concurrency: 1, Repetitions: w.repetitions}
	if !given("repetitions") && given("request-rate") {
		base.Repetitions = requestsAtRate
	} else if !given("repetitions") && w.quick {
		base.Repetitions = bench.Quick().Plans[0].Repetitions
	}
	var suite bench.Suite
	add := func(plan timing.Plan) {
		if !slices.Contains(suite.Plans, plan) {
			suite.Plans = append(suite.Plans, plan)
		}
	}
	for _, base.ContextDepth = range depths {
		plan := base
		if given("request-rate") {
			plan.Burstiness = cmp.Or(w.burstiness, -1) // 0 is refused, not taken for a closed loop
			for _, plan.RequestRate = range w.rates {
				add(plan)
			}
			continue
		}
		for _, plan.Concurrency = range w.concurrency {
			add(plan)
		}
	}
	return suite, suite.Check(importer.MaxEvidenceBytes)
}

var groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$|(^|,)0\d`)

func parseDepths(lists []string) ([]int, error) {
	if len(lists) == 0 {
		return []int{0}, nil
	}
	var depths []int
	for _, list := range lists {
		if groupedDigits.MatchString(list) {
			return nil, fmt.Errorf("--context-depth %s may be one number or two: write no thousands separator, or give the flag twice", list)
		}
		for text := range strings.SplitSeq(list, ",") {
			depth, err := strconv.Atoi(strings.TrimSpace(text))
			if err != nil {
				return nil, fmt.Errorf("--context-depth: %q is not a whole number", text)
			}
			depths = append(depths, depth)
		}
	}
	return depths, nil
}

// repeatCommand words the workload flags that were given, and nothing private.
func repeatCommand(command *cobra.Command) string {
	text := "speedsheet bench"
	if command.Flags().Changed("url") {
		text += " --url URL --model NAME"
	}
	for _, name := range slices.Concat([]string{"quick", "cached-prompt", "no-ignore-eos"}, ownWorkloadFlags) {
		flag := command.Flags().Lookup(name)
		if value := strings.NewReplacer("[", "", "]", "", `"`, "", " ", "").Replace(flag.Value.String()); value == "true" {
			text += " --" + name
		} else if flag.Changed && value != "false" {
			text += " --" + name + " " + value
		}
	}
	return text
}
