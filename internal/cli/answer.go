package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"speedsheet/internal/advice"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
)

// errorsAsJSON marks the commands that, under --json, print a failure as JSON too.
const errorsAsJSON = "errors as JSON"

// mostOptions keeps a plan's table on the screen. Its JSON has them all.
const mostOptions = 10

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printAnswer ends plan and check.
func (a *app) printAnswer(answer *advice.Answer, asJSON bool) error {
	if answer.Problem != nil {
		return usageError{flagFaults("--", []problem.Problem{*answer.Problem})}
	}
	if asJSON {
		return writeJSON(a.stdout, answer.JSON)
	}
	say := func(indent string, texts ...string) {
		if text := strings.TrimSpace(strings.Join(texts, " ")); text != "" {
			fmt.Fprintf(a.stdout, "%s%s\n", indent, problem.Plain(text))
		}
	}
	say("", answer.Answer)
	say("\n    ", answer.Command)
	say("    ", answer.Measure)
	say("\n", answer.Details...)
	for _, tip := range answer.Tips {
		say("\n", tip.Text)
		say("\n    ", tip.Command)
	}
	for i, c := range answer.Causes {
		say(fmt.Sprintf("\n%d. ", i+1), c.Cause+".", c.Why)
		say("   Test: ", c.Test)
		say("   Remedy: ", c.Advice)
	}
	if err := printOptions(a.stdout, answer.Options); err != nil {
		return err
	}
	if len(answer.Assumed) > 0 {
		say("\nAssumed: ", strings.Join(answer.Assumed, "; ")+".")
	}
	return nil
}

func figureCell(value float64, text func(float64) string) string {
	if value == 0 {
		return ""
	}
	return text(value)
}

// optionColumns are the table's. One that no row fills is left out.
var optionColumns = []struct {
	heading string
	cell    func(advice.Option) string
}{
	{"WAY", func(o advice.Option) string { return o.Way }},
	{"MODEL", func(o advice.Option) string { return o.Model }},
	{"MACHINE", func(o advice.Option) string { return o.Hardware }},
	{"SETUP", func(o advice.Option) string { return o.Setup }},
	{"SCORE", func(o advice.Option) string { return figureCell(o.Score, numfmt.Text) }},
	{"TOK/S", func(o advice.Option) string { return figureCell(o.DecodeTPS, numfmt.Text) }},
	{"WAIT P95", func(o advice.Option) string { return figureCell(o.TTFTP95Ms, numfmt.Duration) }},
	{"$", func(o advice.Option) string { return figureCell(o.PriceUSD, numfmt.Count) }},
	{"$/HOUR", func(o advice.Option) string { return figureCell(o.USDPerHour, numfmt.Text) }},
	{"$/MONTH", func(o advice.Option) string { return figureCell(o.USDPerMonth, numfmt.Text) }},
	{"PRICED", func(o advice.Option) string { return o.PriceDate }},
	{"VERDICT", func(o advice.Option) string { return cmp.Or(o.Why, o.Verdict) }},
}

func printOptions(out io.Writer, options []advice.Option) error {
	if len(options) == 0 {
		return nil
	}
	shown := options[:min(len(options), mostOptions)]
	rows := make([][]string, 1+len(shown))
	for _, column := range optionColumns {
		if slices.ContainsFunc(shown, func(o advice.Option) bool { return column.cell(o) != "" }) {
			rows[0] = append(rows[0], column.heading)
			for i, option := range shown {
				rows[i+1] = append(rows[i+1], problem.Plain(column.cell(option)))
			}
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	if len(options) > len(shown) {
		fmt.Fprintf(table, "and %d more, which --json lists\n", len(options)-len(shown))
	}
	return table.Flush()
}
