package grid

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/estimate"
	"speedsheet/internal/numfmt"
)

// columns are public interface. `speedsheet predict --csv` gives each row its figures again.
var columns = strings.Fields(`model device quantization runtime backend prompt_tokens output_tokens context_depth concurrency
	basis prefill_tps decode_tps ttft_ms runs work bits count memory_gb ram_gb decode_low decode_high command`)

// WriteCSV writes a row for each cell of every view.
func WriteCSV(out io.Writer, views []View) error {
	rows := [][]string{columns}
	for _, view := range views {
		for _, cell := range slices.Concat(view.Cells...) {
			rows = append(rows, cell.record())
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}

func (c Cell) record() []string {
	stated := func(value float64) string {
		if value == 0 {
			return ""
		}
		return numfmt.Exact(value)
	}
	var figures [3]estimate.Range
	var runs []string
	for i, r := range []*estimate.Range{c.Prefill, c.Decode, c.TTFT} {
		if r == nil {
			continue
		}
		if figures[i] = *r; r.Run != "" && !slices.Contains(runs, r.Run) {
			runs = append(runs, r.Run)
		}
	}
	quantization := ""
	if c.Case.Quantization != nil {
		quantization = c.Case.Quantization.ID
	}
	return []string{
		c.Model.ID, c.Machine.ID, quantization, c.Case.Runtime, c.Case.Backend,
		numfmt.Exact(c.Work.Prompt), numfmt.Exact(c.Work.Output), numfmt.Exact(c.Work.Depth), strconv.Itoa(c.Work.Users),
		c.Kind, stated(figures[0].Value), stated(figures[1].Value), stated(figures[2].Value), strings.Join(runs, " "),
		c.Work.ID, strconv.Itoa(c.Bits), strconv.Itoa(c.Machine.Count), stated(c.Machine.MemoryGB), stated(c.Machine.RAMGB),
		stated(figures[1].Low), stated(figures[1].High), c.Command,
	}
}
