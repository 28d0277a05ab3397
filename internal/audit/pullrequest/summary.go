package pullrequest

import (
	"fmt"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/pool"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Bounds that keep a summary below the 1 MiB that GitHub shows.
const (
	mostFindings  = 100
	mostEffects   = 30
	mostRows      = 150
	mostCellRunes = 300
)

// Summary words the change in Markdown, starting with what it does to the site.
// Whole is the report on the whole site. Each new workload stands beside its peers
// and the prediction, which come from the base, so a change cannot vouch for itself.
func (c *Change) Summary(whole *audit.Report, findings []problem.FileError, cat *catalog.Catalog) string {
	var text strings.Builder
	verdict := "passes"
	if slices.ContainsFunc(findings, func(f problem.FileError) bool { return problem.Refused(f.Problems) }) {
		verdict = "is refused"
	}
	fmt.Fprintf(&text, "## This change %s\n\nNew runs since commit %.12s: %d.\n", verdict, c.Base.Commit, len(c.NewRuns))
	before, err := c.Base.check(cat)
	if err != nil {
		fmt.Fprintf(&text, "\nWhat it does to the site is not known: %s.\n", escape(err.Error()))
	} else {
		writeEffects(&text, before, whole)
	}
	writeFindings(&text, "Must be mended", findings, func(p problem.Problem) bool { return p.Severity == problem.Error })
	writeFindings(&text, "For a maintainer's review", findings, func(p problem.Problem) bool { return p.Severity == problem.Warning && isForReview(p) })
	writeFindings(&text, "Warnings", findings, func(p problem.Problem) bool { return p.Severity == problem.Warning && !isForReview(p) })
	if len(c.NewRuns) > 0 && before != nil {
		c.writeResults(&text, before, cat)
	}
	return text.String()
}

func writeFindings(text *strings.Builder, heading string, findings []problem.FileError, wanted func(problem.Problem) bool) {
	count := 0
	for _, file := range findings {
		for _, p := range file.Problems {
			if !wanted(p) {
				continue
			}
			if count++; count == 1 {
				fmt.Fprintf(text, "\n### %s\n\n", heading)
			}
			if count <= mostFindings {
				fmt.Fprintf(text, "- %s: %s\n", escape(strings.TrimSpace(file.File+" "+p.Field)), escape(p.Message))
			}
		}
	}
	if count > mostFindings {
		fmt.Fprintf(text, "- and %d more, which the log lists\n", count-mostFindings)
	}
}

func (c *Change) writeResults(text *strings.Builder, before *audit.Report, cat *catalog.Catalog) {
	var merged []*config.Resolved
	for _, e := range published(before) {
		merged = append(merged, &e.Resolved)
	}
	predictor, peers := fit.New(cat, pool.Configs(published(before))).Estimator, indexPeers(merged)
	rows := 0
	for n, e := range c.NewRuns {
		if rows > mostRows {
			fmt.Fprintf(text, "\n%d more runs are not shown.\n", len(c.NewRuns)-n)
			break
		}
		if e.Config == nil {
			continue
		}
		fmt.Fprintf(text, "\n### %s, %s\n\nRun %s, %s by %s, in %s.\n\n", escape(e.Config.Title()), escape(e.Config.Detail()),
			e.ID, e.Evidence.Kind, escape(e.Folder), escape(e.Path))
		rows += writeWorkloads(text, &e.Resolved, peers, predictor)
	}
	text.WriteString("\nA predicted range holds 80% of runs. Peers are merged runs of the same configuration, workload and statistic. Where there is none, the nearest run of the same model, quantization and hardware is named.\n")
}

// headlines are the metrics of the table. A workload that has none gets its first other one.
var headlines = []run.Metric{run.Prefill, run.Decode, run.Aggregate, run.TTFT}

// writeWorkloads writes a run's table, with one row for all the statistics of a workload.
func writeWorkloads(text *strings.Builder, r *config.Resolved, peers peerIndex, predictor *estimate.Estimator) (rows int) {
	workloads := r.ByRequests()
	rows = min(len(workloads), mostRows)
	var columns []run.Metric
	for _, results := range workloads[:rows] {
		stated := slices.DeleteFunc(slices.Clone(run.Metrics[:]), func(m run.Metric) bool { return typical(r, results, m) < 0 })
		shown := slices.DeleteFunc(slices.Clone(stated), func(m run.Metric) bool { return !slices.Contains(headlines, m) })
		if columns = append(columns, shown...); len(shown) == 0 {
			columns = append(columns, stated[:min(1, len(stated))]...)
		}
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	text.WriteString("| Workload |")
	for _, metric := range columns {
		fmt.Fprintf(text, " %s, %s |", metric.Label(), metric.Unit())
	}
	text.WriteString("\n|---|" + strings.Repeat("---|", len(columns)) + "\n")
	for _, results := range workloads[:rows] {
		workload := r.Workload(&r.Results[results[0]])
		text.WriteString("| " + workload.Lengths() + ", " + workload.Load())
		if slices.ContainsFunc(results, r.IsFlagged) {
			text.WriteString(" (flagged)")
		} else if slices.ContainsFunc(results, r.IsUnconfirmed) {
			text.WriteString(" (unconfirmed)")
		}
		for _, metric := range columns {
			text.WriteString(" | ")
			if index := typical(r, results, metric); index >= 0 {
				text.WriteString(cell(r, index, metric, peers, predictor))
			}
		}
		text.WriteString(" |\n")
	}
	if hidden := len(workloads) - rows; hidden > 0 {
		fmt.Fprintf(text, "\n%d more workloads are not shown.\n", hidden)
	}
	return rows
}

// typical picks the result that best stands for a metric of a workload, or -1 if none states it.
func typical(r *config.Resolved, results []int, metric run.Metric) int {
	for _, statistic := range []string{run.Median, run.Mean, run.Single, ""} {
		for _, i := range results {
			if result := &r.Results[i]; result.Value(metric) > 0 && (statistic == "" || result.Statistic == statistic) {
				return i
			}
		}
	}
	return -1
}

func cell(r *config.Resolved, index int, metric run.Metric, peers peerIndex, predictor *estimate.Estimator) string {
	result := &r.Results[index]
	value := result.Value(metric)
	text := fmt.Sprintf("**%s** %s<br>peers: %s", numfmt.Text(value), result.Statistic, peers.describe(r, result, metric))
	if metric != run.Prefill && metric != run.Decode || !result.IsCentral() {
		return text
	}
	prediction, ok := predictor.Result(r, index)
	if !ok {
		return text
	}
	if p := map[run.Metric]*estimate.Range{run.Prefill: prediction.Prefill, run.Decode: prediction.Decode}[metric]; p != nil {
		text += fmt.Sprintf("<br>predicted: %s (%s to %s)", numfmt.Text(p.Value), numfmt.Text(p.Low), numfmt.Text(p.High))
		if value < p.Low || value > p.High {
			text += fmt.Sprintf("; this run is **%.2f×** that", value/p.Value)
		}
	}
	return text
}

func describe(r *run.Result) string {
	text := fmt.Sprintf("%s in, %s out", numfmt.Count(r.PromptTokens), numfmt.Count(r.OutputTokens))
	if r.ContextDepth > 0 {
		text += ", depth " + numfmt.Count(float64(r.ContextDepth))
	}
	return fmt.Sprintf("%s, concurrency %d, %s", text, r.Concurrency, r.Statistic)
}

// escape keeps a stranger's text from becoming markup, a link or a table's cell.
func escape(text string) string {
	plain := []rune(problem.Plain(text))
	if len(plain) > mostCellRunes {
		plain = append(plain[:mostCellRunes], '…')
	}
	return markup.Replace(string(plain))
}

// The word joiners break what GitHub would link even when it is escaped.
var markup = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "://", ":\u2060//", "www.", "www\u2060.", "@", "@\u2060")
