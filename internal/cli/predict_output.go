package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"speedsheet/internal/estimate"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
)

// printPrediction words a prediction, after any runs of the very same setup.
func printPrediction(out io.Writer, a *estimate.Prediction) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	line := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = problem.Plain(cell)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	evidence := func(heading string, all []estimate.Evidence) {
		for i, e := range all {
			if i == 0 {
				line()
				line(heading)
			}
			line("  " + e.Title + ", by " + e.Publisher + ", " + strings.TrimPrefix(e.Version+", ", ", ") + e.Dated)
			for phase, reading := range []*estimate.Reading{e.Prefill, e.Decode} {
				if reading != nil {
					line("    "+estimate.Phase(phase).String(), reading.Text, "run "+reading.Run)
				}
			}
		}
	}

	c := &a.Case
	line(c.Title() + ", " + c.Runtime + " " + c.Backend)
	line(fmt.Sprintf("%s in, %s out, depth %s, %s", numfmt.Count(c.PromptTokens), numfmt.Count(c.OutputTokens), numfmt.Count(c.ContextDepth), numfmt.Plural(c.Concurrency, "user")))
	evidence("Measured", a.Measured)
	evidence("Old or lone runs, which don't stand as the figure", a.Older)
	line()
	if a.Prefill != nil || a.Decode != nil {
		line("Predicted", "", "80% range", "")
	}
	labels := []string{"Prefill", "Decode per user", "Aggregate", "TTFT", "TTFT, p95", "Total time"}
	for i, r := range []*estimate.Range{a.Prefill, a.Decode, a.Aggregate, a.TTFT, a.TTFTP95, a.Total} {
		if r != nil && (r != a.TTFTP95 || c.Concurrency > 1) {
			line("  "+labels[i], r.Text, r.Spans, r.Basis)
		}
	}
	line(strings.Split(a.Basis, estimate.NearestCommand)[0])
	line()
	if a.Command != "" {
		line(a.Command)
		line()
	}
	for _, change := range a.Changes {
		line(change.Text)
		line("  " + change.Command)
		line()
	}
	line("Memory", memoryLine(a))
	if o := a.Offload; o != nil {
		line("Offload", o.Flag+", with "+numfmt.Text(o.RAMGiB)+" GiB in system RAM")
	}
	if m := a.Memory; m.LongestContext > 0 {
		line("Room for", numfmt.Count(m.LongestContext)+" tokens of context, or "+numfmt.Plural(int(m.MostUsers), "request")+" of the asked length at once")
	}
	for i, split := range []*estimate.Split{a.PrefillSplit, a.DecodeSplit} {
		if split != nil {
			line([]string{"Prefill limit", "Decode limit"}[i], splitLine(split))
		}
	}
	evidence("Nearest runs", a.Nearest)
	for _, working := range a.Working {
		printWorking(line, working)
	}
	return w.Flush()
}

// printWorking lays a figure's arithmetic out from top to bottom.
func printWorking(line func(cells ...string), w estimate.Working) {
	factors := func(all []estimate.WorkedFactor, prefix string) (text string) {
		for _, f := range all {
			text += " × " + numfmt.Exact(f.Factor) + " (" + cmp.Or(strings.TrimSpace(strings.TrimPrefix(f.Key, prefix)), "usual") + ")"
		}
		return text
	}
	line()
	line("Working of "+w.Phase+", in ms", "", "base × its factors × those of every term")
	for _, term := range w.Terms {
		line("  "+term.Name, numfmt.Exact(term.Ms), numfmt.Exact(term.BaseMs)+factors(term.Factors, term.Name))
	}
	line("  every term", "", strings.TrimSpace(factors(w.Whole, "all")))
	line("  the formula", numfmt.Exact(w.FormulaMs), "the sum of the terms")
	for _, r := range w.Runs {
		line("  run "+r.Run, "", "× "+numfmt.Exact(r.Ratio)+" to the power "+numfmt.Exact(r.Share)+": "+r.Title+", by "+r.Publisher)
	}
	line("  corrected", numfmt.Exact(numfmt.Round(w.FormulaMs*w.Correction, 4)), "the formula × "+numfmt.Exact(w.Correction))
	line("  at the ceiling", numfmt.Exact(w.FloorMs), "the least that is possible")
	line("  the figure", numfmt.Exact(w.Ms), w.Basis)
}

func memoryLine(a *estimate.Prediction) string {
	m, usable := a.Memory, ""
	if a.Fits != nil {
		usable = " of " + numfmt.Text(m.Usable)
	}
	return fmt.Sprintf("%s%s GiB (weights %s, KV cache %s, overhead %s)", numfmt.Text(m.Needed), usable, numfmt.Text(m.Weights), numfmt.Text(m.Cache), numfmt.Text(m.Overhead))
}

func splitLine(split *estimate.Split) string {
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
