package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"speedsheet/internal/audit/reproduction"
	"speedsheet/internal/bench"
	"speedsheet/internal/bench/timing"
	"speedsheet/internal/importer"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
)

func (a *app) reproduceCommand() *cobra.Command {
	var (
		flags     measureFlags
		tolerance float64
	)
	command := &cobra.Command{
		Use:   "reproduce RUN --url URL",
		Short: "Repeat a run's workloads on your server, and compare",
		Long: `Repeat a run's workloads on your server with fresh prompts, name each condition
that differs, and say for each metric whether it agrees. RUN is a run's id or file.
The exit status is 0 only if every figure that could be compared agrees.

With --signer, the new run is saved and points to the original, whether or not it
agrees. The site counts it if you are another signer with the same configuration.

For a run made with another tool, that tool's command is printed if the run states it.
The API key is read from SPEEDSHEET_API_KEY, as for bench.`,
		Example: `  speedsheet reproduce 3f2a9c01b7de --url http://localhost:8080/v1
  speedsheet reproduce runs/their-lab/a.toml --url http://localhost:8080/v1 --signer my-lab --key ~/my-lab.key`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if !(tolerance > 0 && tolerance <= 1000) {
				return usagef("--tolerance is a percentage above 0, such as 10")
			}
			return a.reproduce(command.Context(), args[0], &flags, tolerance/100)
		},
	}
	flags.register(command)
	command.Flags().Float64Var(&tolerance, "tolerance", 100*reproduction.Tolerance, "the `percentage` by which a figure may differ; the site always uses the default")
	return command
}

func (a *app) reproduce(ctx context.Context, name string, flags *measureFlags, tolerance float64) error {
	original, err := a.findOriginal(name)
	if err != nil {
		return err
	}
	suite := bench.Repeat(original.Run)
	if original.Evidence.Tool != timing.Tool {
		out := a.stdout
		if flags.preview {
			out = a.stderr
		}
		stated := printOtherTool(out, original)
		if stated && (flags.url == "" || len(suite.Plans) == 0) {
			return nil
		}
	}
	if len(suite.Plans) == 0 {
		return errors.New("no workload of the run has both a prompt and an output, so none can be sent to a server; measure it with the tool that made it")
	}
	if err := suite.Check(importer.MaxEvidenceBytes); err != nil {
		return fmt.Errorf("the run is too large to repeat: %w", err)
	}
	if flags.url == "" {
		return usagef("give --url, such as http://localhost:8080/v1")
	}
	flags.cachedPrompt = original.cachedPrompt
	m, _, err := a.startMeasuring(ctx, flags)
	if err != nil {
		return err
	}
	m.Original, m.LikelyModels = original.Run, []string{original.servedModel, original.Model.Name}
	m.Declare("reproduces", original.id)
	for _, plan := range suite.Plans {
		a.notef("To repeat: %s, %s.", plan, numfmt.Plural(plan.Concurrency*plan.Repetitions, "request"))
	}
	if err := m.Measure(ctx, suite); err != nil {
		return err
	}
	comparison := reproduction.Compare(original.Run, &m.Run, tolerance)
	printDifferences(m.Tables, reproduction.Differences(original.Run, &m.Run))
	printComparison(m.Tables, original.Run, comparison, tolerance)
	if err := m.Finish(); err != nil || flags.preview || comparison.Verdict() == reproduction.Reproduced {
		return err
	}
	return errReported
}

// printOtherTool says how a run that bench did not measure was made, and
// reports whether it states its command.
func printOtherTool(out io.Writer, original *originalRun) bool {
	tool := problem.Plain(cmp.Or(original.Evidence.Tool, "a tool that it does not name"))
	if original.Method.Command == "" {
		fmt.Fprintf(out, "Run %s was made with %s, and does not state its command.\n", original.id, tool)
		return false
	}
	fmt.Fprintf(out, "Run %s was made with %s. This is its signer's command; read it before you run it:\n\n    %s\n\n",
		original.id, tool, problem.Plain(original.Method.Command))
	fmt.Fprintf(out, "Then publish your output with: speedsheet import FILE --set reproduces=%s\n", original.id)
	return true
}

func printDifferences(out io.Writer, differences []reproduction.Difference) {
	if len(differences) == 0 {
		fmt.Fprintln(out, "\nThe stated conditions are all the same.")
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\ncondition that differs\toriginal\tyours")
	shown := func(text string) string { return fmt.Sprintf("%.60s", problem.Plain(cmp.Or(text, "not stated"))) }
	for _, d := range differences {
		fmt.Fprintf(table, "%s\t%s\t%s\n", problem.Plain(d.Field), shown(d.Original), shown(d.Repeat))
	}
	_ = table.Flush()
}

func printComparison(out io.Writer, original *run.Run, c reproduction.Comparison, tolerance float64) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(c.Figures) > 0 {
		fmt.Fprintln(table, "\nworkload\tmetric\tstatistic\toriginal\tyours\tchange\tverdict")
	}
	differing := 0
	for _, f := range c.Figures {
		verdict, result := "agrees", &original.Results[f.Result]
		if !f.Agrees {
			verdict, differing = "DIFFERS", differing+1
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%+.1f%%\t%s\n",
			timing.PlanOf(result), f.Metric.Key(), result.Statistic, numfmt.Text(f.Original), numfmt.Text(f.Repeat), 100*f.Change, verdict)
	}
	_ = table.Flush()
	fmt.Fprintln(out)
	for _, index := range c.Unmatched {
		fmt.Fprintf(out, "Not compared: %s. Your run has no such lengths, load and statistic.\n", timing.PlanOf(&original.Results[index]))
	}
	within := fmt.Sprintf("the tolerance of %.4g%% (or %d ms, for a wait)", 100*tolerance, reproduction.ClockSlackMs)
	switch c.Verdict() {
	case reproduction.Reproduced:
		fmt.Fprintf(out, "Reproduced: %d of %d figures agree within %s.\n", len(c.Figures), len(c.Figures), within)
	case reproduction.Disputed:
		fmt.Fprintf(out, "Disputed: %d of %d figures differ by more than %s.\n", differing, len(c.Figures), within)
	case reproduction.Incomparable:
		fmt.Fprintln(out, "No figure could be compared.")
	}
}
