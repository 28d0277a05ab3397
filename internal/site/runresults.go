package site

import (
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// runResults writes a run's results. Each signed value names its field, so
// that the browser check can hold it against the signed bytes.
func (m *markup) runResults(e *audit.Entry) {
	var metrics []run.Metric
	for _, metric := range run.Metrics {
		for i := range e.Results {
			if e.Results[i].Value(metric) > 0 {
				metrics = append(metrics, metric)
				break
			}
		}
	}
	m.put(`<div class="scroll" role="region" tabindex="0" aria-label="Results"><table class="results"><thead><tr>`)
	m.workloadHeads("../")
	for _, metric := range metrics {
		m.metricHead("../", metric)
	}
	m.put(`<th scope="col">Details</th></tr></thead><tbody>` + "\n")
	relabelled := e.Relabelled()
	for i := range e.Results {
		m.runResult(e, i, metrics, slices.Contains(relabelled, i))
	}
	m.put(`</tbody></table></div>`)
	if len(relabelled) > 0 {
		m.put(`<p class="muted">The signed file calls the decode total <code>$</code>. The tool leaves out the first-token waits, so it is not the aggregate.</p>`, run.Aggregate.Key())
	}
	if slices.ContainsFunc(e.Results, func(r run.Result) bool { return len(r.Derived) > 0 }) {
		m.put(`<p class="muted">≈ marks a figure derived from others, not stated by the tool.</p>`)
	}
}

func (m *markup) runResult(e *audit.Entry, index int, metrics []run.Metric, relabelled bool) {
	r, field := &e.Results[index], run.ResultField(index, "")
	m.put(`<tr id="$"><td><span data-field="$.prompt_tokens">$</span> in, <span data-field="$.output_tokens">$</span> out`,
		resultAnchor(index), field, numfmt.Count(r.PromptTokens), field, numfmt.Count(r.OutputTokens))
	if r.ContextDepth > 0 {
		m.put(`, depth <span data-field="$.context_depth">$</span>`, field, numfmt.Count(float64(r.ContextDepth)))
	}
	users, load, _ := strings.Cut(e.ActualWorkload(r).Load(), " ")
	m.put(`</td><td class="load"><span data-field="$.concurrency">$</span> $ <small data-field="$.statistic">$</small></td>`,
		field, users, load, field, r.Statistic)
	for _, metric := range metrics {
		m.put(`<td class="num $">`, metricClasses[metric])
		signedAs := metric
		if relabelled && metric == run.DecodeAggregate {
			signedAs = run.Aggregate
		}
		key := signedAs.Key()
		if value := r.Value(metric); r.IsDerived(metric) && value > 0 {
			m.put(`<span class="derived">≈<span data-field="$.$" title="$">$</span></span>`, field, key, numfmt.Exact(value), numfmt.Text(value))
		} else if value > 0 {
			m.put(`<b data-field="$.$" title="$">$</b>`, field, key, numfmt.Exact(value), numfmt.Text(value))
		}
		if stddev := r.Stddev(metric); stddev != nil {
			m.put(` <small>± <span data-field="$.$_stddev">$</span></small>`, field, key[:strings.LastIndexByte(key, '_')], numfmt.Exact(numfmt.Round(*stddev, 2)))
		}
		m.put(`</td>`)
	}
	m.put(`<td class="details">`)
	if mark := e.Mark(index); mark != "" {
		m.put(`<span class="tag warn">$</span> `, mark)
	}
	m.resultDetails(r)
	if address := simulateAddress(e, index); address != "" {
		m.put(`<a href="../$">Feel it</a>`, address)
	}
	if r.Note != "" {
		m.put(` <small class="notes">$</small>`, r.Note)
	}
	m.put("</td></tr>\n")
}

func (m *markup) resultDetails(r *run.Result) {
	detail := func(value float64, format literal, word func(float64) string) {
		if value > 0 {
			m.put(format, word(value))
		}
	}
	if r.Workload != "" {
		m.put(`<span>$</span> `, r.Workload)
	}
	if r.Samples > 0 {
		m.put(`<span>$</span> `, numfmt.Plural(r.Samples, "sample"))
	}
	if r.Failed != nil {
		detail(float64(*r.Failed), `<span class="tag warn">$ failed</span> `, numfmt.Count)
	}
	if r.TimedOut != nil {
		detail(float64(*r.TimedOut), `<span>$ timed out</span> `, numfmt.Count)
	}
	if r.CachedTokens != nil {
		detail(*r.CachedTokens, `<span>$ cached tokens</span> `, numfmt.Count)
	}
	detail(r.FirstAnswerMs, `<span>first answer token after $</span> `, numfmt.Duration)
	detail(r.PowerWatts, `<span>$ W drawn</span> `, numfmt.Text)
	detail(r.RequestsPerS, `<span>$ req/s done</span> `, numfmt.Text)
	if float64(r.RequestedPromptTokens) != r.PromptTokens {
		detail(float64(r.RequestedPromptTokens), `<span>$ in requested</span> `, numfmt.Count)
	}
	if r.OutputTokens < 0.9*float64(r.RequestedOutputTokens) {
		detail(float64(r.RequestedOutputTokens), `<span class="tag warn">stopped short of $ out</span> `, numfmt.Count)
	}
}
