package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/predict"
	"speedsheet/internal/problem"
)

// printPrediction words a prediction, after any runs of the very same setup.
func printPrediction(out io.Writer, a *predict.Prediction) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	line := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = problem.Plain(cell)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	evidence := func(heading string, all []predict.Evidence) {
		for i, e := range all {
			if i == 0 {
				line()
				line(heading)
			}
			line("  " + e.Title + ", by " + e.Publisher + ", " + strings.TrimPrefix(e.Version+", ", ", ") + e.Dated)
			for phase, reading := range []*predict.Reading{e.Prefill, e.Decode} {
				if reading != nil {
					line("    "+predict.Phase(phase).String(), reading.Text, "run "+reading.Run)
				}
			}
		}
	}

	c := &a.Case
	line(c.Title() + ", " + c.Runtime + " " + c.Backend)
	line(fmt.Sprintf("%s in, %s out, depth %s, %s", numfmt.Count(c.PromptTokens), numfmt.Count(c.OutputTokens), numfmt.Count(c.ContextDepth), numfmt.Plural(c.Concurrency, "user")))
	evidence("Measured", a.Measured)
	evidence("Other versions, which differ", a.Older)
	line()
	if a.Prefill != nil || a.Decode != nil {
		line("Predicted", "", "80% range", "")
	}
	labels := []string{"Prefill", "Decode per user", "Aggregate", "TTFT", "TTFT, p95", "Total time"}
	for i, r := range []*predict.Range{a.Prefill, a.Decode, a.Aggregate, a.TTFT, a.TTFTP95, a.Total} {
		if r != nil && (r != a.TTFTP95 || c.Concurrency > 1) {
			line("  "+labels[i], r.Text, r.Spans, r.Basis)
		}
	}
	line(a.Basis)
	line()
	line("Memory", memoryLine(a))
	if o := a.Offload; o != nil {
		line("Offload", o.Flag+", with "+numfmt.Text(o.RAMGiB)+" GiB in system RAM")
	}
	if m := a.Memory; a.Fits != nil && *a.Fits {
		line("Room for", numfmt.Count(m.LongestContext)+" tokens of context, or "+numfmt.Plural(int(m.MostUsers), "user")+" at this one")
	}
	for i, split := range []*predict.Split{a.PrefillSplit, a.DecodeSplit} {
		if split != nil {
			line([]string{"Prefill limit", "Decode limit"}[i], splitLine(split))
		}
	}
	evidence("Nearest runs", a.Nearest)
	return w.Flush()
}

func memoryLine(a *predict.Prediction) string {
	m, usable := a.Memory, ""
	if a.Fits != nil {
		usable = " of " + numfmt.Text(m.Usable)
	}
	return fmt.Sprintf("%s%s GiB (weights %s, KV cache %s, overhead %s)", numfmt.Text(m.Needed), usable, numfmt.Text(m.Weights), numfmt.Text(m.Cache), numfmt.Text(m.Overhead))
}

func splitLine(split *predict.Split) string {
	total := 0.0
	for _, part := range split.Parts {
		total += part.Ms
	}
	var shares []string
	for _, part := range split.Parts {
		if share := 100 * part.Ms / total; share >= 0.5 {
			shares = append(shares, strings.ToLower(part.Label[:1])+part.Label[1:]+" "+numfmt.Count(share)+"%")
		}
	}
	return split.Limit + " (" + strings.Join(shares, ", ") + ")"
}
