package measure

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// printTable shows a line for each workload of a run that bench measured.
func printTable(out io.Writer, r *run.Run) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "prompt\toutput\tdepth\tstreams\tok\tfailed\tTTFT ms\tprefill tok/s\tdecode tok/s\t±\taggregate tok/s\t")
	for _, workload := range r.ByRequests() {
		totals := &r.Results[workload[0]]
		typical := &r.Results[workload[min(1, len(workload)-1)]]
		streams, spread := numfmt.Count(float64(totals.Concurrency)), "-"
		if totals.RequestRate > 0 {
			streams += " at " + numfmt.Exact(totals.RequestRate) + "/s"
		}
		if totals.DecodeStddev != nil {
			spread = fmt.Sprintf("%.1f%%", 100**totals.DecodeStddev/totals.DecodeTPS)
		}
		fmt.Fprintln(table, strings.Join([]string{
			numfmt.Count(totals.PromptTokens), numfmt.Count(totals.OutputTokens), numfmt.Count(float64(totals.ContextDepth)), streams,
			numfmt.Count(float64(totals.Samples)), numfmt.Count(float64(*totals.Failed)),
			figureOrDash(typical.TTFTMs), figureOrDash(typical.PrefillTPS), figureOrDash(typical.DecodeTPS), spread, figureOrDash(totals.AggregateTPS), "",
		}, "\t"))
	}
	_ = table.Flush() // as with any other message, there is nobody to tell
	fmt.Fprint(out, "TTFT, prefill and decode are medians; ± is decode's standard deviation.")
	if r.ColdStart.TTFTMs > 0 {
		fmt.Fprintf(out, " The cold request's TTFT was %s.", numfmt.Duration(r.ColdStart.TTFTMs))
	}
	fmt.Fprintln(out)
	printTails(out, r)
}

// printTails shows the p95 of each wait, for the workloads with requests enough.
func printTails(out io.Writer, r *run.Run) {
	shown := false
	for i := range r.Results {
		if tail := &r.Results[i]; tail.Statistic == "p95" {
			shown = true
			fmt.Fprintf(out, "p95 at %s, in ms: TTFT %s, TPOT %s, ITL %s, whole request %s.\n",
				timing.PlanOf(tail), figureOrDash(tail.TTFTMs), figureOrDash(tail.TPOTMs), figureOrDash(tail.ITLMs), figureOrDash(tail.E2EMs))
		}
	}
	if !shown {
		fmt.Fprintln(out, "A p95 needs 20 requests: --repetitions 20 gives one.")
	}
}

func figureOrDash(value float64) string {
	if value == 0 {
		return "-"
	}
	return numfmt.Text(value)
}
