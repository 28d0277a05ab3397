package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"speedsheet/internal/advice"
	"speedsheet/internal/bench"
	"speedsheet/internal/catalog"
	"speedsheet/internal/site/grid"
)

// synonyms are parameters that one question names as another does not.
var synonyms = map[string]string{"speed": "min_speed", "min_speed": "speed", "count": "cards"}

func flagOf(parameter string) string { return strings.ReplaceAll(parameter, "_", "-") }

func (a *app) planCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "plan machine|buy|team|cost",
		Short: "Say what to run, what to buy, what serves a team, or whether to own, rent or use an API",
		Long: `Answer the Plan page's four questions, from the same code. Its flags are the page's
parameters; each names the questions that read it, with any default.

  machine   the best model that is fast enough, and its command; without --device, on this machine
  buy       the fastest machine for a model within a budget, at street prices
  team      what serves so many people who pause between requests, or so many requests a minute
  cost      a month of the same requests on an owned machine, a rented one and an API`,
		Example: `  speedsheet plan machine
  speedsheet plan buy --model qwen3.8-27b --budget 2000 --host 0
  speedsheet plan team --model gpt-oss-120b --users 200 --think 60 --json
  speedsheet plan cost --model qwen3.8-27b --work agent --requests 2000`,
		Annotations: map[string]string{errorsAsJSON: "yes"},
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(command.ValidArgs, strings.ToLower(args[0])) {
				return usagef("name one question: machine, buy, team or cost")
			}
			question := strings.ToLower(args[0])
			answer, err := a.plan(command.Context(), question, a.planParameters(command.Flags(), question))
			if err != nil {
				return err
			}
			return a.printAnswer(answer, asJSON)
		},
	}
	for _, question := range advice.Questions {
		command.ValidArgs = append(command.ValidArgs, question.Name)
	}
	flags := command.Flags()
	flags.SortFlags = false
	for _, p := range advice.Parameters {
		flags.String(flagOf(p.Name), "", p.Help())
	}
	flags.Lookup("all").NoOptDefVal = "1"
	flags.BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}

// planParameters returns the flags that were given, and says which of them the question does not read.
func (a *app) planParameters(flags *pflag.FlagSet, question string) map[string]string {
	reads := func(name string) bool {
		return slices.ContainsFunc(advice.Parameters, func(p advice.Parameter) bool {
			_, applies := p.Defaults()[question]
			return applies && p.Name == name
		})
	}
	given := map[string]string{}
	for _, p := range advice.Parameters {
		switch flag := flags.Lookup(flagOf(p.Name)); {
		case !flag.Changed:
		case reads(p.Name):
			given[p.Name] = flag.Value.String()
		case reads(synonyms[p.Name]):
			given[synonyms[p.Name]] = flag.Value.String()
		default:
			a.notef("warning: plan %s does not read --%s.", question, flag.Name)
		}
	}
	return given
}

func (a *app) plan(ctx context.Context, question string, given map[string]string) (*advice.Answer, error) {
	site, cat, advisor, err := a.startAdvisor()
	if err != nil {
		return nil, err
	}
	g, err := grid.Load(site.files, cat)
	if err != nil {
		return nil, err
	}
	if question == "machine" && given["device"] == "" {
		name, remark := bench.ThisMachine(ctx).NameIn(cat)
		if name == "" {
			return nil, errors.New(remark + "; name it with --device, such as --device \"RTX 3090, 64 GB RAM\"")
		}
		given["device"] = name
		a.notef("%s. To plan for another, give --device.", remark)
	}
	return advisor.Plan(g, question, given)
}

func (a *app) startAdvisor() (siteFolder, *catalog.Catalog, *advice.Advisor, error) {
	site, err := a.readableSite()
	if err != nil {
		return site, nil, nil, err
	}
	estimator, err := a.fitPredictor(site)
	if err != nil {
		return site, nil, nil, err
	}
	advisor, err := advice.New(estimator)
	return site, estimator.Catalog(), advisor, err
}
