package pullrequest

import (
	"fmt"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/predict"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Bounds that keep a summary below the 1 MiB that GitHub shows.
const (
	mostFindings  = 100
	mostRows      = 500
	mostCellRunes = 300
)

// Summary words the change in Markdown, with each new result beside its peers
// and the prediction. Whole is the report on the whole site; both come from its
// merged runs alone, so a change cannot vouch for itself.
func (c *Change) Summary(whole *audit.Report, findings []problem.FileError, cat *catalog.Catalog) string {
	var text strings.Builder
	verdict := "passes"
	if slices.ContainsFunc(findings, func(f problem.FileError) bool { return problem.Refused(f.Problems) }) {
		verdict = "is refused"
	}
	fmt.Fprintf(&text, "## This change %s\n\nNew runs since commit %.12s: %d.\n", verdict, c.Base.Commit, len(c.NewRuns))
	forReview := func(p problem.Problem) bool { return strings.HasPrefix(p.Rule, "pr.") }
	writeFindings(&text, "Must be mended", findings, func(p problem.Problem) bool { return p.Severity == problem.Error })
	writeFindings(&text, "For a maintainer's review", findings, func(p problem.Problem) bool { return p.Severity == problem.Warning && forReview(p) })
	writeFindings(&text, "Warnings", findings, func(p problem.Problem) bool { return p.Severity == problem.Warning && !forReview(p) })
	if len(c.NewRuns) > 0 {
		c.writeResults(&text, whole, cat)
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

func (c *Change) writeResults(text *strings.Builder, whole *audit.Report, cat *catalog.Catalog) {
	var merged []*config.Resolved
	for _, e := range whole.Entries {
		if !c.Touches(e.Path) && e.OK() && e.Status() == audit.Current {
			merged = append(merged, &e.Resolved)
		}
	}
	predictor, peers := predict.Fit(cat, merged), indexPeers(merged)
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
		text.WriteString("| Workload | Metric | This run | Peers | Predicted (80% range) |\n|---|---|--:|---|---|\n")
		for index := range e.Results[:min(len(e.Results), mostRows/len(run.Metrics))] {
			rows += writeResult(text, &e.Resolved, index, peers, predictor)
		}
		if hidden := len(e.Results) - mostRows/len(run.Metrics); hidden > 0 {
			fmt.Fprintf(text, "\n%d more results are not shown.\n", hidden)
		}
	}
	text.WriteString("\nPeers are merged runs of the same configuration, workload and statistic. Where there is none, the nearest run of the same model, quantization and hardware is named.\n")
}

func writeResult(text *strings.Builder, r *config.Resolved, index int, peers peerIndex, predictor *predict.Predictor) (rows int) {
	result := &r.Results[index]
	predicted := map[run.Metric]*predict.Range{}
	if prediction, ok := predictor.Result(r, index); ok && result.IsCentral() {
		predicted[run.Prefill], predicted[run.Decode] = prediction.Prefill, prediction.Decode
	}
	for _, metric := range run.Metrics {
		value := result.Value(metric)
		if value == 0 {
			continue
		}
		shown, prediction := numfmt.Text(value), "none"
		if r.IsFlagged(index) {
			shown += " (flagged)"
		}
		if p := predicted[metric]; p != nil {
			prediction = fmt.Sprintf("%s (%s to %s)", numfmt.Text(p.Value), numfmt.Text(p.Low), numfmt.Text(p.High))
			if value < p.Low || value > p.High {
				prediction += fmt.Sprintf("; this run is **%.2f×** that", value/p.Value)
			}
		}
		fmt.Fprintf(text, "| %s | %s, %s | %s | %s | %s |\n", describe(result), metric.Label(), metric.Unit(), shown, peers.describe(r, result, metric), prediction)
		rows++
	}
	return rows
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
