package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"speedsheet/internal/audit/reproduction"
	"speedsheet/internal/importer"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
)

// comparison is what compare prints. Its JSON is public interface.
type comparison struct {
	OK          bool                `json:"ok"`
	First       string              `json:"first"`
	Second      string              `json:"second"`
	Figures     []comparedFigure    `json:"figures"`
	Unmatched   []string            `json:"unmatched"`
	Differences []comparedCondition `json:"differences"`
	Error       string              `json:"error,omitempty"`
}

type comparedFigure struct {
	Workload      string  `json:"workload"`
	PromptTokens  float64 `json:"prompt_tokens"`
	OutputTokens  float64 `json:"output_tokens"`
	ContextDepth  int     `json:"context_depth"`
	Concurrency   int     `json:"concurrency"`
	Statistic     string  `json:"statistic"`
	Metric        string  `json:"metric"`
	First         float64 `json:"first"`
	Second        float64 `json:"second"`
	ChangePercent float64 `json:"change_percent"`
	Worse         bool    `json:"worse"`
	Fails         bool    `json:"fails"`

	label string
}

type comparedCondition struct {
	Field  string `json:"field"`
	First  string `json:"first"`
	Second string `json:"second"`
}

func (a *app) compareCommand() *cobra.Command {
	var failWorse string
	var asJSON bool
	command := &cobra.Command{
		Use:   "compare RUN RUN",
		Short: "Set two runs side by side, and fail on a regression",
		Long: `Set two runs, named by id or file, side by side: every metric that both state for a
like workload and the same statistic, tails included. The runs need no signature.

It fails if the runs share no figure. With --fail-worse it also fails if any rate of
the second run is lower, or any time longer, by more than that share of the first's;
if a workload of the first run is missing; or if a larger share of requests failed.`,
		Example: `  speedsheet compare 3f2a9c01b7de 91c07e55a2b4
  speedsheet compare baseline.toml tonight.toml --fail-worse 10 --json`,
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			limit := math.Inf(1)
			if command.Flags().Changed("fail-worse") {
				var err error
				if limit, err = strconv.ParseFloat(strings.TrimSuffix(failWorse, "%"), 64); err != nil || limit < 0 || math.IsNaN(limit) {
					return usagef("--fail-worse takes a percentage of 0 or more, such as 10, and not %q", failWorse)
				}
			}
			c, err := a.compareRuns(args[0], args[1], limit)
			if c.OK = err == nil; !asJSON {
				return cmp.Or(a.printChanges(c), err)
			}
			if err != nil {
				c.Error = err.Error()
			}
			encoder := json.NewEncoder(a.stdout)
			encoder.SetIndent("", "  ")
			return cmp.Or(encoder.Encode(c), err)
		},
	}
	command.Flags().StringVar(&failWorse, "fail-worse", "", "exit 1 if the second run is worse by more than this `percent` on any shared figure, lacks a workload, or failed more requests")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}

func (a *app) compareRuns(firstName, secondName string, limit float64) (comparison, error) {
	c := comparison{Figures: []comparedFigure{}, Unmatched: []string{}, Differences: []comparedCondition{}}
	var runs [2]*run.Run
	for i, id := range []*string{&c.First, &c.Second} {
		found, err := a.findOriginal([]string{firstName, secondName}[i])
		if err != nil {
			return c, err
		}
		runs[i], *id = cmp.Or(importer.Relabelled(found.Run), found.Run), found.id
		if slices.ContainsFunc(found.Results, func(r run.Result) bool { return r.Failed != nil && *r.Failed > 0 }) {
			a.notef("warning: requests failed in run %s, whose figures cover only the others", found.id)
		}
	}
	changes, unmatched := reproduction.Changes(runs[0], runs[1])
	failures := 0
	for _, change := range changes {
		w, fails := change.Workload, change.PercentWorse() > limit
		c.Figures = append(c.Figures, comparedFigure{
			requestsText(w), w.Prompt, w.Output, w.Depth, w.Concurrency, w.Statistic, change.Metric.Key(),
			change.First, change.Second, change.Percent, change.PercentWorse() > 0, fails, change.Metric.Label() + ", " + change.Metric.Unit(),
		})
		if fails {
			failures++
		}
	}
	for _, w := range unmatched {
		c.Unmatched = append(c.Unmatched, requestsText(w))
	}
	for _, d := range reproduction.Differences(runs[0], runs[1]) {
		c.Differences = append(c.Differences, comparedCondition{d.Field, d.Original, d.Repeat})
	}
	if len(changes) == 0 {
		return c, errors.New("the runs share no metric for a like workload and the same statistic; measure both with the same lengths and concurrency")
	}
	if math.IsInf(limit, 1) {
		return c, nil
	}
	var regressions []error
	if failures > 0 {
		regressions = append(regressions, fmt.Errorf("the second run is worse by more than %s%% on %d of %s", numfmt.Exact(limit), failures, numfmt.Plural(len(changes), "figure")))
	}
	for _, workload := range c.Unmatched {
		regressions = append(regressions, fmt.Errorf("the second run lacks a workload of the first: %s", workload))
	}
	for _, result := range reproduction.NewFailures(runs[0], runs[1]) {
		regressions = append(regressions, fmt.Errorf("%s failed in the second run, a larger share than in the first: %s",
			numfmt.Plural(*result.Failed, "request"), requestsText(runs[1].Workload(result))))
	}
	return c, errors.Join(regressions...)
}

func requestsText(w run.Workload) string { return w.Lengths() + " · " + w.Load() }

func (a *app) printChanges(c comparison) error {
	out := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for i, f := range c.Figures {
		if i == 0 || f.Workload != c.Figures[i-1].Workload {
			fmt.Fprintf(out, "%s\n  Metric\tStatistic\t%s\t%s\tChange\n", f.Workload, c.First, c.Second)
		}
		verdict := "better"
		switch {
		case f.Fails:
			verdict = "worse: FAILS"
		case f.Worse:
			verdict = "worse"
		case f.ChangePercent == 0:
			verdict = "same"
		}
		fmt.Fprintf(out, "  %s\t%s\t%s\t%s\t%+.1f%% %s\n", f.label, f.Statistic, numfmt.Text(f.First), numfmt.Text(f.Second), f.ChangePercent, verdict)
	}
	for _, workload := range c.Unmatched {
		fmt.Fprintf(out, "Not compared, as the second run has nothing like it: %s\n", workload)
	}
	for _, d := range c.Differences {
		fmt.Fprintln(out, problem.Plain(fmt.Sprintf("Differs in %s: %s, then %s", d.Field, cmp.Or(d.First, "not stated"), cmp.Or(d.Second, "not stated"))))
	}
	return out.Flush()
}
