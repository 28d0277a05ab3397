package site

import (
	"cmp"
	"html/template"
	"strconv"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/predict"
	"speedsheet/internal/site/grid"
)

// RowsHTML gives the rows of the "answer-table" part, which every catalog entry has: see markup.
func (a *answers) RowsHTML() template.HTML {
	return fragment(func(m *markup) {
		for _, row := range a.Rows {
			m.put(`<tr><th scope="row"><a href="../$">$</a> <small>$</small></th>`, row.Path, row.Name, row.Note)
			m.answerCells(row.Chat, row.Chat.Prefill)
			m.answerCells(row.Agent, row.Agent.TTFT)
			setup := "Why"
			if row.Chat.Decode != nil {
				setup = row.Chat.Setup()
			}
			m.put(`<td class="wide"><a href="../$">$</a> <small>$ GiB`, row.Chat.Address(), setup, numfmt.Text(row.Chat.Memory.Needed))
			if o := row.Chat.Offload; o != nil {
				m.put(`, and $ in RAM`, numfmt.Text(o.RAMGiB))
			}
			m.put("</small></td></tr>\n")
		}
	})
}

// answerCells writes a cell's decode, and beside it a figure that phones leave out.
func (m *markup) answerCells(c grid.Cell, beside *predict.Range) {
	if c.Decode == nil {
		m.put(`<td class="num muted">$</td><td class="num muted wide">–</td>`, c.Lack())
		return
	}
	m.put(`<td class="num">`)
	if m.estimate(c.Decode); c.Offload != nil {
		m.put(` <small>with RAM</small>`)
	}
	m.put(`</td><td class="num wide">`)
	m.estimate(beside)
	m.put(`</td>`)
}

// estimate shows a figure of the one estimate as templates/assets/lib/figure.js does, one folder down.
func (m *markup) estimate(r *predict.Range) {
	switch {
	case r == nil:
		m.put(`<span class="figure muted">–</span>`)
	case r.Basis == predict.Measured:
		m.put(`<span class="figure"><a href="../$#r$"><b>$</b></a> <small>measured, $</small></span>`, runPath(r.Run), strconv.Itoa(max(r.Result, 1)), r.Text, cmp.Or(r.Dated, "undated"))
	default:
		m.put(`<span class="figure"><i>$</i> <small>$</small></span>`, r.Text, r.Spans)
	}
}

func estimateHTML(r *predict.Range) template.HTML {
	return fragment(func(m *markup) { m.estimate(r) })
}
